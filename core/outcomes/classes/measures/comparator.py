"""A column as a rival to the model: a score in use, turned into probabilities."""

import numpy as np
import pandas as pd

from core.data.records import Array
from core.execution.deferred import sklearn
from core.learners.base_rate import class_shares, of_scores, unseen_shares
from core.learners.classifier import Classifier, Sample
from core.learners.fitted import FittedClassifier
from core.learners.losses import log_losses
from core.learners.score_scale import ScoreScale, scales_for

_STRENGTH = 4.0  # scikit-learn's C: just enough penalty for a score that parts the classes


class ScoreModel(FittedClassifier):
    shares: Array  # for a patient without the score
    unseen: Array
    scale: ScoreScale | None = None  # None if the training rows say nothing of the score
    weights: Array | None = None  # (1 + inputs, scores), the intercepts first

    def members(self, X: pd.DataFrame) -> np.ndarray:
        probabilities = np.tile(self.shares, (len(X), 1))
        if self.scale and self.weights is not None:
            is_known = X.iloc[:, 0].notna().to_numpy()
            scores = self.weights[0] + self.scale.design(X.iloc[is_known, 0]) @ self.weights[1:]
            probabilities[is_known] = of_scores(scores, self.unseen)
        return probabilities[None]


class CalibratedScore(Classifier[ScoreModel]):
    """Logistic regression on X's one column, on the scale that fits the training rows best."""

    title = "Calibrated score"
    stored = ScoreModel
    is_anchored = False

    def learn(self, sample: Sample) -> ScoreModel:
        shares = class_shares(sample.y, sample.n_classes)
        known = sample.take(np.flatnonzero(sample.X.iloc[:, 0].notna()))
        score, unseen = known.X.iloc[:, 0], unseen_shares(known.y, sample.n_classes)
        if score.nunique() < 2 or len(np.unique(known.y)) < 2:
            return ScoreModel(shares=shares, unseen=unseen)
        fits = []
        for scale in scales_for(score):
            weights = _weights(scale.design(score), known.y)
            fits.append(ScoreModel(shares=shares, unseen=unseen, scale=scale, weights=weights))
        return min(fits, key=lambda fit: log_losses(fit.predict(known.X), known.y).mean())


def _weights(design: np.ndarray, y: np.ndarray) -> np.ndarray:
    centre = design.mean(axis=0)
    spread = (design.std() or 1) if design.shape[1] == 1 else 1
    fit = sklearn.linear_model.LogisticRegression(C=_STRENGTH, max_iter=300).fit(
        (design - centre) / spread, y
    )
    slopes = fit.coef_.T / spread
    return np.vstack([fit.intercept_ - centre @ slopes, slopes])
