"""Blocks -> Streamlit."""

from collections.abc import Callable, Iterable
from functools import partial

import streamlit as st

from core.server import running
from core.ui import progress
from core.ui.downloads import table_downloads
from core.ui.session import desk_of
from core.ui.text import escaped, say
from core.ui.widgets import kept, width_for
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
from core.views.plotting import stamp_simulated
from core.views.tables import file_stem, table_html
from core.views.templates import asset, render

_SECONDS_WITHOUT_PROGRESS = 0.3
_FOR_THE_ARROW = 40  # pixels, of a list to choose from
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


def show_section(tab: Tab, view: dict[str, object], scope: str, *, simulated: bool) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        section = _open_section(tab, view, scope)
        chosen = [_chosen(choice, view, scope) for choice in section.choices]
    show(section.build(*chosen), key=f"{scope}.{section.title}", simulated=simulated)


def _open_section(tab: Tab, view: dict[str, object], scope: str) -> Section:
    if isinstance(tab, Section):
        return tab
    sections = {section.title: section for section in tab.sections}
    if len(sections) == 1:
        return tab.sections[0]
    binding = kept(view, f"open.{tab.title}", tab.sections[0].title, scope, sections)
    title = st.pills(
        tab.title, list(sections), required=True, wrap=True, label_visibility="collapsed", **binding
    )
    return sections[title or tab.sections[0].title]


def _chosen(choice: Choice, view: dict[str, object], scope: str) -> object:
    """Sections whose choices have one label share the answer, while it is among the options."""
    name = f"choice.{choice.label}"
    binding = kept(view, name, choice.default, scope, choice.options)
    label, options, describe = choice.label, choice.options, choice.describe
    if len(options) > 1 and choice.is_scale:
        st.select_slider(label, options, format_func=describe, width=340, **binding)
    elif len(options) > 1:
        width = _FOR_THE_ARROW + width_for(map(describe, options), 200, 320)
        st.selectbox(label, options, format_func=describe, width=width, **binding)
    return view.get(name, choice.default)


def _take_up(offer: Offer) -> None:
    desk = desk_of(offer.study)
    desk.view.pop("failure", None)
    progress.start(desk, "run", running.varied_run(desk, offer.settings))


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
    if later.is_ready:
        desk.jobs.pop(name, None)
        return True
    if job and not job.is_over:
        progress.follow(job, key)
        return False
    if job and job.error:
        say(job.error, "bad")
    st.button(later.button or "Work it out", key=f"{key}.start", on_click=start)
    return False


def show_chart(
    chart: Chart, *, key: str, simulated: bool, on_select: Callable[[], None] | None = None
) -> None:
    figure = stamp_simulated(chart.figure) if simulated else chart.figure
    least_width = (figure.layout.meta or {}).get("least_width")
    place = st.container(key=f"bedside-wide.{key}" if least_width else None)  # for the style sheet
    place.plotly_chart(
        figure,
        key=key,
        config=_PLOT_CONFIG,
        alt=chart.title,
        width=least_width or figure.layout.width or "stretch",
        on_select=on_select or "ignore",
        selection_mode="points",
    )
    save_buttons(chart.title, simulated)


def show_drawing(drawing: Drawing, *, key: str, simulated: bool) -> None:
    viewer = st.components.v2.component(
        "drawing",
        html='<div class="view"></div>',
        css=_VIEWER_STYLE,
        js=str(asset("network/viewer.js")),
    )
    viewer(data=str(drawing.svg), key=key)
    save_buttons(drawing.title, simulated)


def show_listing(listing: Listing, *, key: str, simulated: bool) -> None:
    st.html(table_html(listing.frame, listing.title, decimals=listing.decimals))
    table_downloads(listing.download, listing.title, key=key, simulated=simulated)


def save_buttons(title: str, simulated: bool) -> None:
    st.html(render("page/save.html", title=title, name=file_stem(title, simulated=simulated)))
