"""A figure with its 95% interval, from resampling patients."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, Self

import numpy as np
from scipy.sparse import coo_array
from scipy.special import ndtri
from scipy.stats import binomtest

RESAMPLES = 1000
Z = float(ndtri(0.975))  # standard errors to each side of a 95% interval
ANY, SHARE, POSITIVE = (-np.inf, np.inf), (0.0, 1.0), (0.0, np.inf)  # where a figure can lie
_MOST_LOTS = 2000
_CELLS_PER_BATCH = 2_000_000


@dataclass(frozen=True)
class Estimate:
    """Any of the three is None where the data cannot give it."""

    value: float | None
    low: float | None
    high: float | None

    @classmethod
    def from_draws(cls, draws: np.ndarray) -> "Estimate":
        """``draws[0]`` is the statistic on the patients as they are; the rest are resamples."""
        if not np.isfinite(draws[0]):
            return UNKNOWN
        resampled = draws[1:][np.isfinite(draws[1:])]
        if not len(resampled):
            return cls(float(draws[0]), None, None)
        low, high = np.percentile(resampled, [2.5, 97.5])
        return cls(float(draws[0]), float(low), float(high))

    @classmethod
    def of_share(cls, share: float, patients: int) -> "Estimate":
        """Wilson's interval. Resampling would call 9 of 9 a certain 100%."""
        if not patients:
            return UNKNOWN
        wilson = binomtest(round(share * patients), patients).proportion_ci(method="wilson")
        return cls(share, min(wilson.low, share), max(wilson.high, share))

    @property
    def is_below_zero(self) -> bool:
        return self.high is not None and self.high < 0

    @property
    def is_above_zero(self) -> bool:
        return self.low is not None and self.low > 0

    def __format__(self, spec: str) -> str:
        if self.value is None:
            return "not available"
        if not spec.startswith("+"):  # only a difference keeps the sign of a rounded zero
            spec = f"z{spec}"
        text = f"{self.value:{spec}}"
        if self.low != self.high:  # resamples that all agree are no proof of certainty
            text += f" ({self.low:{spec}} to {self.high:{spec}})"
        return text.replace("-", "−")

    def cell(self, spec: str) -> "Cell":
        """For a table, which shows it in this format and downloads it as three numbers."""
        return Cell(self, spec)


UNKNOWN = Estimate(None, None, None)


@dataclass(frozen=True)
class Cell:
    estimate: Estimate
    spec: str

    def __str__(self) -> str:
        return format(self.estimate, self.spec)


@dataclass(frozen=True, eq=False)
class Band:
    """A curve and its pointwise intervals, NaN where the data cannot give them."""

    value: np.ndarray
    low: np.ndarray
    high: np.ndarray

    @classmethod
    def from_draws(cls, draws: np.ndarray) -> "Band":
        """``draws`` is (1 + resamples, points)."""
        points = map(Estimate.from_draws, draws.T)
        return cls(*np.array([[point.value, point.low, point.high] for point in points], float).T)


def widened(draws: np.ndarray, inflation: float, within: tuple[float, float] = ANY) -> np.ndarray:
    """The draws, with ``inflation`` times their variance about the first."""
    if inflation == 1:
        return draws
    return np.asarray((draws[0] + np.sqrt(inflation) * (draws - draws[0])).clip(*within))


def summarise(scores: Mapping[str, Mapping[str, Estimate]]) -> dict[str, dict[str, Any]]:
    """For JSON: each model's figures, and their intervals apart."""
    return {
        model: {metric: score.value for metric, score in own.items()}
        | {"intervals": {metric: [score.low, score.high] for metric, score in own.items()}}
        for model, own in scores.items()
    }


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

    @classmethod
    def of(cls, groups: np.ndarray, seed: int) -> Self:
        patient = np.unique(groups, return_inverse=True)[1]
        patients = int(patient.max()) + 1
        if patients <= _MOST_LOTS:
            return cls(patient, patients, seed)
        dealt = np.random.default_rng([seed, 1]).permutation(patients) % _MOST_LOTS
        return cls(dealt[patient], _MOST_LOTS, seed)

    @property
    def times(self) -> np.ndarray:
        """(lots, draws): how often each lot is drawn."""
        return _times_drawn(self.lots, self.seed)[:, : self.draws]

    @property
    def as_they_are(self) -> Self:
        """The first draw alone, for a figure that needs no interval."""
        return replace(self, draws=1)

    def among(self, rows: np.ndarray) -> Self:
        return replace(self, lot=self.lot[rows])

    def sums(self, values: np.ndarray) -> np.ndarray:
        """(rows, columns) -> (draws, columns)."""
        rows = np.arange(len(self.lot))
        members = coo_array((np.ones(len(rows)), (self.lot, rows)), (self.lots, len(rows)))
        return np.asarray(self.times.T @ (members.tocsr() @ values))

    def means(self, values: np.ndarray) -> np.ndarray:
        """(rows, columns) -> (draws, columns)."""
        return ratio(self.sums(values), self.sums(np.ones((len(values), 1))))

    def counts(self, bins: np.ndarray, size: int, events: np.ndarray) -> np.ndarray:
        """([events, others], draws, bins): the rows in each of ``size`` bins.

        ``bins`` is (repeats, rows), and the repeats share their row's weight.
        """
        cells = (bins + size * ~events).ravel()
        shares = np.full(len(cells), 1 / len(bins))
        by_lot = coo_array((shares, (cells, np.tile(self.lot, len(bins)))), (2 * size, self.lots))
        return np.asarray(by_lot.tocsr() @ self.times).reshape(2, size, -1).transpose(0, 2, 1)


@lru_cache(maxsize=4)
def _times_drawn(lots: int, seed: int) -> np.ndarray:
    picks = np.random.default_rng(seed).integers(lots, size=(RESAMPLES, lots))
    times = [np.ones(lots), *(np.bincount(draw, minlength=lots) for draw in picks)]
    return np.ascontiguousarray(np.transpose(times))


def resample(
    statistic: Callable[[np.ndarray], np.ndarray], groups: np.ndarray, *, seed: int
) -> np.ndarray:
    """Draws of any statistic of row weights, (draws, rows) -> (draws, ...). See ``Resamples``."""
    resamples = Resamples.of(groups, seed)
    batches = min(resamples.draws, len(groups) * resamples.draws // _CELLS_PER_BATCH + 1)
    return np.concatenate(
        [statistic(times[:, resamples.lot]) for times in np.array_split(resamples.times.T, batches)]
    )


def weighted_mean(weights: np.ndarray, values: np.ndarray) -> np.ndarray:
    """(resamples, rows) and (rows, ...) -> (resamples, ...); NaN where nothing has weight."""
    return ratio((weights @ values).T, weights.sum(axis=1)).T


def ratio(numerator: np.ndarray, denominator: np.ndarray) -> np.ndarray:
    """NaN, and no warning, where the denominator is zero."""
    return numerator / np.where(denominator == 0, np.nan, denominator)
