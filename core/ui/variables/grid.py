"""One editable row for each column of the table."""

from collections.abc import Mapping
from typing import Any

import pandas as pd
import streamlit as st

from core.data import Role
from core.data.quantities.vocabulary import terms
from core.ui.text import say
from core.ui.variables.levels import ask_for_names, show_naming
from core.ui.variables.several import change_several
from core.ui.variables.sheet import KINDS, Edit, Field, Sheet, as_shown

_ROW_HEIGHT, _MOST_ROWS = 35, 16


def variables_grid(sheet: Sheet) -> None:
    page = sheet.page
    rows = sheet.rows()
    is_reading = "read" in page.desk.jobs
    with st.container(horizontal=True, vertical_alignment="center"):
        change_several(sheet, list(rows), disabled=is_reading)
        say("Double-click a cell to change it. The grid goes on to the right.", "aside")
    with st.container():
        if refusal := page.desk.view.pop("variables.refusal", None):
            say(refusal, "bad")

    # The grid goes on showing what was typed, so it starts afresh once that is no longer true.
    turn = f"{page.study.key}.variables.turn"
    if _pending(f"{turn}{st.session_state.setdefault(turn, 0)}", rows) and not is_reading:
        st.session_state[turn] += 1
    key = f"{turn}{st.session_state[turn]}"

    frame = pd.DataFrame([{str(k): cell for k, cell in row.items()} for row in rows.values()])
    frame["name"] = list(rows)
    frame["levels"] = frame["has_levels"].map({True: "Edit…", False: None})
    columns = _columns(sheet, frame, list(rows))
    st.data_editor(
        frame[list(columns)].set_axis([f"{at} {name}" for at, name in enumerate(rows)]),
        key=key,
        on_change=lambda: sheet.change(_pending(key, sheet.rows())),
        column_config=columns,
        hide_index=True,
        height=_ROW_HEIGHT * (min(len(rows), _MOST_ROWS) + 1) + 3,
        placeholder="",
        disabled=is_reading,
        alt="The variables",
    )
    show_naming(sheet)


def _pending(key: str, rows: Mapping[str, Mapping[str, Any]]) -> list[Edit]:
    """What was typed into the grid, and differs from how things stand."""
    names = list(rows)
    edited = st.session_state.get(key, {}).get("edited_rows", {})
    return [
        (names[at], Field(field), typed)
        for at, cells in edited.items()
        for field, typed in cells.items()
        if at < len(names) and as_shown(Field(field), typed) != rows[names[at]][field]
    ]


def _columns(sheet: Sheet, frame: pd.DataFrame, names: list[str]) -> dict[str, Any]:
    study, config = sheet.page.study, st.column_config
    clicked = f"{study.key}.variables.levels"
    columns: dict[str, Any] = {
        Field.USE: config.CheckboxColumn("Use", width=62, pinned=True),
        "name": config.TextColumn("Column", width=130, pinned=True, disabled=True),
        Field.LABEL: config.TextColumn(
            "Label", width=160, max_chars=100, help="For every figure, report and form."
        ),
        Field.ROLE: config.SelectboxColumn(
            "Role",
            width=84,
            options=[role.value for role in Role],
            format_func=lambda role: study.unit if role == Role.PATIENT else str(role),
            required=True,
            help=f"Rows of one {study.unit} are never split between training and testing.",
        ),
        Field.KIND: config.SelectboxColumn(
            "Kind", width=84, options=list(dict.fromkeys([*map(str, KINDS), *frame["kind"]]))
        ),
        Field.UNIT: config.TextColumn("Unit", width=70, max_chars=40),
        "blank": config.TextColumn("Blank", width=56, disabled=True, alignment="right"),
        "bars": config.BarChartColumn("Shape", width=70, y_min=0),
        "values": config.TextColumn("Values", width=200, disabled=True),
        "levels": config.ButtonColumn(
            "Levels",
            width=72,
            type="tertiary",
            help="Name, merge or order the levels.",
            key=clicked,
            on_click=lambda: ask_for_names(sheet, names[st.session_state[clicked].row]),
        ),
        Field.CUTS: config.TextColumn(
            "Cut-points", width=104, help="30, 60 gives under 30, 30 to under 60, and 60 or over."
        ),
        Field.MISSING: config.TextColumn("Missing codes", width=126, help="Such as 999, -1."),
        Field.GROUP: config.TextColumn("Group on the form", width=156, max_chars=60),
    }
    if known := terms(study.key):
        columns[Field.TERM] = config.SelectboxColumn(
            "In the paper", width=190, options=["", *known]
        )
    return {str(name): column for name, column in columns.items()}
