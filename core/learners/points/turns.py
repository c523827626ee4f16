"""A number's points rise or fall with it, and turn only where the data clearly do."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from core.learners.points.rules import CardRule

_CLEAR_TURN = 7.9  # a score test's chi-square at P = 0.005, since many cuts are tried


@dataclass(frozen=True, eq=False)
class Turns:
    """Which rules cut the same number, and what a turn in their points must gain."""

    numbers: np.ndarray  # of each rule, or -1 for a level. A number's cuts are in ascending order
    price: float

    @classmethod
    def of(cls, rules: Sequence[CardRule], patients: np.ndarray) -> Self:
        """A patient's repeated rows make a turn no clearer."""
        names = pd.Series([None if rule.cut is None else rule.name for rule in rules])
        return cls(pd.factorize(names)[0], _CLEAR_TURN * len(patients) / len(np.unique(patients)))

    def are_added(self, rules: list[int], weights: np.ndarray, signs: np.ndarray) -> np.ndarray:
        """For every rule: whether it would add a turn to ``rules``, with a weight of its sign."""
        added = np.zeros(len(self.numbers), bool)
        for number in set(self.numbers[rules]) - {-1}:
            own = sorted(rule for rule in rules if self.numbers[rule] == number)
            steps = np.sign(weights[[rules.index(rule) for rule in own]])
            offered = np.flatnonzero(self.numbers == number)
            places = np.searchsorted(own, offered)
            below, above = steps[(places - 1).clip(0)], steps[places.clip(max=len(own) - 1)]
            added[offered] = (below != signs[offered]) & (above != signs[offered])
        return added

    def are_bound(self, rules: list[int]) -> np.ndarray:
        """Which of ``rules`` share a number, so that a change of sign could make a turn."""
        numbers = self.numbers[rules]
        return np.asarray((numbers >= 0) & ((numbers[:, None] == numbers).sum(axis=1) > 1))
