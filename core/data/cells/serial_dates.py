"""Dates that are written as numbers: Excel's count of days, and Unix time."""

import re

import numpy as np
import pandas as pd

from core.data.cells.kinds import WRITTEN_DATE
from core.data.cells.names import names_an_identifier, words_of
from core.data.cells.spellings import Spellings
from core.data.options import ColumnOptions, Kind
from core.data.quantities.unit_names import split_unit
from core.messages.notes import Note, Topic
from core.messages.wording import count

_UNIX_DAY = 86_400
# Each way to count: the number for 1 January 1970, and the length of a day.
_COUNTS = {
    "Excel's count of days": (25_569, 1),
    "seconds since 1970": (0, _UNIX_DAY),
    "milliseconds since 1970": (0, _UNIX_DAY * 1e3),
    "microseconds since 1970": (0, _UNIX_DAY * 1e6),
    "nanoseconds since 1970": (0, _UNIX_DAY * 1e9),
}
# An earlier date could be SAS's or R's count of days, so only a birth is taken for one.
_YEARS_OF_BIRTHS, _YEARS_IF_TOLD, _YEARS_BY_SIZE = (1910, 2040), (1975, 2040), (1990, 2035)
_FEWEST_BY_SIZE, _SHORTEST_SPAN = 20, 30  # distinct numbers, and days
_DATE = re.compile(r".*(date|datum|日期)|date(time|of\w+)|dt|timestamp|fecha|дата|tanggal|tgl")
_BIRTH = re.compile(r"dob|born|birth(day|date)?|dateofbirth|出生日期|рождения|lahir")


def may_be_dates(values: np.ndarray) -> bool:
    """A quick look, which rules out most measurements."""
    return bool(np.sum(values > 3650) > np.sum(values <= 3650))


def as_dates(name: str, column: Spellings, options: ColumnOptions) -> tuple[Spellings, Note] | None:
    """The column with those numbers written as days, and a note. None if they are no dates."""
    if options.kind not in (None, Kind.DATE) or not column.matching(r"\d{4}.*|\d\.\d+e.*").any():
        return None
    is_said = options.kind is Kind.DATE
    if not is_said and (options.unit or column.unit or split_unit(name)[1]):
        return None
    is_written = column.matching(WRITTEN_DATE)
    values = np.where(column.numeric & ~is_written, column.numerals.values("point"), np.nan)
    if not may_be_dates(values):
        return None
    written = column.cells(is_written)
    words = words_of(name)
    is_told = is_said or written > 0 or _names_a_date(words)
    if not is_told and (names_an_identifier(name) or not _are_scattered(values)):
        return None
    years = _YEARS_IF_TOLD if is_told else _YEARS_BY_SIZE
    if is_told and any(map(_BIRTH.fullmatch, words)):
        years = _YEARS_OF_BIRTHS
    for way, (origin, day) in _COUNTS.items():
        days = (values - origin) / day
        first, last = years if origin else np.maximum(years, _YEARS_IF_TOLD)
        fits = (days >= (first - 1970) * 365.25) & (days < (last - 1970) * 365.25)
        # A few cells may hold a code for missing.
        is_whole = column.cells(fits) + written >= 0.95 * column.cells(column.known)
        if fits.any() and is_whole and (is_told or not origin or _spans_weeks(days[fits])):
            # A time of day is kept, as it may tell two rows apart.
            moments = pd.to_datetime(np.round(days[fits] * _UNIX_DAY), unit="s").astype(str)
            text = f"read as dates, from {way} ({count(column.cells(fits), 'cell')}"
            example = f"{column.shown[fits].iloc[0]} is {moments[0]}"
            note = Note(Topic.SPELLING, f"{text}).", f"{text}; {example}).")
            return column.respelt(dict(zip(column.keys[fits], moments, strict=True))), note
    return None


def _names_a_date(words: list[str]) -> bool:
    """ "Cost to date" and "birth weight" name none."""
    if words[-2:] == ["to", "date"]:
        return False
    return any(map(_DATE.fullmatch, words)) or any(map(_BIRTH.fullmatch, words[-1:]))


def _are_scattered(values: np.ndarray) -> bool:
    """Unlike numbers that are given out in turn, or amounts that are rounded."""
    distinct = np.unique(values[np.isfinite(values)])
    if len(distinct) < _FEWEST_BY_SIZE:
        return False
    steps = np.diff(distinct)
    is_in_turn = np.mean(steps == np.median(steps)) > 0.9 and np.median(steps) < _UNIX_DAY
    # Unix times of whole days are round, but have more digits than anyone rounds an amount to.
    is_rounded = all(float(f"{value:.4g}") == value for value in distinct[:100])
    return not (is_in_turn or is_rounded)


def _spans_weeks(days: np.ndarray) -> bool:
    return bool(np.ptp(days) >= _SHORTEST_SPAN)
