"""Values -> the polynomial's coordinates, through a few knots for each variable."""

from typing import Self

import numpy as np

from core.data.records import Array, Record
from core.learners.blanks import borrowed
from core.learners.gaussian import Gaussian

# The paper's scaling is the first. The others are centred, which suits a penalty better.
SCALINGS = {"unit": "0 to 1", "range": "−1 to 1", "quantile": "by quantiles, −1 to 1"}
_QUANTILES = np.array([0, 0.02, 0.1, 0.25, 0.5, 0.75, 0.9, 0.98, 1])


class Scaler(Record):
    """Beyond the outer knots a value counts as the knot, so nothing is extrapolated."""

    knots: tuple[Array, ...]  # for each variable, (2, knots): values, and where they go
    gaussian: Gaussian  # of the coordinates, for what the other values say of a blank

    @classmethod
    def fit(cls, values: np.ndarray, scaling: str) -> Self:
        knots = tuple(_knots(column[~np.isnan(column)], scaling) for column in values.T)
        return cls(knots=knots, gaussian=Gaussian.fit(_through(knots, values)))

    def coordinates(self, values: np.ndarray) -> np.ndarray:
        """NaN stays NaN."""
        return _through(self.knots, values)

    def limited(self, Z: np.ndarray) -> np.ndarray:
        return Z.clip([k[1, 0] for k in self.knots], [k[1, -1] for k in self.knots])

    def transform(self, values: np.ndarray) -> np.ndarray:
        """With each blank at its likeliest value."""
        return self.limited(self.gaussian.fill(self.coordinates(values)))

    def narrowed(self, spread: float) -> Self:
        """Blanks keep their likeliest values, and vary ``spread`` times as far about them."""
        covariance = spread**2 * self.gaussian.covariance
        gaussian = Gaussian(mean=self.gaussian.mean, covariance=covariance, is_steady=True)
        return type(self)(knots=self.knots, gaussian=gaussian)

    def for_training(self, values: np.ndarray) -> np.ndarray:
        return borrowed(self.coordinates(values), np.arange(len(self.knots)), self.gaussian, seed=0)


def _knots(values: np.ndarray, scaling: str) -> np.ndarray:
    levels = _QUANTILES if scaling == "quantile" else _QUANTILES[[0, -1]]
    targets = levels if scaling == "unit" else 2 * levels - 1
    quantiles = np.quantile(values if len(values) else [0], levels)
    distinct, tie = np.unique(quantiles, return_inverse=True)
    return np.array([distinct, np.bincount(tie, targets) / np.bincount(tie)])


def _through(knots: tuple[np.ndarray, ...], values: np.ndarray) -> np.ndarray:
    scaled = [np.interp(column, *own) for column, own in zip(values.T, knots, strict=True)]
    return np.where(np.isnan(values), np.nan, np.column_stack(scaled))
