"""The files and sheets that are joined to a table: adding one, changing it and removing it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import streamlit as st

from core.data import Table
from core.data.formats.workbook import workbook_sheets
from core.data.joins.files import Preview, heir_of
from core.data.options import Join
from core.data.table import Matched
from core.messages.wording import count, listing, quote
from core.server import gathering
from core.server.adding import ADDITION, Addition, tried
from core.server.desk import Desk, File
from core.ui import loading, progress, upload
from core.ui.text import bullets, escaped, say
from core.ui.widgets import Binding, bound, close_button

_ANSWERS = {"keys": None, "spread": None, "dated_by": None}


@dataclass(frozen=True)
class Joining:
    """A table's files on a page. ``read`` takes up a file with other joins."""

    desk: Desk
    scope: str
    file: File | None  # none while a saved study waits for it
    table: Table | None
    read: Callable[[File], None]
    place: str = ADDITION  # of the one that is being tried, in the desk's view and jobs

    def attempt(self, addition: Addition) -> None:
        file = addition.file
        addition = replace(addition, file=File(file.name, file.data, file.options))
        self.desk.stop(self.place)
        if loading.is_small(file.data, addition.joins):
            self.desk.view[self.place] = tried(addition)
        else:
            progress.start_task(self.desk, self.place, partial(tried, addition), "Matching rows")

    def change(self, addition: Addition, **changes: Any) -> None:
        self.attempt(replace(addition, join=replace(addition.join, **changes)))

    def cancel(self) -> None:
        self.desk.view.pop(self.place, None)

    def settle(self, file: File, joins: tuple[Join, ...]) -> None:
        if self.file and self.file.data == file.data:  # with any corrections made meanwhile
            file = self.file
        self.cancel()
        self.read(File(file.name, file.data, replace(file.options, joins=joins)))

    def remove(self, file: File, at: int) -> None:
        self.settle(file, file.options.joins[:at] + file.options.joins[at + 1 :])


def joined_files(joining: Joining) -> None:
    desk, place = joining.desk, joining.place
    progress.collect(desk, place, partial(desk.view.__setitem__, place))
    with st.container():  # always there, so that what is below keeps its place
        if place in desk.jobs:
            progress.follow(desk.jobs[place], place)
        elif addition := desk.view.get(place):
            with st.container(border=True):
                _addition(joining, addition)
        elif joining.file and joining.table:
            _list(joining, joining.file, joining.table)
            _offer(joining, joining.file, joining.table)


def study_files(desk: Desk) -> None:
    def read(file: File) -> None:
        loading.load(desk, file.name, file.data, file.options, same_study=True)

    table = desk.upload.table if desk.upload else None
    joined_files(Joining(desk, desk.page, desk.upload, table, read))


def ask_for_files(desk: Desk) -> None:
    """Those that a saved study had joined to its table."""
    for digest, name in gathering.missing(desk).items():
        if desk.awaited and digest != desk.awaited.file_sha256:
            key = f"{desk.page}.awaited.{digest}"
            upload.file_input(escaped(f"Upload {quote(name)}"), key, partial(_give, desk, digest))
            without = partial(loading.go_on_without, desk, digest)
            st.button(
                escaped(f"Go on without {quote(name)}"), key, type="tertiary", on_click=without
            )


def _give(desk: Desk, digest: str, files: dict[str, bytes]) -> None:
    loading.receive(desk, *files.popitem(), digest)


def _list(joining: Joining, file: File, table: Table) -> None:
    for at, (join, rows) in enumerate(zip(file.options.joins, table.joins, strict=True)):
        as_of = f", as of {quote(join.as_of)}" if join.as_of else ""
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            text = (
                f"{quote(join.title)} by {quote(join.on)}{as_of}: {rows.matched:,} of "
                f"{count(rows.rows, 'row')} matched."
            )
            st.markdown(f"**Joined** {escaped(text)}", width="content")
            key = f"{joining.scope}.joined.{at}"
            edit = partial(joining.attempt, Addition(file, at, join))
            st.button("Edit", f"{key}.edit", type="tertiary", icon=":material/edit:", on_click=edit)
            if heir := heir_of(table, file.options.joins, at):
                say(
                    f"To remove it, first remove {quote(heir.title)}, which shares a name.", "aside"
                )
            else:
                close_button("Remove", partial(joining.remove, file, at), f"{key}.remove")


def _offer(joining: Joining, file: File, table: Table) -> None:
    def add(name: str, data: bytes, sheet: str | None = None) -> None:
        join = Join(file_name=name, data=data, sheet=sheet)
        joining.attempt(Addition(file, len(file.options.joins), join))

    key = f"{joining.scope}.join"
    folded = st.expander(
        "Add another file or sheet", key=f"{key}.fold", on_change="rerun", type="compact"
    )
    if not folded.open:
        return
    with folded:
        upload.file_input(
            "A file with more about the same patients, such as their results or outcomes",
            f"{key}.file",
            lambda files: add(*files.popitem()),
        )
        if sheets := [sheet for sheet in table.sheets if sheet != table.sheet]:
            binding = bound(f"{key}.other_sheet", None, partial(add, file.name, file.data))
            st.selectbox("Or a sheet of this workbook", sheets, index=None, width=240, **binding)


