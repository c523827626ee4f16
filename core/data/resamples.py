"""Resamples of the patients, from which every interval comes."""

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Self

import numpy as np
from scipy.sparse import coo_array

RESAMPLES = 1000
_MOST_LOTS = 2000


@dataclass(frozen=True, eq=False)
class Resamples:
    """Resamples of the patients. The first draw is the patients as they are.

    One seed gives the same resamples to every statistic, so the difference of two statistics'
    draws is paired. A large table's patients are dealt at random into lots, and the lots are
    resampled. That has the same variance, and a row is then visited once, not once a draw.
    """

    lot: np.ndarray  # of each row
    lots: int
    seed: int
    draws: int = 1 + RESAMPLES
    row_weights: np.ndarray | None = None  # for censoring, in every sum and count

    @classmethod
    def of(cls, groups: np.ndarray, seed: int, weights: np.ndarray | None = None) -> Self:
        patient = np.unique(groups, return_inverse=True)[1]
        patients = int(patient.max()) + 1
        if patients <= _MOST_LOTS:
            return cls(patient, patients, seed, row_weights=weights)
        dealt = np.random.default_rng([seed, 1]).permutation(patients) % _MOST_LOTS
        return cls(dealt[patient], _MOST_LOTS, seed, row_weights=weights)

    @property
    def weights(self) -> np.ndarray:
        return np.ones(len(self.lot)) if self.row_weights is None else self.row_weights

    @property
    def times(self) -> np.ndarray:
        """(lots, draws): how often each lot is drawn."""
        return _times_drawn(self.lots, self.seed)[:, : self.draws]

    @property
    def as_they_are(self) -> Self:
        """The first draw alone, for a figure that needs no interval."""
        return replace(self, draws=1)

    def among(self, rows: np.ndarray) -> Self:
        return replace(self, lot=self.lot[rows], row_weights=self.weights[rows])

    def sums(self, values: np.ndarray) -> np.ndarray:
        """(rows, columns) -> (draws, columns)."""
        rows = np.arange(len(self.lot))
        members = coo_array((self.weights, (self.lot, rows)), (self.lots, len(rows)))
        return np.asarray(self.times.T @ (members.tocsr() @ values))

    def means(self, values: np.ndarray) -> np.ndarray:
        """(rows, columns) -> (draws, columns)."""
        return ratio(self.sums(values), self.sums(np.ones((len(values), 1))))

    def mean(self, values: np.ndarray) -> np.ndarray:
        """(rows,) -> (draws,)."""
        return self.means(values[:, None])[:, 0]

    def counts(self, bins: np.ndarray, size: int, events: np.ndarray) -> np.ndarray:
        """([events, others], draws, bins): the rows in each of ``size`` bins.

        ``bins`` is (repeats, rows), and the repeats share their row's weight.
        """
        cells = (bins + size * ~events).ravel()
        shares = np.tile(self.weights / len(bins), len(bins))
        by_lot = coo_array((shares, (cells, np.tile(self.lot, len(bins)))), (2 * size, self.lots))
        return np.asarray(by_lot.tocsr() @ self.times).reshape(2, size, -1).transpose(0, 2, 1)


@lru_cache(maxsize=4)
def _times_drawn(lots: int, seed: int) -> np.ndarray:
    picks = np.random.default_rng(seed).integers(lots, size=(RESAMPLES, lots))
    times = [np.ones(lots), *(np.bincount(draw, minlength=lots) for draw in picks)]
    return np.ascontiguousarray(np.transpose(times))


def ratio(numerator: np.ndarray, denominator: np.ndarray) -> np.ndarray:
    """NaN, and no warning, where the denominator is zero."""
    return numerator / np.where(denominator == 0, np.nan, denominator)
