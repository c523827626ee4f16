"""A fitted model whose probabilities are shifted and stretched to suit another site."""

from typing import Self

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.special import softmax

from core.data.records import Record
from core.learners.fitted import Explanation, FittedClassifier

_SMALLEST = 1e-9  # probability, so that a certainty can still be moved
_PULL = 0.5  # toward no change, as a normal prior's precision: it matters only with few patients


class Line(Record):
    """softmax(intercepts + slope × log p). Of two classes, this is logistic recalibration."""

    intercepts: tuple[float, ...]
    slope: float

    @classmethod
    def fit(cls, probabilities: np.ndarray, y: np.ndarray) -> Self:
        """The slope stays positive: a model that ranks patients backward is not to be mended."""
        scores, classes = _scores(probabilities), probabilities.shape[1]
        unchanged, is_true = np.append(np.zeros(classes), 1), np.eye(classes)[y]

        def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
            fitted = softmax(weights[:-1] + weights[-1] * scores, axis=1)
            errors, change = fitted - is_true, weights - unchanged
            value = -np.log(fitted[is_true == 1] + 1e-300).sum() + _PULL * change @ change / 2
            gradient = np.append(errors.sum(axis=0), (errors * scores).sum()) + _PULL * change
            return value / len(y), gradient / len(y)

        bounds = [*[(None, None)] * classes, (0, None)]
        *intercepts, slope = minimize(loss, unchanged, jac=True, bounds=bounds, tol=1e-10).x
        return cls(intercepts=tuple(intercepts), slope=slope)

    def apply(self, probabilities: np.ndarray) -> np.ndarray:
        """(..., classes)."""
        return np.asarray(softmax(self.intercepts + self.slope * _scores(probabilities), axis=-1))

    def after(self, earlier: "Line") -> "Line":
        """The one line that does what ``earlier`` and then this one do."""
        intercepts = np.add(self.intercepts, self.slope * np.array(earlier.intercepts))
        return Line(intercepts=tuple(intercepts), slope=self.slope * earlier.slope)


class Recalibrated(FittedClassifier):
    model: FittedClassifier
    line: Line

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


def _scores(probabilities: np.ndarray) -> np.ndarray:
    return np.asarray(np.log(np.maximum(probabilities, _SMALLEST)))
