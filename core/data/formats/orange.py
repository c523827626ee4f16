"""Orange's header of three rows: names, types and flags."""

import re
from dataclasses import replace

import pandas as pd

from core.data.shapes.excerpt import EXCERPT_ROWS
from core.data.shapes.grid import Grid, Heading, is_blank, rows_where
from core.data.table import Purpose
from core.data.words import MISSING, fold, trim
from core.messages.notes import Note, Topic

_MOST_TITLES = 8
_DISCRETE = ("d", "discrete")
_NO_PREDICTORS = ("s", "string", "text", "t", "time")
_TYPES = {"c", "continuous", *_DISCRETE, *_NO_PREDICTORS}
_PURPOSES = dict.fromkeys(("c", "class"), Purpose.OUTCOME) | dict.fromkeys(
    ("m", "meta", "i", "ignore", "w", "weight"), Purpose.ASIDE
)


def with_orange_header(grid: Grid, header_row: int | None) -> Grid:
    """Any other grid is returned as it is."""
    if grid.header_row is not None:
        return grid
    top = _filled(grid.cells.iloc[:EXCERPT_ROWS])
    for names, row, after in zip(
        top.index[:_MOST_TITLES], top.index[1:], top.index[2:], strict=False
    ):
        types, flags = top.loc[row].map(trim), top.loc[after].map(fold)
        if not all(map(_are_flags, flags)):
            if after == row + 1:
                continue
            after, flags = row, flags.str[:0]  # the row of flags is empty
        if header_row in (None, names) and _are_types(types, top.loc[after + 1 :]):
            return _as_declared(grid, names, _filled(grid.cells.loc[after + 1 :]), types, flags)
    return grid


def _as_declared(
    grid: Grid, names: int, body: pd.DataFrame, types: pd.Series, flags: pd.Series
) -> Grid:
    text = f"Read the rows under row {names} as Orange's types and flags."
    note = Note(Topic.LAYOUT, text, routine=True)
    return replace(
        grid,
        cells=pd.concat([grid.cells.loc[[names]], body]),
        header_row=names,
        headings={at: _heading(types[at], flags[at], body[at]) for at in body},
        notes=(*grid.notes, note),
    )


def _filled(cells: pd.DataFrame) -> pd.DataFrame:
    return cells.drop(rows_where(cells, is_blank))


def _parted(text: str) -> list[str]:
    """At its spaces, except those that follow a backslash."""
    return [part.replace("\\ ", " ") for part in re.split(r"(?<!\\) +", text) if part]


def _are_flags(text: str) -> bool:
    return all(flag in _PURPOSES or re.match(r"\w.*=", flag) for flag in _parted(text))


def _values(cells: pd.Series) -> set[str]:
    return {cell.strip() for cell in cells.unique() if fold(cell) not in MISSING}


def _are_types(types: pd.Series, body: pd.DataFrame) -> bool:
    """Each is a word for one, or lists its column's levels. A "c" that recurs is a patient's."""
    words = lists = 0
    for at, text in types[types != ""].items():
        is_word = fold(text) in _TYPES
        if not (is_word or len(_parted(text)) > 1) or text in _values(body[at]):
            return False
        words += is_word
        lists += not is_word and set() < _values(body[at]) <= set(_parted(text))
    return len(body) > 0 and words + lists >= 2


def _heading(kind: str, flags: str, cells: pd.Series) -> Heading:
    purposes = [_PURPOSES[flag] for flag in _parted(flags) if flag in _PURPOSES]
    by_kind = Purpose.ASIDE if fold(kind) in _NO_PREDICTORS else None
    return Heading(levels=_levels(kind, cells), purpose=purposes[-1] if purposes else by_kind)


def _levels(kind: str, cells: pd.Series) -> tuple[str, ...]:
    """Words are a category without being declared one, but codes are not."""
    if kind and fold(kind) not in _TYPES:
        return tuple(_parted(kind))
    codes = _values(cells) if fold(kind) in _DISCRETE else set()
    return tuple(sorted(codes, key=int)) if all(map(str.isdecimal, codes)) else ()
