"""What a page asks before a run: the event, any new columns, and the doubts about the others."""

from collections.abc import Callable, Mapping
from functools import partial

import streamlit as st

from core.data import Role
from core.data.doubts import Answer, Doubt
from core.messages.wording import count, listing, quote
from core.server.intake import NEW_COLUMNS
from core.ui.text import escaped, say
from core.ui.variables.sheet import Field, Sheet

_SHOWN = 3


def ask_doubts(sheet: Sheet) -> None:
    """The event comes first, since it tells which way a follow-up time would point."""
    page = sheet.page
    if (cohort := page.cohort()).is_event_a_guess:
        sizes = cohort.y.value_counts(sort=False)
        choose = partial(page.desk.choices.__setitem__, "event")
        _ask(
            f"{page.study.key}.event",
            f"Which value of {quote(str(cohort.y.name))} is the event, whose risk is wanted?",
            {
                f"{name} ({count(size, 'row')})": partial(choose, name)
                for name, size in sizes.items()
            },
        )
    elif new := page.new_predictors():
        they, are, them = ("They", "are", "them") if len(new) > 1 else ("It", "is", "it")
        _ask(
            f"{page.study.key}.new",
            f"{listing(map(quote, new), most=12)} {are} new in this table, or renamed. {they} "
            "would become " + ("predictors." if len(new) > 1 else "a predictor."),
            {
                f"Leave {them} out": partial(sheet.change, [(n, Field.USE, False) for n in new]),
                f"Use {them}": page.desk.view[NEW_COLUMNS].clear,
            },
        )
    else:
        doubts = page.doubts()
        for doubt in doubts[:_SHOWN]:
            answers = {
                answer.meaning.capitalize(): partial(_settle, sheet, doubt, answer)
                for answer in doubt.answers
            }
            _ask(f"{page.study.key}.doubt.{doubt.column}", doubt.text, answers)
        if more := doubts[_SHOWN:]:
            say(f"After these, {count(len(more), 'more question')}.", "aside")


def _ask(key: str, text: str, answers: Mapping[str, Callable[[], None]]) -> None:
    with st.container(border=True):
        say(text, "caution")
        with st.container(horizontal=True):
            for at, (label, settle) in enumerate(answers.items()):
                st.button(escaped(label), key=f"{key}.answer{at}", on_click=settle)


def _settle(sheet: Sheet, doubt: Doubt, answer: Answer) -> None:
    if answer.role:
        sheet.change([(doubt.column, Field.USE, answer.role is Role.PREDICTOR)])
    else:
        sheet.read_with(sheet.page.upload.options.with_column(doubt.column, **answer.reading))
