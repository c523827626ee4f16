"""A job on the page: its progress bar, Cancel, and its end."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from core.execution.jobs import Job
from core.execution.runner import Runner
from core.server.desk import Desk
from core.server.state import jobs
from core.ui.session import workspace
from core.ui.text import escaped


def start(desk: Desk, name: str, work: Callable[[Runner], Any]) -> None:
    desk.stop(name)
    desk.jobs[name] = jobs().submit(workspace(), work)


def collect(desk: Desk, name: str) -> Job | None:
    """The job, once only, when it has ended with a result or an error."""
    job = desk.jobs.get(name)
    if job and (job.finished.is_set() or job.cancelled):
        desk.jobs.pop(name, None)
        return None if job.cancelled else job
    return None


@st.fragment(run_every=0.5)
def follow(job: Job, name: str, preview: Callable[[Any], None] | None = None) -> None:
    if job.finished.is_set() or job.cancelled:
        st.rerun()
    left = job.seconds_left
    remaining = (
        ""
        if left is None
        else f", about {left / 60:.0f} min left"
        if left > 90
        else f", about {5 * (left // 5 + 1):.0f} s left"
    )
    st.progress(min(job.share_done, 1.0), escaped(f"{job.doing}{remaining}"))
    st.button("Cancel", key=f"cancel.{name}", on_click=job.cancel)
    if preview and job.preview is not None:
        preview(job.preview)
