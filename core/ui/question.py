"""The question that a study asks of its table, in a few lines that can each be changed."""

from collections import defaultdict
from contextlib import suppress

import numpy as np
import streamlit as st

from core.analysis.model_settings import FollowUpSettings
from core.data import Cohort, Role, Roles
from core.data.events import levels_of
from core.data.labels import readable_levels
from core.data.roles import CHOSEN
from core.messages.errors import InputError
from core.messages.wording import count, listing, quote
from core.server.intake import OUTCOME_IS_CHOSEN
from core.ui.follow_up import back_to_classes, offer_follow_up, show_follow_up
from core.ui.page import StudyPage
from core.ui.text import escaped, show_refusal
from core.ui.variables.edits import Aspect, change_columns
from core.ui.widgets import line_with_control

_MOST_NAMED = 30  # what came after the outcome tends to stand last in a table
_KINDS = {"classes": "classes", "number": "a number"}
_REFUSAL = "question.refusal"  # shown here, and not beside the grid


def show_question(page: StudyPage, roles: Roles, cohort: Cohort | None) -> None:
    """As far as it is known: without a cohort, its parts are still there to be changed."""
    settings = page.settings()
    followed = settings if isinstance(settings, FollowUpSettings) and settings.time else None
    with st.container(border=True, key="bedside-question"):
        st.markdown("**The question**")
        with st.container(horizontal=True):
            _choose_outcome(page)
            _choose_kind(page)
            _choose_event(page, cohort, followed)
        if followed:
            show_follow_up(page, followed, cohort)
        if roles:
            _patients(page, roles, cohort)
            _predictors(page, roles, cohort)
        if followed:
            back_to_classes(page)
        elif cohort:
            offer_follow_up(page)


def _choose_outcome(page: StudyPage) -> None:
    desk, table, method = page.desk, page.upload.table, page.study.method
    settings, suggested = page.settings(), method.default_outcome(table)

    def change(outcome: str) -> None:
        usual: Roles = {}
        with suppress(InputError):
            usual = method.assign_roles(table, method.Settings(outcome=settings.outcome))
        # What was known before one outcome need not be known before another.
        vouched = {name for name, role in settings.roles.items() if role is Role.PREDICTOR}
        lapsed = vouched.intersection(_having(usual, Role.PREDICTOR))
        for name in settings.tied_to_outcome:
            desk.choices.pop(name, None)
        roles = {name: role for name, role in settings.roles.items() if name not in lapsed}
        page.choose(outcome=outcome, roles=roles, **settings.suggested(outcome, table))
        desk.view[OUTCOME_IS_CHOSEN] = True

    is_settled = desk.view.get(OUTCOME_IS_CHOSEN) or desk.records or table.is_example
    is_a_guess = settings.outcome == suggested and not is_settled
    st.selectbox(
        "Outcome: the column to predict" + " (a guess)" * is_a_guess,
        list(dict.fromkeys([*table.names, suggested])),
        width=420,
        **page.bound("outcome", settings.outcome, change),
    )


def _choose_kind(page: StudyPage) -> None:
    """Only where the table leaves it open: a few numbers may be grades or amounts."""
    settings, table = page.settings(), page.upload.table
    if "outcome_kind" not in type(settings).model_fields or settings.outcome not in table.names:
        return
    is_open = not settings.implied(dict(settings), table)
    if is_open and (settings.kind != "classes" or table[settings.outcome].values.nunique() > 2):
        st.selectbox(
            "Predict it as",
            _KINDS,
            format_func=_KINDS.__getitem__,
            width=200,
            help="Classes each get a probability. A number gets an estimate with an interval.",
            **page.bound(
                "outcome_kind", settings.kind, lambda kind: page.choose(outcome_kind=kind)
            ),
        )


