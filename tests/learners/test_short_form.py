import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from core.analysis.short_forms import Picks, SizeCurve
from core.data import ReadOptions
from core.evaluation.evaluate import Entry, evaluate
from core.evaluation.held_out import BASE_RATE
from core.evaluation.splits import Splits
from core.execution.runner import Runner
from core.learners.additive.classifier import Additive
from core.learners.linear import TunedLogistic
from core.learners.logistic import ReportedLogistic
from core.learners.selection import forward_selection
from core.outcomes.classes.models.learned import CLASS_VIEWS
from core.outcomes.classes.yardsticks import YARDSTICKS
from core.scoring.score import read_cases, score
from core.studies.form_page import form_of
from core.studies.opening import load_model
from core.views.blocks import Chart, Text
from core.views.downloads import as_csv_file
from tests.helpers import as_if_real, cohort_of, run


def patients(rows=400):
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.normal(size=(rows, 8)).round(2), columns=list("abcdefgh"))
    return X.assign(
        ill=np.where(random.random(rows) < expit(2 * X["c"] + 1.2 * X["f"]), "yes", "no")
    )


@pytest.mark.slow
def test_five_signs_kept_from_80_of_noise_do_not_beat_the_base_rate():
    entries = {"model": Entry("Short", TunedLogistic(keep=5)), "base_rate": YARDSTICKS["base_rate"]}
    wins = 0
    for seed in range(20):
        random = np.random.default_rng(seed)
        frame = pd.DataFrame(random.choice(["no", "yes"], (172, 81))).add_prefix("sign ")
        cohort = cohort_of(frame, "sign 80")
        held_out = evaluate(entries, cohort, Splits.stratified(cohort, 0).first_repeat, Runner())
        wins += held_out.beats("model", "base_rate")
    assert wins <= 2


def noise():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(200, 60)).round(2)).add_prefix("test ")
    return frame.assign(ill=random.choice(["no", "yes"], 200))


def fitted(learner, frame):
    cohort = cohort_of(frame, "ill")
    return learner.fit(cohort.X, cohort.y), cohort


def test_noise_that_was_picked_gets_no_p_value_or_interval():
    short = fitted(ReportedLogistic(keep=3), noise())
    summary = CLASS_VIEWS.summary(*short)
    as_if_fixed = fitted(ReportedLogistic(), noise()[[*short[0].kept_, "ill"]])
    naive = CLASS_VIEWS.summary(*as_if_fixed)
    assert min(own["p"] for own in naive["odds_ratios"].values()) < 0.02
    assert (summary["logistic"]["picked_from"], naive["logistic"]["picked_from"]) == (60, None)
    assert summary["odds_ratios"] == {
        name: {"value": pytest.approx(own["value"]), "low": None, "high": None, "p": None}
        for name, own in naive["odds_ratios"].items()
    }

    *_, caution, forest, table = CLASS_VIEWS.sections(*short)[0].default_blocks()
    assert "Intervals" not in short[0].methods()[0]
    assert "picked from 60" in caution.text
    assert list(table.frame) == ["Predictor", "Odds ratio"]
    assert table.download.filter(like="limit").isna().all(axis=None)
    assert {(*mark.error_x.array, *mark.error_x.arrayminus) for mark in forest.figure.data} == {
        (0, 0)
    }


def test_keeping_all_that_may_be_kept_is_no_picking():
    learner = ReportedLogistic(keep=6, never_kept=("a", "b"))
    assert CLASS_VIEWS.summary(*fitted(learner, patients()))["odds_ratios"]["c"]["p"] < 0.001


@pytest.mark.parametrize(("keep", "has_bands"), [(0, True), (2, False)])
def test_curves_that_were_picked_have_no_bands(keep, has_bands):
    [section] = CLASS_VIEWS.sections(*fitted(Additive(keep=keep), patients()))
    blocks = section.default_blocks()
    charts = [block for block in blocks if isinstance(block, Chart)]
    assert {len(chart.figure.data) > 1 for chart in charts} == {has_bands}
    assert any("95%" in block.text for block in blocks if isinstance(block, Text)) == has_bands


def test_selection_sees_a_bend_and_passes_over_a_twin():
    X = patients().drop(columns="ill")
    X["twin"] = X["a"] + 0.01 * X["h"]
    y = (2 * X["a"] + X["b"] ** 2 > 1).to_numpy(int)
    first, second = forward_selection(X, y, 2, 2)
    assert first in ("a", "twin")
    assert second == "b"


def test_a_column_is_not_picked_for_its_blanks():
    X = patients()
    y = (X.pop("ill") == "yes").to_numpy(int)
    X["a"] = (X["a"] + 50).mask((y == 0) & (X.index % 10 > 0))
    assert forward_selection(X, y, 2, 2) == ["c", "f"]


def test_the_curve_and_the_picks_find_the_two_that_matter():
    cohort = cohort_of(patients(), "ill")
    arguments = TunedLogistic(), cohort, Splits.stratified(cohort, 0), Runner()
    assert SizeCurve.of(*arguments, YARDSTICKS[BASE_RATE]).enough == 2
    assert Picks.of(*arguments).shares(2).to_dict() == {"c": 1, "f": 1}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("study", "model"),
    [("own", "logistic"), ("pelvic", "averaged"), ("blood", "tuned"), ("blood", "points")],
)
def test_the_saved_model_its_form_and_scoring_ask_only_for_what_was_kept(study, model):
    frame = as_if_real(study)[::2]
    result = run(study, frame, model=model, keep=3, degree=1, networks=5)
    kept = result.summary()["kept"]
    saved = load_model(result.to_model("Short").to_bytes())
    assert 0 < len(kept) <= 3
    assert {variable.name for variable in saved.variables} - {"sex"} == set(kept) - {"sex"}
    assert not set(kept) & set(result.never_suggest)
    questions = form_of(saved).questions
    # Granulocytes, if they are kept, may also be typed as their parts.
    parts = [one for one in questions if one.group == "Parts of the granulocytes"]
    assert bool(parts) == any("granulocyte" in variable.term for variable in saved.variables)
    assert len(questions) - len(parts) == len(saved.variables)
    assert all(entry.learner.keep == 0 for entry in result.rivals.values())

    new = result.cohort.X[kept].dropna()[:20]
    file = as_csv_file(frame[[variable.name for variable in saved.variables]].iloc[new.index - 2])
    scored = score(saved, read_cases(saved, file, ReadOptions(), {}))
    expected = result.learner.model_.predict(new)
    assert scored.frame.filter(regex="^p_").to_numpy(float) == pytest.approx(expected, abs=1e-3)
