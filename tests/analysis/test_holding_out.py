"""Comparators, and holding out by a column or by a rule, through whole studies."""

import json
import shlex

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.metrics import log_loss, roc_auc_score

from core.analysis.first_results import so_far
from core.cli import main
from core.data import ReadOptions, read_table
from core.evaluation.held_out import MODEL
from core.execution.runner import Runner
from core.messages.errors import InputError
from core.outcomes.classes.form.quality import found_lines
from core.outcomes.classes.measures.by_class import rows_by_class
from core.outcomes.classes.measures.comparator import CalibratedScore
from core.studies import STUDIES
from core.studies.run import run_study, sections_of
from core.studies.specification import Specification
from core.views.blocks import flat, reported
from core.views.downloads import as_csv_file
from tests.helpers import run, table_of


def centres(rows=240, direction=(1, 1)):
    random = np.random.default_rng(0)
    centre, (marker, noise) = np.arange(rows) % 2, random.normal(size=(2, rows))
    is_ill = random.random(rows) < expit(2 * marker * np.array(direction)[centre])
    return pd.DataFrame(
        {
            "patient id": [f"P{at:04}" for at in range(rows)],
            "centre": np.array(["north", "south"])[centre],
            "seen": (pd.Timestamp("2020-01-01") + pd.to_timedelta(3 * np.arange(rows), "D")),
            "marker": marker.round(3),
            "noise": noise.round(3),
            "score": (10 + marker + 1.5 * random.normal(size=rows)).round(1),
            "ill": np.where(is_ill, "yes", "no"),
        }
    )


def own(frame, **settings):
    return run("own", frame, "ill", model="penalised", **settings)


def everything_shown(result):
    content = sections_of(result)
    blocks = [*content.headline(), *content.picture()]
    return flat([*blocks, *(b for s in reported(content.tabs()) for b in s.at_defaults())])


@pytest.fixture(scope="module")
def compared():
    return own(centres(), compare_with=("Score",))


def test_a_comparator_is_no_predictor_and_keeps_its_own_auc(compared):
    held_out, frame = compared.held_out, centres()
    assert "score" not in compared.cohort.X
    by_fold = [
        roc_auc_score(held_out.y[folds == k], frame["score"][folds == k])
        for folds in held_out.folds
        for k in range(5)
    ]
    summary = compared.summary()["held_out"]
    assert summary["score"]["auc"] == pytest.approx(np.mean(by_fold))
    assert summary["score"]["model_less_this"]["intervals"]["auc"][0] > 0
    assert "It also beats “Score” alone." in sections_of(compared).headline()[0].text
    charts = {b.title: b.figure for b in everything_shown(compared) if hasattr(b, "figure")}
    for title in ("ROC curve for “ill”", "Decision curve"):
        assert any("Score" in (trace.name or "") for trace in charts[title].data)


@pytest.mark.parametrize("study", ["own", "pelvic", "blood", "atherosclerosis"])
def test_no_study_learns_from_a_column_that_serves_the_test(study):
    code, frame = STUDIES[study].method, centres().assign(centre=np.arange(240) % 3 + 5)
    settings = code.Settings(
        outcome="ill", compare_with=("score",), hold_out_by="centre", roles={"score": "predictor"}
    )
    assert list(code.prepare(table_of(frame), settings).X) == ["marker", "noise"]


@pytest.mark.slow
def test_the_trials_risk_score(shared):
    table = read_table((shared / "data/panel/indo_rct_pep.dta").read_bytes())
    later = dict.fromkeys(["gibleed", "mspep"], "left out")
    result = run("own", table, "outcome", model="naive_bayes", compare_with=("risk",), roles=later)
    assert result.summary()["held_out"]["risk"]["auc"] == pytest.approx(0.61, abs=0.01)


@pytest.mark.parametrize(
    "reading", [expit, np.exp, np.negative, lambda z: np.where(z > 0, "a", "b")]
)
def test_a_comparator_is_not_handicapped_by_its_scale(reading):
    random = np.random.default_rng(0)
    z = 2 * random.normal(size=2000)
    y, X = random.random(2000) < expit(z), pd.DataFrame({"score": reading(z)})
    best = expit(z) if X["score"].dtype == float else pd.Series(y).groupby(z > 0).transform("mean")
    assert log_loss(y, CalibratedScore().fit(X, y).predict_proba(X)) < log_loss(y, best) + 0.003


def test_a_comparator_with_blanks_or_the_name_of_a_model():
    frame = centres(120).rename(columns={"score": "linear"})
    frame.loc[:39, "linear"] = np.nan
    result = own(frame, compare_with=("linear",))
    assert list(result.held_out.labels) == [
        MODEL,
        "linear (column)",
        *result.rivals,
        "linear",
        "base_rate",
    ]
    assert "alone, among the 80 patients with it." in sections_of(result).headline()[0].text


