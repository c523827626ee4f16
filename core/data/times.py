"""How long each patient was followed, from a column of numbers or from two of dates."""

import numpy as np
import pandas as pd

from core.data.cells.dates import days_together, holds_dates
from core.data.cells.names import words_of
from core.data.conditions import numbers_of
from core.data.labels import unit_of
from core.data.options import Kind
from core.data.sizes import absurd_size
from core.data.table import Column, Table
from core.messages.errors import InputError
from core.messages.wording import quote, rows_named

# In each unit, the lengths of time that people ask about.
ROUND_TIMES = {
    "hours": (1, 2, 6, 12, 24, 48, 72, 168, 720),
    "days": (1, 2, 3, 7, 14, 30, 90, 180, 365, 730, 1096, 1826, 3652, 7305),
    "weeks": (1, 2, 4, 12, 26, 52, 104, 260, 520),
    "months": (1, 3, 6, 12, 24, 36, 60, 120, 240),
    "years": (0.25, 0.5, 1, 2, 3, 5, 10, 20),
}
_SPELT_OUT = {"s": "seconds", "min": "minutes", "h": "hours", "day": "days"}
_IN_A_NAME = {
    "hours": {"hours", "hrs"},
    "days": {"days", "day", "天数", "дни", "дней"},
    "weeks": {"weeks", "week", "wks"},
    "months": {"months", "month", "mos", "mths", "месяцев"},
    "years": {"years", "year", "yrs"},
}
_REACH_A_GOOD_HORIZON = 0.15
_SURELY_DAYS = 600  # no follow-up lasts so many months


def times_followed(
    table: Table, time: str, start: str = "", rows: np.ndarray | None = None
) -> pd.Series:
    """Of these rows, or of all; blank where it is not known. Between dates, it is in days."""
    table.require_answers(filter(None, [time, start]))
    wanted = slice(None) if rows is None else rows
    end = table[time].as_read or table[time]
    times = _days_between(table, table[start], end, wanted) if start else _lengths(end)[wanted]
    if len(wrong := times.index[times < 0]):
        fault = f"is before {quote(table[start].name)}" if start else "is negative"
        raise InputError(
            f"{quote(end.name)} {fault} in {rows_named(wrong)}, and no follow-up can end before it "
            "begins. Correct the file, or mark such a value as a missing code."
            + " Or are the start and the end swapped?"
            * bool(start and len(wrong) > len(times) / 2)
        )
    return times


def time_unit(table: Table, time: str, start: str = "") -> str:
    """As it is stated, or else as the column's name has it. Empty if nothing tells."""
    if start:
        return "days"
    column = table[time].as_read or table[time]
    if stated := unit_of(column) or column.options.unit:
        return _SPELT_OUT.get(stated, stated)
    # In "5-year survival time", the year is no unit.
    texts = (text for text in (column.name, column.label) if not any(map(str.isdigit, text)))
    words = set(words_of(" ".join(texts)))
    named = [unit for unit, spellings in _IN_A_NAME.items() if spellings & words]
    return named[0] if len(named) == 1 else ""


def round_times(unit: str, longest: float) -> np.ndarray:
    """Rising, from well under ``longest``."""
    usual = ROUND_TIMES.get(unit or ("days" if longest > _SURELY_DAYS else ""))
    if usual and 3 * usual[0] <= longest <= 5 * usual[-1]:
        return np.array(usual, float)
    top = int(np.log10(longest or 1))
    return np.array([float(f"{k}e{power}") for power in range(top - 3, top + 1) for k in (1, 2, 5)])


def sensible_horizon(times: pd.Series, unit: str) -> float:
    """The latest round time that a fair share of the patients reach."""
    known = np.sort(times.dropna().to_numpy(float))
    if not known.any():
        return 1.0
    fair_share = max(int(_REACH_A_GOOD_HORIZON * len(known)), min(20, len(known) // 2), 1)
    options = round_times(unit, known[-1])
    return float(options[options <= known[-fair_share]].max(initial=options[0]))


def _lengths(column: Column) -> pd.Series:
    name = quote(column.name)
    if column.kind is Kind.DATE:
        raise InputError(
            f"{name} holds dates, so the time is counted from a start. Name the column with the "
            "date on which follow-up begins.",
            "Give it with --start COLUMN.",
        )
    if reason := absurd_size(column):
        raise InputError(reason)
    numbers = numbers_of(column)
    if numbers is None or numbers.isna().all():
        raise InputError(
            f"{name} does not hold numbers, so it cannot be the time. Choose the column with each "
            "patient's length of follow-up, or correct the cells that are not numbers."
        )
    return numbers


def _days_between(table: Table, start: Column, end: Column, rows: np.ndarray | slice) -> pd.Series:
    if start is end:
        raise InputError(f"{quote(end.name)} cannot both begin and end follow-up. Choose another.")
    for column in (start, end):
        if not holds_dates(column):
            raise InputError(
                f"{quote(column.name)} does not hold dates. With a start, both it and the end must "
                "be dates; a length of time needs no start."
            )
    readings = days_together([start, end], table)
    spans = [(days[end.name] - days[start.name]).dt.days.astype(float)[rows] for days in readings]
    if not spans[0].equals(spans[-1]):
        raise InputError(
            f"Nothing shows whether {quote(start.name)} and {quote(end.name)} give the day or the "
            "month first, and the times depend on it. Save the dates as in 2021-03-31."
        )
    return spans[0]
