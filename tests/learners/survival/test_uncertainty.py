import numpy as np
import pytest

from core.data.follow_up import CENSORED
from core.learners.survival.catalogue import LEARNERS
from core.learners.survival.uncertainty import RiskUncertainty
from tests.followed import simulated, with_ranges


def width(X, y, groups=None):
    learner = LEARNERS["cox"]().fit(X, y, groups)
    chances = learner.model_.predict(X)
    held_out = np.where(np.arange(len(y)) % 2, chances[:, 1], np.nan)
    stored = RiskUncertainty.fit(X, y, groups, learner, held_out).model_dump_json()
    low, high = RiskUncertainty.model_validate_json(stored).bounds(X[:1], chances[0], [0, 1])
    assert low[1] <= chances[0, 1] <= high[1]
    return high[1] - low[1]


def test_more_patients_narrow_the_range_and_repeated_rows_do_not():
    X, y, _ = simulated(300, blank=0.05)
    rows = np.arange(300).repeat(4)
    assert width(X.iloc[rows], y[rows]) < 0.65 * width(X, y)
    assert width(X.iloc[rows], y[rows], rows) == pytest.approx(width(X, y), rel=0.25)


def test_a_sample_without_events_has_a_range():
    X, y, _ = simulated(60)
    y["cause"] = CENSORED
    assert width(X, y) > 0.02


@pytest.mark.slow
@pytest.mark.parametrize("key", ["combined", "cox"])
@pytest.mark.parametrize("competing", [False, True])
def test_the_range_holds_the_true_risk(key, competing):
    each = [with_ranges(LEARNERS[key](), 600, seed, competing=competing) for seed in range(20)]
    truth, risk, low, high = np.vstack(each).T
    assert risk.mean() == pytest.approx(truth.mean(), abs=0.02)
    assert 0.8 <= np.mean((low <= truth) & (truth <= high)) <= 0.97
