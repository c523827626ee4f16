"""Held-out results, class by class."""

import numpy as np

from core.evaluation.estimate import UNKNOWN, Estimate
from core.evaluation.held_out import HeldOut
from core.outcomes.classes.outcome import share_right

SMALL_CLASS = 20


def rows_by_class(held_out: HeldOut) -> np.ndarray:
    return np.bincount(held_out.y, minlength=len(held_out.outcome.classes))


def patients_by_class(held_out: HeldOut) -> list[int]:
    """One whose rows differ in class counts in each of them."""
    return [held_out.patients(held_out.y == k) for k in range(len(held_out.outcome.classes))]


def found_by_class(held_out: HeldOut, model: str) -> np.ndarray:
    """How many of each class's rows had it as their most probable class."""
    right = share_right(held_out.predictions[model], held_out.y)
    return np.bincount(held_out.y, right, len(held_out.outcome.classes))


def recalls(held_out: HeldOut, model: str) -> list[Estimate]:
    if not (part := held_out.having(model)):
        return [UNKNOWN] * len(held_out.outcome.classes)
    counts = found_by_class(part, model), rows_by_class(part), patients_by_class(part)
    return [
        Estimate.of_share(float(found / rows), patients) if rows else UNKNOWN
        for found, rows, patients in zip(*counts, strict=True)
    ]