def _addition(joining: Joining, addition: Addition) -> None:
    join, file, preview, old = addition.join, addition.file, addition.preview, addition.replaced
    is_new_table = not joining.file or joining.file.data != file.data
    lead = f"Join {quote(join.title)} to {quote(file.name)}"
    if old and old.data != join.data:
        lead += f", in the place of the earlier {quote(old.title)}"
    st.markdown(f"**{escaped(lead)}?** Nothing has changed yet.")
    if preview:
        _keys(joining, addition, preview)
    if addition.problem:
        say(addition.problem, "bad")
    elif preview and not preview.matched:
        say("No column plainly holds the same identifiers in both. Choose the keys.", "caution")
    if preview and preview.matched:
        bullets(_counts(addition, preview.matched))
    if preview and (question := preview.question):
        say(question.text, "caution")
        with st.container(horizontal=True):
            for value, meaning in question.answers.items():
                st.button(
                    escaped(meaning[0].upper() + meaning[1:]),
                    key=f"{joining.scope}.join.answer.{value}",
                    on_click=partial(joining.change, addition, **{question.option: value}),
                )
    with st.expander("Another version of the file, or another way to read it", not preview):
        _reading(joining, addition)
    with st.container(horizontal=True):
        confirm = partial(joining.settle, file, addition.joins)
        st.button("Join them", type="primary", disabled=not addition.added, on_click=confirm)
        if addition.may_be_the_table:
            st.button("Use it as the table instead", on_click=_as_table, args=(joining, join))
        elif old and (is_new_table or addition.problem):
            st.button("Go on without it", on_click=joining.remove, args=(file, addition.at))
        st.button("Cancel", key=f"{joining.scope}.join.cancel", on_click=joining.cancel)


def _as_table(joining: Joining, join: Join) -> None:
    joining.cancel()
    loading.load(joining.desk, join.file_name, join.data or b"")


def _option(joining: Joining, addition: Addition, name: str, shown: object, **also: Any) -> Binding:
    def change(value: object) -> None:
        joining.change(addition, **{name: value or getattr(Join, name)}, **also)

    return bound(f"{joining.scope}.join.{name}", shown, change)


def _keys(joining: Joining, addition: Addition, preview: Preview) -> None:
    join = addition.join
    boxes = [
        ("Key in the table", "on", addition.keys, {"keys": None}),
        ("Key in the other file", "their_key", preview.names, {"keys": None}),
    ]
    if preview.as_of_choices or join.as_of:
        dates = tuple(filter(None, dict.fromkeys([*preview.as_of_choices, join.as_of])))
        boxes.append(("Latest results as of", "as_of", dates, {}))
    with st.container(horizontal=True):
        for label, name, columns, also in boxes:
            shown = getattr(join, name) if getattr(join, name) in columns else None
            is_date = name == "as_of"
            st.selectbox(
                label,
                columns,
                index=None,
                placeholder="no date: any result" if is_date else "Choose a column",
                help="A date in the patient's row. Nothing later is used." if is_date else None,
                width=240,
                **_option(joining, addition, name, shown, **also),
            )


def _counts(addition: Addition, rows: Matched) -> list[str]:
    def side(whose: str, matched: int, total: int, fates: dict[str, int]) -> str:
        told = "".join(f" {fate}: {number:,}." for fate, number in fates.items() if number)
        return f"{whose}: {matched:,} of {count(total, 'row')} matched.{told}"

    as_of = quote(addition.join.as_of)
    ours = {
        "Kept with blanks, having no match": rows.unmatched,
        "Kept with blanks, having no key": rows.blank_keys,
        f"Kept with blanks, having no {as_of}": rows.blank_as_of,
    }
    theirs = {
        "Not used, having no match": rows.their_unmatched,
        "Not used, having no key": rows.their_blank_keys,
        "Not used, having no date": rows.their_undated,
        f"Not used, being after {as_of}": rows.their_later,
    }
    lines = [
        side("The table", rows.matched, rows.rows, ours),
        side(quote(rows.title), rows.their_matched, rows.their_rows, theirs),
    ]
    if addition.added:
        lines.append(f"It adds {listing(map(quote, addition.added), most=12)}.")
    return lines


def _reading(joining: Joining, addition: Addition) -> None:
    join, key = addition.join, f"{joining.scope}.join"

    def take(files: dict[str, bytes]) -> None:
        name, data = files.popitem()
        sheet = join.sheet if join.sheet in workbook_sheets(data) else None
        joining.change(addition, file_name=name, data=data, sheet=sheet)

    def option(name: str, shown: object = None) -> Binding:
        unset = {"their_key": "", **_ANSWERS}  # its columns will be others
        return _option(joining, addition, name, getattr(join, name) or shown, **unset)

    upload.file_input("A corrected file", f"{key}.corrected", take)
    sheets = addition.preview.sheets if addition.preview else workbook_sheets(join.data or b"")
    upload.layout_options(sheets, None, join.encoding, option)
    if any(getattr(join, name) for name in _ANSWERS):
        st.button("Ask its questions again", on_click=partial(joining.change, addition, **_ANSWERS))
