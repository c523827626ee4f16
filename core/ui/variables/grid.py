"""One editable row for each column of the table."""

from collections.abc import Mapping
from typing import Any

import pandas as pd
import streamlit as st

from core.data import Role
from core.data.quantities.vocabulary import terms
from core.ui.page import StudyPage
from core.ui.text import say, show_refusal
from core.ui.variables.edits import (
    CHOSEN_KINDS,
    REFUSAL,
    Aspect,
    Edit,
    as_shown,
    change_columns,
    rows_of,
)
from core.ui.variables.levels import ask_for_names, show_naming
from core.ui.variables.several import change_several
from core.ui.widgets import width_for

_ROW_HEIGHT, _MOST_ROWS = 35, 16


def variables_grid(page: StudyPage) -> None:
    rows = rows_of(page)
    is_reading = "read" in page.desk.jobs
    with st.container(horizontal=True, vertical_alignment="center"):
        if st.button("Select several", icon=":material/checklist:", disabled=is_reading):
            change_several(page)
        say("Double-click a cell to change it. The grid goes on to the right.", "aside")
    with st.container():
        show_refusal(page.desk, REFUSAL)

    # The grid goes on showing what was typed, so it starts afresh once that is no longer true.
    turn = f"{page.study.key}.variables.turn"
    if _pending(f"{turn}{st.session_state.setdefault(turn, 0)}", rows) and not is_reading:
        st.session_state[turn] += 1
    key = f"{turn}{st.session_state[turn]}"

    frame = pd.DataFrame([{str(k): cell for k, cell in row.items()} for row in rows.values()])
    frame["name"] = list(rows)
    frame["levels"] = frame["has_levels"].map({True: "Edit…", False: None})
    columns = _columns(page, frame, list(rows))
    st.data_editor(
        frame[list(columns)].set_axis([f"{at} {name}" for at, name in enumerate(rows)]),
        key=key,
        on_change=lambda: change_columns(page, _pending(key, rows_of(page))),
        column_config=columns,
        hide_index=True,
        height=_ROW_HEIGHT * (min(len(rows), _MOST_ROWS) + 1) + 3,
        placeholder="",
        disabled=is_reading,
        alt="The variables",
    )
    show_naming(page)


def _pending(key: str, rows: Mapping[str, Mapping[str, object]]) -> list[Edit]:
    """What was typed into the grid, and differs from how things stand."""
    names = list(rows)
    edited = st.session_state.get(key, {}).get("edited_rows", {})
    return [
        (names[at], Aspect(aspect), typed)
        for at, cells in edited.items()
        for aspect, typed in cells.items()
        if at < len(names) and as_shown(Aspect(aspect), typed) != rows[names[at]][aspect]
    ]


def _columns(page: StudyPage, frame: pd.DataFrame, names: list[str]) -> dict[str, Any]:
    study, config = page.study, st.column_config
    clicked = f"{study.key}.variables.levels"
    columns = {
        Aspect.USE: config.CheckboxColumn("Use", width=62, pinned=True),
        "name": config.TextColumn(
            "Column", width=width_for(names, 100, 300), pinned=True, disabled=True
        ),
        Aspect.LABEL: config.TextColumn(
            "Label",
            width=width_for(frame[Aspect.LABEL], 100, 300),
            max_chars=100,
            help="For every figure, report and form.",
        ),
        Aspect.ROLE: config.SelectboxColumn(
            "Role",
            width=84,
            options=[role.value for role in Role],
            format_func=lambda role: study.unit if role == Role.PATIENT else str(role),
            required=True,
            help=f"Rows of one {study.unit} are never split between training and testing.",
        ),
        Aspect.KIND: config.SelectboxColumn(
            "Kind", width=84, options=list(dict.fromkeys([*map(str, CHOSEN_KINDS), *frame["kind"]]))
        ),
        Aspect.UNIT: config.TextColumn(
            "Unit", width=width_for(frame[Aspect.UNIT], 66), max_chars=40
        ),
        "values": config.TextColumn("Values", width=width_for(frame["values"], 100), disabled=True),
        "levels": config.ButtonColumn(
            "Levels",
            width=72,
            type="tertiary",
            help="Name, merge or order the levels.",
            key=clicked,
            on_click=lambda: ask_for_names(page, names[st.session_state[clicked].row]),
        ),
        "blank": config.TextColumn("Blank", width=56, disabled=True, alignment="right"),
        "bars": config.BarChartColumn("Shape", width=70, y_min=0),
        Aspect.CUTS: config.TextColumn(
            "Cut-points", width=104, help="30, 60 gives under 30, 30 to under 60, and 60 or over."
        ),
        Aspect.MISSING: config.TextColumn("Missing codes", width=126, help="Such as 999, -1."),
        Aspect.GROUP: config.TextColumn("Group on the form", width=156, max_chars=60),
    }
    if known := terms(study.key):
        columns[Aspect.TERM] = config.SelectboxColumn(
            "In the paper", width=190, options=["", *known]
        )
    return {str(name): column for name, column in columns.items()}
