"""The follow-up in a file that a saved model is tested on: its columns, its unit and its length."""

import shlex
from dataclasses import replace

import numpy as np
import pandas as pd

from core.data import Column, Kind
from core.data.quantities.column_units import UNKNOWN
from core.data.quantities.units import Conversion, conversion
from core.data.table import Question
from core.data.times import time_unit, times_followed
from core.data.variable import Variable
from core.messages.errors import InputError
from core.messages.wording import listing, quote, rounded
from core.outcomes.time.cohort import refuse_times_of_one_status
from core.outcomes.time.outcome import TimeToEvent
from core.outcomes.time.question.horizon import fewest_followed
from core.scoring.new_cases import NewCases

_UNITS = ("days", "weeks", "months", "years")
_PLAINLY_ANOTHER = 2.5  # times the usual follow-up; weeks and months, the nearest, differ by 4.3
_START = "start date"  # for a model that was trained on lengths of time


def follow_up_variables(outcome: TimeToEvent) -> tuple[Variable, Variable]:
    """The time, and the date that it counts from if it is a date itself."""
    return (
        Variable(name=outcome.time, kind="number", stated_unit=outcome.time_unit or None),
        Variable(name=outcome.start or _START, kind="number"),
    )


def needed_columns(outcome: TimeToEvent, cases: NewCases) -> tuple[Variable, ...]:
    time, start = follow_up_variables(outcome)
    if outcome.name not in cases.columns:
        return ()
    if time.name not in cases.columns:
        return (time, start) if outcome.start else (time,)
    return (time, start) if cases.table[cases.columns[time.name]].kind is Kind.DATE else (time,)


def with_unit_settled(outcome: TimeToEvent, usual_time: float, cases: NewCases) -> NewCases:
    """Or else with a question on the time's column. ``usual_time`` is in horizons."""
    try:
        time, start = follow_up_columns(outcome, cases)
        column = replace(cases.table[time], unit=time_unit(cases.table, time, start) or None)
        times = times_followed(cases.table, time, start)
    except InputError:
        return cases  # ``followed`` says why, once the rows are scored
    unit = _unit(outcome, column, times, usual_time * outcome.horizon)
    if isinstance(unit, Question):
        column = replace(column, question=unit)
    elif unit:
        cases = replace(cases, units=cases.units | {outcome.time: unit})
    return replace(cases, table=cases.table.with_columns(column))


def followed(
    outcome: TimeToEvent, cases: NewCases, status: pd.Series
) -> tuple[pd.Series, np.ndarray]:
    """The status and the follow-up of the rows that have a time, if they can test a model."""
    time, start = follow_up_columns(outcome, cases)
    _check_statuses_differ(outcome, cases)
    cases.table.require_answers(filter(None, [time, start]))
    try:
        times = times_followed(cases.table, time, start)[status.index]
        refuse_times_of_one_status(cases.table[str(status.name)], times, time)
    except InputError as error:
        raise InputError(f"No validation: {error}") from None
    if outcome.time not in cases.units:
        raise InputError(
            f"No validation: {quote(time)} is in {quote(cases.table[time].unit or '')}, which "
            f"cannot be converted to the model's {outcome.time_unit}. Set its unit.",
            f"Give --unit {shlex.quote(f'{time}=UNIT')}.",
        )
    status, times = status[times.notna()], times.dropna()
    y = outcome.follow_up(status, cases.units[outcome.time].apply(times.to_numpy()))
    if (reach := int((y["time"] >= 1).sum())) < fewest_followed(len(y)):
        raise InputError(
            f"No validation: too few of these patients ({reach} of {len(y):,}) were followed as "
            f"far as {outcome.by_when}, so their risk by then cannot be told."
        )
    return status, y


def _check_statuses_differ(outcome: TimeToEvent, cases: NewCases) -> None:
    """Under 1 and 2, a 1 is no event. It is still read as one once the 2 has been matched."""
    name, spellings = cases.columns[outcome.name], cases.levels.get(outcome.name, [])
    read = [one for one in spellings if one.level]
    if len(read) > 1 and len({one.level for one in read}) == 1:
        raise InputError(
            f"No verdict yet: {listing(quote(one.text) for one in read)} in {quote(name)} are all "
            f"read as {quote(str(read[0].level))}. The model's event is "
            f"{quote(str(outcome.event))}, among {listing(map(quote, outcome.levels), most=30)}. "
            "Match each of them.",
            f"Give --level {shlex.quote(f'{name}=LEVEL=STATUS')} for each.",
        )


def follow_up_columns(outcome: TimeToEvent, cases: NewCases) -> tuple[str, str]:
    """The file's names for the time, and for the start if the time is a date."""
    needed = [variable.name for variable in needed_columns(outcome, cases)] or [outcome.name]
    if lacking := [name for name in needed if name not in cases.columns]:
        raise InputError(
            "No validation: the file has the status, but not how long each patient was followed. "
            f"Add {listing(map(quote, lacking))}, or match the file's own column.",
            f"Give --match {shlex.quote(f'COLUMN={lacking[0]}')}.",
        )
    time, *start = (cases.columns[name] for name in needed)
    return time, "".join(start)


def _unit(
    outcome: TimeToEvent, column: Column, times: pd.Series, usual: float
) -> Conversion | Question | None:
    """What is stated. Or else the model's, unless the times are of quite another size."""
    name, stated, own = quote(column.name), column.unit, outcome.time_unit
    if column.options.unit == UNKNOWN:
        return Conversion(own)
    if stated and own:
        return conversion(stated, own)
    median = times.median()
    if not usual:
        return _unit_by_horizon(outcome, column, median)
    is_alike = not median > 0 or abs(np.log(median / usual)) < np.log(_PLAINLY_ANOTHER)
    if is_alike and not stated:
        return Conversion(own)
    sizes = f"Half of its times are under {rounded(median, 2)}, and half of the model's were under"
    sizes = f"{sizes} about {rounded(usual, 1)} {own}".strip()
    if own:
        text = f"No verdict yet: which unit is {name} in? The file does not say. {sizes}."
        return Question(
            "unit", text, {unit: f"In {unit}" for unit in dict.fromkeys([own, *_UNITS])}
        )
    said = f"{name} is in {stated}" if stated else f"{name} may be in another unit"
    text = (
        f"No verdict yet: {said}, and the training table did not state its own. {sizes}. If the "
        "units differ, convert the column first, or train again with the unit stated."
    )
    return Question("unit", text, {UNKNOWN: "It is in the same unit as in training"})


def _unit_by_horizon(outcome: TimeToEvent, column: Column, median: float) -> Conversion | Question:
    """A paper's model knows no usual follow-up, but few studies run for many horizons."""
    name, own = quote(column.name), outcome.time_unit
    if not own and column.name == outcome.time:
        return Conversion(own)  # the horizon was given in this column's unit
    if not median > 0 or abs(np.log(median / outcome.horizon)) < np.log(_PLAINLY_ANOTHER):
        return Conversion(own)
    text = (
        f"No verdict yet: which unit is {name} in? Half of its times are under "
        f"{rounded(median, 2)}, and the model's horizon is {outcome.horizon:g} {own}"
    )
    answers = {unit: f"In {unit}" for unit in dict.fromkeys([own, *_UNITS])}
    return Question("unit", f"{text.strip()}.", answers if own else {UNKNOWN: "In the horizon's"})
