"""Holding a model to the base rate where nothing is known.

Blanks are averaged over as if the inputs were jointly normal. Rare signs and long tails are not, so
a model of a nearly empty row can be far from the base rate, and mostly reassures.
"""

from typing import Self

import numpy as np
import pandas as pd
from scipy.special import softmax

from core.data.records import Array, Record
from core.learners.losses import floored_logs

_SMALLEST = 1e-300


class Anchor(Record):
    """The model's error with nothing known is taken off, by the squared share that is unknown.

    The error fades quickly, since the first few values that are known say the most.
    """

    shares: Array  # of the classes
    shift: Array  # of the log-probabilities, with nothing known
    columns: tuple[str, ...]

    @classmethod
    def of(cls, with_nothing: np.ndarray, shares: np.ndarray, columns: list[str]) -> Self:
        shift = floored_logs(shares, _SMALLEST) - floored_logs(with_nothing, _SMALLEST)
        return cls(shares=shares, shift=shift, columns=tuple(columns))

    def apply(self, probabilities: np.ndarray, X: pd.DataFrame) -> np.ndarray:
        """(rows, classes). A whole row is left as it is."""
        is_blank = dict(zip(X.columns.tolist(), X.isna().to_numpy().T, strict=True))
        unknown = np.mean([is_blank[name] for name in self.columns], axis=0)[:, None]
        if not unknown.any():
            return probabilities
        moved = softmax(floored_logs(probabilities, _SMALLEST) + unknown**2 * self.shift, axis=1)
        return np.where(unknown > 0, moved, probabilities)
