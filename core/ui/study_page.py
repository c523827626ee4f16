"""The one shape of every study's page: Data, Explore, Results, Predict, Export."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

import streamlit as st

from core.analysis.analysis import Analysis
from core.messages.errors import InputError
from core.messages.wording import listing, quote
from core.server import gathering
from core.server.intake import take_in
from core.server.keeping import reopen
from core.server.state import jobs
from core.studies.run import Run, first_blocks
from core.ui import loading, progress, runs, saving
from core.ui.data_step import data_step
from core.ui.doubts import ask_again
from core.ui.examples import give_awaited_example, load_example
from core.ui.explore_step import explore_step
from core.ui.export_step import export_step
from core.ui.history import history
from core.ui.page import Parts, StudyPage
from core.ui.predict_step import predict_step
from core.ui.session import name_tab
from core.ui.show import show_section
from core.ui.text import escaped, say
from core.ui.user import study_store
from core.views.blocks import Section

STEPS = ("Data", "Explore", "Results", "Predict", "Export")
_BEFORE_A_RUN = STEPS[:2]


def study_page(key: str, parts: Parts) -> None:
    page = StudyPage.open(key)
    desk = page.desk
    _catch_up(page)
    problem = saving.keep_up_to_date(desk)
    st.title(escaped(desk.choices.get("title") or page.study.title), anchor=False)
    with st.container(horizontal=True, vertical_alignment="center"):
        binding = page.viewing("step", "Data")
        st.segmented_control("Step", STEPS, required=True, label_visibility="collapsed", **binding)
        step = desk.view.get("step", "Data")
        if desk.records and step not in _BEFORE_A_RUN:
            runs.choose_run(page)
        saving.save_button(desk, problem)
        history(desk)
        if page.is_simulated:
            st.badge("Simulated data, not real cases", icon=":material/science:", color="orange")
    with st.container():  # always there, so that what is below keeps its place and state
        name_tab(f"{key}.tab", study=desk.saved_as and f"{desk.saved_as}-{desk.state_id or ''}")
        shown = desk.run if desk.run and step not in _BEFORE_A_RUN else desk.upload
        if shown and shown.table.credit:
            say(f"Real data: {shown.table.credit}", "aside")
        if problem:
            say(problem, "bad")
        _show_news(page, parts, step)
    _show_step(page, parts, step)
    if not problem and saving.keep_up_to_date(desk):  # a step may change a choice as it is drawn
        st.rerun()


def _show_step(page: StudyPage, parts: Parts, step: str) -> None:
    desk = page.desk
    if step == "Data":
        data_step(page, parts)
    elif step == "Explore":
        explore_step(page)
    elif "run" in desk.jobs and (step == "Results" or desk.run is None):
        return
    elif desk.run:
        with st.container():
            _warn_if_outdated(page, desk.run)
        steps = {"Results": _results_step, "Predict": predict_step, "Export": export_step}
        steps[step](page, parts, desk.run)
    elif desk.records:
        runs.earlier_runs(page)
    else:
        st.write("There is no result yet. Load a table under Data, and run the study.")


def _catch_up(page: StudyPage) -> None:
    """Take in whatever happened since the page was last drawn."""
    desk = page.desk
    if example := desk.view.pop("try_example", None):
        load_example(desk, example)
        page.start_run()
    elif not st.session_state.get(f"warmed.{page.study.key}"):
        st.session_state[f"warmed.{page.study.key}"] = True
        jobs().workers.warm_up(f"core.studies.{page.study.key}.study")
    if (lost := st.session_state.pop("lost_study", None)) and not desk.file_name:
        study_id, _, state_id = lost.partition("-")
        with suppress(InputError):  # it was deleted, or is someone else's
            reopen(desk, study_store(), study_id, state_id)
    give_awaited_example(desk)
    progress.collect(desk, "read", partial(take_in, desk))
    if "read" not in desk.jobs and desk.view.pop("runs_when_read", False):
        page.start_run()
    progress.collect(desk, "run", page.add_run)
    if desk.run and desk.upload and desk.run.table is desk.upload.table:
        desk.run = desk.runs[desk.run.id] = desk.run.named_like(page.settings())


def _show_news(page: StudyPage, parts: Parts, step: str) -> None:
    desk = page.desk
    loading.show_change(desk)
    if desk.awaited and (names := list(gathering.missing(desk).values())):
        newer = "newer ones like them" if names[1:] else "a newer table like it"
        say(
            "This saved study has its choices and reports, but no patient's row. To go on "
            f"working, upload {listing(map(quote, names), most=12)} again, or {newer}.",
            "caution",
        )
    ask_again(page)
    if "run" in desk.jobs:
        preview = partial(parts.preview or _first_result, page) if step == "Results" else None
        progress.follow(desk.jobs["run"], "run", preview)
    if failure := desk.view.get("failure"):
        say(failure, "bad")


def _warn_if_outdated(page: StudyPage, run: Run) -> None:
    if page.is_outdated(run) and "run" not in page.desk.jobs:
        say("The table or the settings have changed since this result was made.", "caution")
        with st.container(horizontal=True):
            st.button("Run again", type="primary", on_click=page.start_run)
            if run.settings != page.settings() and run.table.names == page.upload.table.names:
                st.button("Go back to its settings", on_click=page.go_back_to_settings, args=(run,))


def _first_result(page: StudyPage, analysis: Analysis) -> None:
    page.show(first_blocks(analysis), "preview")


def _results_step(page: StudyPage, parts: Parts, run: Run) -> None:
    content = run.sections
    page.show(content.opening(), "headline")
    show = partial(show_section, view=page.desk.view, scope=page.study.key, simulated=run.simulated)

    def picture() -> None:
        if parts.picture:
            parts.picture(page, run)
        else:
            show(Section(content.picture_title, content.picture, content.picture_choices()))

    views: dict[str, Callable[[], None]] = {content.picture_title: picture}
    views |= {tab.title: partial(show, tab) for tab in content.tabs()}
    if len(page.desk.records) > 1:
        views["Runs"] = partial(runs.compare_runs, page, run)
    page.tabs("section", views)
