import json

import numpy as np
import pandas as pd
import pytest

from core.data.follow_up import LifeTable, censoring_weights, follow_up, had_event


def test_the_risks_equal_rs(shared):
    oracle = json.loads((shared / "oracle/followup.json").read_text())
    gbsg = pd.read_csv(shared / "data/followup/gbsg.csv")
    risk = LifeTable.of(follow_up(gbsg["rfstime"], gbsg["status"])).risk_by(1826)
    assert risk == pytest.approx(oracle["gbsg"]["kaplan_meier_risk"], abs=1e-7)
    mgus = pd.read_csv(shared / "data/followup/mgus2.csv")
    cause = mgus["first_event"].map({"none": 0, "progression": 1, "death": 2})
    risk = LifeTable.of(follow_up(mgus["months"], cause)).risk_by(240)
    assert risk == pytest.approx(oracle["mgus2"]["aalen_johansen_risk_of_progression"], abs=1e-7)


@pytest.mark.parametrize("seed", range(5))
def test_the_weighted_share_of_events_is_the_cumulative_incidence_whatever_the_ties(seed):
    random = np.random.default_rng(seed)
    y = follow_up(random.integers(0, 13, 200) / 8, random.integers(0, 3, 200))
    weights = censoring_weights(y)
    assert weights.sum() == pytest.approx(len(y))
    assert np.average(had_event(y), weights=weights) == pytest.approx(LifeTable.of(y).risk_by(1))


def test_a_patient_who_was_watched_right_to_the_horizon_counts_as_free_of_the_event():
    y = follow_up([0.5, 1, 1, 1], [1, 0, 0, 0])
    assert censoring_weights(y).tolist() == [1, 1, 1, 1]
