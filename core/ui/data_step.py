"""Data: load a table, see how it was read, correct it, and run."""

import streamlit as st

from core.data import Role, Roles
from core.data.table import Unanswered
from core.messages.errors import InputError
from core.messages.notes import Note
from core.messages.wording import count
from core.server.adding import ADDITION
from core.ui import loading, upload
from core.ui.doubts import ask_doubts
from core.ui.downloads import download, table_downloads
from core.ui.examples import offer_examples
from core.ui.formulas.editor import formulas
from core.ui.joins import ask_for_files, study_files
from core.ui.notes import show_decisions, show_notes
from core.ui.page import Parts, StudyPage
from core.ui.question import show_question
from core.ui.rules import inclusion_rules
from core.ui.text import escaped, say
from core.ui.variables.grid import variables_grid
from core.ui.widgets import close_button


def data_step(page: StudyPage, parts: Parts) -> None:
    desk = page.desk
    with st.container(gap="xsmall" if desk.upload else "small"):
        (_show_file if desk.upload else _offer_files)(page)
        study_files(desk)
    if desk.upload is None:
        return
    roles: Roles = {}
    cohort, problem = None, None
    try:
        roles = page.roles()
        cohort = page.cohort()
    except InputError as error:
        problem = error
    show_question(page, roles, cohort)
    # One container however much it holds: an expander below would close if its place changed.
    with st.container():
        is_asking = _ask(page, roles, problem)
        if problem and not is_asking:
            say(str(problem), "bad")
        elif cohort and not is_asking:
            ask_doubts(page)
    if parts.data:
        with st.container():
            parts.data(page)
    with st.container(horizontal=True, vertical_alignment="center"):
        is_open = (is_asking and bool(problem)) or page.has_open_questions
        is_open = is_open or ADDITION in desk.view or ADDITION in desk.jobs
        page.run_button(disabled=is_open or "read" in desk.jobs)
        if is_open:
            say("First answer what is asked above.", "aside")
        elif problem:
            say("First put right what is said above.", "aside")
    with st.expander("Add a variable by a formula"):
        formulas(page)
    with st.expander("Rows to include"):
        inclusion_rules(page)
    with st.expander("Settings"):
        parts.settings(page)
        st.number_input(
            "Seed",
            0,
            2**31 - 1,
            width=200,
            help="The same table, settings and seed give the same result.",
            **page.setting("seed"),
        )
    _show_reading(page, [*(cohort.notes if cohort else ()), *page.upload.table.all_notes], problem)


def _ask(page: StudyPage, roles: Roles, problem: InputError | None) -> bool:
    """Ask what the file leaves open, or what the study met while it prepared its cohort."""
    file = page.upload
    table = problem.table if isinstance(problem, Unanswered) else file.table
    names = [problem.name] if isinstance(problem, Unanswered) else []
    for column in table.columns:
        is_used = column.name in roles and roles[column.name][0] is not Role.LEFT_OUT
        if is_used or (column.question and column.question.option == "spread"):
            names.append(column.name)
    return upload.ask_questions(table, names, file.options, page.study.key, page.read_with)


def _offer_files(page: StudyPage) -> None:
    study, desk, example = page.study, page.desk, page.study.example
    _table_input(page, "Upload a table")
    ask_for_files(desk)
    upload.show_reading(desk, study.key)
    say(f"{study.table} {example.TEMPLATE_HELP}", "aside")
    table_downloads(
        example.template(),
        f"{study.key} template",
        key=f"{study.key}.template",
        prefix="Template, ",
    )
    offer_examples(desk)


def _show_file(page: StudyPage) -> None:
    file, table = page.upload, page.upload.table
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader(escaped(file.name), anchor=False, width="content")
        close_button("Close this table", page.desk.close)
        if table.is_example:
            download("Download it", file.data, file.name, type="tertiary")
    size = f"{count(len(table), 'row')} and {count(len(table.columns), 'column')}"
    say(f"{size}, read as {table.source}.", "aside")
    is_wanted = table.is_example and page.desk.view.get("wants_upload", False)
    with st.expander("Upload another table", expanded=is_wanted, type="compact"):
        _table_input(page, "A corrected table, or a new one")
    upload.show_reading(page.desk, page.study.key)


def _table_input(page: StudyPage, label: str) -> None:
    upload.file_input(
        label,
        f"{page.study.key}.file",
        lambda files: loading.receive(page.desk, *files.popitem()),
        help=(
            "CSV, text, Excel, OpenDocument, SPSS, Stata, SAS, Parquet or ARFF. It stays in the "
            "server's memory and is never written to disk."
        ),
    )


def _show_reading(page: StudyPage, notes: list[Note], problem: InputError | None) -> None:
    file = page.upload
    with st.container():
        show_decisions(page, notes)
    st.subheader("Variables", anchor=False)
    variables_grid(page)
    with st.container():
        if problem:  # the reason above may be out of sight from here
            say(f"The study cannot run yet. {problem}", "caution")
    st.subheader("How the file was read", anchor=False)
    with st.container():
        show_notes(notes)
        if not notes and not problem:
            st.write("Nothing was changed or set aside.")
    with st.expander(
        "Sheet, header row, encoding and long tables", expanded=len(file.table.sheets) > 1
    ):
        upload.file_options(file, page.study.key, page.read_with)
