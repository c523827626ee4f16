"""A saved model on another site's file."""

import json
import re

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.special import expit, logit
from sklearn.metrics import roc_auc_score

from core.analysis.validation_paper import validation_paper
from core.cli import main
from core.data import ReadOptions
from core.execution.runner import Runner
from core.learners.recalibration import CalibrationLine
from core.messages.errors import InputError
from core.outcomes import external_sections
from core.outcomes.classes.form.classifier_form import classifier_form, respond
from core.outcomes.classes.saved.recalibrate import recalibrate
from core.scoring.external import BEFORE
from core.scoring.score import read_cases, score
from core.studies.opening import load_model
from core.views.blocks import flat
from core.views.downloads import as_csv_file
from core.views.forms.form import FormText
from core.views.report.html import as_html
from tests.helpers import run

pytestmark = pytest.mark.usefixtures("without_rivals")


def site(seed, rows=400, shift=0.0, slope=1.5):
    random = np.random.default_rng(seed)
    marker, other = random.normal(size=(2, rows)).round(2)
    is_ill = random.random(rows) < expit(shift + slope * (marker + other / 2))
    names = [f"S{seed}-{at:04}" for at in range(rows)]
    return pd.DataFrame(
        {
            "patient id": names,
            "marker": marker,
            "other": other,
            "ill": np.where(is_ill, "yes", "no"),
        }
    )


def scored(model, frame):
    return score(model, read_cases(model, as_csv_file(frame), ReadOptions()))


@pytest.fixture(scope="module")
def model():
    return run("own", site(0), "ill", model="penalised").to_model("First")


@pytest.fixture(scope="module")
def elsewhere(model):
    return scored(model, site(1, 1000, shift=-1.5, slope=0.8))


def test_the_views_and_the_report_speak_of_no_folds_and_hold_no_row(model):
    frame = site(1, shift=-1.5).astype(str)
    frame.loc[3, "marker"], frame.loc[4, "ill"] = "Mrs Smith", ""
    scores = scored(model, frame)
    assert len(scores.validation.y) == 398
    assert not any("read as missing" in note for note in scores.notes)
    sections = external_sections(scores.external)
    verdict, unscored, figures, *_ = sections.headline()
    assert verdict.text.startswith("The model's risks are too high here")
    assert "no result for 1 of the 400 rows" in unscored.text
    assert "The risks are too high." in figures.text
    report = as_html(validation_paper(sections, scores, "file.csv"), Runner()).partition("<script")[
        0
    ]
    for title in ("ROC curve", "Calibration", "Decision curve", "Diagnostic measures", "AUC by"):
        assert f". {title}" in report
    wanted = sections.tabs()[1].sections[1].default_blocks()
    said = report + " ".join(getattr(b, "text", "") + getattr(b, "caption", "") for b in wanted)
    assert not re.findall(r"\bfolds?\b|Smith|S1-0", said)


def test_a_file_of_one_class_or_one_row(model):
    frame = site(1)
    well = scored(model, frame[frame["ill"] == "no"])
    report = as_html(validation_paper(external_sections(well.external), well, "well.csv"), Runner())
    assert "This needs patients with" in report
    for name in ("S1-0000", "007"):
        one = scored(model, frame[:1].assign(**{"patient id": name}))
        assert one.frame["patient id"].tolist() == [name]
        assert one.external is None


def test_the_line_equals_statsmodels_and_lines_compose(elsewhere):
    p, y = elsewhere.validation.predictions["model"][0], elsewhere.validation.y
    line = CalibrationLine.fit(p, y)
    expected = sm.GLM(y, sm.add_constant(logit(p[:, 1])), sm.families.Binomial()).fit().params
    assert (np.diff(line.intercepts)[0], line.slope) == pytest.approx(expected, abs=0.01)
    assert line.after(line).apply(p) == pytest.approx(line.apply(line.apply(p)))
    assert CalibrationLine.fit(p, 1 - y).slope == 0


