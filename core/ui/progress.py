"""A job on the page: its progress bar, Cancel, and its end."""

from collections.abc import Callable
from typing import TypeVar

import streamlit as st

from core.execution.jobs import Job
from core.execution.runner import Runner
from core.server.desk import Desk
from core.server.state import jobs
from core.ui.session import workspace
from core.ui.text import escaped

T = TypeVar("T")


def start(desk: Desk, name: str, work: Callable[[Runner], object]) -> None:
    desk.stop(name)
    desk.jobs[name] = jobs().submit(workspace(), work)


def start_task(desk: Desk, name: str, task: Callable[[], object], doing: str) -> None:
    """A job that is one task, for a worker."""
    start(desk, name, lambda runner: runner.run([task], doing)[0])


def collect(desk: Desk, name: str, take: Callable[[T], None]) -> None:
    """Once only, when the job has ended: hand over its result, or note its error."""
    job = desk.jobs.get(name)
    if job and job.is_over and desk.jobs.pop(name, None) and not job.cancelled:
        if job.error:
            desk.view["failure"] = job.error
        else:
            take(job.result)


def follow(job: Job, name: str, preview: Callable[[T], None] | None = None) -> None:
    """The preview is outside the ticking bar, so that it is drawn again only when it changes."""
    shown = job.preview
    _bar(job, name, lambda: preview is not None and job.preview is not shown)
    if preview and shown is not None:
        preview(shown)


@st.fragment(run_every=0.5)
def _bar(job: Job, name: str, has_news: Callable[[], bool]) -> None:
    if job.is_over or has_news():
        st.rerun()
    doing = job.doing
    if (left := job.seconds_left) is not None:
        about = f"{left / 60:.0f} min" if left > 90 else f"{5 * (left // 5 + 1):.0f} s"
        doing += f", about {about} left"
    st.progress(min(job.share_done, 1.0), escaped(doing))
    st.button("Cancel", key=f"cancel.{name}", on_click=job.cancel)
