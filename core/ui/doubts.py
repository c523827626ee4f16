"""What a page asks before a run: the event, new columns, doubts, and what was not saved."""

from collections.abc import Callable, Mapping
from functools import partial

import streamlit as st

from core.data import Role
from core.data.doubts import Answer, Doubt
from core.data.labels import readable_levels
from core.data.rules import parse_rule
from core.messages.wording import count, listing, quote
from core.server.intake import NEW_COLUMNS
from core.studies.specification import Specification
from core.studies.withholding import GAP, Withheld, filled, gaps_in
from core.ui.page import StudyPage
from core.ui.text import escaped, say, show_refusal
from core.ui.variables.edits import Aspect, change_columns

_SHOWN = 3


def ask_doubts(page: StudyPage) -> None:
    """The event comes first, since it tells which way a follow-up time would point."""
    if (cohort := page.cohort()).is_event_a_guess:
        sizes = cohort.y.value_counts(sort=False)
        shown = readable_levels(sizes.index)
        choose = partial(page.desk.choices.__setitem__, "event")
        ask(
            f"{page.study.key}.event",
            f"Which value of {quote(str(cohort.y.name))} is the event, whose risk is wanted?",
            {
                f"{shown[name]} ({count(size, 'row')})": partial(choose, name)
                for name, size in sizes.items()
                if name not in page.desk.choices.get("competing", ())
            },
        )
    elif new := page.new_predictors():
        they, are, them = ("They", "are", "them") if len(new) > 1 else ("It", "is", "it")
        leave_out = partial(change_columns, page, [(name, Aspect.USE, False) for name in new])
        ask(
            f"{page.study.key}.new",
            f"{listing(map(quote, new), most=12)} {are} new in this table, or renamed. {they} "
            "would become " + ("predictors." if len(new) > 1 else "a predictor."),
            {f"Leave {them} out": leave_out, f"Use {them}": page.desk.view[NEW_COLUMNS].clear},
        )
    else:
        doubts = page.doubts()
        for doubt in doubts[:_SHOWN]:
            answers = {
                answer.meaning[0].upper() + answer.meaning[1:]: partial(
                    _settle, page, doubt, answer
                )
                for answer in doubt.answers
            }
            ask(f"{page.study.key}.doubt.{doubt.column}", doubt.text, answers)
        if more := doubts[_SHOWN:]:
            say(f"After these, {count(len(more), 'more question')}.", "aside")


def ask(key: str, text: str, answers: Mapping[str, Callable[[], None]]) -> None:
    with st.container(border=True):
        say(text, "caution")
        with st.container(horizontal=True):
            for at, (label, settle) in enumerate(answers.items()):
                st.button(escaped(label), key=f"{key}.answer{at}", on_click=settle)


def _settle(page: StudyPage, doubt: Doubt, answer: Answer) -> None:
    if answer.settings:
        page.choose(**answer.settings)
    elif answer.role:
        change_columns(page, [(doubt.column, Aspect.USE, answer.role is Role.PREDICTOR)])
    else:
        page.read_with(page.upload.options.with_column(doubt.column, **answer.reading))


def ask_again(page: StudyPage) -> None:
    desk = page.desk
    if desk.awaited:
        gaps = gaps_in(Specification.model_validate(desk.awaited.specification))
    else:
        gaps = gaps_in(page.specification()) if desk.upload else []
    if not gaps:
        return
    wanted = listing(map(str, gaps), most=len(gaps))
    say(
        f"What names a patient is never saved. Before a run, you must type {wanted} again.",
        "caution",
    )
    if desk.upload:
        _ask_withheld(page, gaps[0], f"{page.study.key}.gap.{len(gaps)}")


def _ask_withheld(page: StudyPage, gap: Withheld, key: str) -> None:
    def fill(rule: str = "") -> None:
        if gap in gaps_in(specification := page.specification()):  # not after a double click
            page.adopt(filled(specification, gap, rule))

    def put_back() -> None:
        table, rule = page.upload.table, gap.rule.removesuffix(GAP) + st.session_state[key]
        with page.desk.noting_refusal("gap_refused"):
            parse_rule(rule, table.names).check(table)
            fill(rule)

    if gap.is_formula:
        say("Edit or remove it under Data, in “Add a variable by a formula”.", "aside")
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if gap.column:
            say(f"Give {gap} in the grid of variables, or:")
        else:
            st.text_input(escaped(gap.rule), key=key, width=300, autocomplete="off")
            st.button("Put the rule back", on_click=put_back)
        st.button("Go on without it", type="tertiary", on_click=fill)
    show_refusal(page.desk, "gap_refused")
