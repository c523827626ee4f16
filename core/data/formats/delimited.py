"""CSV, TSV and other separated text."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
from charset_normalizer import from_bytes

from core.data import limits
from core.data.options import ENCODINGS
from core.data.shapes.grid import Grid, frame_of_columns, frame_of_rows
from core.messages.errors import InputError
from core.messages.notes import Note, Topic

_SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", " ": "spaces"}
_SAMPLE_LINES = 200
_END_LINES = 20
_SAMPLE_CHARACTERS = 200_000
_WHOLE_CELL = re.compile(r"[^\t;|,]*|[<>\s+-]*(\d{1,3}\s(?=\d{3}))?[\d.,]+\s*")
_NUMBER = re.compile(r"-?\d+([.,]\d+)?([eE][+-]?\d+)?")
_EXCEL_HINT = re.compile(r'"?sep=(.)"?(?=\r|\n)', re.IGNORECASE)
_NOT_A_TABLE = re.compile(
    r"\s*(%PDF|##TITLE=|\{\s*\"|\{\\rtf|\[\s*[\[{]|<\?xml|<!doctype|<html|<table)", re.I
)
_USE_ANOTHER_FORMAT = (
    "This file is not a table. Save it as CSV in UTF-8, or as an Excel, OpenDocument, SPSS, Stata, "
    "SAS, Parquet or ARFF file."
)
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1a\x1c-\x1f]")


def decode_text(data: bytes, encoding: str | None) -> tuple[str, str]:
    """The file's text and the name of its encoding."""
    if encoding:
        name = ENCODINGS.get(encoding, encoding)
        try:
            return data.decode(encoding).removeprefix("\ufeff"), name
        except UnicodeError:
            raise InputError(f"The file is not {name} text. Choose another encoding.") from None
    # A table is all digits and punctuation, which the default threshold takes for noise.
    matches = from_bytes(data, cp_isolation=list(ENCODINGS), threshold=10)
    # Other code pages are all but never valid UTF-8, yet the library may rank them above it.
    match = next(
        (m for m in matches if m.encoding == "utf_8" and m.multi_byte_usage), matches.best()
    )
    text = str(match or "")
    if match is None or len(_CONTROL.findall(text[:2000])) > len(text[:2000]) / 20:
        raise InputError(_USE_ANOTHER_FORMAT)
    # Several code pages may give this very text, as they do for “µ”. The commonest is named.
    return text, next(ENCODINGS[key] for key in ENCODINGS if key in match.could_be_from_charset)


def read_delimited(text: str, encoding: str) -> Grid:
    if _NOT_A_TABLE.match(text):
        raise InputError(_USE_ANOTHER_FORMAT)
    sample = text[:_SAMPLE_CHARACTERS].splitlines()[:_SAMPLE_LINES]
    hint = _EXCEL_HINT.match(text)
    separator = hint[1] if hint else _find_separator(sample)
    width = _usual_width(_split(sample, separator))
    data = text.encode()
    lines = data.count(b"\n")
    limits.check_shape(0 if b'"' in data else lines, width)  # quoted cells may span lines
    cells, widths = _read_long(data, separator, lines, width) or frame_of_rows(
        _read_rows(data, separator, width)
    )
    limits.check_shape(*cells.shape)
    garbled = Note(Topic.LAYOUT, f"Read as {encoding}.", routine=True).advising(
        "If names look garbled, choose another encoding."
    )
    return Grid(
        cells=cells,
        source=f"{encoding} text separated by {_SEPARATORS.get(separator, separator)}",
        separator=separator,
        widths=pd.Series(widths[: len(cells)], cells.index),
        notes=() if encoding.startswith("UTF") else (garbled,),
    )


def _split(lines: list[str], separator: str) -> list[list[str]]:
    longest = csv.field_size_limit()
    return [
        next(csv.reader([line.strip(" ")[:longest]], delimiter=separator, skipinitialspace=True))
        for line in lines
        if line.strip()
    ]


