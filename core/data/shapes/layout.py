"""Where the table lies in a grid: its header and rows, less titles, footnotes and blanks."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TypeVar

import numpy as np
import pandas as pd

from core.data.shapes.grid import Grid
from core.data.shapes.header import Header, find_header_row, name_columns, read_header
from core.data.shapes.margins import is_labels_row, is_units_row, rows_below
from core.data.shapes.sample import SAMPLE_ROWS, Sample, empty_rows, is_blank
from core.data.table import Purpose, Question
from core.data.words import tidy
from core.messages.errors import InputError
from core.messages.notes import Note, Topic
from core.messages.wording import quote, rows_named

_MOST_ROWS_UNDER_NAMES = 3  # survey tools write a row of questions and a row of keys

T = TypeVar("T")


@dataclass(frozen=True, kw_only=True)
class Layout:
    """A table whose cells are still text. The mappings go by column name."""

    body: pd.DataFrame
    names_in_file: tuple[str, ...]
    unnamed: frozenset[str]
    units: Mapping[str, str]
    labels: Mapping[str, str]
    levels: Mapping[str, tuple[str, ...]]  # where the format declares them
    labelled_codes: Mapping[str, Mapping[float, str]]
    gaps: tuple[int, ...] = ()  # rows of empty cells between the data rows
    short_rows: tuple[int, ...] = ()
    notes: tuple[Note, ...] = ()
    questions: Mapping[str, Question] = field(default_factory=dict)
    ticks: Mapping[str, float] = field(default_factory=dict)
    purposes: Mapping[str, Purpose] = field(default_factory=dict)
    parts: Mapping[str, str] = field(default_factory=dict)  # the column that each was split from


def find_layout(grid: Grid, header_row: int | None) -> Layout:
    empty = empty_rows(grid.cells)
    cells = _without(grid.cells, empty)
    if cells.empty:
        raise InputError("The file is empty: it has no rows. Check that the export finished.")
    if grid.header_row is not None:
        header_row = grid.header_row
    elif header_row is None:
        header_row = find_header_row(Sample(cells.iloc[:SAMPLE_ROWS]))
    if header_row not in cells.index:
        raise InputError(f"Row {header_row} is empty, so it cannot hold the column names.")

    header = read_header(cells, header_row, grid.spans)
    if grid.header_row is None:
        body, margins = _body(cells, header_row, header, empty)
        skipped = [row for row in empty if row > header_row]
    else:
        body, margins, skipped = grid.cells.iloc[1:], _Margins(), []
    if body.empty:
        raise InputError("The file has column names but no rows. Add one row for each patient.")

    short_rows: list[int] = []
    if grid.widths is not None:
        short_rows = _check_widths(body, grid.widths, header_row, header.names)
        has_cells = (grid.widths > 1) | (len(header.names) == 1)  # else a blank line is not a row
        skipped = [row for row in skipped if has_cells[row]]
    notes = [*margins.notes(cells), *_row_notes(skipped, short_rows)]
    if header.joins_two_rows:
        text = f"Joined {rows_named([header_row - 1, header_row])} to name the columns."
        notes.insert(0, Note(Topic.LAYOUT, text))
    positions = name_columns(body, header.names)

    def by_name(by_position: Mapping[int, T]) -> dict[str, T]:
        return {name: by_position[at] for name, at in positions.items() if by_position.get(at)}

    def first_of(rows: list[int]) -> dict[int, str]:
        return dict(enumerate(map(tidy, cells.loc[rows[0]]))) if rows else {}

    return Layout(
        body=body[list(positions.values())].set_axis(list(positions), axis="columns"),
        names_in_file=tuple(positions),
        unnamed=frozenset(name for name, at in positions.items() if not header.names[at]),
        units=by_name({**first_of(margins.units), **grid.units}),
        ticks=by_name(grid.ticks),
        purposes=by_name(grid.purposes),
        labels=by_name({**header.labels, **first_of(margins.labels), **grid.labels}),
        levels=by_name(grid.declared_levels),
        labelled_codes=by_name(grid.labelled_codes),
        gaps=tuple(row for row in skipped if row < body.index[-1]),
        short_rows=tuple(short_rows),
        notes=tuple(notes),
    )


@dataclass
class _Margins:
    """The rows that are set aside."""

    above: list[int] = field(default_factory=list)
    headers: list[int] = field(default_factory=list)
    units: list[int] = field(default_factory=list)
    labels: list[int] = field(default_factory=list)
    below: list[int] = field(default_factory=list)

    def notes(self, cells: pd.DataFrame) -> list[Note]:
        notes = []
        for rows, what in (
            (self.above, "above the column names"),
            (self.headers, "repeating the column names"),
            (self.units, "of units"),
            (self.labels, "of labels"),
            (self.below, "below the table"),
        ):
            if rows:
                text = f"Set aside {rows_named(rows)}, {what}"
                first = " ".join(filter(None, map(tidy, cells.loc[rows[0]])))
                notes.append(Note(Topic.LAYOUT, f"{text}.", f"{text}: {quote(first)}."))
        return notes


def _body(
    cells: pd.DataFrame, header_row: int, header: Header, empty: list[int]
) -> tuple[pd.DataFrame, _Margins]:
    start = int(cells.index.searchsorted(header_row))
    body = cells.iloc[start + 1 :]
    margins = _Margins(
        above=list(cells.index[: start - 1 if header.joins_two_rows else start]),
        headers=_repeated_headers(body, cells.loc[header_row]),
    )
    body = _without(body, margins.headers)
    for _ in range(_MOST_ROWS_UNDER_NAMES):
        if len(body) < 2:
            break
        sample = Sample(body.iloc[:SAMPLE_ROWS])
        if not margins.units and is_units_row(sample):
            margins.units.append(sample.numbers[0])
        elif is_labels_row(sample):
            margins.labels.append(sample.numbers[0])
        else:
            break
        body = body.iloc[1:]
    if len(body) > 1:
        margins.below = rows_below(Sample(body.iloc[-SAMPLE_ROWS:]), empty)
    return _without(body, margins.below), margins


def _row_notes(skipped: list[int], short_rows: list[int]) -> list[Note]:
    notes = []
    if skipped:
        notes.append(Note(Topic.LAYOUT, f"Skipped empty {rows_named(skipped)}."))
    if short_rows:
        text = (
            f"Fewer cells than column names in {rows_named(short_rows)}: the last columns count "
            "as missing. Check that no cell was left out further left."
        )
        notes.append(Note(Topic.DECISION, text))
    return notes


def _without(cells: pd.DataFrame, rows: list[int]) -> pd.DataFrame:
    kept = np.flatnonzero(~cells.index.isin(rows))
    if len(kept) and np.ptp(kept) + 1 == len(kept):
        return cells.iloc[kept[0] : kept[-1] + 1]  # a slice copies nothing
    return cells.iloc[kept]


def _repeated_headers(body: pd.DataFrame, header: pd.Series) -> list[int]:
    for position in body:
        if not body.empty:
            body = body[body[position] == header[position]]
    return list(body.index)


def _check_widths(
    body: pd.DataFrame, widths: pd.Series, header_row: int, header: list[str]
) -> list[int]:
    """Refuse rows that overflow the header, and return those that stop short of it."""
    expected, widths = int(widths[header_row]), widths[body.index]
    named = max(position for position, name in enumerate(header) if name) + 1
    overflows = pd.Series(False, body.index)
    for position in range(named - 1, body.shape[1]):
        filled = ~is_blank(body[position])
        # A stray separator at the end is harmless, unless it pushed a cell into a blank column.
        if position >= named or filled.mean() < 0.5:
            overflows |= (
                filled
                & (widths > expected)
                & (position >= named or (widths > expected).mean() < 0.5)
            )
    if overflows.any():
        row = int(overflows.idxmax())
        raise InputError(
            f"Row {row} has {widths[row]} cells, but there are {expected} column names. Look for "
            "a decimal comma or a separator inside a cell, and put that cell in quotation marks."
        )
    return list(body.index[widths < named])
