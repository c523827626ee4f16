"""A threshold as a diagnostic test: the two-by-two table and its measures."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import ROUND_FLOOR, Context, Decimal
from typing import Self

import numpy as np

from core.data.folds import assign_folds
from core.evaluation.estimate import UNKNOWN, Estimate, Z
from core.evaluation.held_out import MODEL, HeldOut


@dataclass(frozen=True)
class TwoByTwo:
    """Whole rows, so that a reader can work every measure out from the table."""

    found: int
    missed: int
    needless: int  # positive, without the event
    spared: int
    patients_per_row: float = 1  # an interval counts a patient with several rows once

    @classmethod
    def of(cls, is_positive: np.ndarray, events: np.ndarray, patients: int) -> Self:
        """``is_positive`` is (repeats, rows). The counts are the repeats' means, rounded."""
        found, needless = (
            round(is_positive[:, among].sum() / len(is_positive)) for among in (events, ~events)
        )
        missed, spared = int(events.sum()) - found, int((~events).sum()) - needless
        return cls(found, missed, needless, spared, patients / len(events))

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
        scale = total / (self.events + self.others)
        events = round(scale * self.events)
        found = round(events * self.found / max(self.events, 1))
        needless = round((total - events) * self.needless / max(self.others, 1))
        return TwoByTwo(found, events - found, needless, total - events - needless)

    @property
    def sensitivity(self) -> Estimate:
        return self._share(self.found, self.events)

    @property
    def specificity(self) -> Estimate:
        return self._share(self.spared, self.others)

    @property
    def positive_predictive_value(self) -> Estimate:
        return self._share(self.found, self.positive)

    @property
    def negative_predictive_value(self) -> Estimate:
        return self._share(self.spared, self.spared + self.missed)

    @property
    def positive_likelihood_ratio(self) -> Estimate:
        return self._likelihood_ratio(self.found, self.needless)

    @property
    def negative_likelihood_ratio(self) -> Estimate:
        return self._likelihood_ratio(self.missed, self.spared)

    def _share(self, part: int, whole: int) -> Estimate:
        if not whole:
            return UNKNOWN
        return Estimate.of_share(part / whole, math.ceil(whole * self.patients_per_row))

    def _likelihood_ratio(self, of_events: int, of_others: int) -> Estimate:
        """The interval is Simel's, on the log scale. A count of zero is taken as a half for it."""
        if not (self.events and of_others):
            return UNKNOWN
        counted = max(of_events, 0.5)
        variance = 1 / counted - 1 / self.events + 1 / of_others - 1 / self.others
        factor = math.exp(Z * math.sqrt(variance / self.patients_per_row))
        per_event = self.others / (self.events * of_others)
        value = of_events * per_event
        return Estimate(value, value / factor, counted * per_event * factor)


def threshold_for(sensitivity: float, risks_of_events: np.ndarray) -> float:
    """The highest threshold of three digits that finds at least this share of the events."""
    if not risks_of_events.size:
        return 0.0
    needed = math.ceil(round(sensitivity * risks_of_events.size, 9))
    lowest_found = np.sort(risks_of_events, axis=None)[-needed]
    return float(Context(prec=3, rounding=ROUND_FLOOR).plus(Decimal(str(lowest_found))))


@dataclass(frozen=True, eq=False)
class Rehearsal:
    """For each fold, predictions on other rows, from which to choose that fold's threshold."""

    folds: np.ndarray  # of each tested row
    others: Sequence[tuple[np.ndarray, np.ndarray]]  # for each fold: classes and probabilities

    @classmethod
    def of_fixed_model(cls, held_out: HeldOut) -> Self:
        """A model that learned from none of these rows needs no refitting."""
        y, probabilities = held_out.y, held_out.predictions[MODEL][0]
        folds = assign_folds(y, held_out.groups, seed=held_out.seed)
        return cls(folds, [(y[folds != k], probabilities[folds != k]) for k in np.unique(folds)])

    def result(self, held_out: HeldOut, event: int, sensitivity: float) -> TwoByTwo:
        """Of the first repeat, with each fold at the threshold that was chosen without it."""
        thresholds = np.array(
            [threshold_for(sensitivity, p[y == event, event]) for y, p in self.others]
        )
        own = thresholds[np.unique(self.folds, return_inverse=True)[1]]
        is_positive = held_out.predictions[MODEL][:1, :, event] >= own
        return TwoByTwo.of(is_positive, held_out.y == event, held_out.patients())
