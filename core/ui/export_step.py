"""Export: the report, the saved model, and the command that repeats the run."""

import time
from functools import partial

import pandas as pd
import streamlit as st

from core.outcomes import kind_of
from core.storage.archives import packed
from core.storage.format import SUFFIX
from core.studies.report import report_of
from core.studies.run import Run
from core.ui.downloads import download, report_downloads, table_downloads
from core.ui.page import Parts, StudyPage
from core.ui.session import workspace
from core.ui.text import say, showing_refusal
from core.ui.user import model_store
from core.views.tables import file_stem
from core.views.templates import asset


def export_step(page: StudyPage, parts: Parts, run: Run) -> None:
    _report(page, run)
    _model(page, run)
    if parts.export:
        parts.export(page, run)
    if (frame := run.result.held_out_frame()) is not None:
        _held_out(run, frame)
    _repeating(page, run)


def _report(page: StudyPage, run: Run) -> None:
    st.subheader("Report", anchor=False)
    st.write(
        "A draft paper, with marked places for what only you know, and a supplement with the other "
        "figures and tables. The HTML file opens offline and prints on A4. The figures come at a "
        "journal's column widths, 85 and 175 mm."
    )
    report_downloads(
        partial(report_of, run, page.desk.records[run.id].name, len(page.desk.records)),
        "Download the report",
        file_stem(f"{page.study.key} report", simulated=run.simulated),
        key=page.study.key,
    )


def _held_out(run: Run, frame: pd.DataFrame) -> None:
    st.subheader("Held-out predictions", anchor=False)
    st.write(
        "Each row's identifiers, outcome and predictions, from models that had not seen it. "
        "Unlike the report, this file holds patients' rows."
    )
    title, key = f"{run.study.key} held-out predictions", f"{run.study.key}.held_out"
    table_downloads(frame, title, key=key, prefix="Predictions, ", simulated=run.simulated)


def _repeating(page: StudyPage, run: Run) -> None:
    st.subheader("Repeat this run", anchor=False)
    upload, example_files = page.desk.upload, page.study.example_files
    if run.table.is_example and upload and upload.name == run.file_name:
        download(
            "The example's files",
            lambda: packed({upload.name: upload.data} | example_files()),
            file_stem(upload.name.rpartition(".")[0], simulated=run.simulated) + ".zip",
            help="Unpack them, and give the command in their folder.",
            icon="folder_zip",
        )
    st.code(run.command(), language=None, wrap_lines=True)


def _model(page: StudyPage, run: Run) -> None:
    st.subheader("Model", anchor=False)
    say(run.sections.model_holds)
    cohort, kind = run.result.cohort, kind_of(run.result.cohort.outcome)

    def merge() -> None:
        page.desk.choices["merge_rare"] = True
        page.start_run()

    if obstacle := kind.why_not_saveable(cohort):
        say(obstacle, "caution")
        if kind.can_merge(cohort):
            st.button("Merge the rare classes and run again", type="primary", on_click=merge)
        return
    # In a form, so that a click carries the name as it has just been typed.
    with st.form(f"{page.study.key}.model.{run.id}", border=False):
        name = st.text_input("Name of the model", run.model_name, max_chars=100, width=420)
        with st.container(horizontal=True):
            is_saving = st.form_submit_button(
                "Save the model", type="primary", icon=":material/save:"
            )
            is_downloading = st.form_submit_button("Download the model", icon=":material/download:")
    if not (is_saving or is_downloading):
        return
    model = run.result.to_model(name.strip() or run.model_name)
    if is_downloading:
        workspace().offer(model)
        file_name = file_stem(model.name, simulated=run.simulated) + SUFFIX
        data = {"address": f"/draft/{model.id}/model.json", "name": file_name, "turn": time.time()}
        st.components.v2.component("download", js=str(asset("page/download.js")))(data=data)
        return
    with showing_refusal():
        model_store().save(model)
        say("The model is saved.", "good")
        st.page_link(
            "pages/models.py", label="Go to the saved models", icon=":material/arrow_forward:"
        )
