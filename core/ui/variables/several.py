"""Choosing many columns, and changing them all at once."""

from typing import Any

import streamlit as st

from core.data import Role
from core.ui.text import escaped
from core.ui.variables.sheet import KINDS, Edit, Field, Sheet

_MOST_PILLS = 80
_TYPED = {Field.UNIT: "Unit", Field.MISSING: "Missing codes", Field.GROUP: "Group on the form"}


def change_several(sheet: Sheet, names: list[str], *, disabled: bool) -> None:
    if st.button("Select several", icon=":material/checklist:", disabled=disabled):
        _dialog(sheet, names)


@st.dialog("Select several columns", width="large")
def _dialog(sheet: Sheet, names: list[str]) -> None:
    rows = sheet.rows()
    with st.form("variables.several", border=False, enter_to_submit=False):
        if len(names) <= _MOST_PILLS:
            chosen = st.pills(
                "Columns", names, selection_mode="multi", format_func=escaped, wrap=True
            )
        else:
            chosen = st.multiselect("Columns", names, placeholder="Type part of a name")
        are_inverted = st.toggle("All columns but these")
        chosen = [name for name in names if (name in chosen) != are_inverted]
        usable = [name for name in chosen if rows[name][Field.ROLE] != Role.OUTCOME]
        others = [n for n in names if n not in chosen and rows[n][Field.ROLE] == Role.PREDICTOR]

        edits: list[Edit] | None = None
        with st.container(horizontal=True):
            if st.form_submit_button("Use only these", type="primary"):
                edits = _each(usable, Field.USE, True) + _each(others, Field.USE, False)
            if st.form_submit_button("Use these too"):
                edits = _each(usable, Field.USE, True)
            if st.form_submit_button("Leave these out"):
                edits = _each(usable, Field.USE, False)
            is_reset = st.form_submit_button("Undo my changes to these", type="tertiary")
        with st.container(horizontal=True, vertical_alignment="bottom"):
            kind = st.selectbox("Kind", KINDS, index=None, placeholder="as it is", width=150)
            said: dict[Field, Any] = {Field.KIND: kind}
            for field, label in _TYPED.items():
                said[field] = st.text_input(label, placeholder="as it is", width=150)
            if st.form_submit_button("Set for these"):
                edits = [e for f, value in said.items() if value for e in _each(chosen, f, value)]

    if edits is None and not is_reset:
        return
    if not chosen:
        st.error("Select at least one column.")
        return
    if is_reset:
        sheet.reset(chosen)
    else:
        sheet.change(edit for edit in edits or () if _is_news(edit, rows))
    st.rerun()


def _each(names: list[str], field: Field, value: Any) -> list[Edit]:
    return [(name, field, value) for name in names]


def _is_news(edit: Edit, rows: dict[str, dict[str, Any]]) -> bool:
    """Leaving out a column that is not used must not take away its role as the patient."""
    name, field, value = edit
    return bool(rows[name][field] != value)
