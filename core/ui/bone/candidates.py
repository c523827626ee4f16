"""Candidate materials on the bone page: typed or uploaded, and ranked against a target."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from core.data import ReadOptions
from core.data.variable import Variable
from core.messages.wording import count, percent, rounded
from core.scoring.score import checked_predictors, read_cases
from core.server.desk import Desk
from core.studies.bone.candidates import NAME, filled_rows, grid_for, rank_candidates, with_file
from core.studies.bone.cohort import CONDITIONS
from core.studies.bone.figures import ranking_figure
from core.studies.bone.instruments.attachments import Attachment
from core.studies.bone.saved import BoneModel
from core.studies.bone.study import Result
from core.studies.run import Run
from core.ui import upload
from core.ui.bone.attachments import attachment_input, review_files
from core.ui.downloads import table_downloads
from core.ui.page import StudyPage
from core.ui.predict_step import draft_model
from core.ui.session import desk_of
from core.ui.text import bullets, escaped, say, showing_refusal
from core.ui.widgets import close_button, kept
from core.views.blocks import Chart
from core.views.tables import table_html

_SCOPE = "bone.candidates"
_HEADINGS = {"sd": "SD between replicates", "lower": "90% from", "upper": "90% to"}


def rank_materials(page: StudyPage, run: Run) -> None:
    model = draft_model(page, run)
    assert isinstance(model, BoneModel)
    desk = desk_of(_SCOPE)  # a desk of their own, which outlasts the runs
    st.subheader("Candidates", anchor=False)
    say("Type or paste a row for each candidate, or upload a table of them.", "aside")
    place = st.container()
    _take_upload(desk, model)
    with place:
        grid = _edit(desk, model)
    names = filled_rows(grid)[NAME]
    attachments = _attach(page, desk, model, names)
    if names.empty:
        return
    close_button("Clear the candidates", partial(_replace_grid, desk, None))

    outcome = run.result.cohort.label(model.outcome.name)
    with st.container(horizontal=True):
        usual = float(f"{np.median(run.result_as(Result).data.values):.2g}")
        target = st.number_input(
            escaped(f"Target for {outcome}"),
            format="%.8g",
            width=300,
            **kept(desk.view, f"target.{outcome}", usual, _SCOPE),
        )
        side = st.segmented_control(
            "A result passes",
            ["above", "below"],
            format_func="{} it".format,
            required=True,
            **kept(desk.view, "side", "above", _SCOPE),
        )
        conditions = _ask_conditions(page, model, run.result_as(Result).data.X, filled_rows(grid))
    with st.spinner("Fitting the model"):
        ranked = rank_candidates(
            model,
            grid,
            target,
            below=side == "below",
            conditions=conditions,
            attachments=attachments,
        )
    _show_ranking(page, ranked, target, f"chance {side} {rounded(target, 8)}", outcome)


def _replace_grid(desk: Desk, grid: pd.DataFrame | None, notes: list[str] | None = None) -> None:
    desk.view.update(grid=grid, notes=notes, file=None, turn=desk.view.get("turn", 0) + 1)


def _edit(desk: Desk, model: BoneModel) -> pd.DataFrame:
    # The editor holds changes to the frame that it was given, so that frame must stay the same.
    key, start = f"{_SCOPE}.grid.{model.id}.{desk.view.get('turn', 0)}", f"{_SCOPE}.start"
    if key not in st.session_state:
        st.session_state[start] = grid_for(model, desk.view.get("grid"))
    grid = st.session_state[start]
    shown = [v for v in model.variables if v.name in grid]
    desk.view["grid"] = st.data_editor(
        grid,
        key=key,
        num_rows="dynamic",
        hide_index=True,
        placeholder="",
        column_order=[NAME, *(v.name for v in shown)],
        column_config={v.name: _column(v, grid[v.name]) for v in shown},
    )
    if notes := desk.view.get("notes"):
        bullets(notes)
    return desk.view["grid"]


def _column(variable: Variable, cells: pd.Series) -> Any:
    if variable.levels:  # an unknown level stays in sight until it is corrected
        options = dict.fromkeys([*variable.levels, *cells.dropna()])
        return st.column_config.SelectboxColumn(options=list(options))
    trained = " to ".join(map(rounded, variable.range or ()))
    return st.column_config.TextColumn(help=f"In training: {trained}", alignment="right")


def _take_upload(desk: Desk, model: BoneModel) -> None:
    def keep(data: bytes, options: ReadOptions | None = None) -> None:
        desk.view["file"] = data, options or ReadOptions()

    upload.file_input("Upload candidates", _SCOPE, lambda files: keep(files.popitem()[1]))
    if not desk.view.get("file"):
        return
    data, options = desk.view["file"]
    with showing_refusal():
        cases = read_cases(model, data, options)
        columns = list(cases.columns.values())
        if not upload.ask_questions(cases.table, columns, options, _SCOPE, partial(keep, data)):
            grid = with_file(model, grid_for(model, desk.view.get("grid")), cases)
            _replace_grid(desk, grid, checked_predictors(model, cases)[2])


def _attach(page: StudyPage, desk: Desk, model: BoneModel, names: pd.Series) -> list[Attachment]:
    if not model.derived:
        return []
    with st.expander("Their spectra and images", expanded=bool(desk.choices.get("attachments"))):
        files = attachment_input(desk, _SCOPE)
        attachments: list[Attachment] = model.read_files(
            files, names, desk.choices.get("matches"), desk.choices.get("readings")
        )
        if attachments:
            materials = list(names.unique())
            review_files(page, desk, _SCOPE, attachments, materials, model.stored.peaks)
    return attachments


def _ask_conditions(
    page: StudyPage, model: BoneModel, training: pd.DataFrame, cells: pd.DataFrame
) -> dict[str, str | float]:
    """The species and time, if some candidate has none of its own."""
    conditions: dict[str, str | float] = {}
    for variable in model.variables:
        if variable.term not in CONDITIONS or cells[variable.name].notna().all():
            continue
        usual = training[variable.name].mode().tolist()[0]
        label = escaped(f"{variable.title}, where blank")
        binding = page.viewing(f"condition.{variable.name}", usual)
        ask: Callable[..., str | float | None]
        if variable.levels:
            ask = partial(st.selectbox, label, variable.levels, index=None)
        else:
            ask = partial(st.number_input, label, value=None, format="%.8g")
        value = ask(placeholder="not known", width=280, **binding)
        if value is not None:
            conditions[variable.name] = value
    return conditions


def _show_ranking(
    page: StudyPage, ranked: pd.DataFrame, target: float, chance: str, outcome: str
) -> None:
    if refused := int(ranked["mean"].isna().sum()):
        say(f"{count(refused, 'candidate')} could not be ranked: see the notes below.", "caution")
    caption = (
        "The expected mean, and the 90% interval for one new measurement. The best chance of "
        "passing the dotted target comes first."
    )
    figure = ranking_figure(ranked, target, outcome)
    page.show([Chart("Candidates, ranked", figure, caption)], "ranking")

    table = ranked.drop(columns="chance").rename(columns=_HEADINGS)
    table.insert(1, chance, ranked["chance"])
    table["outside the training range"] = np.where(ranked["outside the training range"], "yes", "")
    in_words = table[chance].clip(1e-9, 1 - 1e-9).map(percent, na_action="ignore")
    st.subheader("Ranking", anchor=False)
    st.html(table_html(table.assign(**{chance: in_words}), "Ranking"))
    table_downloads(
        table, "ranking", key=f"{_SCOPE}.ranking", simulated=page.upload.table.simulated
    )
