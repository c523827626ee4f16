"""The questions that a score may ask: is it this level, or is it at least this round number?"""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

from core.data.quantities.units import Conversion
from core.data.rare import FEWEST_ALIKE, well_filled

_EDGES = (0.01, 0.04, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.96, 0.99)  # a cut between each


@dataclass(frozen=True)
class CardRule:
    name: str
    cut: float | None = None
    level: str | None = None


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


def roundest(low: float, high: float) -> float:
    """The multiple of the largest of 1 or 5 times a power of ten that lies in (low, high]."""
    if low < 0 <= high:
        return 0.0
    power = math.ceil(math.log10(max(abs(low), abs(high))))
    for step in (size * 10.0**p for p in range(power, power - 12, -1) for size in (1, 0.5)):
        multiple = float(f"{math.floor(round(high / step, 9)) * step:.12g}")
        if low < multiple <= high:
            return multiple
    return high


def _round_cuts(values: np.ndarray) -> list[float]:
    edges = np.unique(values)
    if len(edges) > len(_EDGES):
        edges = np.quantile(values, _EDGES, method="nearest")
    # Converting a unit back leaves noise in the last digits.
    distinct = sorted({float(f"{edge:.7g}") for edge in edges})
    return [roundest(low, high) for low, high in pairwise(distinct)]