def test_a_marker_that_points_the_other_way_in_the_other_centre():
    result = own(centres(direction=(1, -1)), hold_out_by="centre")
    summary = result.summary()
    assert summary["held_out"][MODEL]["auc"] < 0.25
    assert {name: own["rows"] for name, own in summary["held_out_by"].items()} == {
        "north": 120,
        "south": 120,
    }
    frame = result.held_out_frame()
    for name, rows in frame.groupby("centre"):
        auc = roc_auc_score(rows["ill"] == "yes", rows["p_yes"])
        assert summary["held_out_by"][name][MODEL]["auc"] == pytest.approx(auc)
    verdict, *blocks = everything_shown(result)
    assert verdict.text.startswith("With each “Centre” held out in turn")
    assert verdict.tone == "bad"
    assert blocks[1].title == "AUC with each Centre held out"


def test_levels_of_one_class_each_have_no_auc():
    frame = centres(80)
    result = own(frame.assign(centre=frame["centre"] + frame["ill"]), hold_out_by="centre")
    assert result.summary()["held_out"][MODEL]["auc"] is None
    assert everything_shown(result)[1].figures[1].value == "–"


def test_a_patient_in_two_centres_is_never_learned_from_while_held_out():
    frame = centres().assign(
        **{"patient id": [f"P{at // 2 if at < 60 else at:04}" for at in range(240)]}
    )
    frame.loc[200:, "centre"] = None
    result = own(frame, hold_out_by="centre")
    assert result.held_out.scheme.levels == ("north", "south", "not known")
    for _, train, test in result.splits.plan:
        assert not set(frame["patient id"][train]) & set(frame["patient id"][test])
    assert any("30 patients have rows on both sides" in str(note) for note in result.cohort.notes)


def test_later_dates_are_held_out_and_their_outcomes_are_not_seen():
    frame = centres()
    is_later = (frame["seen"] >= "2021").to_numpy()
    result = own(frame, hold_out_where="seen >= 2021", compare_with=("score",))
    found = result.held_out_frame()
    assert list(found) == ["patient id", "ill", "p_no", "p_yes"]
    assert found["patient id"].tolist() == frame["patient id"].tolist()
    assert (found["p_yes"].notna() == is_later).all()

    flipped = frame["ill"].mask(is_later, frame["ill"].map({"yes": "no", "no": "yes"}))
    other = own(frame.assign(ill=flipped), hold_out_where="seen >= 2021", compare_with=("score",))
    for model in (MODEL, "score"):
        assert np.array_equal(*(r.held_out.predictions[model] for r in (result, other)))
    thresholds = [r.rehearse(Runner()).others[0][1] for r in (result, other)]
    assert np.array_equal(*thresholds)

    model = result.to_model("m")
    assert model.rows == sum(model.class_counts) == 240
    later_events = (frame["ill"][is_later] == "yes").sum()
    assert found_lines(model, model.classes)[1].endswith(f" of {later_events} yes.")
    assert everything_shown(result)[1].figures[0].value == str(is_later.sum())


def test_the_command_repeats_rules_labels_and_a_comparator(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    data = as_csv_file(centres())
    (tmp_path / "centres.csv").write_bytes(data)
    reading = ReadOptions().with_column("score", label="Today's score")
    settings = {
        "outcome": "ill",
        "model": "penalised",
        "where": ("noise > -1.5",),
        "compare_with": ("score",),
        "hold_out_where": "seen >= 2021-03",
    }
    specification = Specification(study="own", reading=reading, settings=settings)
    first = run_study(specification, "centres.csv", read_table(data, reading), Runner())
    main([*shlex.split(first.command())[1:], "--workers=1", "--json"])
    printed = capsys.readouterr()
    assert json.loads(printed.out) == first.result.summary() | {"simulated": False}
    assert "“Today's score” alone" in printed.err


def test_a_wanted_sensitivity_is_about_reached_on_held_out_rows(compared):
    table = compared.rehearse(Runner()).result(compared.held_out, 1, 0.8)
    assert table.events == rows_by_class(compared.held_out)[1]
    assert table.sensitivity.value == pytest.approx(0.8, abs=0.05)


def test_the_model_is_previewed_before_its_rivals():
    previews = []
    runner = Runner(preview=previews.append)
    result = run("own", centres(100), "ill", runner=runner, model="naive_bayes")
    assert [len(each.held_out.folds) for each in previews] == [1, 3]
    assert "first of 3 repeats" in so_far(previews[0])[-1].text
    assert "linear" not in previews[1].held_out.labels
    assert previews[1].held_out.score(MODEL, "auc") == result.held_out.score(MODEL, "auc")


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"compare_with": ("ill",)}, "cannot be the outcome and be a comparator"),
        ({"compare_with": ("seen",)}, "cannot be a comparator"),
        ({"compare_with": ("nothing",)}, "There is no column"),
        ({"compare_with": ("centre",), "where": ("centre = north",)}, "does not vary"),
        ({"hold_out_by": "marker"}, "needs from 2 to 30 levels"),
        ({"hold_out_by": "centre", "hold_out_where": "marker > 0"}, "not by both"),
        ({"hold_out_where": "marker > 9"}, r"too few patients \(0\) to test on"),
        ({"hold_out_where": "marker > -9"}, "left to learn from"),
        ({"hold_out_where": "ill = yes"}, "all of one class"),
    ],
)
def test_refusals_come_before_the_run(settings, message):
    code = STUDIES["own"].method
    with pytest.raises(InputError, match=message):
        code.prepare(table_of(centres()), code.Settings(outcome="ill", **settings))
