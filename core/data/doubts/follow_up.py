"""Times that run from the prediction to the event or the last contact, and so tell the outcome."""

import re
from collections.abc import Iterator
from itertools import permutations

import numpy as np
import pandas as pd

from core.data.cells.dates import possible_days
from core.data.cells.names import words_of
from core.data.doubts.doubt import Doubt, rank_lead
from core.data.events import sounds_ill
from core.data.options import Kind
from core.data.quantities.unit_names import TIME, readings
from core.data.quantities.vocabulary import analytes
from core.data.roles import names_an_event
from core.data.table import Column, Table
from core.messages.wording import quote

_FOLLOWS = re.compile(
    r"\b(follow|surviv|censor)|\b(time|days?|weeks?|months?|years?) (to|until|till|alive)\b"
    r"|随访|生存|наблюден|выжива"
)
_MAY_FOLLOW = re.compile(r"f ?u|surv|os|[dpre]fs|[cd]ss|tt[epr]|los|stay")  # OS is an eye, too
_SHORT_TIME = re.compile(r"\w*time|duration|hours|days|weeks|months|mos?|mths|[hdm]|时间|天数")
_STAYS = frozenset({"los", "stay"})
_CENSORS = re.compile(r"cens|stat$", re.IGNORECASE)
_YEARS = re.compile(r"years|yrs")
_FEWEST_TIMES, _FEWEST_EVENTS = 8, 10
_CLEAR = 2.5  # standard errors
_MOST_DATES = 8


def times_after(table: Table, X: pd.DataFrame, y: pd.Series, event: str | None) -> list[Doubt]:
    spans = list(_spans(table, X.index))
    doubts = []
    for name, values in X.select_dtypes(float).items():
        may_be_time = name in table.names and not analytes(name)  # an age runs from a date too
        if may_be_time and values.min() >= 0 and values.nunique() >= _FEWEST_TIMES:
            is_event = y == event if event else y != _event_free(values, y)
            if finding := _span_of(name, values, spans) or _finding(table[name], values, is_event):
                doubts.append(Doubt.of_hindsight(name, finding))
    return doubts


def ends_in(time: Column, values: pd.Series, status: pd.Series) -> bool:
    """Whether the status may say how each time ended. A stay is whole, however it ends."""
    words = words_of(f"{time.name} {time.label}".strip())
    starts_early = 0 <= values.min() < values.median() / 2
    if analytes(time.name) or not starts_early or not _STAYS.isdisjoint(words):
        return False
    is_event = status != _event_free(values, status)
    if names_an_event(str(status.name)) or _CENSORS.search(str(status.name)):
        return bool(_finding(time, values, is_event, may_be_a_stay=False))
    is_a_time = _FOLLOWS.search(" ".join(words)) or any(map(_MAY_FOLLOW.fullmatch, words))
    return bool(is_a_time) and _is_cut_short(values, is_event, *rank_lead(values, is_event))


def outcomes_of_times(X: pd.DataFrame, y: pd.Series, times: list[str]) -> list[Doubt]:
    """A recurrence beside a death shows in its own time, which it cuts short."""

    def shortening(time: str, status: pd.Series) -> float:
        return abs(rank_lead(X[time].where(status.notna()), status == status.mode()[0])[0] - 0.5)

    statuses = [name for name in X if X[name].nunique() == 2] if times else []
    doubts = []
    for name in statuses:
        if X[name].value_counts().nlargest(2).min() < 3 * _FEWEST_EVENTS:
            continue
        for time in times:
            if shortening(time, X[name]) > max(0.25, shortening(time, y) - 0.05):
                finding = (
                    f"{quote(name)} looks like another outcome, with {quote(time)} as its time."
                )
                doubts.append(Doubt.of_hindsight(name, finding))
                break
    return doubts


