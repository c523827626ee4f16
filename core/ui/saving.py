"""Save this study: once saved, it follows its desk."""

from functools import partial

import streamlit as st

from core.execution.runner import Runner
from core.messages.errors import InputError
from core.storage.studies import RunRecord, SavedStudy, StudyStore, new_id
from core.studies.report import report_of
from core.studies.run import Run
from core.ui import progress
from core.ui.page import StudyPage
from core.ui.saved_studies import study_store
from core.ui.text import say
from core.views.report.html import as_html

_HELP = (
    "Keeps your choices, each run's figures and its report on this server, and stays up to date. "
    "It keeps no patient's row: give the file again to go on working."
)


def save_button(page: StudyPage) -> None:
    def save() -> None:
        page.desk.saved_as = new_id()

    if page.desk.saved_as:
        st.badge("Saved", icon=":material/check:", color="green", help=_HELP)
    elif page.desk.upload:
        st.button(
            "Save this study", icon=":material/save:", type="tertiary", help=_HELP, on_click=save
        )


def keep_up_to_date(page: StudyPage) -> None:
    """Write whatever has changed since this tab last wrote."""
    desk, store = page.desk, study_store()
    if not (study_id := desk.saved_as) or not desk.upload:
        return
    if desk.written and not store.exists(study_id):
        desk.saved_as, desk.written = None, {}
        desk.view["failure"] = "The saved study was deleted. Your work is still here, unsaved."
        st.rerun()
    try:
        if desk.written.get(study_id) != (study := _as_saved(page)):
            store.save(study_id, study)
            desk.written[study_id] = study
        for record in desk.records.values():
            if desk.written.get(record.id) != record:
                store.save_run(study_id, record)
                desk.written[record.id] = record
    except InputError as error:
        say(f"The study is not saved. {error}", "bad")
        return

    if (job := progress.collect(desk, "reports")) and job.error:
        desk.view["reports_failed"] = job.error
    if failure := desk.view.get("reports_failed"):
        say(f"A report could not be saved with the study. {failure}", "bad")
    elif "reports" not in desk.jobs:
        tried = len(desk.records)
        due = [(run, desk.records[run.id]) for run in desk.runs.values()]
        due = [
            (run, record)
            for run, record in due
            if desk.reported.get(run.id) != (record.name, tried)
        ]
        if due:
            desk.reported |= {run.id: (record.name, tried) for run, record in due}
            progress.start(desk, "reports", partial(_save_reports, store, study_id, due, tried))


def _as_saved(page: StudyPage) -> SavedStudy:
    specification, upload = page.specification(), page.upload
    return SavedStudy(
        name=(page.desk.choices.get("title") or f"{page.study.title}: {upload.name}")[:120],
        study=page.study.key,
        file_name=upload.name,
        columns=tuple(upload.table.names),
        attached=tuple(specification.settings.attached_names()),
        specification=specification.stored(),
    )


def _save_reports(
    store: StudyStore, study_id: str, due: list[tuple[Run, RunRecord]], tried: int, runner: Runner
) -> None:
    for run, record in reversed(due):
        runner.report(0, "Writing the reports")
        report = as_html(report_of(run, record.name, tried), runner)
        if store.exists(study_id):
            store.save_report(study_id, run.id, report)
