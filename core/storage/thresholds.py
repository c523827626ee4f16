"""What acting at a threshold would have done on held-out patients."""

from typing import Self

import numpy as np
from pydantic import Field

from core.data.records import Record
from core.evaluation.estimate import Estimate
from core.evaluation.held_out import HeldOut

PERCENTS = range(1, 100)


class Thresholds(Record):
    """One level of the outcome against the rest, acting at each of ``PERCENTS`` or above."""

    sensitivities: tuple[float, ...] = Field(min_length=len(PERCENTS))
    specificities: tuple[float, ...] = Field(min_length=len(PERCENTS))
    patients: tuple[int, int]  # in the class, and not in it

    @classmethod
    def of(cls, held_out: HeldOut, model: str, event: int) -> Self | None:
        """None unless patients both in and out of the class were tested."""
        is_event = held_out.y == event
        weights = held_out.resamples.weights
        is_other = ~is_event & (weights > 0)
        if not (is_event.any() and is_other.any()):
            return None

        def share_below(rows: np.ndarray) -> np.ndarray:
            risks = held_out.predictions[model][:, rows, event]
            bins = np.digitize(risks.ravel(), np.array(PERCENTS) / 100)
            below = np.bincount(
                bins, np.tile(weights[rows], len(risks)), len(PERCENTS) + 1
            ).cumsum()
            return below[:-1] / below[-1]

        return cls(
            sensitivities=(1 - share_below(is_event)).round(4).tolist(),
            specificities=share_below(is_other).round(4).tolist(),
            patients=(held_out.patients(is_event), held_out.patients(is_other)),
        )

    def at(self, percent: int) -> tuple[Estimate, Estimate]:
        """Sensitivity and specificity."""
        at = PERCENTS.index(percent)
        return (
            Estimate.of_share(self.sensitivities[at], self.patients[0]),
            Estimate.of_share(self.specificities[at], self.patients[1]),
        )
