"""What the order of a column's levels means: their neighbours, and the one to compare with."""

from collections.abc import Sequence

import pandas as pd

from core.data.cells.scales import as_scale, baseline, in_order
from core.data.options import Kind
from core.data.table import Column

OTHER = "other"


def pool_of(level: str) -> str:
    """The name of a level once rare ones have joined it."""
    return f"{level} or {OTHER}"


def in_default_order(values: pd.Series) -> pd.Series:
    """The same values, with the levels as their names alone would order them."""
    if values.dtype != "category":
        return values
    return values.cat.reorder_categories(in_order(list(values.cat.categories)))


def is_order_chosen(source: Column | None) -> bool:
    return bool(source and source.options.order)


def reference_of(values: pd.Series, *, is_chosen: bool = False) -> str:
    """The first, if the user chose the order. Otherwise none, never or normal, or the commonest."""
    sizes = values.value_counts(sort=False)
    levels = list(sizes.index[sizes > 0]) or list(sizes.index)
    if is_chosen:
        return str(levels[0])
    unpooled = {level.removesuffix(pool_of("")): level for level in levels}
    none = baseline(list(unpooled))
    return str(sizes.idxmax() if none is None else unpooled[none])


def steps_of(levels: Sequence[str], source: Column | None) -> list[str] | None:
    """The levels from one end of their scale to the other, or None if they are on none.

    A scale that the names or the numbers give holds, whichever level the user has put first.
    """
    if scale := as_scale(levels):
        return scale
    if source is None:
        return None
    read = source.as_read or source
    if read.kind is Kind.NUMBER and source.options.cuts:
        rising = source.values.iloc[read.values.to_numpy().argsort()].dropna().unique()
        return [level for level in rising if level in levels]
    is_every_level_placed = len(source.options.order) >= len(levels)
    return list(levels) if source.kind is Kind.NUMBER or is_every_level_placed else None
