"""Held-out results, class by class."""

import numpy as np

from core.evaluation.estimate import UNKNOWN, Estimate
from core.evaluation.held_out import HeldOut
from core.outcomes.classes.outcome import share_right

SMALL_CLASS = 20


def rows_by_class(held_out: HeldOut) -> np.ndarray:
    return np.bincount(held_out.y[_is_known(held_out)], minlength=len(held_out.outcome.classes))


def patients_by_class(held_out: HeldOut) -> list[int]:
    """One whose rows differ in class counts in each of them."""
    classes = range(len(held_out.outcome.classes))
    return [held_out.patients((held_out.y == k) & _is_known(held_out)) for k in classes]


def has_both_sides(held_out: HeldOut, event: int) -> bool:
    """Rows with the event, and rows without."""
    rows = rows_by_class(held_out)
    return bool(0 < rows[event] < rows.sum())


def found_by_class(held_out: HeldOut, model: str) -> np.ndarray:
    """How many of each class's rows had it as their most probable class."""
    right = share_right(held_out.predictions[model], held_out.y) * _is_known(held_out)
    return np.bincount(held_out.y, right, len(held_out.outcome.classes))


def recalls(held_out: HeldOut, model: str) -> list[Estimate]:
    if not (part := held_out.having(model)):
        return [UNKNOWN] * len(held_out.outcome.classes)
    counts = found_by_class(part, model), rows_by_class(part), patients_by_class(part)
    return [
        Estimate.of_share(float(found / rows), patients) if rows else UNKNOWN
        for found, rows, patients in zip(*counts, strict=True)
    ]


def _is_known(held_out: HeldOut) -> np.ndarray:
    """A row that was censored before the horizon is in no class."""
    return held_out.resamples.weights > 0
