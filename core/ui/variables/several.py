"""Choosing many columns, and changing them all at once."""

import streamlit as st

from core.data import Role
from core.ui.page import StudyPage
from core.ui.text import escaped
from core.ui.variables.edits import (
    CHOSEN_KINDS,
    Aspect,
    Edit,
    change_columns,
    reset_columns,
    rows_of,
)

_MOST_PILLS = 80
_TYPED = {Aspect.UNIT: "Unit", Aspect.MISSING: "Missing codes", Aspect.GROUP: "Group on the form"}


@st.dialog("Select several columns", width="large", on_dismiss="rerun")
def change_several(page: StudyPage) -> None:
    rows = rows_of(page)
    names = list(rows)
    with st.form("variables.several", border=False, enter_to_submit=False):
        if len(names) <= _MOST_PILLS:
            chosen = st.pills(
                "Columns", names, selection_mode="multi", format_func=escaped, wrap=True
            )
        else:
            chosen = st.multiselect("Columns", names, placeholder="Type part of a name")
        are_inverted = st.toggle("All columns but these")
        chosen = [name for name in names if (name in chosen) != are_inverted]
        usable = [name for name in chosen if rows[name][Aspect.ROLE] != Role.OUTCOME]
        others = [n for n in names if n not in chosen and rows[n][Aspect.ROLE] == Role.PREDICTOR]

        edits: list[Edit] | None = None
        with st.container(horizontal=True):
            if st.form_submit_button("Use only these", type="primary"):
                edits = _each(usable, Aspect.USE, True) + _each(others, Aspect.USE, False)
            if st.form_submit_button("Use these too"):
                edits = _each(usable, Aspect.USE, True)
            if st.form_submit_button("Leave these out"):
                edits = _each(usable, Aspect.USE, False)
            is_reset = st.form_submit_button("Undo my changes to these", type="tertiary")
        with st.container(horizontal=True, vertical_alignment="bottom"):
            kind = st.selectbox("Kind", CHOSEN_KINDS, index=None, placeholder="as it is", width=150)
            said: dict[Aspect, object] = {Aspect.KIND: kind}
            for aspect, label in _TYPED.items():
                said[aspect] = st.text_input(label, placeholder="as it is", width=150)
            if st.form_submit_button("Set for these"):
                edits = [e for f, value in said.items() if value for e in _each(chosen, f, value)]

    if edits is None and not is_reset:
        return
    if not chosen:
        st.error("Select at least one column.")
        return
    if is_reset:
        reset_columns(page, chosen)
    else:
        change_columns(page, [edit for edit in edits or () if _is_news(edit, rows)])
    st.rerun()


def _each(names: list[str], aspect: Aspect, value: object) -> list[Edit]:
    return [(name, aspect, value) for name in names]


def _is_news(edit: Edit, rows: dict[str, dict[str, object]]) -> bool:
    """Leaving out a column that is not used must not take away its role as the patient."""
    name, aspect, value = edit
    return rows[name][aspect] != value
