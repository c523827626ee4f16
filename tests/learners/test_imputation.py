from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from core.learners.coding import Coding
from core.learners.imputation import Chain, Schedule
from core.learners.logistic import ReportedLogistic
from tests.blanked import BLANKS, KINDS, bias_and_coverage, patients


def completed(X, y, **applies):
    coding = Coding.fit(X, "none")
    design = coding.transform(X)
    terms, rows = np.arange(design.shape[1]), np.arange(len(y))
    chain = Chain(X, coding, terms, y * 1, rows, applies=applies, seed=0)
    return design, list(chain.imputations(Schedule(3)))


@pytest.mark.parametrize("kind", ["rare yes-no", "categorical"])
def test_a_blank_gets_one_of_its_columns_levels(kind):
    X, y, _ = patients(kind, BLANKS[1], 200, 0)
    design, drawn = completed(X, y)
    is_blank = X["x"].isna().to_numpy()
    for one in drawn:
        assert {*map(tuple, one[is_blank, :-1])} <= {*map(tuple, design[~is_blank, :-1])}
        assert (one[~is_blank] == design[~is_blank]).all()
    assert (drawn[0] != drawn[1]).any()


def test_a_number_keeps_its_sign_its_whole_steps_and_the_end_of_its_scale():
    X, y, _ = patients("correlated", BLANKS[1], 500, 0)
    X = X.assign(x=(90 + 8 * X["x"]).round().clip(upper=100), marker=np.exp(-2 * X["x"]))
    saturation, _, marker = np.vstack(completed(X, y)[1]).T
    assert saturation.max() == 100
    assert (saturation % 1 == 0).all()
    assert marker.min() > 0


def test_a_stand_in_is_never_lent():
    X, y, _ = patients("normal", BLANKS[0], 200, 0)
    X.loc[:99, "x"] = 0.125
    _, drawn = completed(X, y, x=np.arange(200) >= 100)
    assert not (np.array(drawn)[:, 100:, 0] == 0.125).any()


@pytest.mark.parametrize(("kind", "blanks"), list(product(KINDS, BLANKS)))
@pytest.mark.slow
def test_odds_ratios_hold_with_40_percent_blank(kind, blanks):
    """Few samples, so wide bounds. The benchmark has many."""
    bias, coverage = bias_and_coverage(kind, blanks, rows=3000, samples=20)
    assert abs(bias) < 0.08
    assert coverage >= 0.85


def test_a_skewed_marker_keeps_the_significance_of_its_complete_cases():
    random = np.random.default_rng(1)
    X = pd.DataFrame({"marker": random.lognormal(0, 2, 400), "age": random.normal(size=400)})
    y = random.random(400) < expit(-1 + 0.1 * X["marker"])
    X["marker"] = X["marker"].mask(random.random(400) < 0.06)
    whole = X["marker"].notna()
    imputed, complete = (
        ReportedLogistic().fit(X[rows], y[rows]).coefficients(1, 0)[1][0]
        for rows in (slice(None), whole)
    )
    assert imputed.value == pytest.approx(complete.value, rel=0.1)
    assert imputed.p < 0.001


def test_a_site_that_never_measured_is_taken_to_be_like_the_other():
    X, y, _ = patients("normal", BLANKS[0], 1000, 0)
    X["site"] = pd.Categorical(np.resize(["a", "b"], 1000))
    X["x"] = X["x"].where(X["site"] == "a")
    site = ReportedLogistic().fit(X, y).coefficients(1, 0)[1][-1]
    assert -1 < site.low < 0 < site.high < 1


def test_a_fold_imputes_less_and_predicts_alike():
    X, y, _ = patients("normal", BLANKS[0], 1000, 0)
    reported, fold = (ReportedLogistic(is_reported=full).fit(X, y) for full in (True, False))
    assert fold.imputations_ < reported.imputations_
    assert fold.predict_proba(X) == pytest.approx(reported.predict_proba(X), abs=0.05)


def test_columns_that_are_empty_or_have_one_value_do_no_harm():
    X, y, _ = patients("categorical", BLANKS[0], 100, 0)
    few = np.r_[1, 2, 3, np.full(97, np.nan)]
    X = X.assign(empty=np.nan, same=np.resize([1, np.nan], 100), few=few)
    learner = ReportedLogistic().fit(X, y)
    assert np.isfinite(learner.predict_proba(X)).all()
    assert all(one.low < one.value < one.high for one in learner.coefficients(1, 0)[1])
