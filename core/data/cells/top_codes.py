"""A scale whose highest values are pooled, as ages are under "85+"."""

import numpy as np

from core.data.cells.kinds import FEW
from core.data.cells.spellings import Spellings
from core.data.options import Kind

_OPEN_END = r"(\d+(?:[.,]\d+)?) ?(?:\+|plus|(?:or|and|&) (?:more|over|older|above|higher|up))"
_HIGHEST_GRADE = 4  # as in 4+


def with_top_as_limit(column: Spellings, kind: Kind | None) -> Spellings:
    """With "85+" as "≥85". Among a few numbers, or below others, it is a grade and is left."""
    is_open = column.matching(_OPEN_END)
    if not is_open.any():
        return column
    keys = column.keys[is_open]
    limits = keys.str.extract(_OPEN_END)[0]
    lowest = limits.str.replace(",", ".").astype(float).min()
    others = column.numerals.values("point")[column.numeric]
    ends_a_scale = column.distinct(column.numeric) > FEW and lowest >= np.max(others)
    if lowest > _HIGHEST_GRADE and (ends_a_scale or kind is Kind.NUMBER):
        return column.respelt(dict(zip(keys, "≥" + limits, strict=True)))
    return column
