"""A status, a time and a horizon -> a cohort with its follow-up."""

from dataclasses import replace

import pandas as pd

from core.analysis.model_settings import FollowUpSettings
from core.data import Cohort, Column, Kind, Roles, Table, make_cohort
from core.data.cohort import with_an_outcome
from core.data.conditions import Relation, Rule
from core.data.events import levels_of
from core.data.rules import Selection, parse_rule
from core.data.times import time_unit, times_followed
from core.messages.errors import InputError
from core.messages.notes import Note, Topic
from core.messages.wording import count, quote, rows_named
from core.outcomes.classes.outcome import Classes
from core.outcomes.time.outcome import TimeToEvent
from core.outcomes.time.question.hindsight import notes_on_later_results
from core.outcomes.time.question.horizon import check_horizon, no_horizon
from core.outcomes.time.question.statuses import Statuses

_MOST_CODES = 12


class _Status(Classes):
    """One level will do: if all had the event, their times still differ."""

    @classmethod
    def read(cls, column: Column, *, is_narrowed: bool = False) -> pd.Series:
        if len(levels := levels_of(column)) == 1:
            return pd.Series(levels[0], column.values.index, "category", column.name)
        return super().read(column, is_narrowed=is_narrowed)


def followed_cohort(table: Table, roles: Roles, settings: FollowUpSettings) -> Cohort:
    status, time, start = _columns(table, settings)
    selection = _with_no_criterion_on(time, settings.included(table))
    rows = selection.kept & status.values.notna().to_numpy()
    times, unit = times_followed(table, time, start, rows), time_unit(table, time, start)
    refuse_times_of_one_status(status, times, time)
    if settings.horizon is None:
        raise no_horizon(times, unit)

    lacking = times.index[times.isna()]
    is_lacking = status.values.index.isin(lacking)
    if start:
        has_no_start = is_lacking & table[start].values.isna().to_numpy()
        selection = with_an_outcome(selection, start, ~has_no_start)
    selection = with_an_outcome(selection, time, ~is_lacking)
    cohort = make_cohort(table, roles, _Status, selection)
    statuses = Statuses.of(status, cohort.outcome.levels, times, settings.event, settings.competing)
    outcome = TimeToEvent.model_validate(
        dict(cohort.outcome)
        | {
            "outcome_kind": "time",
            "event": statuses.event,
            "competing": statuses.competing,
            "time": time,
            "start": start,
            "time_unit": unit,
            "horizon": settings.horizon,
        }
    )
    follow_up = outcome.follow_up(cohort.y, times[cohort.y.index])
    notes = [
        *_notes_on_times(outcome, lacking),
        *statuses.notes(),
        *notes_on_later_results(table, cohort, time, start),
        *_notes_on_rules(table, settings, {status.name, time}),
        *check_horizon(outcome, follow_up, knows_event=not statuses.is_a_guess),
    ]
    return replace(
        cohort,
        outcome=outcome,
        follow_up=follow_up,
        is_event_a_guess=statuses.is_a_guess,
        notes=(*cohort.notes, *notes),
    )


def _columns(table: Table, settings: FollowUpSettings) -> tuple[Column, str, str]:
    """The status, and the names of the time and any start as the table spells them."""
    if not settings.time:
        raise InputError(
            "A horizon, a start and competing events belong to a time to an event, which needs the "
            "column with each patient's length of follow-up, or with the date that ends it.",
            "Name it with --time COLUMN.",
        )
    status, time = table[settings.outcome], table[settings.time].name
    if status.kind in (Kind.NUMBER, Kind.DATE) and status.values.nunique() > _MOST_CODES:
        raise InputError(
            f"{quote(status.name)} has {status.values.nunique():,} different values, which is too "
            "many for a status. As the outcome, choose the column that says whether the event "
            "happened."
        )
    if time in (table[name].name for name in settings.compare_with):
        raise InputError(f"{quote(time)} is the follow-up, so it cannot be a comparator.")
    return status, time, settings.start and table[settings.start].name


def _with_no_criterion_on(time: str, selection: Selection) -> Selection:
    """A new patient's time is not known yet."""
    steps = (
        replace(step, is_criterion=False) if time in step.columns else step
        for step in selection.exclusions
    )
    return replace(selection, exclusions=tuple(steps))


def refuse_times_of_one_status(status: Column, times: pd.Series, time: str) -> None:
    """As a date of death is. To set the others aside would leave only those who died."""
    by_level = times.isna().groupby(status.values[times.index], observed=True).agg(["sum", "size"])
    shares = by_level["sum"] / by_level["size"]
    is_lost = (shares > 0.5) & (shares > 2 * shares.min()) & (by_level["sum"] > len(times) / 10)
    for level, (blank, rows) in by_level[is_lost].iterrows():
        shown = f"{level:g}" if isinstance(level, float) else level
        raise InputError(
            f"{quote(time)} gives no time for {blank:,} of the {count(rows, 'row')} where "
            f"{quote(status.name)} is {quote(shown)}, and without them every risk would be wrong. "
            "Each patient needs one: to the event, or else to the last contact."
        )


def _notes_on_times(outcome: TimeToEvent, lacking: pd.Index) -> list[Note]:
    notes = []
    if len(lacking):
        text = f"Set aside {count(len(lacking), 'row')} without a time: {rows_named(lacking)}."
        notes.append(Note(Topic.PATIENTS, text))
    if outcome.start:
        text = f"The time is the days from {quote(outcome.start)} to {quote(outcome.time)}."
        notes.append(Note(Topic.UNITS, text, routine=True))
    elif not outcome.time_unit:
        text = f"Nothing says what unit {quote(outcome.time)} is in."
        advice = "State its unit, so that results and forms can name the horizon."
        notes.append(Note(Topic.UNITS, text).advising(advice))
    return notes


def _notes_on_rules(table: Table, settings: FollowUpSettings, outcomes: set[str]) -> list[Note]:
    texts = filter(None, [*settings.where, settings.hold_out_where])
    rules = (parse_rule(text, table.names) for text in texts)
    picking = (r for r in rules if not (isinstance(r, Rule) and r.relation is Relation.KNOWN))
    columns = (name for rule in picking for name in rule.columns)
    return [
        Note(
            Topic.DECISION,
            f"A rule on {quote(name)} picks patients by what happened to them later, which biases "
            "every risk. Those who left early are already allowed for.",
        ).advising("Drop the rule, unless it only removes slips.")
        for name in dict.fromkeys(columns)
        if name in outcomes
    ]
