"""The questions that a score may ask: is it this level, or is it at least this round number?"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np
import pandas as pd

from core.data.quantities.units import Conversion
from core.data.rare import FEWEST_ALIKE, well_filled
from core.messages.ranges import roundest

_EDGES = (0.01, 0.04, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.96, 0.99)  # a cut between each
_CLEAR_TURN = 7.9  # a score test's chi-square at P = 0.005, since many cuts are tried


@dataclass(frozen=True)
class CardRule:
    name: str
    cut: float | None = None
    level: str | None = None


@dataclass(frozen=True, eq=False)
class Turns:
    """A number's points rise or fall with it, and turn only where the data clearly do."""

    numbers: np.ndarray  # of each rule, or -1 for a level. A number's cuts are in ascending order
    price: float  # what a turn must gain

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
        return (numbers >= 0) & ((numbers[:, None] == numbers).sum(axis=1) > 1)


def rules_for(
    column: pd.Series, unit: Conversion, patients: np.ndarray
) -> dict[CardRule, np.ndarray]:
    """Each rule's answers: 1, 0, or NaN for a blank. Cuts are round in the user's ``unit``."""
    name, is_known = str(column.name), column.notna().to_numpy()
    if column.dtype == float:
        values = column.to_numpy()
        cuts = [float(unit.apply(cut)) for cut in _round_cuts(unit.undo(values[is_known]))]
        cuts = well_filled(cuts, values[is_known], patients[is_known])
        answers = {CardRule(name, cut=cut): values >= cut for cut in cuts}
    else:
        levels = list(column.cat.categories)
        asked = levels if len(levels) > 2 else levels[1:]
        answers = {CardRule(name, level=level): (column == level).to_numpy() for level in asked}
    return {
        rule: np.where(is_known, holds, np.nan)
        for rule, holds in answers.items()
        if FEWEST_ALIKE <= holds.sum() <= is_known.sum() - FEWEST_ALIKE
    }


def _round_cuts(values: np.ndarray) -> list[float]:
    edges = np.unique(values)
    if len(edges) > len(_EDGES):
        edges = np.quantile(values, _EDGES, method="nearest")
    # Converting a unit back leaves noise in the last digits.
    distinct = sorted({float(f"{edge:.7g}") for edge in edges})
    return [roundest(low, high) for low, high in pairwise(distinct)]
