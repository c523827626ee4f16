import re
from dataclasses import astuple
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.special import logit
from sklearn.calibration import calibration_curve
from sklearn.metrics import brier_score_loss, confusion_matrix, roc_auc_score
from statsmodels.stats.proportion import confint_proportions_2indep, proportion_confint

from core.evaluation.held_out import assess
from core.execution.runner import Runner
from core.outcomes.classes.measures.diagnostic import TwoByTwo, threshold_for
from core.outcomes.classes.measures.sample_size import largest_r2, patients_needed
from core.outcomes.classes.measures.validation import Validation
from core.outcomes.classes.ranking import FALSE_POSITIVE_RATES
from core.outcomes.classes.results.headline import key_figures
from core.outcomes.classes.results.threshold import at_threshold
from core.outcomes.classes.results.validation_sections import threshold_tab
from core.views.blocks import Row, flat
from tests.helpers import outcome_of

RANDOM = np.random.default_rng(0)
RISK = RANDOM.beta(2, 4, 400)
EVENTS = RANDOM.random(400) < RISK**1.3


@pytest.fixture(scope="module")
def validation():
    risks = {"model": RISK, "base_rate": np.full(400, 0.25)}
    probabilities = {name: np.column_stack([1 - risk, risk])[None] for name, risk in risks.items()}
    labels = dict.fromkeys(risks, "")
    held_out = assess(
        probabilities,
        labels,
        outcome_of("no", "yes"),
        EVENTS.astype(int),
        np.arange(400),
        np.zeros((1, 400), int),
        seed=0,
        runner=Runner(),
    )
    return Validation(held_out, 1)


def test_calibration_equals_statsmodels(validation):
    slope, intercept = validation.calibration
    free = sm.GLM(EVENTS, sm.add_constant(logit(RISK)), sm.families.Binomial()).fit()
    held = sm.GLM(EVENTS, np.ones(400), sm.families.Binomial(), offset=logit(RISK)).fit()
    assert (slope.value, intercept.value) == pytest.approx(
        (free.params[1], held.params[0]), abs=1e-6
    )
    assert [slope.low, slope.high] == pytest.approx(free.conf_int()[1], abs=0.08)
    predicted, observed = validation.reliability.groups
    assert np.array([observed, predicted]) == pytest.approx(
        np.array(calibration_curve(EVENTS, RISK, n_bins=10, strategy="quantile"))
    )


def test_the_smooth_curve_equals_statsmodels_lowess(validation):
    grid, band = validation.reliability.curve
    span = validation.reliability.span
    expected = sm.nonparametric.lowess(EVENTS, RISK, frac=span, it=0, xvals=grid)
    assert band.value == pytest.approx(expected.clip(0, 1), abs=0.01)
    picks = np.random.default_rng(1).integers(400, size=(300, 400))
    middle = [
        sm.nonparametric.lowess(EVENTS[rows], RISK[rows], frac=span, it=0, xvals=grid[20:21])
        for rows in picks
    ]
    interval = np.percentile(middle, [2.5, 97.5])
    assert (band.low[20], band.high[20]) == pytest.approx(interval, abs=0.015)


def test_net_benefit_equals_dcurves(validation):
    # From dcurves 1.1.7 on these rows, at 5, 20, 50 and 70%. Installing it would downgrade pandas.
    at = [4, 19, 49, 69]
    assert validation.net_benefit.value[at] == pytest.approx(
        [0.2646052632, 0.1575, 0.03, 0.0108333333], abs=1e-9
    )
    assert validation.net_benefit_of_all[at] == pytest.approx(
        [0.2684210526, 0.13125, -0.39, -1.3166666667], abs=1e-9
    )


def test_scores_and_the_roc_curve(validation):
    scores = validation.score_draws
    assert scores["brier"][0] == pytest.approx(brier_score_loss(EVENTS, RISK))
    assert scores["auc"][0] == pytest.approx(roc_auc_score(EVENTS, RISK))
    assert np.trapezoid(validation.roc.value, FALSE_POSITIVE_RATES) == pytest.approx(
        scores["auc"][0], abs=0.005
    )


def test_diagnostic_measures_equal_statsmodels(validation):
    table = validation.at(0.3)
    (spared, needless), (missed, found) = confusion_matrix(EVENTS, RISK >= 0.3)
    assert table == TwoByTwo(found, missed, needless, spared)
    for share, right, wrong in (
        (table.sensitivity, found, missed),
        (table.specificity, spared, needless),
        (table.positive_predictive_value, found, needless),
        (table.negative_predictive_value, spared, missed),
    ):
        interval = proportion_confint(right, right + wrong, method="wilson")
        assert astuple(share) == pytest.approx((right / (right + wrong), *interval))
    events, others = found + missed, needless + spared
    for ratio, a, b in (
        (table.positive_likelihood_ratio, found, needless),
        (table.negative_likelihood_ratio, missed, spared),
    ):
        interval = confint_proportions_2indep(a, events, b, others, compare="ratio", method="log")
        assert astuple(ratio) == pytest.approx((a / events / (b / others), *interval))
    assert validation.sensitivity.value[29] == pytest.approx(table.sensitivity.value)
    assert validation.specificity.value[29] == pytest.approx(table.specificity.value)


