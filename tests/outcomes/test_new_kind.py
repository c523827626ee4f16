"""A new kind of outcome is one folder, ``toy``, and one line in the list of kinds."""

import io
import json

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from sklearn.metrics import mean_poisson_deviance

from core.cli import main
from core.outcomes import KINDS


@pytest.fixture
def visits(monkeypatch, tmp_path):
    monkeypatch.setitem(KINDS, "count", "tests.outcomes.toy.kind:COUNT")
    monkeypatch.chdir(tmp_path)
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(200, 2)).round(2), columns=["frailty", "noise"])
    frame["site"] = random.choice(["North", "South"], 200)
    frame["visits"] = random.poisson(np.exp(1 + 0.6 * frame["frailty"]))
    frame.to_csv("visits.csv", index=False)
    return frame


FIT = ["fit", "own", "visits.csv", "--outcome=visits", "--workers=1", "--hold-out-by=site"]


def test_it_is_run_saved_scored_and_reported(visits, capsys, tmp_path):
    files = ["--save=model.json", "--report=report.html", "--held-out=held.csv"]
    assert main([*FIT, "--set=outcome_kind=count", "--json", *files]) == 0
    found = json.loads(capsys.readouterr().out)
    held = pd.read_csv("held.csv")
    assert found["held_out"]["model"]["beats_base_rate"]
    assert found["held_out"]["model"]["deviance"] == pytest.approx(
        mean_poisson_deviance(held["visits"], held["expected"])
    )
    assert set(found["held_out_by"]) == {"North", "South"}

    assert main(["predict", "model.json", "visits.csv"]) == 0
    scored = pd.read_csv(io.StringIO(capsys.readouterr().out))
    design = sm.add_constant(visits[["frailty", "noise"]])
    expected = sm.Poisson(visits["visits"], design).fit(disp=False).predict()
    assert scored["expected"].to_numpy() == pytest.approx(expected, rel=1e-4)

    report = (tmp_path / "report.html").read_text("utf-8")
    assert "the model beats always answering the mean" in report
    assert "Deviance of each model" in report
    assert "outcome_kind=" in report


def test_without_its_line_it_is_refused(visits, capsys, monkeypatch):
    assert main([*FIT, "--set=outcome_kind=count", "--save=model.json"]) == 0
    monkeypatch.delitem(KINDS, "count")
    assert main([*FIT, "--set=outcome_kind=count"]) == 2
    assert "no such kind of outcome" in capsys.readouterr().err
    assert main(["predict", "model.json", "visits.csv"]) == 2
    assert "newer Bedside" in capsys.readouterr().err