def _usual_width(rows: list[list[str]]) -> int:
    return Counter(map(len, rows)).most_common(1)[0][0] if rows else 1


def _find_separator(lines: list[str]) -> str:
    """The separator that leaves the most cells with no other separator inside them."""

    def whole_cells(separator: str) -> int:
        rows = [row for row in _split(lines, separator) if len(row) > 1]
        return sum(bool(_WHOLE_CELL.fullmatch(cell)) for row in rows for cell in row)

    best = max("\t;|,", key=whole_cells)
    by_best, by_space = _split(lines, best), _split(lines, " ")
    width = _usual_width(by_space)
    spaces_line_up = sum(len(row) == width for row in by_space) >= 0.8 * len(by_space)
    # Commas that spaces leave inside numbers are decimal marks, and not the separator.
    is_all_numbers = all(_NUMBER.fullmatch(cell) for row in by_space[-5:] for cell in row)
    is_header_whole = by_best and len(by_best[0]) == 1 and len(by_space[0]) == width
    if (
        width > 1
        and spaces_line_up
        and (_usual_width(by_best) == 1 or is_all_numbers or is_header_whole)
    ):
        return " "
    return best if whole_cells(best) else ","


def _read_long(
    data: bytes, separator: str, lines: int, width: int
) -> tuple[pd.DataFrame, np.ndarray] | None:
    """Arrow is several times faster than ``csv``, but takes only equal rows of one line each.

    So it gets the middle of a long file, and ``csv`` the ends, where titles and footnotes are.
    None means that the file is short, or that its middle is not regular.
    """
    if lines <= 4 * _END_LINES or separator == " " or not separator.isascii():
        return None
    start, end = 0, len(data)
    for _ in range(_END_LINES):
        start, end = data.index(b"\n", start) + 1, data.rindex(b"\n", 0, end)
    ends = data[:start], data[end + 1 :]
    if b'"' in data and (b' "' in data or any(part.count(b'"') % 2 for part in ends)):
        return None
    names = [str(position) for position in range(width)]
    try:
        middle = pyarrow.csv.read_csv(
            pa.BufferReader(pa.py_buffer(data)[start : end + 1]),
            pyarrow.csv.ReadOptions(column_names=names, block_size=4 * limits.MEGABYTE),
            pyarrow.csv.ParseOptions(delimiter=separator),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.large_string()), check_utf8=False
            ),
        )
        head, tail = (list(_read_rows(part, separator, width)) for part in ends)
    except (pa.ArrowInvalid, InputError):
        return None
    if len(middle) != lines + 1 - 2 * _END_LINES or max(map(len, head + tail)) > width:
        return None
    columns = [
        pa.chunked_array([_cells(head, at), *column.chunks, _cells(tail, at)])
        for at, column in enumerate(middle.columns)
    ]
    widths = np.concatenate(
        [list(map(len, head)), np.full(len(middle), width), list(map(len, tail))]
    )
    return frame_of_columns(columns), widths.astype(int)


def _cells(rows: list[list[str]], position: int) -> pa.Array:
    return pa.array(
        [row[position] if position < len(row) else "" for row in rows], pa.large_string()
    )


def _read_rows(data: bytes, separator: str, width: int) -> Iterator[list[str]]:
    """One list a line, so that row numbers are line numbers even after a cell of several lines."""
    lines = io.TextIOWrapper(io.BytesIO(data), encoding="utf-8")
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    done = 0
    try:
        for row in reader:
            extra_lines = reader.line_num - done - 1
            if extra_lines and _swallows_a_row(row, separator, width):
                raise csv.Error
            yield row
            yield from [[]] * extra_lines
            done = reader.line_num
    except csv.Error:
        raise InputError(
            f'Row {done + 1} has a quotation mark (") that is never closed, or a cell too long '
            "to be data. Mend that cell and save the file again."
        ) from None


def _swallows_a_row(row: list[str], separator: str, width: int) -> bool:
    inner_lines = (line for cell in row for line in cell.split("\n")[1:])
    return any(line.count(separator) >= max(width - 1, 1) for line in inner_lines)
