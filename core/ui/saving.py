"""Save this study: once saved, each change is added to it."""

from functools import partial

import streamlit as st

from core.messages.errors import InputError
from core.server import keeping
from core.server.desk import Desk
from core.server.state import jobs
from core.ui.session import workspace
from core.ui.user import study_store

_HELP = (
    "Keeps your choices, results and reports on this server, and saves each later change. It "
    "keeps no patient's row or identifier: upload the table again to go on working."
)


def keep_up_to_date(desk: Desk) -> str:
    """Add whatever this tab has changed. Returns why that is not on disk, if it is not."""
    store = study_store()
    try:
        if keeping.keep(desk, store):
            keeping.start_reports(desk, store, partial(jobs().submit, workspace()))
        elif desk.saved_as:
            return "Your changes will be saved once the study has its table."
    except InputError as error:
        return f"The study is not saved. {error}"
    for job in desk.reports.values():
        if job.error:
            return f"A report could not be saved with the study. {job.error}"
    return ""


def save_button(desk: Desk, problem: str) -> None:
    if desk.saved_as:
        with st.container(width="content"):
            st.fragment(_badge, run_every=1 if _is_writing(desk) else None)(desk, problem)
    elif desk.upload:
        save = partial(keeping.start_saving, desk)
        st.button(
            "Save this study", icon=":material/save:", type="tertiary", help=_HELP, on_click=save
        )


def _badge(desk: Desk, problem: str) -> None:
    if problem or any(job.error for job in desk.reports.values()):
        st.badge("Not saved", icon=":material/error:", color="red")
    elif _is_writing(desk):
        st.badge("Saving the report", icon=":material/hourglass:", color="gray")
    else:
        st.badge("Saved", icon=":material/check:", color="green", help=_HELP)


def _is_writing(desk: Desk) -> bool:
    return any(not job.finished.is_set() for job in desk.reports.values())
