"""Shifting and stretching log-odds: to measure a model's calibration, or to suit another site."""

from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import expit, softmax

from core.data.records import Record
from core.learners.fitted import Explanation, FittedClassifier
from core.learners.losses import floored_logs
from core.learners.rescaling import softmax_weights

_SMALLEST = 1e-9  # probability, so that a certainty can still be moved
_PULL = 0.5  # toward no change, as a normal prior's precision: it matters only with few patients
_NEWTON_STEPS = 30
_CONVERGED = 1e-6


class CalibrationLine(Record):
    """softmax(intercepts + slope × log p). Of two classes, this is logistic recalibration."""

    intercepts: tuple[float, ...]
    slope: float

    @classmethod
    def fit(cls, probabilities: np.ndarray, y: np.ndarray, weights: ArrayLike = 1) -> Self:
        """The slope stays positive: a model that ranks patients backward is not to be mended."""
        rows, classes = probabilities.shape
        is_slope = np.arange(classes + 1) == classes
        *intercepts, slope = softmax_weights(
            np.array([np.ones((rows, classes)), floored_logs(probabilities, _SMALLEST)]),
            np.array([np.arange(classes), np.full(classes, classes)]),
            np.eye(classes)[y] * np.reshape(weights, (-1, 1)) / rows,
            centre=is_slope.astype(float),
            precision=_PULL * np.eye(classes + 1) / rows,
            non_negative=is_slope,
            tolerance=1e-10,
        )
        return cls(intercepts=tuple(intercepts), slope=slope)

    def apply(self, probabilities: np.ndarray) -> np.ndarray:
        """(..., classes)."""
        scores = floored_logs(probabilities, _SMALLEST)
        return softmax(self.intercepts + self.slope * scores, axis=-1)

    def after(self, earlier: Self) -> Self:
        """The one line that does what ``earlier`` and then this one do."""
        intercepts = np.add(self.intercepts, self.slope * np.array(earlier.intercepts))
        return type(self)(intercepts=tuple(intercepts), slope=self.slope * earlier.slope)


class Recalibrated(FittedClassifier):
    model: FittedClassifier
    line: CalibrationLine

    def members(self, X: pd.DataFrame) -> np.ndarray:
        return self.line.apply(self.model.members(X))

    def unanchored(self, X: pd.DataFrame) -> np.ndarray:
        return self.line.apply(self.model.predict(X))

    def reasons(self, row: pd.DataFrame, event: int) -> Explanation:
        """Of two classes, the model's own reasons, stretched to add up to the new risk."""
        if len(self.line.intercepts) > 2:
            return super().reasons(row, event)
        own = self.model.explain(row, event)
        change = sum(own.effects.values()) + own.unknown or 1e-9
        risks = np.array([own.start, own.start + change])
        both = np.column_stack([1 - risks, risks] if event else [risks, 1 - risks])
        start, end = self.line.apply(both)[:, event].tolist()
        stretch = (end - start) / change
        effects = {name: stretch * effect for name, effect in own.effects.items()}
        return Explanation(start, effects, stretch * own.unknown)


def slope_and_intercept(weights: np.ndarray, scores: np.ndarray, events: np.ndarray) -> np.ndarray:
    """(resamples, [slope, intercept at slope 1]); NaN where it does not converge.

    ``weights`` is (resamples, rows), and ``scores`` are the rows' log-odds.
    """
    slope, offset, intercept = np.zeros((3, len(weights), 1))
    centred = scores - scores.mean()
    for _ in range(_NEWTON_STEPS):
        fitted = expit(offset + slope * centred)
        residual = weights * (events - fitted)
        curvature = weights * fitted * (1 - fitted)
        g0, g1 = residual.sum(axis=1), residual @ centred
        h00, h01, h11 = curvature.sum(axis=1), curvature @ centred, curvature @ centred**2
        determinant = _nan_if_zero(h00 * h11 - h01**2)
        slope_step = (h00 * g1 - h01 * g0) / determinant
        offset_step = (h11 * g0 - h01 * g1) / determinant

        fitted = expit(intercept + scores)
        information = _nan_if_zero((weights * fitted * (1 - fitted)).sum(axis=1))
        intercept_step = ((weights * (events - fitted)).sum(axis=1) / information).clip(-2, 2)

        slope = slope + slope_step[:, None]
        offset = offset + offset_step[:, None]
        intercept = intercept + intercept_step[:, None]
        if not (np.abs([slope_step, offset_step, intercept_step]) > _CONVERGED).any():
            break
    has_converged = np.abs(np.column_stack([slope_step, intercept_step])) <= _CONVERGED
    return np.where(has_converged, np.hstack([slope, intercept]), np.nan)


def _nan_if_zero(values: np.ndarray) -> np.ndarray:
    return np.where(values == 0, np.nan, values)
