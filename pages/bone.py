"""The bone study's page."""

from functools import partial
from typing import Any

import numpy as np
import streamlit as st

from core.data import Kind
from core.studies.bone import figures, sections, tables
from core.studies.bone.cohort import result_columns
from core.studies.bone.instruments.attachments import BLOCKS
from core.studies.bone.study import PREDICTORS, SELECTIONS, Result, Settings
from core.studies.run import Run
from core.ui.bone.attachments import attach_files, edit_peaks
from core.ui.bone.candidates import rank_materials
from core.ui.page import Parts, StudyPage
from core.ui.show import show_chart
from core.ui.study_page import study_page
from core.ui.text import say
from core.ui.widgets import bound
from core.views.blocks import Chart
from core.views.tables import table_html

PRESETS = {"fast": "Fast: 4 methods", "paper": "Paper: all 13 methods"}


def data(page: StudyPage) -> None:
    table, chosen = page.upload.table, page.settings()
    assert isinstance(chosen, Settings)
    st.multiselect(
        "Further result columns, if each row holds several measurements",
        [
            c.name
            for c in table.columns
            if c.name != chosen.outcome and c.kind in (Kind.NUMBER, Kind.EMPTY, Kind.CONSTANT)
        ],
        placeholder="none",
        **page.setting("results", result_columns(table, chosen)[1:]),
    )
    attach_files(page)
    st.segmented_control(
        "Preset: Fast takes seconds, Paper minutes",
        PRESETS,
        format_func=PRESETS.__getitem__,
        required=True,
        **page.setting("preset"),
    )


def settings(page: StudyPage) -> None:
    left, right = st.columns(2)
    with left:
        page.select("Estimate for a new material", "predictor", PREDICTORS)
        say("Choose the paper's ensemble only to reproduce the paper.", "aside")
        st.multiselect(
            "Spectra and images that the model uses",
            BLOCKS,
            placeholder="none",
            **page.setting("blocks"),
        )
    with right:
        page.select("Choice of method", "selection", SELECTIONS)
        page.select("Preset for comparing their combinations", "comparison_preset", PRESETS)
    st.slider("Sub-datasets", 2, 200, **page.setting("sub_datasets"))
    bounds = page.desk.choices.get("bounds") or (None, None)

    def set_bound(end: int, value: float | None) -> None:
        both = (value, bounds[1]) if end == 0 else (bounds[0], value)
        page.desk.choices["bounds"] = None if both == (None, None) else both

    # Columns of their own keep the two together when a phone stacks them.
    for end, (column, name) in enumerate(zip(st.columns(2), ("Lowest", "Highest"), strict=True)):
        column.number_input(
            f"{name} possible result",
            value=None,
            placeholder="automatic" if bounds == (None, None) else "none",
            **bound(f"bone.bound.{end}", bounds[end], partial(set_bound, end)),
        )
    edit_peaks(page)


def picture(page: StudyPage, run: Run) -> None:
    result, view = run.result_as(Result), page.desk.view
    names = result.cohort.names

    def clicked(key: str) -> None:
        if points := st.session_state[key].selection.points:
            view["material"] = int(np.ravel(points[0]["customdata"])[0])

    caption, *charts = sections.rectangles(result, view.get("material"))
    page.show([caption], "rectangles")
    for number, (chart, column) in enumerate(zip(charts, st.columns(2), strict=True)):
        assert isinstance(chart, Chart)
        key = f"bone.rectangles.{number}"
        with column, st.container(gap="xsmall"):
            st.subheader(chart.title, anchor=False)
            say(chart.caption, "aside")
            show_chart(chart, key=key, simulated=run.simulated, on_select=partial(clicked, key))
    selected = st.selectbox(
        "Material",
        range(len(names)),
        index=None,
        format_func=names.__getitem__,
        placeholder="Click a point, or choose one",
        width=420,
        **page.viewing("material", None),
    )
    if selected is not None:
        values, facts = st.columns(2)
        with values:
            chart = Chart("Its values", figures.values_figure(result, [selected]))
            show_chart(chart, key="bone.one", simulated=run.simulated)
        facts.html(table_html(tables.facts_table(result, selected), "The selected material"))


def preview(page: StudyPage, progress: Any) -> None:
    chart = Chart("Measured against estimated, so far", figures.preview_figure(*progress))
    page.show([chart], "preview")


study_page(
    "bone",
    Parts(data=data, settings=settings, picture=picture, preview=preview, predict=rank_materials),
)
