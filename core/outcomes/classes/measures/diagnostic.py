"""A threshold as a diagnostic test: the two-by-two table and its measures."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import ROUND_FLOOR, Context, Decimal
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from core.data.folds import assign_folds
from core.evaluation.estimate import UNKNOWN, Estimate, Z
from core.evaluation.held_out import MODEL, HeldOut

_FOUND, _MISSED, _NEEDLESS, _SPARED = range(4)


@dataclass(frozen=True)
class TwoByTwo:
    """Whole rows, so that a reader can work every measure out from the table."""

    found: int
    missed: int
    needless: int  # positive, without the event
    spared: int
    patients_per_row: float = 1  # an interval counts a patient with several rows once
    # For each of the four counts: its variance over that of a count of unweighted rows.
    inflations: tuple[float, ...] = (1, 1, 1, 1)
    # Of those with the event, before counts that are weighted for censoring were rounded.
    share: float | None = field(default=None, compare=False)

    @classmethod
    def of(
        cls, is_positive: np.ndarray, events: np.ndarray, weights: np.ndarray, patients: int
    ) -> Self:
        """``is_positive`` is (repeats, rows). The counts are the repeats' means, rounded."""
        sides = weights * events, weights * ~events
        found, needless = (round((is_positive @ side).mean()) for side in sides)
        with_event, others = (round(side.sum()) for side in sides)
        cells = [(rows * side).ravel() for side in sides for rows in (is_positive, ~is_positive)]
        # A patient in an empty cell would have weighed as the others with that outcome do.
        cells = [cell if cell.any() else sides[at // 2] for at, cell in enumerate(cells)]
        inflations = tuple(cell @ cell / cell.sum() if cell.any() else 1.0 for cell in cells)
        counts = found, with_event - found, needless, others - needless
        share = float(sides[0].sum() / (weights.sum() or 1))
        return cls(*counts, patients / len(events), inflations, share)

    @property
    def events(self) -> int:
        return self.found + self.missed

    @property
    def others(self) -> int:
        return self.needless + self.spared

    @property
    def positive(self) -> int:
        return self.found + self.needless

    def scaled_to(self, total: int) -> "TwoByTwo":
        """Whole numbers that still add up."""
        events = round(total * (self.share or self.events / (self.events + self.others)))
        found = round(events * self.found / max(self.events, 1))
        needless = round((total - events) * self.needless / max(self.others, 1))
        return TwoByTwo(found, events - found, needless, total - events - needless)

    @property
    def sensitivity(self) -> Estimate:
        return self._share(_FOUND, _MISSED)

    @property
    def specificity(self) -> Estimate:
        return self._share(_SPARED, _NEEDLESS)

    @property
    def positive_predictive_value(self) -> Estimate:
        return self._share(_FOUND, _NEEDLESS)

    @property
    def negative_predictive_value(self) -> Estimate:
        return self._share(_SPARED, _MISSED)

    @property
    def positive_likelihood_ratio(self) -> Estimate:
        return self._likelihood_ratio((_FOUND, _MISSED), (_NEEDLESS, _SPARED))

    @property
    def negative_likelihood_ratio(self) -> Estimate:
        return self._likelihood_ratio((_MISSED, _FOUND), (_SPARED, _NEEDLESS))

    @property
    def _counts(self) -> tuple[int, ...]:
        return self.found, self.missed, self.needless, self.spared

    def _worth(self, part: int, rest: int) -> float:
        """In the share of one cell among two, how many independent patients a count of 1 is."""
        share = self._counts[part] / (self._counts[part] + self._counts[rest])
        own, other = self.inflations[part], self.inflations[rest]
        return self.patients_per_row / (own + (other - own) * share)

    def _share(self, part: int, rest: int) -> Estimate:
        if not (whole := self._counts[part] + self._counts[rest]):
            return UNKNOWN
        patients = math.ceil(whole * self._worth(part, rest))
        return Estimate.of_share(self._counts[part] / whole, patients)

    def _likelihood_ratio(self, events: tuple[int, int], others: tuple[int, int]) -> Estimate:
        """The interval is Simel's, on the log scale. A count of zero is taken as a half for it."""
        of_events, of_others = self._counts[events[0]], self._counts[others[0]]
        if not (self.events and of_others):
            return UNKNOWN
        counted = max(of_events, 0.5)
        variance = (1 / counted - 1 / self.events) / self._worth(*events)
        variance += (1 / of_others - 1 / self.others) / self._worth(*others)
        factor = math.exp(Z * math.sqrt(variance))
        per_event = self.others / (self.events * of_others)
        value = of_events * per_event
        return Estimate(value, value / factor, counted * per_event * factor)


def threshold_for(sensitivity: float, risks: np.ndarray, weights: ArrayLike = 1) -> float:
    """The highest threshold of three digits that finds at least this share of the events."""
    if not risks.size:
        return 0.0
    order = np.argsort(-risks, axis=None)
    found = np.broadcast_to(weights, risks.shape).ravel()[order].cumsum()
    lowest_found = risks.ravel()[order][
        np.searchsorted(found, round(sensitivity * found[-1], 9) - 1e-9)
    ]
    return float(Context(prec=3, rounding=ROUND_FLOOR).plus(Decimal(str(lowest_found))))


@dataclass(frozen=True, eq=False)
class Rehearsal:
    """For each fold, predictions on other rows, from which to choose that fold's threshold."""

    folds: np.ndarray  # of each tested row
    others: Sequence[tuple[np.ndarray, np.ndarray]]  # for each fold: targets and probabilities

    @classmethod
    def of_fixed_model(cls, held_out: HeldOut) -> Self:
        """A model that learned from none of these rows needs no refitting."""
        y, probabilities = held_out.targets, held_out.predictions[MODEL][0]
        folds = assign_folds(held_out.y, held_out.groups, seed=held_out.seed)
        return cls(folds, [(y[folds != k], probabilities[folds != k]) for k in np.unique(folds)])

    def result(self, held_out: HeldOut, event: int, sensitivity: float) -> TwoByTwo:
        """Of the first repeat, with each fold at the threshold that was chosen without it."""

        def chosen(targets: np.ndarray, probabilities: np.ndarray) -> float:
            events = held_out.outcome.observed(targets) == event
            weights = held_out.outcome.weights(targets)[events]
            return threshold_for(sensitivity, probabilities[events, event], weights)

        thresholds = np.array([chosen(*other) for other in self.others])
        own = thresholds[np.unique(self.folds, return_inverse=True)[1]]
        is_positive = held_out.predictions[MODEL][:1, :, event] >= own
        return TwoByTwo.of(
            is_positive, held_out.y == event, held_out.resamples.weights, held_out.patients()
        )
