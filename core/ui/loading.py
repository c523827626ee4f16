"""Reading a file for a page, and saying what became of the work on the table before."""

from collections.abc import Iterable
from functools import partial

import streamlit as st

from core.data import ReadOptions
from core.data.options import Join
from core.server import gathering, intake
from core.server.adding import ADDITION
from core.server.desk import Desk
from core.ui import progress
from core.ui.text import say

_READ_AT_ONCE_BYTES = 1_000_000


def is_small(data: bytes, joins: Iterable[Join]) -> bool:
    """Whether the page can read these itself, and need not wait for a worker."""
    return sum(map(len, {data, *(join.data or b"" for join in joins)})) <= _READ_AT_ONCE_BYTES


def receive(desk: Desk, name: str, data: bytes, meant_as: str = "") -> None:
    """An upload. A saved study of several files is read once all of them are there."""
    if desk.awaited and desk.awaited.joined_sha256:
        gathering.give(desk, name, data, meant_as)
        _load_if_gathered(desk)
    else:
        load(desk, name, data, may_be_added=True)


def go_on_without(desk: Desk, digest: str) -> None:
    if desk.awaited:  # not after a double click
        gathering.give_up(desk, digest)
        _load_if_gathered(desk)


def _load_if_gathered(desk: Desk) -> None:
    if file := gathering.table_file(desk):
        load(desk, *file)


def load(
    desk: Desk,
    name: str,
    data: bytes,
    options: ReadOptions | None = None,
    *,
    same_study: bool = False,
    may_be_added: bool = False,
) -> None:
    """Read a file, or read it again. If it is refused, the table that is loaded stays."""
    read = intake.reading(
        desk, name, data, options, same_study=same_study, may_be_added=may_be_added
    )
    desk.stop("read")
    desk.view.pop("refused", None)
    if not (desk.upload and desk.upload.data is data):
        desk.stop(ADDITION)
        desk.view.pop(ADDITION, None)
    if is_small(data, intake.joins_in_play(desk, options)):
        intake.take_in(desk, read())
    else:
        progress.start_task(desk, "read", read, "Reading the file")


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