def _choose_event(
    page: StudyPage, cohort: Cohort | None, followed: FollowUpSettings | None
) -> None:
    def change(event: str | None) -> None:
        page.choose(event=event or "")
        if followed:
            page.choose(competing=tuple(name for name in followed.competing if name != event))

    if cohort and cohort.outcome.event is not None:
        levels = list(cohort.outcome.levels)
        shown = None if cohort.is_event_a_guess else cohort.outcome.event
    elif followed:  # the event may be what stands in the way of a cohort
        levels = levels_of(page.upload.table[followed.outcome])[:_MOST_NAMED]
        shown = followed.event if followed.event in levels else None
    else:
        return
    st.selectbox(
        f"Event: the {'status' if followed else 'class'} whose risk is shown",
        levels,
        format_func=readable_levels(levels).__getitem__,
        index=None if shown is None else 0,
        placeholder="asked below" if cohort else "as the names tell",
        width=300,
        **page.bound("event", shown, change),
    )


def _patients(page: StudyPage, roles: Roles, cohort: Cohort | None) -> None:
    named_by = _having(roles, Role.PATIENT)
    unit, lead, rest = page.study.unit, "For", "the rows of the table."
    if cohort:
        rows = count(cohort.rows_read, "row")
        if cohort.source_rows < cohort.rows_read:
            rows = f"{cohort.source_rows:,} of the {rows}"
        rest = f"{count(cohort.n_patients, unit)} in {rows}"
        if cohort.outcome.event is not None and not cohort.is_event_a_guess:
            events = len(np.unique(cohort.patients[cohort.y == cohort.outcome.event]))
            rest += f", {events:,} of them with the event"
        rest += "."
    if named_by:
        is_a_guess = any(
            roles[name][1] != CHOSEN and not page.upload.table[name].options.kind
            for name in named_by
        )
        rest += f" Rows with the same {listing(map(quote, named_by))} are one {unit}"
        rest += " (a guess)." if is_a_guess else "."

    def change(names: list[str]) -> None:
        edits = dict.fromkeys(named_by, Role.LEFT_OUT) | dict.fromkeys(names, Role.PATIENT)
        change_columns(page, [(name, Aspect.ROLE, role) for name, role in edits.items()], _REFUSAL)

    if place := line_with_control(lead, rest, f"Change the {unit}s", "question.patients"):
        place.multiselect(
            f"Column that names the {unit}",
            [name for name, (role, _) in roles.items() if role is not Role.OUTCOME],
            placeholder="none",
            help=f"A {unit}'s rows are never split between learning and testing.",
            **page.bound("patients", named_by, change),
        )


def _predictors(page: StudyPage, roles: Roles, cohort: Cohort | None) -> None:
    chosen = _having(roles, Role.PREDICTOR)
    used = [name for name in chosen if cohort is None or name in cohort.X]

    def change(names: list[str]) -> None:
        changed = set(names) ^ set(chosen)
        change_columns(
            page, [(name, Aspect.USE, name in names) for name in roles if name in changed], _REFUSAL
        )

    names = listing(used, most=_MOST_NAMED)
    text = f"{count(len(used), 'column')}: {names}." if used else "no column."
    if place := line_with_control("From", text, "Change the columns", "question.predictors"):
        place.multiselect(
            "Columns to predict from",
            [name for name, (role, _) in roles.items() if role is not Role.OUTCOME],
            help="Only what is known when the prediction is wanted.",
            **page.bound("predictors", chosen, change),
        )
    by_reason = defaultdict(list)
    for name, (role, reason) in roles.items():
        if role is Role.LEFT_OUT:
            by_reason[reason].append(name)
        elif role is Role.PREDICTOR and name not in used:
            why = cohort and cohort.left_out.get(name)
            by_reason[why or "not used by this model"].append(name)
    if by_reason:
        parts = (f"{listing(names, most=4)} ({reason})" for reason, names in by_reason.items())
        st.markdown(f"**Left out** {escaped('; '.join(parts))}.")
    show_refusal(page.desk, _REFUSAL)


def _having(roles: Roles, wanted: Role) -> list[str]:
    return [name for name, (role, _) in roles.items() if role is wanted]
