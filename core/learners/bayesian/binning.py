"""Columns -> states. Numbers are cut into bins of about equal counts."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Self

import numpy as np
import pandas as pd
from pydantic import model_validator

from core.data.frames import column_arrays
from core.data.rare import well_filled
from core.data.records import Record
from core.learners.classifier import Columns, Sample
from core.learners.coding import bin_codes, level_codes
from core.networks.cases import Cases

_GRADES = 5  # a number with no more distinct values than this keeps each as a state


class Binning(Record):
    states: dict[str, tuple[str, ...]]  # for each column, its states' labels
    cuts: dict[str, tuple[float, ...]]  # for each number, the lower bounds of all but the first

    @classmethod
    def fit(cls, columns: Columns, bins: int, patients: np.ndarray | None = None) -> Self:
        """With ``patients``, no bin is left with only a few of them, whose rows it would hold."""
        states, cuts = {}, {}
        for name, values in columns.items():
            if isinstance(values, np.ndarray):
                is_known = ~np.isnan(values)
                states[name], cuts[name] = _bin(values[is_known], bins)
                if patients is not None:
                    kept = well_filled(cuts[name], values[is_known], patients[is_known])
                    if kept != cuts[name]:
                        states[name], cuts[name] = bin_labels(kept) if kept else ["any"], kept
            else:
                states[name] = values.categories.tolist() or ["unknown"]
        return cls.model_validate({"states": states, "cuts": cuts})

    def transform(self, X: pd.DataFrame) -> np.ndarray:
        """Each column as 0, 1, ..., with -1 for a blank or for a level not seen in ``fit``."""
        return self._codes(column_arrays(X), len(X))

    def _codes(self, columns: Columns, rows: int) -> np.ndarray:
        codes = np.empty((rows, len(self.states)), np.int16, order="F")
        for at, (name, labels) in enumerate(self.states.items()):
            if name in self.cuts:
                codes[:, at] = bin_codes(columns[name], self.cuts[name])
            else:
                codes[:, at] = level_codes(columns[name], labels)
        return codes

    def cases(self, sample: Sample, classes: Sequence[str]) -> Cases:
        signs = self._codes(sample.columns, len(sample.y))
        return Cases(
            names=(*self.states, sample.outcome),
            states=(*self.states.values(), tuple(classes)),
            codes=np.insert(signs, len(self.states), sample.y, axis=1),
            groups=sample.groups,
        )

    @model_validator(mode="after")
    def _cuts_fit_the_states(self) -> Self:
        if any(len(cuts) + 1 != len(self.states[name]) for name, cuts in self.cuts.items()):
            raise ValueError("cuts do not fit the states")
        return self


def bin_labels(cuts: Sequence[float]) -> list[str]:
    inner = [f"{low:.12g} to <{high:.12g}" for low, high in pairwise(cuts)]
    return [f"<{cuts[0]:.12g}", *inner, f"≥{cuts[-1]:.12g}"]


def _bin(values: np.ndarray, bins: int) -> tuple[list[str], list[float]]:
    distinct, counts = np.unique(values, return_counts=True)
    if len(distinct) <= _GRADES:
        labels = [f"{value:.12g}" for value in distinct] or ["unknown"]
        return labels, [float(low + high) / 2 for low, high in pairwise(distinct)]
    # Cutting between distinct values keeps ties together, and a column of mostly zeros in two.
    share_below = np.cumsum(counts)[:-1] / len(values)
    gaps = {int(np.abs(share_below - at / bins).argmin()) for at in range(1, bins)}
    cuts = [_shortest_above(distinct[gap], distinct[gap + 1]) for gap in sorted(gaps)]
    return bin_labels(cuts), cuts


def _shortest_above(low: float, high: float) -> float:
    """The number in (low, high] with the fewest digits, so that its label is exact and short."""
    for digits in range(1, 13):
        for value in (high, (low + high) / 2):
            if low < (rounded := float(f"{value:.{digits}g}")) <= high:
                return rounded
    return float(high)
