"""Orange's header of three rows: names, types and flags."""

import re
from dataclasses import replace

import pandas as pd

from core.data.shapes.grid import Grid
from core.data.shapes.sample import is_blank
from core.data.table import Purpose
from core.data.words import MISSING, fold
from core.messages.notes import Note, Topic

_DISCRETE = ("d", "discrete")
_NO_PREDICTORS = ("s", "string", "text", "t", "time")
_TYPES = {"", "c", "continuous", *_DISCRETE, *_NO_PREDICTORS}
_PURPOSES = dict.fromkeys(("c", "class"), Purpose.OUTCOME) | dict.fromkeys(
    ("m", "meta", "i", "ignore", "w", "weight"), Purpose.ASIDE
)


def with_orange_header(grid: Grid) -> Grid:
    """Any other grid is returned as it is."""
    cells = grid.cells
    if grid.header_row is not None or len(cells) < 4:
        return grid
    types, flags = (cells.iloc[row].str.strip() for row in (1, 2))
    if not (any(types) and all(map(_are_flags, flags))):
        return grid
    body = cells.iloc[3:]
    if not all(_is_type(types[at], body[at]) for at in cells):
        return grid
    purposes = {
        at: _PURPOSES[flag] for at in cells for flag in _parted(flags[at]) if flag in _PURPOSES
    }
    unused = {at: Purpose.ASIDE for at in cells if types[at] in _NO_PREDICTORS}
    is_empty = pd.concat([is_blank(body[at]) for at in body], axis="columns").all(axis="columns")
    note = Note(Topic.LAYOUT, "Read rows 2 and 3 as Orange's types and flags.")
    return replace(
        grid,
        cells=pd.concat([cells.iloc[:1], body[~is_empty]]),
        header_row=int(cells.index[0]),
        declared_levels={at: own for at in cells if (own := _levels(types[at], body[at]))},
        purposes=unused | purposes,
        notes=(*grid.notes, note),
    )


def _parted(text: str) -> list[str]:
    """At its spaces, except those that follow a backslash."""
    return [part.replace("\\ ", " ") for part in re.split(r"(?<!\\) +", text) if part]


def _are_flags(text: str) -> bool:
    return all(flag in _PURPOSES or re.match(r"\w.*=", flag) for flag in _parted(text))


def _values(cells: pd.Series) -> set[str]:
    return {cell.strip() for cell in cells.unique() if fold(cell) not in MISSING}


def _is_type(text: str, cells: pd.Series) -> bool:
    """A word for one, or a list of the column's levels. A "c" that recurs may be a patient's."""
    if text in _TYPES:
        return len(text) != 1 or text not in _values(cells) or len(_values(cells)) > 10
    return _values(cells) <= set(_parted(text)) and text not in _values(cells)


def _levels(text: str, cells: pd.Series) -> tuple[str, ...]:
    """Words are a category without being declared one, but codes are not."""
    if text not in _TYPES:
        return tuple(_parted(text))
    codes = _values(cells) if text in _DISCRETE else set()
    return tuple(sorted(codes, key=int)) if all(map(str.isdecimal, codes)) else ()