def test_a_recalibrated_model_is_a_new_one_that_is_right_at_its_site(model, elsewhere):
    new, held_out = recalibrate(elsewhere.external, Runner())
    assert held_out.beats("model", BEFORE)
    assert flat(external_sections(elsewhere.external).recalibrate(Runner())[1])[0].tone == "good"
    new = load_model(new.to_bytes())
    assert (new.name, new.rows) == ("First, recalibrated", 1000)
    assert new.id != model.id
    fresh = site(2, 3000, shift=-1.5, slope=0.8)
    truth = expit(-1.5 + 0.8 * (fresh["marker"] + fresh["other"] / 2))
    errors = [
        np.abs(scored(m, fresh).frame["p_yes"].to_numpy() - truth).mean() for m in (new, model)
    ]
    assert errors[0] < errors[1] / 4

    row = pd.DataFrame({"marker": [1.0], "other": [0.5]})
    risk = scored(new, row).frame["p_yes"].item()
    assert respond(new, {"0": "1", "1": "0.5"})["chances"][0]["chance"] == pytest.approx(risk)
    reasons = new.fitted.explain(row, 1)
    assert reasons.start + sum(reasons.effects.values()) == pytest.approx(risk)
    quality = classifier_form(new, FormText(warning="", limits=())).quality[0]
    assert quality.startswith("Trained on 400 patients, and recalibrated to 1,000")


def test_the_training_table_is_no_external_test(model):
    again = scored(model, site(0).iloc[::-1, ::-1]).external
    assert "table that the model learned from" in external_sections(again).headline()[0].text
    with pytest.raises(InputError, match="patients that it learned from"):
        recalibrate(again, Runner())


def test_recalibration_takes_patients_of_each_class(model):
    frame = site(1)
    few = pd.concat([frame[frame["ill"] == "no"], frame[frame["ill"] == "yes"][:3]])
    with pytest.raises(InputError, match="fewer of “ill”"):
        recalibrate(scored(model, few).external, Runner())


def test_the_commands_write_predictions_a_report_and_a_recalibrated_model(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for seed in (0, 1):
        site(seed, 120).to_csv(f"{seed}.csv", index=False)
    fit = "fit own 0.csv --outcome ill --set model=penalised --workers 1"
    main(f"{fit} --save first.json --held-out held.csv".split())
    held = pd.read_csv("held.csv")
    assert held[["patient id", "ill"]].equals(site(0, 120)[["patient id", "ill"]])
    assert (held["p_no"] + held["p_yes"]).to_numpy() == pytest.approx(1)
    main(["predict", "first.json", "1.csv", "--report", "r.html", "--recalibrate", "new.json"])
    assert "External validation of first" in (tmp_path / "r.html").read_text()
    assert load_model((tmp_path / "new.json").read_bytes()).recalibration.trained_on == 120


def test_a_placeholder_for_an_identifier_joins_no_one(model):
    frame = site(1, 200)
    frame["patient id"] = [*np.repeat(np.arange(50_001, 50_061), 2), *[0] * 80]
    assert len(set(scored(model, frame).external.cohort.groups)) == 60 + 80


def test_predict_gives_the_validation_as_json(model, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "m.json").write_bytes(model.to_bytes())
    frame = site(1, shift=-1)
    frame.to_csv("new.csv", index=False)
    main(["predict", "m.json", "new.csv", "--json"])
    found = json.loads(capsys.readouterr().out)["validation"]
    risks, y = scored(model, frame).frame["p_yes"].to_numpy(), frame["ill"].to_numpy() == "yes"
    line = sm.GLM(y, sm.add_constant(logit(risks)), sm.families.Binomial()).fit().params
    expected = {
        "auc": roc_auc_score(y, risks),
        "observed_over_expected": y.mean() / risks.mean(),
        "calibration_slope": line[1],
    }
    for name, value in expected.items():
        assert found[name] == pytest.approx(value, abs=1e-3)
        assert found["intervals"][name][0] < value < found["intervals"][name][1]
