"""The part of the question that makes the outcome a time to an event."""

from contextlib import suppress
from functools import partial

import streamlit as st

from core.analysis.model_settings import FollowUpSettings
from core.data import Cohort, Kind, Table
from core.data.doubts.offers import likely_dates
from core.data.events import levels_of
from core.data.follow_up import had_event
from core.data.labels import readable_levels
from core.data.times import ROUND_TIMES, sensible_horizon, time_unit, times_followed
from core.messages.errors import InputError
from core.messages.wording import listing, quote
from core.ui.page import StudyPage
from core.ui.text import escaped, say
from core.ui.variables.edits import Aspect, change_columns
from core.ui.widgets import line_with_control

_HORIZON_IS_CHOSEN = "cohort.horizon_is_chosen"


def show_follow_up(page: StudyPage, settings: FollowUpSettings, cohort: Cohort | None) -> None:
    """Without a cohort too, since any of these may be what stands in its way."""
    table = page.upload.table
    with st.container(horizontal=True):
        choose_time(page, "Time: to the event or the last contact", width=300)
        if settings.time not in table.names:
            return
        if settings.start or table[settings.time].kind is Kind.DATE:
            _choose_start(page, settings)
        _choose_horizon(page, settings)
        _choose_unit(page, settings)
    if page.lacks_time_unit:
        text = f"What unit is {quote(settings.time)} in? Results and forms name the horizon in it."
        say(text, "caution")
    if cohort is None or not cohort.is_event_a_guess:
        _other_statuses(page, settings, cohort)


def offer_follow_up(page: StudyPage) -> None:
    """Unless a doubt below makes such an offer."""
    offer = page.offer()
    if offer and not any(answer.settings for doubt in page.doubts() for answer in doubt.answers):
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            st.markdown(f"**Or** {escaped(offer.text)}", width="content")
            accept = partial(page.choose, **offer.answers[0].settings)
            st.button("Study the time to the event", type="tertiary", on_click=accept)


def back_to_classes(page: StudyPage) -> None:
    label = "Ignore the time, and predict plain classes"
    st.button(label, type="tertiary", on_click=_set_time, args=(page, None))


def choose_time(page: StudyPage, label: str, width: int = 420) -> None:
    settings = page.settings()
    assert isinstance(settings, FollowUpSettings)
    names = [
        column.name
        for column in page.upload.table.columns
        if column.kind in (Kind.NUMBER, Kind.DATE) and column.name != settings.outcome
    ]
    st.selectbox(
        label,
        list(dict.fromkeys(filter(None, [*names, settings.time]))),
        index=0 if settings.time else None,
        placeholder="none",
        width=width,
        help="A length of time, or the date on which follow-up ended. The outcome is then the "
        "status at its end.",
        **page.bound(
            f"time.{bool(settings.time)}", settings.time or None, partial(_set_time, page)
        ),
    )


def _set_time(page: StudyPage, time: str | None) -> None:
    """Another time may have another unit, so its horizon is guessed afresh."""
    table = page.upload.table
    page.desk.view.pop(_HORIZON_IS_CHOSEN, None)
    if not time:
        page.choose(time="", start="", horizon=None, competing=(), outcome_kind="classes")
        return
    start = (likely_dates(table, time) or [""])[0]
    page.choose(time=time, start=start, horizon=_suggested(table, time, start))


def _suggested(table: Table, time: str, start: str) -> float | None:
    with suppress(InputError):  # the cohort says what is wrong
        return sensible_horizon(times_followed(table, time, start), time_unit(table, time, start))
    return None


def _choose_start(page: StudyPage, settings: FollowUpSettings) -> None:
    def change(start: str | None) -> None:
        page.choose(start=start or "")
        if not (settings.horizon and page.desk.view.get(_HORIZON_IS_CHOSEN)):
            page.choose(horizon=_suggested(page.upload.table, settings.time, start or ""))

    kinds = (Kind.DATE, Kind.CONSTANT)
    names = [c.name for c in page.upload.table.columns if c.kind in kinds]
    st.selectbox(
        "Counted from",
        [
            name
            for name in dict.fromkeys([*names, settings.start])
            if name not in ("", settings.time)
        ],
        index=0 if settings.start else None,
        width=200,
        **page.bound("start", settings.start or None, change),
    )


def _choose_horizon(page: StudyPage, settings: FollowUpSettings) -> None:
    def change(horizon: float | None) -> None:
        page.choose(horizon=horizon or None)
        page.desk.view[_HORIZON_IS_CHOSEN] = True

    st.number_input(
        "Horizon: the risk by" + " (a guess)" * _is_horizon_a_guess(page, settings),
        min_value=0.0,
        value=None,
        step=1.0,
        format="%g",
        width=220,
        **page.bound("horizon", settings.horizon, change),
    )


def _is_horizon_a_guess(page: StudyPage, settings: FollowUpSettings) -> bool:
    desk = page.desk
    is_settled = desk.view.get(_HORIZON_IS_CHOSEN) or any(
        record.specification["settings"].get("horizon") == settings.horizon
        for record in desk.records.values()
    )
    return bool(settings.horizon) and not is_settled


def _choose_unit(page: StudyPage, settings: FollowUpSettings) -> None:
    table = page.upload.table

    def change(unit: str | None) -> None:
        change_columns(page, [(settings.time, Aspect.UNIT, unit)])
        if unit and _is_horizon_a_guess(page, settings):
            with suppress(InputError):
                page.choose(horizon=sensible_horizon(times_followed(table, settings.time), unit))

    unit = time_unit(table, settings.time, settings.start)
    is_of_dates = table[settings.time].kind is Kind.DATE
    st.selectbox(
        "Unit of the time",
        list(dict.fromkeys(filter(None, [*ROUND_TIMES, unit]))),
        index=None,
        placeholder="which?",
        disabled=is_of_dates,
        width=150,
        **page.bound("time_unit", "days" if is_of_dates else unit or None, change),
    )


def _other_statuses(page: StudyPage, settings: FollowUpSettings, cohort: Cohort | None) -> None:
    def change(levels: list[str]) -> None:
        page.choose(competing=tuple(levels))

    levels = cohort.outcome.levels if cohort else levels_of(page.upload.table[settings.outcome])
    event = cohort.outcome.event if cohort else settings.event
    competing = list(settings.competing)
    others = [level for level in dict.fromkeys([*levels, *competing]) if level != event]
    if event or competing:
        shown = readable_levels([*others, *competing])
        censored = [quote(shown[level]) for level in others if level not in competing]
        names = listing(censored, most=12)
        text = f"{names}: follow-up ended without the event." if censored else "no one."
        if competing:
            names = listing((quote(shown[level]) for level in competing), most=12)
            text += f" Competing, which rules it out: {names}."
        action = "Change the competing events"
        if place := line_with_control("Censored", text, action, "question.competing"):
            place.multiselect(
                "Competing events",
                others,
                format_func=shown.__getitem__,
                placeholder="none",
                help="What ends follow-up and rules the event out, as death does a relapse.",
                **page.bound("competing", competing, change),
            )
    if cohort:
        y = cohort.targets
        followed = int(((y["time"] >= 1) & ~had_event(y)).sum())
        st.markdown(
            f"**By the horizon** {had_event(y).sum():,} had the event, and {followed:,} were still "
            "followed without it."
        )
