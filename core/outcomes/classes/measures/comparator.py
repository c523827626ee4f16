"""A column as a rival to the model: a score in use, turned into probabilities."""

from typing import Literal

import numpy as np
import pandas as pd
from scipy.special import logit
from sklearn.linear_model import LogisticRegression

from core.data.records import Array, Record
from core.learners.base_rate import class_shares, of_scores, unseen_shares
from core.learners.classifier import Classifier, Sample
from core.learners.coding import one_hot
from core.learners.fitted import FittedClassifier
from core.learners.losses import log_losses

_STRENGTH = 4.0  # scikit-learn's C: just enough penalty for a score that parts the classes


class ScoreScale(Record):
    """How a score enters the regression. Every scale keeps the order of its values."""

    kind: Literal["linear", "log", "log-odds", "levels"]
    unit: float = 1  # a log scale turns linear below it, so that it takes zero
    levels: tuple[str, ...] = ()

    def design(self, known: pd.Series) -> np.ndarray:
        if self.kind == "levels":
            return one_hot(known, self.levels)
        values = known.to_numpy(float)[:, None]
        if self.kind == "log":
            return np.arcsinh(values / self.unit)
        if self.kind == "log-odds":
            return logit(values.clip(1e-6, 1 - 1e-6))
        return values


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
        for scale in _scales(score):
            weights = _weights(scale.design(score), known.y)
            fits.append(ScoreModel(shares=shares, unseen=unseen, scale=scale, weights=weights))
        return min(fits, key=lambda fit: log_losses(fit.predict(known.X), known.y).mean())


def _scales(known: pd.Series) -> list[ScoreScale]:
    if known.dtype != float:
        return [ScoreScale(kind="levels", levels=tuple(known.cat.categories))]
    scales = [ScoreScale(kind="linear")]
    if known.min() >= 0:
        scales.append(ScoreScale(kind="log", unit=known[known > 0].min()))
    if known.between(0, 1).all():
        scales.append(ScoreScale(kind="log-odds"))
    return scales


def _weights(design: np.ndarray, y: np.ndarray) -> np.ndarray:
    centre = design.mean(axis=0)
    spread = (design.std() or 1) if design.shape[1] == 1 else 1
    fit = LogisticRegression(C=_STRENGTH, max_iter=300).fit((design - centre) / spread, y)
    slopes = fit.coef_.T / spread
    return np.vstack([fit.intercept_ - centre @ slopes, slopes])
