"""Risks from a number that came from elsewhere: a score in use, or another site's model."""

import numpy as np
import pandas as pd

from core.data.records import Array
from core.learners.fitted import as_chances
from core.learners.recalibration import Recalibrated
from core.learners.score_scale import ScoreScale, scales_for
from core.learners.survival.base import FollowedSample, Incidence, SurvivalLearner
from core.learners.survival.fitted import Baseline, FittedRisk
from core.learners.survival.likelihood import fit_cox

_PRECISION = 0.25  # just enough penalty for a score that orders the events perfectly


class ScoreRisk(FittedRisk):
    without: Incidence  # for a patient without the score
    scale: ScoreScale | None = None  # None if the training rows say nothing of the score
    weights: Array | None = None  # (1 + inputs, causes), the intercepts first
    baseline: Baseline | None = None

    def members(self, X: pd.DataFrame) -> np.ndarray:
        return as_chances(self.rises(X)[:, -1])[None]

    def rises(self, X: pd.DataFrame) -> np.ndarray:
        curves = self.without.rises(X)
        if self.scale and self.baseline and self.weights is not None:
            scores = self.weights[0] + self.scale.design(X.iloc[:, 0]) @ self.weights[1:]
            is_known = ~np.isnan(scores[:, 0])
            curves[is_known] = self.baseline.curves(scores[is_known])
        return curves


class CalibratedScore(SurvivalLearner[ScoreRisk]):
    """Cox regression on X's one column, on the scale that fits the training rows best."""

    title = "Calibrated score"
    stored = ScoreRisk
    is_anchored = False

    def learn(self, sample: FollowedSample) -> ScoreRisk:
        without = Incidence(curve=sample.incidence())
        known = sample.within_reach().take(np.flatnonzero(sample.X.iloc[:, 0].notna()))
        score = known.X.iloc[:, 0]
        if score.nunique() < 2 or not known.y.any():
            return ScoreRisk(without=without)
        sets = known.risk_sets()

        def on_scale(scale: ScoreScale) -> tuple[float, ScoreRisk]:
            design = scale.design(score)
            centre = design.mean(axis=0)
            spread = (design.std() or 1) if design.shape[1] == 1 else 1
            fits = [fit_cox((design - centre) / spread, of, _PRECISION) for of in sets]
            slopes = np.column_stack([fit.weights for fit in fits]) / spread
            return fits[0].likelihood.value, ScoreRisk(
                without=without,
                scale=scale,
                weights=np.vstack([-centre @ slopes, slopes]),
                baseline=Baseline.of_jumps(sets, [fit.likelihood.jumps for fit in fits]),
            )

        return max(map(on_scale, scales_for(score)), key=lambda tried: tried[0])[1]


class RecalibratedRisk(Recalibrated, FittedRisk):
    model: FittedRisk

    def rises(self, X: pd.DataFrame) -> np.ndarray:
        return self.model.rises(X)