def test_an_empty_cell_gives_no_false_certainty():
    table = TwoByTwo(found=20, missed=0, needless=0, spared=30)
    assert table.positive_likelihood_ratio.value is None
    assert table.negative_likelihood_ratio.value == 0
    assert table.negative_likelihood_ratio.high > 0.3
    assert TwoByTwo(0, 20, 0, 30).positive_predictive_value.value is None


def test_the_sentence_and_the_table_agree_at_every_threshold(validation, monkeypatch):
    monkeypatch.setattr(
        "core.outcomes.classes.results.threshold._charts", lambda *_: Row([])
    )  # slow, and not read
    for percent in range(1, 100):
        sentence, _, counts = flat(at_threshold([validation], "it", percent / 100))
        found, missed, needless, spared, flagged = counts.frame["Of 1,000"]
        told = [int(n.replace(",", "")) for n in re.findall(r"\d[\d,]*", sentence.text)]
        assert told == [1000, found + missed, percent, flagged, found, missed]
        assert (found + needless, found + missed + needless + spared) == (flagged, 1000)
        assert flagged == pytest.approx(1000 * np.mean(percent / 100 <= RISK), abs=1.5)


def test_estimates_download_as_numbers(validation):
    measures = flat(at_threshold([validation], "it", 0.3))[-2]
    assert list(measures.download)[1:] == [
        f"The model{end}" for end in ("", ", lower limit", ", upper limit")
    ]
    assert tuple(measures.download.iloc[0, 1:]) == astuple(validation.at(0.3).sensitivity)


@pytest.mark.parametrize("wanted", [0.5, 0.9, 1])
def test_the_threshold_for_a_sensitivity_is_the_highest_that_reaches_it(wanted):
    threshold = threshold_for(wanted, RISK[EVENTS])
    assert np.mean(RISK[EVENTS] >= threshold) >= wanted > np.mean(RISK[EVENTS] >= 1.01 * threshold)


def test_a_subgroup(validation):
    rows = np.arange(400) % 3 == 0
    found = validation.subgroup(rows)
    assert found.auc.value == pytest.approx(roc_auc_score(EVENTS[rows], RISK[rows]))
    assert found.observed_over_expected.value == pytest.approx(
        EVENTS[rows].sum() / RISK[rows].sum()
    )
    assert validation.subgroup(~EVENTS).auc.value is None


def test_rileys_criteria_by_hand():
    # 20 / (0.1 · -ln(1 - 0.1/0.9)) = 1698.04. With S = 0.1/0.1375: 20 / (0.2727 · 0.14792) = 495.8.
    # (1.96 / 0.05)² / 4 = 384.2.
    assert largest_r2(0.5) == pytest.approx(0.75)
    assert list(patients_needed(20, 0.5, 0.1).values()) == [1699, 496, 385]


@pytest.mark.parametrize(("events", "shown"), [(6, "0.6%"), (234, "23%"), (996, "99.6%")])
def test_the_headline_and_the_slider_start_at_the_events_share(events, shown):
    y = (np.arange(1000) < events).astype(int)
    risk = events / 1000 + np.where(np.arange(1000) % 2, 0.001, -0.006 * (events == 234) - 0.001)
    probabilities = dict.fromkeys(["model", "base_rate"], np.column_stack([1 - risk, risk])[None])
    rows, classes = np.arange(1000), ("well", "ill")
    outcome = outcome_of(*classes, event="ill")
    labels, folds = dict.fromkeys(probabilities, ""), np.zeros((1, 1000), int)
    held_out = assess(probabilities, labels, outcome, y, rows, folds, seed=0, runner=Runner())
    cohort = SimpleNamespace(outcome=outcome, y=pd.Series(pd.Categorical.from_codes(y, classes)))
    found = key_figures(held_out, cohort).figures[-1]
    assert found.value == "50"
    assert found.detail.startswith(f"At a risk of {shown} or more.")
    section = threshold_tab(held_out, cohort, None).sections[0]
    assert section.choices[1].default in section.choices[1].options
    assert f"At {shown} or above, 500 are flagged" in section.at_defaults()[0].text


def test_a_share_of_all_or_none_counts_patients_and_not_their_weights():
    events = np.arange(50) < 40
    table = TwoByTwo.of((np.arange(50) < 20)[None], events, np.where(events, 1.0, 3.0), 50)
    assert (table.needless, table.spared) == (0, 30)
    assert table.specificity.low == pytest.approx(0.7225, abs=1e-4)  # Wilson's, for 10 of 10
