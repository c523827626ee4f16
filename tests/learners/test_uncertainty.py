from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import logit

from core.learners.catalogue import LEARNERS
from core.learners.recalibration import CalibrationLine
from core.outcomes.classes.form.ranges import chances_with_ranges
from core.outcomes.classes.saved.stored import Recalibration
from core.studies.form_page import form_of
from core.studies.opening import load_model
from tests.helpers import run
from tests.truths import Signs, Values, coverage, with_uncertainty

FORMAT_1 = Path(__file__).parents[1] / "storage" / "format_1"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("key", "population", "keep"),
    [("averaged", Signs, 0), ("logistic", Values, 0), ("penalised", Values, 5)],
)
def test_the_range_holds_the_truth_with_1_3_and_all_values_entered(key, population, keep):
    shares = coverage(LEARNERS[key](keep=keep), population, samples=16, asked=12)
    assert ((shares >= 0.8) & (shares <= 0.97)).all(), shares


def width(X, y, groups, patient):
    """In log-odds."""
    learner, uncertainty = with_uncertainty(LEARNERS["penalised"](), X, y, groups)
    low, high = uncertainty.bounds(patient, learner.predict_proba(patient)[0], [0, 1])
    return logit(high[1]) - logit(low[1])


def test_an_answer_far_from_a_trusted_reference_is_not_an_end_of_its_range():
    random = np.random.default_rng(0)
    X, y = Values(random).sample(300, random)
    _, uncertainty = with_uncertainty(LEARNERS["penalised"](), X, y, np.arange(300))
    trusting, chances = uncertainty.model_copy(update={"trust": 1.0}), np.array([0.95, 0.05])
    low, high = trusting.bounds(X[:1] * np.nan, chances, [0, 1])
    share = (y == "yes").mean()
    error = 1 / np.sqrt(300 * share * (1 - share))
    assert logit(0.05) - logit(low[1]) == pytest.approx(0.674 * error, rel=0.1)
    assert high[1] > share


def test_with_nothing_entered_it_is_the_interval_of_a_proportion():
    random = np.random.default_rng(0)
    X, y = Values(random).sample(600, random)
    share = (y == "yes").mean()
    expected = 2 * 1.645 / np.sqrt(600 * share * (1 - share))
    assert width(X, y, np.arange(600), X[:1] * np.nan) == pytest.approx(expected, rel=0.1)


def test_with_nothing_entered_it_is_centred_on_the_base_rate_of_real_signs(shared):
    model = run("pelvic", pd.read_csv(shared / "data/signs/primary_tumor_7_sites.csv")).to_model(
        "m"
    )
    counts = np.array(model.class_counts)
    found = pd.DataFrame(chances_with_ranges(model, model.blank_row(), range(len(counts))))
    centres = logit(found[["low", "high"]].to_numpy()).mean(axis=1)
    assert centres == pytest.approx(logit(counts / counts.sum()), abs=0.05)


def test_more_rows_narrow_it_only_if_they_are_more_patients():
    random = np.random.default_rng(0)
    X, y = Values(random).sample(200, random)
    rows, patient = np.tile(np.arange(200), 4), X[:1] * np.nan
    once = width(X, y, np.arange(200), patient)
    assert width(X.iloc[rows], y.iloc[rows], rows, patient) == pytest.approx(once, rel=0.15)
    apart = width(X.iloc[rows], y.iloc[rows], np.arange(800), patient)
    assert apart == pytest.approx(once / 2, rel=0.15)


def test_a_table_too_wide_for_the_reference_still_gets_a_range():
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.normal(size=(100, 200))).rename(columns=str)
    y = pd.Series(pd.Categorical(X["199"] > 0))
    learner, uncertainty = with_uncertainty(LEARNERS["penalised"](), X, y, np.arange(100))
    assert "199" in [entry.name for entry in uncertainty.coding.inputs]
    assert uncertainty.typical.shape[1] <= 250
    assert np.less(*uncertainty.bounds(X[:1], learner.predict_proba(X[:1])[0], [0, 1])).all()


def test_a_recalibration_moves_the_range_with_the_risk():
    random = np.random.default_rng(0)
    X, y = Values(random).sample(120, random)
    model = run("pelvic", X.assign(ill=y), "ill", model="penalised").to_model("Test")
    line = CalibrationLine(intercepts=(0, 1), slope=0.5)
    moved = model.changed(recalibration=Recalibration(line=line, trained_on=120))
    before, after = (chances_with_ranges(own, X[:1], [0, 1])[1] for own in (model, moved))
    assert logit(list(after.values())) == pytest.approx(1 + 0.5 * logit(list(before.values())))


def test_a_model_of_format_1_does_not_claim_a_90_percent_range():
    form = form_of(load_model((FORMAT_1 / "pelvic.bedside.json").read_bytes()))
    assert not form.has_90_range
    assert any("leaves out sampling error" in line for line in form.text.limits)
