"""Blocks -> Streamlit."""

from collections.abc import Iterable
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from core.scoring.model import SavedModel
from core.storage.format import SUFFIX
from core.ui import progress
from core.ui.session import desk_of, kept
from core.ui.text import escaped, say
from core.views.blocks import (
    Block,
    Chart,
    Choice,
    Drawing,
    KeyFigures,
    Later,
    Listing,
    Offer,
    Row,
    Section,
    Tab,
    Text,
)
from core.views.downloads import as_csv_file, as_excel
from core.views.plotting import stamp_simulated
from core.views.tables import file_stem, marked, table_html
from core.views.templates import asset, render

_SECONDS_WITHOUT_PROGRESS = 0.3
_PLOT_CONFIG = {"displayModeBar": False, "scrollZoom": False}
_VIEWER_STYLE = """
.view { overflow-x: auto; }
svg { display: block; margin: 0 auto; max-width: 100%; height: auto; }
"""


def show(blocks: Iterable[Block], *, key: str, simulated: bool = False) -> None:
    for number, block in enumerate(blocks):
        own_key = f"{key}.{number}"
        if isinstance(block, Text):
            say(block.text, block.tone)
        elif isinstance(block, KeyFigures):
            st.html(render("page/key_figures.html", block=block))
        elif isinstance(block, Row):
            _show_row(block, key=own_key, simulated=simulated)
        elif isinstance(block, Later):
            if _is_worked_out(block, own_key):
                show(block.blocks(), key=own_key, simulated=simulated)
        elif isinstance(block, Offer):
            st.button(escaped(block.label), key=own_key, on_click=_take_up, args=(block,))
        else:
            _show_titled(block, key=own_key, simulated=simulated)


def show_section(tab: Tab, view: dict[str, Any], scope: str, *, simulated: bool) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        section = _open_section(tab, view, scope)
        chosen = [_chosen(choice, view, scope) for choice in section.choices]
    show(section.build(*chosen), key=f"{scope}.{section.title}", simulated=simulated)


def _open_section(tab: Tab, view: dict[str, Any], scope: str) -> Section:
    if isinstance(tab, Section):
        return tab
    sections = {section.title: section for section in tab.sections}
    name = f"open.{tab.title}"
    if view.get(name) not in sections:
        view[name] = tab.sections[0].title
    if len(sections) > 1:
        st.pills(
            tab.title,
            list(sections),
            required=True,
            wrap=True,
            label_visibility="collapsed",
            **kept(view, name, None, scope),
        )
    return sections[view[name]]


def _chosen(choice: Choice, view: dict[str, Any], scope: str) -> Any:
    """Sections whose choices have one label share the answer, while it is among the options."""
    name = f"choice.{choice.label}"
    if view.get(name) not in choice.options:
        view[name] = choice.default
    if len(choice.options) > 1:
        widget: Any = st.select_slider if choice.is_scale else st.selectbox
        widget(
            choice.label,
            choice.options,
            format_func=choice.describe,
            width=340 if choice.is_scale else 240,
            **kept(view, name, None, scope),
        )
    return view[name]


def _take_up(offer: Offer) -> None:
    desk = desk_of(offer.study)
    desk.choices.update(offer.settings)
    desk.view["runs_when_read"] = True


def _show_row(row: Row, *, key: str, simulated: bool) -> None:
    with st.container(key=f"bedside-row.{key}"):  # named for the style sheet
        columns = st.columns(len(row.blocks), gap="medium")
    for at, (column, block) in enumerate(zip(columns, row.blocks, strict=True)):
        with column:
            show([block], key=f"{key}.{at}", simulated=simulated)


def _show_titled(block: Chart | Drawing | Listing, *, key: str, simulated: bool) -> None:
    with st.container(gap="xsmall"):
        st.subheader(escaped(block.title), anchor=False)
        if isinstance(block, Chart):  # above its caption, so that charts in a row line up
            show_chart(block, key=key, simulated=simulated)
        if block.caption:
            say(block.caption, "aside")
        if isinstance(block, Drawing):
            show_drawing(block, key=key, simulated=simulated)
        elif isinstance(block, Listing):
            show_listing(block, key=key, simulated=simulated)


def _is_worked_out(later: Later, key: str) -> bool:
    """If it is not, this starts its job or follows it."""
    desk = desk_of("views")
    name = f"{id(later.memo)}.{later.key}"
    start = partial(progress.start, desk, name, later.work_out)
    if not (later.is_ready or later.button or name in desk.jobs):
        start()
        desk.jobs[name].finished.wait(_SECONDS_WITHOUT_PROGRESS)
    job = desk.jobs.get(name)
    is_running = job and not (job.finished.is_set() or job.cancelled)
    if later.is_ready:
        desk.jobs.pop(name, None)
        return True
    if job and is_running:
        progress.follow(job, key)
        return False
    if job and job.error:
        say(job.error, "bad")
    st.button(later.button or "Work it out", key=f"{key}.start", on_click=start)
    return False


def show_chart(chart: Chart, *, key: str, simulated: bool, **selection: Any) -> Any:
    figure = stamp_simulated(chart.figure) if simulated else chart.figure
    event = st.plotly_chart(
        figure,
        key=key,
        config=_PLOT_CONFIG,
        alt=chart.title,
        width=figure.layout.width or "stretch",
        **selection,
    )
    _save_buttons(chart.title, simulated)
    return event


def show_drawing(drawing: Drawing, *, key: str, simulated: bool) -> None:
    viewer = st.components.v2.component(
        "drawing",
        html='<div class="view"></div>',
        css=_VIEWER_STYLE,
        js=str(asset("network/viewer.js")),
    )
    viewer(data=str(drawing.svg), key=key)
    _save_buttons(drawing.title, simulated)


def show_listing(listing: Listing, *, key: str, simulated: bool) -> None:
    st.html(table_html(listing.frame, listing.title, decimals=listing.decimals))
    stem = file_stem(listing.title, simulated=simulated)
    table_downloads(marked(listing.download, simulated=simulated), stem, key=key)


def table_downloads(frame: pd.DataFrame, stem: str, *, key: str, prefix: str = "") -> None:
    with st.container(horizontal=True, width="content"):
        for name, suffix, write in (("CSV", "csv", as_csv_file), ("Excel", "xlsx", as_excel)):
            st.download_button(
                f"{prefix}{name}",
                partial(write, frame),
                f"{stem}.{suffix}",
                key=f"{key}.{suffix}",
                on_click="ignore",
                type="tertiary",
                icon=":material/download:",
            )


def model_download(model: SavedModel, label: str, *, key: str) -> None:
    st.download_button(
        label,
        model.to_bytes,
        file_stem(model.name, simulated=model.simulated) + SUFFIX,
        key=key,
        on_click="ignore",
        icon=":material/download:",
    )


def _save_buttons(title: str, simulated: bool) -> None:
    st.html(render("page/save.html", title=title, name=file_stem(title, simulated=simulated)))
