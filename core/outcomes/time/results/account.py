"""What a paper says of a time to an event, beyond what it says of two classes."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from core.data import Cohort
from core.data.exploring.explored import Explored
from core.data.follow_up import CENSORED, COMPETING, EVENT, LifeTable, had_event
from core.evaluation.estimate import Estimate
from core.messages.wording import count, listing, quantity_text, quote, rounded
from core.outcomes.time.exploring.curves import curve_sections
from core.outcomes.time.exploring.estimates import median_follow_up, risk_band
from core.outcomes.time.outcome import TimeToEvent
from core.outcomes.time.results.methods import NONE_COMPETING, outcome_methods
from core.views.report.account import Account, titled
from core.views.report.document import Passage
from core.views.report.prose import with_interval

_HEAVY_CENSORING = 0.3  # of the rows, before the horizon
_LEVEL = 0.05


def with_follow_up(account: Account, cohort: Cohort) -> Account:
    outcome, y = cohort.outcome, np.asarray(cohort.response)
    assert isinstance(outcome, TimeToEvent)
    unit = "patient" if cohort.n_patients == len(y) else "row"
    censored = (y["cause"] == CENSORED) & (y["time"] < 1)
    fates = [
        f"{had_event(y).sum():,} had had the event",
        *([f"{_competing(y):,} a competing one"] if outcome.competing else []),
        f"{censored.sum():,} ({censored.mean():.1%}) had been censored",
    ]
    curve = curve_sections(Explored.of_outcome(cohort), cohort)[0].at_defaults()
    follow_up = Passage(
        "Follow-up",
        [f"By {outcome.by_when}, of the {count(len(y), unit)}, {listing(fates)}."],
        titled(curve, "Kaplan–Meier", "Cumulative incidence"),
    )
    heavy = (
        f"Censoring was heavy: {censored.mean():.0%} of the {unit}s left follow-up before "
        f"{outcome.by_when}, so the figures depend heavily on the weighting for censoring."
    )
    return replace(
        account,
        aim=f"the risk of {_event(outcome)} by {outcome.by_when}",
        outcome=outcome_methods(outcome),
        observed=_observed(outcome, y, unit),
        findings=[follow_up, *account.findings],
        limits=[
            *account.limits,
            *([heavy] if censored.mean() > _HEAVY_CENSORING else []),
            *([] if outcome.competing else [NONE_COMPETING]),
        ],
    )


def proportional_hazards(checks: Mapping[str, float], cohort: Cohort) -> tuple[str, list[str]]:
    """For the results, and for the limits. ``checks`` has each predictor's P, and "" for all."""
    if not checks:
        untested = "There were too few events to test whether the hazards were proportional."
        return untested, [untested]
    p = "P < 0.001" if checks[""] < 0.001 else f"P = {checks['']:.3f}"
    drifting = [
        quote(cohort.label(name, unit=False))
        for name, own in checks.items()
        if name and own < _LEVEL
    ]
    if checks[""] >= _LEVEL:
        hint = f" Taken singly, there was a hint of it for {listing(drifting)}." * bool(drifting)
        return f"The global test showed no departure from proportional hazards ({p}).{hint}", []
    where = f", most clearly for {listing(drifting)}" * bool(drifting)
    found = f"The hazards were not proportional (global test, {p}){where}."
    return found, [f"{found} Such a hazard ratio is an average over the follow-up."]


def _event(outcome: TimeToEvent) -> str:
    return "the event" if outcome.event_name == "Event" else quote(outcome.event_name)


def _competing(y: np.ndarray) -> int:
    return int(((y["cause"] == COMPETING) & (y["time"] <= 1)).sum())


def _observed(outcome: TimeToEvent, y: np.ndarray, unit: str) -> str:
    table, events = LifeTable.of(y), count(int((y["cause"] == EVENT).sum()), "event")
    band = risk_band(table, [1], competes=bool(outcome.competing))
    risk = Estimate(float(table.risk_by(1)), None, None)
    if unit == "patient" and band.low[0] < band.high[0]:  # it takes the rows as independent
        risk = replace(risk, low=band.low[0], high=band.high[0])
    followed = "Follow-up"
    if median := median_follow_up(y):
        length = quantity_text(rounded(median * outcome.horizon, 4), outcome.time_unit)
        followed = f"A median follow-up of {length}"
    return (
        f"{followed} gave {events}, {had_event(y).sum():,} of them by {outcome.by_when}. The "
        f"{outcome.estimator} risk by {outcome.by_when} was {with_interval(risk, '.1%')}."
    )
