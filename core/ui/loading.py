"""Reading a file for a page, and saying what became of the work on the table before."""

from functools import partial

import streamlit as st

from core.data import ReadOptions
from core.server import intake
from core.server.desk import Desk
from core.ui import progress
from core.ui.text import say

_READ_AT_ONCE_BYTES = 1_000_000


def load(
    desk: Desk,
    name: str,
    data: bytes,
    options: ReadOptions | None = None,
    *,
    same_study: bool = False,
) -> None:
    """Read a file, or read it again. If it is refused, the table that is loaded stays."""
    read = intake.reading(desk, name, data, options, same_study=same_study)
    desk.stop("read")
    desk.view.pop("refused", None)
    if len(data) <= _READ_AT_ONCE_BYTES:
        intake.take_in(desk, read())
    else:
        progress.start(desk, "read", lambda runner: runner.run([read], "Reading the file")[0])


def carry_over(desk: Desk) -> None:
    """The user says that the table which started a new study belongs to the one before."""
    if desk.change and (file := desk.upload):
        desk.undo()
        is_another_sheet = desk.upload is not None and desk.upload.data is file.data
        load(
            desk, file.name, file.data, file.options if is_another_sheet else None, same_study=True
        )


def show_change(desk: Desk) -> None:
    if not desk.change:
        return
    with st.container(horizontal=True, vertical_alignment="center", border=True):
        say(desk.change.told)
        if desk.change.may_be_same_study:
            st.button(
                "It is the same study",
                help="Carries your choices and runs over to this table.",
                on_click=partial(carry_over, desk),
            )
        st.button("Undo", key="undo_upload", icon=":material/undo:", on_click=desk.undo)
        st.button("Dismiss", type="tertiary", on_click=setattr, args=(desk, "change", None))
