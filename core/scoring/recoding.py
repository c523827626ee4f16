"""A new file's column, cut and named as the model's variable was in training."""

from dataclasses import replace

import numpy as np
import pandas as pd

from core.data import Column, Kind
from core.data.cells.recoding import banded, written
from core.data.table import Question
from core.data.variable import Variable
from core.data.words import MISSING, fold
from core.scoring.file_units import file_unit
from core.scoring.quantities import Quantity


def as_in_file(variable: Variable, cells: pd.Series) -> Variable:
    """How to read these cells: as the training table's were, unless they are named already."""
    recoding = variable.recoding
    if recoding is None:
        return variable
    if recoding.kind == "category":
        levels = tuple(dict.fromkeys([*recoding.names, *variable.levels]))
        return variable.model_copy(update={"kind": "category", "levels": levels})
    spellings = {fold(cell) for cell in cells.dropna().unique()[:1000]} - MISSING
    named = spellings & set(map(fold, variable.levels))
    if not recoding.cuts:
        named -= set(recoding.names)
    if 2 * len(named) > len(spellings):
        return variable.model_copy(update={"recoding": None})
    levels = ("no", "yes") if recoding.kind == "yes-no" else ()
    return variable.model_copy(update={"kind": recoding.kind, "levels": levels})


def before_cutting(variable: Variable) -> Quantity | None:
    """The number that a variable's bands were cut from."""
    if not (variable.recoding and (cuts := variable.recoding.cuts)):
        return None
    number = Variable(
        name=variable.name,
        kind="number",
        label=variable.label,
        range=(cuts[0], cuts[-1]),
        stated_unit=variable.recoding.unit,
    )
    return Quantity(number)


def in_models_levels(column: Column, variable: Variable) -> Column:
    """A value that leads to none of the model's levels is unread, and so refuses its row."""
    recoding, values = variable.recoding, column.values
    assert recoding
    if quantity := before_cutting(variable):
        unit = file_unit(quantity, column, None)
        if isinstance(unit, Question):
            return replace(column, question=unit)
        impossible = values.index[list(quantity.refusals(values.to_numpy(), unit))]
        refused = values[impossible].map(written).astype("str")
        column = replace(column, unread=pd.concat([column.unread, refused]))
        values = banded(unit.apply(values.mask(values.index.isin(impossible))), recoding.cuts)
    elif column.kind is Kind.NUMBER:
        values = values.astype("category").cat.rename_categories(written)
    names = [recoding.names.get(level, level) for level in values.cat.categories]
    positions = pd.Index(variable.levels, dtype="str").get_indexer(names)
    codes = np.append(positions, -1)[values.cat.codes]
    named = pd.Series(pd.Categorical.from_codes(codes, dtype=variable.dtype), values.index)
    strays = column.values[values.notna() & named.isna()].astype(object)
    strays = strays.map(lambda cell: written(cell) if isinstance(cell, float) else cell)
    unread = pd.concat([column.unread, strays.astype("str")])
    return replace(
        column, kind=Kind(variable.kind), values=named.rename(column.name), unread=unread
    )
