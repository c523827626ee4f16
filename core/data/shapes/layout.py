"""Where the table lies in a grid: its header and rows, less titles, footnotes and blanks."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from core.data.shapes.excerpt import EXCERPT_ROWS, Excerpt
from core.data.shapes.grid import Grid, Heading, is_blank, rows_where
from core.data.shapes.header import Header, find_header_row, name_columns, read_header
from core.data.shapes.margins import is_labels_row, is_units_row, rows_below
from core.data.table import Matched
from core.data.words import tidy
from core.messages.errors import InputError
from core.messages.notes import Note, Topic
from core.messages.wording import quote, rows_named

_MOST_ROWS_UNDER_NAMES = 3  # survey tools write a row of questions and a row of keys
_UNITS, _LABELS = "of units", "of labels"


@dataclass(frozen=True, kw_only=True)
class OpenedFile:
    """A file whose column names are known and whose cells are still text."""

    grid: Grid
    body: pd.DataFrame
    headings: Mapping[str, Heading]  # for each column of the body
    names_in_file: tuple[str, ...]
    gaps: tuple[int, ...]  # rows of empty cells between the data rows
    short_rows: tuple[int, ...]
    notes: tuple[Note, ...]
    joins: tuple[Matched, ...] = ()

    @property
    def names(self) -> list[str]:
        return list(self.body)

    @property
    def labels(self) -> dict[str, str]:
        return {name: own.label for name, own in self.headings.items() if own.label}

    @property
    def units(self) -> dict[str, str]:
        return {name: own.unit for name, own in self.headings.items() if own.unit}


def find_table(grid: Grid, header_row: int | None) -> OpenedFile:
    empty = rows_where(grid.cells, is_blank)
    cells = _without(grid.cells, empty)
    if cells.empty:
        raise InputError("The file is empty: it has no rows. Check that the export finished.")
    if grid.header_row is not None:
        header_row = grid.header_row
    elif header_row is None:
        header_row = find_header_row(Excerpt(cells.iloc[:EXCERPT_ROWS]))
    if header_row not in cells.index:
        raise InputError(f"Row {header_row} is empty, so it cannot hold the column names.")

    header = read_header(cells, header_row, grid.spans)
    if grid.header_row is None:
        body, margins = _body(cells, header_row, header, empty)
        skipped = [row for row in empty if row > header_row]
    else:
        body, margins, skipped = grid.cells.iloc[1:], {}, []
    if body.empty:
        raise InputError("The file has column names but no rows. Add one row for each patient.")

    short_rows: list[int] = []
    if grid.widths is not None:
        short_rows = _check_widths(body, grid.widths, header_row, header.names)
        has_cells = (grid.widths > 1) | (len(header.names) == 1)  # else a blank line is not a row
        skipped = [row for row in skipped if has_cells[row]]
    notes = list(grid.notes)
    if header.joins_two_rows:
        text = f"Joined {rows_named([header_row - 1, header_row])} to name the columns."
        notes.append(Note(Topic.LAYOUT, text, routine=True))
    first_rows = {}
    for what, rows in margins.items():
        if rows:
            first_rows[what] = dict(enumerate(map(tidy, cells.loc[rows[0]])))
            text = f"Set aside {rows_named(rows)}, {what}"
            first = " ".join(filter(None, first_rows[what].values()))
            notes.append(Note(Topic.LAYOUT, f"{text}.", f"{text}: {quote(first)}."))
    units, labels = first_rows.get(_UNITS, {}), first_rows.get(_LABELS, header.labels)

    def heading(at: int) -> Heading:
        stated = grid.headings.get(at) or Heading(label=labels.get(at, ""), unit=units.get(at, ""))
        return replace(stated, named=bool(header.names[at]))

    positions = name_columns(body, header.names)
    return OpenedFile(
        grid=grid,
        body=body[list(positions.values())].set_axis(list(positions), axis="columns"),
        headings={name: heading(at) for name, at in positions.items()},
        names_in_file=tuple(positions),
        gaps=tuple(row for row in skipped if row < body.index[-1]),
        short_rows=tuple(short_rows),
        notes=(*notes, *_row_notes(skipped, short_rows)),
    )


def _body(
    cells: pd.DataFrame, header_row: int, header: Header, empty: list[int]
) -> tuple[pd.DataFrame, dict[str, list[int]]]:
    """The rows of data, and those that are set aside, by what they are."""
    start = int(cells.index.searchsorted(header_row))
    body, names = cells.iloc[start + 1 :], cells.loc[header_row]
    repeated = rows_where(body, lambda column: column == names[column.name])
    body = _without(body, repeated)
    units: list[int] = []
    labels: list[int] = []
    for _ in range(_MOST_ROWS_UNDER_NAMES):
        if len(body) < 2:
            break
        excerpt = Excerpt(body.iloc[:EXCERPT_ROWS])
        if not units and is_units_row(excerpt):
            units.append(excerpt.numbers[0])
        elif is_labels_row(excerpt):
            labels.append(excerpt.numbers[0])
        else:
            break
        body = body.iloc[1:]
    below = rows_below(Excerpt(body.iloc[-EXCERPT_ROWS:]), empty) if len(body) > 1 else []
    return _without(body, below), {
        "above the column names": list(cells.index[: start - header.joins_two_rows]),
        "repeating the column names": repeated,
        _UNITS: units,
        _LABELS: labels,
        "below the table": below,
    }


def _row_notes(skipped: list[int], short_rows: list[int]) -> list[Note]:
    notes = []
    if skipped:
        notes.append(Note(Topic.LAYOUT, f"Skipped empty {rows_named(skipped)}.", routine=True))
    if short_rows:
        text = (
            f"Fewer cells than column names in {rows_named(short_rows)}: the last columns count "
            "as missing."
        )
        advice = "Check that no cell was left out further left."
        notes.append(Note(Topic.DECISION, text).advising(advice))
    return notes


def _without(cells: pd.DataFrame, rows: list[int]) -> pd.DataFrame:
    kept = np.flatnonzero(~cells.index.isin(rows))
    if len(kept) and np.ptp(kept) + 1 == len(kept):
        return cells.iloc[kept[0] : kept[-1] + 1]  # a slice copies nothing
    return cells.iloc[kept]


def _check_widths(
    body: pd.DataFrame, widths: pd.Series, header_row: int, header: list[str]
) -> list[int]:
    """Refuse rows that overflow the header, and return those that stop short of it."""
    expected, widths = int(widths[header_row]), widths[body.index]
    named = max(position for position, name in enumerate(header) if name) + 1
    overflows, is_long = pd.Series(False, body.index), widths > expected
    for position in range(named - 1, body.shape[1]):
        filled = ~is_blank(body[position])
        # A stray separator at the end is harmless, unless it pushed a cell into a blank column.
        if position >= named or (filled.mean() < 0.5 and is_long.mean() < 0.5):
            overflows |= filled & is_long
    if overflows.any():
        row = int(overflows.idxmax())
        raise InputError(
            f"Row {row} has {widths[row]} cells, but there are {expected} column names. Look for "
            "a decimal comma or a separator inside a cell, and put that cell in quotation marks."
        )
    return list(body.index[widths < named])
