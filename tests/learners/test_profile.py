import json

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize
from scipy.special import log_softmax
from scipy.stats import chi2

from core.learners.logistic import ReportedLogistic
from core.learners.multinomial import class_scores, information, with_intercept

EXPOSED = pd.DataFrame({"exposed": pd.Categorical(np.repeat(["yes", "no"], [30, 170]))})
ILL = np.repeat([0, 1, 0], [30, 34, 136])


def exposure(X=EXPOSED, y=ILL, groups=None):
    return ReportedLogistic().fit(X, y, groups).coefficients(1, 0)[1][0]


def test_limits_and_p_are_logistfs(shared):
    oracle = json.loads((shared / "oracle/followup.json").read_text())["firth"]
    found = exposure()
    assert [*np.exp([found.value, found.low, found.high]), found.p] == pytest.approx(
        [oracle["odds_ratio"], *oracle["profile_interval"], oracle["p"]], rel=1e-3
    )


def test_between_any_two_of_three_classes_the_likelihood_falls_as_it_should():
    random = np.random.default_rng(0)
    X, y = pd.DataFrame(random.normal(size=(24, 2))), np.arange(24) % 3
    X[0] += 2 * y
    design = with_intercept(X.to_numpy())

    def loss(weights):
        log_p = log_softmax(class_scores(design, weights.reshape(2, 3)), axis=1)
        penalty = np.linalg.slogdet(information(design, np.exp(log_p)))[1] / 2
        return -log_p[np.arange(24), y].sum() - penalty

    def ratio(value):
        held = minimize(lambda free: loss(np.insert(free, 4, free[1] + value)), np.zeros(5))
        return 2 * (held.fun - minimize(loss, np.zeros(6)).fun)

    found = ReportedLogistic().fit(X, y).coefficients(2, 1)[1][0]
    assert [ratio(found.low), ratio(found.high)] == pytest.approx([3.841] * 2, abs=0.01)
    assert found.p == pytest.approx(chi2.sf(ratio(0), 1), rel=0.01)


def test_blanks_widen_the_limits_and_leave_them_lopsided():
    found, whole = exposure(EXPOSED.mask((np.arange(200) % 5 == 0)[:, None])), exposure()
    assert whole.high < found.high
    assert found.value - found.low > 1.5 * (found.high - found.value)
    assert whole.p < found.p
    assert (found.p < 0.05) == (found.high < 0)


def test_a_patients_repeated_rows_do_not_make_a_finding_surer():
    random = np.random.default_rng(0)
    X, y = pd.DataFrame(random.normal(size=(60, 3))), np.arange(60) < 12
    rows = np.tile(np.arange(60), 4)
    once, repeated = exposure(X, y), exposure(X.iloc[rows], y[rows], rows)
    assert repeated.high - repeated.low == pytest.approx(once.high - once.low, rel=0.3)
