"""Asking again for the choices that named a patient, and so were not saved."""

import streamlit as st

from core.data.rules import parse_rule
from core.messages.errors import InputError
from core.messages.wording import listing
from core.studies.specification import Specification
from core.studies.withholding import GAP, Withheld, filled, gaps_in
from core.ui.page import StudyPage
from core.ui.text import escaped, say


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
        _ask(page, gaps[0], f"{page.study.key}.gap.{len(gaps)}")


def _ask(page: StudyPage, gap: Withheld, key: str) -> None:
    def fill(rule: str = "") -> None:
        if gap in gaps_in(specification := page.specification()):  # not after a double click
            page.adopt(filled(specification, gap, rule))

    def put_back() -> None:
        table, rule = page.upload.table, gap.rule.removesuffix(GAP) + st.session_state[key]
        try:
            parse_rule(rule, table.names).check(table)
        except InputError as error:
            page.desk.view["gap_refused"] = str(error)
        else:
            fill(rule)

    with st.container(horizontal=True, vertical_alignment="bottom"):
        if gap.column:
            say(f"Give {gap} in the grid of variables, or:")
        else:
            st.text_input(escaped(gap.rule), key=key, width=300, autocomplete="off")
            st.button("Put the rule back", on_click=put_back)
        st.button("Go on without it", type="tertiary", on_click=fill)
    if refusal := page.desk.view.pop("gap_refused", None):
        say(refusal, "bad")