def _event_free(values: pd.Series, y: pd.Series) -> str:
    """Of several classes, a large one with the highest values stands for the censored."""
    classes = values.groupby(y).agg(["mean", "size"]).fillna(0)
    is_fit = (classes["size"] > len(y) / 5) & ~classes.index.map(sounds_ill).astype(bool)
    return str(classes["mean"].where(is_fit, -1).idxmax()) if is_fit.any() else ""


def _spans(table: Table, rows: pd.Index) -> Iterator[tuple[str, str, pd.Series]]:
    """The days from each column of dates to each other one."""
    dates = [column for column in table.columns if column.kind is Kind.DATE][:_MOST_DATES]
    if len(dates) > 1:
        days = {column.name: possible_days(column.values.loc[rows[:500]])[0] for column in dates}
        for start, end in permutations(days, 2):
            yield start, end, (days[end] - days[start]).dt.days


def _span_of(name: str, values: pd.Series, spans: list[tuple[str, str, pd.Series]]) -> str:
    for start, end, days in spans:
        both = pd.DataFrame({"days": days, "values": values}).dropna()
        varies = both.nunique().min() >= _FEWEST_TIMES
        if varies and both["days"].median() < 3650 and both.corr().iloc[0, 1] > 0.98:
            return f"{quote(name)} is the time from {quote(start)} to {quote(end)}."
    return ""


def _finding(
    column: Column, values: pd.Series, is_event: pd.Series, *, may_be_a_stay: bool = True
) -> str:
    name, words = quote(column.name), words_of(f"{column.name} {column.label}".strip())
    unit = next(iter(readings(column.unit)), None) if column.unit else None
    if unit and unit.dimension != (TIME,):
        return ""
    is_short = [bool(_SHORT_TIME.fullmatch(word)) for word in words]
    in_years = any(map(_YEARS.fullmatch, words)) or bool(unit and unit.symbol == "years")
    starts_at_zero = values.quantile(0.02) < 0.35 * values.mean()
    may_follow = bool(words) and (all(is_short) or any(map(_MAY_FOLLOW.fullmatch, words)))
    if _FOLLOWS.search(" ".join(words)) or (may_follow and starts_at_zero):
        return f"{name} looks like a follow-up time, or a time to the event."
    auc, lead = rank_lead(values, is_event)
    is_a_time = starts_at_zero and (any(is_short) or in_years or unit is not None)
    if (is_a_time and lead < -_CLEAR) or _is_cut_short(values, is_event, auc, lead):
        return f"{name} looks like a follow-up time: it starts near zero, and events cut it short."
    # The years that someone has had a disease are history, but days are mostly counted afterwards.
    is_a_stay = is_a_time and not in_years and lead > _CLEAR
    # One that is named so need not start near zero, and a death may shorten it.
    if may_be_a_stay and (is_a_stay or (not _STAYS.isdisjoint(words) and abs(lead) > _CLEAR)):
        return f"{name} is a length of time that goes with the outcome, as a length of stay does."
    return ""


def _is_cut_short(values: pd.Series, is_event: pd.Series, auc: float, lead: float) -> bool:
    """The shape of a follow-up, whatever its name.

    It runs up from near zero with no heap there, and to the study's end with no long tail. The
    longer it is, the fewer events it has, right to that end. On a log scale it reaches much further
    below its median than above, where a concentration reaches as far each way.
    """
    low, middle, high, top = values.quantile([0.02, 0.5, 0.9, 0.98])
    has_the_shape = low < 0.25 * middle and top < 6 * middle and (values == 0).mean() < 0.05
    has_the_shape = has_the_shape and low * (top / middle) ** 1.25 < middle
    if not has_the_shape or auc > 0.42 or lead > -_CLEAR:
        return False
    if is_event[values.notna()].sum() < _FEWEST_EVENTS:
        return False
    is_last = pd.Series(np.where(values > middle, values > high, np.nan), values.index)
    return rank_lead(is_last, is_event)[1] < _CLEAR
