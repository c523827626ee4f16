"""Held-out figures at the horizon, against scikit-survival's."""

import numpy as np
import pytest
from sksurv.metrics import brier_score, concordance_index_censored, cumulative_dynamic_auc
from sksurv.util import Surv

from core.data.follow_up import follow_up
from core.data.resamples import Resamples
from core.evaluation.held_out import MODEL, assess
from core.execution.runner import Runner
from core.outcomes.time.concordance import concordance
from core.outcomes.time.outcome import TimeToEvent

OUTCOME = TimeToEvent(
    name="died", kind="yes-no", levels=("no", "yes"), event="yes", time="t", time_unit="", horizon=1
)


def simulated(rows, seed=0):
    random = np.random.default_rng(seed)
    rate = np.exp(random.normal(size=rows))
    event, censoring = random.exponential(1 / rate), random.exponential(1.5, rows)
    return follow_up(np.minimum(event, censoring), event < censoring), 1 - np.exp(-rate)


def assessed(y, risks):
    predictions = {MODEL: np.column_stack([1 - risks, risks])[None]}
    rows, folds = np.arange(len(y)), np.zeros((1, len(y)), int)
    return assess(predictions, {MODEL: ""}, OUTCOME, y, rows, folds, seed=0, runner=Runner())


@pytest.mark.parametrize("rows", [150, 1200])
def test_the_auc_and_brier_score_equal_scikit_survivals(rows):
    y, risks = simulated(rows)
    held_out, theirs = assessed(y, risks), Surv.from_arrays(y["cause"], y["time"])
    [auc], _ = cumulative_dynamic_auc(theirs, theirs, risks, 1)
    _, [brier] = brier_score(theirs, theirs, 1 - risks, 1)
    assert held_out.score(MODEL, "auc").value == pytest.approx(auc, abs=1e-9)
    assert held_out.score(MODEL, "brier").value == pytest.approx(brier, abs=1e-9)


@pytest.mark.parametrize("seed", range(3))
def test_harrells_c_equals_scikit_survivals_with_tied_times_and_risks(seed):
    y, risks = simulated(300, seed)
    y["time"], risks = y["time"].round(1), risks.round(1)
    theirs = concordance_index_censored(y["cause"] == 1, y["time"], risks)[0]
    assert assessed(y, risks).score(MODEL, "c_index").value == pytest.approx(theirs)


def test_a_patient_with_a_competing_event_outlasts_every_event():
    y = follow_up([0.1, 0.5, 0.9], [2, 1, 1])
    [value, *_] = concordance(Resamples.of(np.arange(3), 0), np.array([0.6, 0.7, 0.2]), y)
    assert value == pytest.approx(2 / 3)  # the last event's risk is below the first patient's


def test_the_spread_of_its_draws_is_that_between_samples():
    resamples = Resamples.of(np.arange(200), 0)
    draws = np.array([concordance(resamples, *simulated(200, seed)[::-1]) for seed in range(150)])
    assert draws[:, 1:].std(axis=1).mean() == pytest.approx(draws[:, 0].std(), rel=0.15)
