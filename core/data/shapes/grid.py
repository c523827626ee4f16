"""A file's cells as text, before any of them is interpreted."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, time
from itertools import islice

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from core.data import limits
from core.data.options import DecimalMark
from core.data.table import Purpose, Question
from core.messages.notes import Note

# Follows a number that its file stores as one, so that 1.234 cannot pass for a typed 1234.
STORED = "e0"
_ROWS_PER_BATCH = 500
_HEADER_ROWS = 6  # with titles
_LONGEST_TYPED = 11  # characters of a number that single precision may hold as it was typed

Merge = tuple[tuple[int, int], tuple[int, int]]  # the top left and bottom right cell, from 0


@dataclass(frozen=True)
class Origin:
    """The joined file that a column came from, and by whose habits it is read."""

    title: str = ""  # none for the table's own file
    separator: str | None = None
    decimal: DecimalMark | None = None
    as_of: str = ""


@dataclass(frozen=True, kw_only=True)
class Heading:
    """What a file says of a column apart from its cells. Most of it goes on to the ``Column``."""

    label: str = ""
    unit: str = ""
    levels: tuple[str, ...] = ()  # in their declared order
    labelled_numbers: Mapping[float, str] = field(default_factory=dict)
    ticks: float | None = None
    purpose: Purpose | None = None
    named: bool = True
    part_of: str = ""
    is_the_last: bool = False
    question: Question | None = None
    origin: Origin = field(default_factory=Origin)


@dataclass(frozen=True, kw_only=True)
class Grid:
    """``cells`` is indexed by the row numbers that the user sees in the file."""

    cells: pd.DataFrame
    source: str  # how the file was opened, in words
    separator: str | None = None
    widths: pd.Series | None = None  # cells per row, where the rows of a text file differ
    header_row: int | None = None  # where the format fixes it
    headings: Mapping[int, Heading] = field(default_factory=dict)  # by position, where it has them
    sheets: tuple[str, ...] = ()
    sheet: str | None = None
    spans: Mapping[tuple[int, int], int] = field(default_factory=dict)  # merged cell -> its width
    notes: tuple[Note, ...] = ()


def frame_of_rows(rows: Iterable[Sequence[str]]) -> tuple[pd.DataFrame, np.ndarray]:
    """Rows of any length as a frame padded with blanks, and each row's own length."""
    rows = iter(rows)
    batches: list[pa.Array] = []
    height = width = 0
    # Batches keep only a few rows alive as Python strings.
    while batch := list(islice(rows, _ROWS_PER_BATCH)):
        height, width = height + len(batch), max(width, *map(len, batch))
        limits.check_shape(height, width)
        batches.append(pa.array(batch, pa.large_list(pa.large_string())))
    lists = pa.chunked_array(batches, pa.large_list(pa.large_string())).combine_chunks()
    starts, widths = lists.offsets.to_numpy()[:-1], pc.list_value_length(lists).to_numpy()
    columns = [
        lists.values.take(pa.array(starts + position, mask=widths <= position)).fill_null("")
        for position in range(width)
    ]
    return frame_of_columns(columns), widths


def frame_of_columns(columns: Iterable[pa.Array | pa.ChunkedArray]) -> pd.DataFrame:
    frame = pd.DataFrame(
        {position: pd.Series(column, dtype="str") for position, column in enumerate(columns)}
    )
    return frame.set_axis(pd.RangeIndex(1, len(frame) + 1))


def grid_of_columns(names: Sequence[str], columns: Sequence[pd.Series]) -> pd.DataFrame:
    """Typed columns as text. The names are row 0, so that the first case is row 1."""

    def as_text(name: str, values: pd.Series) -> pa.Array:
        codes, distinct = pd.factorize(values, use_na_sentinel=False)
        spellings = pa.array(
            [*map(stored_as_text, distinct.tolist()), name or ""], pa.large_string()
        )
        return pa.concat_arrays([spellings[-1:], spellings.take(codes)])

    cells = frame_of_columns(map(as_text, names, columns))
    return cells.set_axis(cells.index - 1)


def with_merges(grid: Grid, merges: Sequence[Merge]) -> Grid:
    """A cell merged down a column shows its value beside every one of those rows."""
    spans = {
        (top + 1, left): right - left + 1 for (top, left), (_, right) in merges if right > left
    }
    grouping_rows = {row - 1 for row, _ in spans if row <= _HEADER_ROWS}
    height, width = grid.cells.shape
    sources: dict[int, np.ndarray] = {}
    for (top, left), (bottom, right) in merges:
        # Beside the name of a group of columns, it is a name that is two rows tall.
        is_name = top in grouping_rows and bottom == top + 1
        if left == right and top < height and left < width and not is_name:
            if left not in sources:
                sources[left] = np.arange(height)
            sources[left][top : bottom + 1] = top
    cells = grid.cells.copy(deep=False)
    for position, rows in sources.items():
        cells[position] = cells[position].array.take(rows)
    return replace(grid, cells=cells, spans=spans)


def is_blank(cells: pd.Series) -> pd.Series:
    return cells.str.strip(" \t\r\n\xa0\u3000\x00\x1a") == ""


def rows_where(cells: pd.DataFrame, test: Callable[[pd.Series], pd.Series]) -> list[int]:
    """The rows that pass in every column. Few pass in the first, so the rest cost little."""
    for position in cells:
        if not cells.empty:
            cells = cells[test(cells[position])]
    return list(cells.index)


def stored_as_text(value: object) -> str:
    """Spell out a value that its file stores with a type."""
    if isinstance(value, float):
        if value.is_integer():
            return str(int(value))
        if np.isnan(value):
            return ""
        text = repr(float(value))
        # Single precision makes 0.09 a 0.09000000357627869, which would pass "over 0.09".
        if len(text) > _LONGEST_TYPED and abs(value) < 2**24 and float(np.float32(value)) == value:
            text = str(np.float32(value))
        return text if "e" in text or np.isinf(value) else text + STORED
    if isinstance(value, datetime) and value is not pd.NaT and value.time() == time():
        return value.date().isoformat()
    return "" if value is None or value is pd.NaT else str(value)
