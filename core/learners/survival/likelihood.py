"""Cox's partial likelihood, and its maximum by Newton's method."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from core.data.follow_up import EVENT

Ties = Literal["Efron", "Breslow"]

_MOST_STEPS = 30
_MOST_HALVINGS = 20
_CONVERGED = 1e-7
_JITTER = 1e-10  # keeps the information invertible while separated weights run off
_LOWEST = -300  # score, below the highest: no risk set's sum may vanish


class RiskSets:
    """Who was still followed at each event of one cause.

    The rows are taken from the longest follow-up down, and at one time the events come last. A
    risk set is then the first so many rows, with or without its tied events, and Efron's lie
    between the two. So every sum over the risk sets is one running sum.
    """

    def __init__(self, y: np.ndarray, cause: int = EVENT, ties: Ties = "Efron") -> None:
        self.is_event = y["cause"] == cause
        self._order = np.lexsort([self.is_event, -y["time"]])
        places = np.flatnonzero(self.is_event[self._order])
        self.events = self._order[places]  # their rows, the latest first
        self.times = y["time"][self.events]
        _, first, self._tie, tied = np.unique(-self.times, True, True, True)
        self._without = places[first][self._tie]
        self._with = self._without + tied[self._tie]
        self._gone = (places - self._without) / tied[self._tie] * (ties == "Efron")

    def sums(self, values: np.ndarray) -> np.ndarray:
        """(..., rows) -> (..., events): over each event's risk set."""
        running = np.zeros((*values.shape[:-1], values.shape[-1] + 1))
        np.cumsum(values[..., self._order], axis=-1, out=running[..., 1:])
        with_ties, without = running[..., self._with], running[..., self._without]
        return with_ties + self._gone * (without - with_ties)

    def faced(self, values: np.ndarray) -> np.ndarray:
        """(events,) -> (rows,): the sum over the risk sets that each row is in."""
        size = len(self._order) + 1
        ends = np.bincount(self._with, (1 - self._gone) * values, size)
        ends += np.bincount(self._without, self._gone * values, size)
        sums = np.empty(size - 1)
        sums[self._order] = ends[:0:-1].cumsum()[::-1]
        return sums

    def shared_in_ties(self, values: np.ndarray) -> np.ndarray:
        """(events,), each replaced by the mean of those at its time."""
        return (np.bincount(self._tie, values) / np.bincount(self._tie))[self._tie]


class Likelihood:
    """At given scores: each row's log hazard ratio. ``value`` is its logarithm."""

    def __init__(self, sets: RiskSets, scores: np.ndarray) -> None:
        self.sets = sets
        self._highest = scores.max()
        scores = (scores - self._highest).clip(_LOWEST)
        self._ratios = np.exp(scores)
        self._jumps = 1 / sets.sums(self._ratios)
        self.value = float(scores[sets.events].sum() + np.log(self._jumps).sum())

    @property
    def jumps(self) -> np.ndarray:
        """(events,): of the cumulative hazard, at a score of zero."""
        return self._jumps * np.exp(-self._highest)

    @cached_property
    def expected(self) -> np.ndarray:
        """Each row's number of events, over its follow-up."""
        return self._ratios * self.sets.faced(self._jumps)

    @property
    def residuals(self) -> np.ndarray:
        return self.sets.is_event - self.expected

    def means(self, design: np.ndarray) -> np.ndarray:
        """(terms, events): of each risk set, weighted by hazard."""
        return self.sets.sums(design.T * self._ratios) * self._jumps

    def information(self, design: np.ndarray, weights: ArrayLike = 1) -> np.ndarray:
        """The sum of the risk sets' covariances, each by its event's weight."""
        means = self.means(design)
        by_row = self._ratios * self.sets.faced(self._jumps * weights)
        return (design.T * by_row) @ design - (means * weights) @ means.T

    def gradients(self, design: np.ndarray) -> np.ndarray:
        """(rows, terms): each row's part in the gradient, known as its score residuals."""
        parts = design * self.residuals[:, None]
        for part, means in zip(parts.T, self.means(design), strict=True):
            part += self._ratios * self.sets.faced(self._jumps * means)
            part[self.sets.events] -= self.sets.shared_in_ties(means)
        return parts


@dataclass(frozen=True, eq=False)
class CoxFit:
    weights: np.ndarray
    precision: np.ndarray  # the information, the prior's included
    likelihood: Likelihood
    has_converged: bool

    @cached_property
    def covariance(self) -> np.ndarray:
        return np.linalg.inv(self.precision)

    def influences(self, design: np.ndarray, patients: np.ndarray) -> np.ndarray:
        """(patients, terms): how far each patient's rows moved the weights, to first order."""
        patient = np.unique(patients, return_inverse=True)[1]
        gradients = np.zeros((patient.max() + 1, design.shape[1]))
        np.add.at(gradients, patient, self.likelihood.gradients(design))
        return gradients @ self.covariance


def fit_cox(
    design: np.ndarray,
    sets: RiskSets,
    precisions: ArrayLike = 0,
    *,
    start: np.ndarray | None = None,
    most_steps: int = _MOST_STEPS,
    tolerance: float = _CONVERGED,
) -> CoxFit:
    """``design`` has no intercept, and ``precisions`` are of a normal prior on its weights."""
    prior = np.full(design.shape[1], precisions, float)

    def assess(weights: np.ndarray) -> tuple[float, Likelihood]:
        likelihood = Likelihood(sets, design @ weights)
        return likelihood.value - prior @ weights**2 / 2, likelihood

    weights = np.zeros(len(prior)) if start is None else start
    value, likelihood = assess(weights)
    for _ in range(most_steps):
        precision = likelihood.information(design) + np.diag(prior + _JITTER)
        step = np.linalg.solve(precision, likelihood.residuals @ design - prior * weights)
        if np.abs(step).max(initial=0) < tolerance:
            return CoxFit(weights, precision, likelihood, has_converged=True)
        for _ in range(_MOST_HALVINGS):
            new_value, likelihood = assess(weights + step)
            if new_value >= value - 1e-9:
                break
            step /= 2
        weights, value = weights + step, new_value
    return CoxFit(weights, precision, likelihood, has_converged=False)
