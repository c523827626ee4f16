"""A status, a time and a horizon -> a cohort with its follow-up."""

from dataclasses import replace

from core.analysis.model_settings import FollowUpSettings
from core.data import Cohort, Roles, Table, make_cohort
from core.data.cohort import with_an_outcome
from core.data.events import with_event
from core.data.labels import unit_of
from core.outcomes.classes.outcome import Classes
from core.outcomes.time.outcome import TimeToEvent


def followed_cohort(table: Table, roles: Roles, settings: FollowUpSettings) -> Cohort:
    time = table[settings.time]
    times = time.values
    selection = with_an_outcome(settings.included(table), time.name, times.notna().to_numpy())
    cohort = with_event(make_cohort(table, roles, Classes, selection), settings.event)
    outcome = TimeToEvent.model_validate(
        dict(cohort.outcome)
        | {
            "outcome_kind": "time",
            "time": time.name,
            "time_unit": unit_of(time) or "",
            "horizon": settings.horizon,
            "competing": settings.competing,
        }
    )
    return replace(
        cohort, outcome=outcome, follow_up=outcome.follow_up(cohort.y, times[cohort.y.index])
    )
