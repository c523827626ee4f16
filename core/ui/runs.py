"""A study's runs on its page: side by side, named, and opened again."""

from functools import partial

import streamlit as st

from core.analysis.model_settings import ModelSettings
from core.storage.studies import RunRecord
from core.studies.opening import saved_type
from core.studies.run import Run
from core.ui.page import StudyPage
from core.ui.text import escaped, say
from core.ui.user import study_store
from core.views.blocks import Block
from core.views.runs import runs_blocks


def choose_run(page: StudyPage) -> None:
    """Shown only once there is a choice."""
    desk = page.desk
    if len(desk.records) > 1:
        names = {run_id: _distinct_name(page, own) for run_id, own in desk.records.items()}
        opened = _opened(page).id
        st.selectbox(
            "Run",
            names,
            format_func=names.__getitem__,
            label_visibility="collapsed",
            width=240,
            # Under the same key, the browser would go on showing an old name.
            **page.bound(f"run.{names[opened]}", opened, page.open_run),
        )


def compare_runs(page: StudyPage, run: Run) -> None:
    record = page.desk.records[run.id]
    st.text_input(
        "Name of this run",
        max_chars=100,
        width=420,
        **page.bound("run_name", record.name, partial(_rename, page, record)),
    )
    page.show(_compared(page, record), "runs")


def earlier_runs(page: StudyPage) -> None:
    """What is kept of runs that are in memory no longer."""
    desk, opened = page.desk, _opened(page)
    records = list(desk.records.values())
    say(opened.verdict)
    for record in records:
        with st.container(horizontal=True, vertical_alignment="center"):
            name = escaped(f"{record.name}, {record.made:%d %b %Y %H:%M}")
            st.markdown(f"**{name}**" if record is opened else name, width=300)
            if desk.saved_as and study_store().has_report(desk.saved_as, record.id):
                st.link_button("Open its report", f"/report/{desk.saved_as}/{record.id}")
            if record.id in desk.runs:
                st.button("Show it", key=record.id, on_click=page.open_run, args=(record.id,))
            elif desk.upload:
                st.button(
                    "Run it again",
                    key=record.id,
                    help="With its own settings, on the loaded table. Yours stay as they are.",
                    on_click=page.run_again,
                    args=(record.id,),
                )
    if len(records) > 1:
        page.show(_compared(page, opened), "runs", simulated=opened.simulated)


def _compared(page: StudyPage, shown: RunRecord) -> list[Block]:
    settings = page.study.method.Settings.model_construct(**shown.specification["settings"])
    outcome = saved_type(page.study.key, settings.kind).outcome_type()
    models = settings.offered() if isinstance(settings, ModelSettings) else {}
    return runs_blocks(list(page.desk.records.values()), shown, outcome, models)


def _opened(page: StudyPage) -> RunRecord:
    desk = page.desk
    run_id = desk.run.id if desk.run else desk.view.get("opened_run", "")
    return desk.records.get(run_id) or list(desk.records.values())[-1]


def _rename(page: StudyPage, record: RunRecord, name: str) -> None:
    page.desk.records[record.id] = record.model_copy(update={"name": name.strip() or record.name})


def _distinct_name(page: StudyPage, record: RunRecord) -> str:
    """Streamlit tells a list's options apart by their text."""
    alike = [other.id for other in page.desk.records.values() if other.name == record.name]
    return record.name if len(alike) == 1 else f"{record.name} ({alike.index(record.id) + 1})"
