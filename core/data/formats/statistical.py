"""SPSS, Stata and SAS: formats that declare their columns, labels and missing values."""

import codecs
import io
import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import pandas as pd

from core.data import limits
from core.data.shapes.grid import Grid, Heading, grid_of_columns, stored_as_text
from core.data.words import MISSING, fold
from core.execution.deferred import pyreadstat
from core.messages.errors import InputError
from core.messages.notes import Note, Topic
from core.messages.wording import listing, quote

if TYPE_CHECKING:
    from pyreadstat import metadata_container

# How the file begins, and then its reader and what it is.
_FORMATS = {
    rb"\$FL[23]": ("read_sav", "an SPSS file"),
    rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01": ("read_dta", "a Stata file"),
    rb"\0{12}\xc2\xea\x81\x60": ("read_sas7bdat", "a SAS file"),
    rb"HEADER RECORD\*{7}LIB": ("read_xport", "a SAS transport file"),
}

Loaded = tuple[pd.DataFrame, "metadata_container"]


def read_statistical(data: bytes, encoding: str | None) -> Grid | None:
    """None if the file is in none of these formats."""
    start = next((start for start in _FORMATS if re.match(start, data)), None)
    if start is None:
        return None
    reader, source = _FORMATS[start]
    frame, meta = _load(getattr(pyreadstat, reader), source, data, encoding)
    columns, notes, headings = [], [], {}
    for position, name in enumerate(frame):
        values, labels = frame[name], meta.variable_value_labels.get(name, {})
        width = meta.variable_storage_width.get(name, 8)
        if reader in ("read_sas7bdat", "read_xport") and values.dtype == float:
            values = _as_typed(values, width)
        absent = {code: label for code, label in labels.items() if fold(label) in MISSING}
        coded = values
        if values.isin(absent).any():
            notes.append(_absent_note(name, absent))
            values = values.mask(values.isin(absent))
        seen = values.dropna().unique() if labels else []
        used = {code: labels[code] for code in seen if code in labels}
        heading = Heading(label=meta.column_labels[position] or "")
        if 2 * len(used) > len(seen):
            named = {code: labels.get(code, stored_as_text(code)) for code in sorted(seen)}
            values = coded.map(absent | named)  # a saved model may have one of those as a level
            headings[position] = replace(heading, levels=tuple(named.values()))
        else:  # a scale with labels on a few values only (80 = "80 or over") stays a number
            numbers = {code: text for code, text in used.items() if not isinstance(code, str)}
            headings[position] = replace(heading, labelled_numbers=numbers)
        columns.append(values)

    cells = grid_of_columns(list(frame), columns)
    is_guessed = not (
        encoding or meta.file_encoding or data.startswith(b"<stata_dta><header><release>118")
    )
    if is_guessed and any(cells[at].str.contains(r"[^\x00-\x7f]").any() for at in cells):
        notes.append(Note(Topic.LAYOUT, "", "If words look garbled, choose the file's encoding."))
    return Grid(cells=cells, source=source, header_row=0, headings=headings, notes=tuple(notes))


def _load(read: Callable[..., Loaded], source: str, data: bytes, encoding: str | None) -> Loaded:
    if encoding:  # under the name that iconv knows
        read = partial(read, encoding=codecs.lookup(encoding).name.replace("_", "-"))
    try:
        _, meta = read(io.BytesIO(data), metadataonly=True)
        limits.check_shape(meta.number_rows or 0, meta.number_columns)
        # Some writers do not record the row count.
        most_rows = min(limits.MAX_ROWS, limits.MAX_CELLS // max(meta.number_columns, 1))
        frame, meta = read(io.BytesIO(data), row_limit=0 if meta.number_rows else most_rows + 1)
    except InputError:
        raise
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, OverflowError, ValueError):
        raise InputError(
            f"This looks like {source}, but it is damaged or its text is in another encoding. "
            "Choose its encoding, or export it as CSV.",
            "The option is --encoding.",
        ) from None
    limits.check_shape(*frame.shape)
    return frame, meta


def _as_typed(values: pd.Series, width: int) -> pd.Series:
    """SAS stores a short number by cutting off its last bytes, which makes 0.09 a 0.08999997."""
    if width >= 8:
        return values
    precision = 2.0 ** (12 - 8 * width)

    def shortest(value: float) -> float:
        roundings = (float(f"{value:.{digits}g}") for digits in range(1, 16))
        return next(
            (near for near in roundings if abs(near - value) <= precision * abs(value)), value
        )

    typed = {value: shortest(value) for value in values.dropna().unique() if value % 1}
    return values.map(typed).fillna(values)


def _absent_note(name: str, absent: Mapping[object, str]) -> Note:
    named = listing(f"{stored_as_text(code)} ({quote(label)})" for code, label in absent.items())
    text = f"{quote(name)}: labelled as missing, and read so: {named}."
    return Note(Topic.MISSING, text, routine=True)
