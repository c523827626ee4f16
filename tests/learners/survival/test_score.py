import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit

from core.data.follow_up import LifeTable, censoring_weights, had_event
from core.learners.fitted import as_chances
from core.learners.recalibration import CalibrationLine
from core.learners.survival.linear import TunedCox
from core.learners.survival.score import CalibratedScore, RecalibratedRisk
from tests.followed import simulated


def test_a_score_is_taken_on_its_best_scale_and_a_blank_gets_the_base_rate():
    _, y, truth = simulated(4000)
    X = pd.DataFrame({"score": -1000 * np.log1p(-truth)})
    X[:100] = np.nan
    model = CalibratedScore().fit(X, y).model_
    risks = model.predict(X)[:, 1]
    assert model.scale.kind == "log"
    assert risks[:100] == pytest.approx(LifeTable.of(y).risk_by(1))
    assert risks[100:] == pytest.approx(truth[100:], abs=0.05)


def test_each_level_gets_its_own_cumulative_incidence():
    X, y, truth = simulated(4000, competing=True)
    levels = pd.DataFrame({"band": pd.qcut(X["marker"], 3, ["low", "middle", "high"])})
    risks = pd.Series(CalibratedScore().fit(levels, y).model_.predict(levels)[:, 1])
    assert (risks - truth).groupby(levels["band"]).mean().abs().max() < 0.04


def test_recalibration_undoes_a_distortion_despite_censoring():
    X, y, truth = simulated(10_000, competing=True)
    distorted = expit(2 * logit(truth) - 1)
    line = CalibrationLine.fit(
        as_chances(distorted), had_event(y).astype(int), censoring_weights(y)
    )
    assert line.apply(as_chances(distorted))[:, 1] == pytest.approx(truth, abs=0.04)

    model = TunedCox().fit(X[:300], y[:300]).model_
    curves = RecalibratedRisk(model=model, line=line).curves(X[:5])
    assert curves[:, -1] == pytest.approx(line.apply(model.predict(X[:5]))[:, 1])
