"""The drawn network on a page: its evidence lives in the browser, its tables and rules here."""

from collections.abc import Callable
from functools import partial
from hashlib import sha256

import streamlit as st
from markupsafe import Markup

from core.networks.files import FORMATS, write_network
from core.networks.network import Arc, Network
from core.studies.pelvic import picture, sections
from core.studies.pelvic.study import Result
from core.studies.run import Run
from core.ui.downloads import download
from core.ui.page import StudyPage
from core.ui.pelvic import network_rules
from core.ui.show import save_buttons, show_listing
from core.ui.text import escaped, say
from core.views.blocks import Listing
from core.views.tables import file_stem
from core.views.templates import asset


def explore_network(page: StudyPage, run: Run) -> None:
    result = run.result_as(Result)
    drawing = page.desk.remembered("drawing", run, partial(picture.network_drawing, result))
    names = result.network.names

    def edit(action: str, parent: int, child: int) -> None:
        network_rules.change_arc(page, action, names[parent], names[child])

    with st.container(gap="xsmall"):
        node = show_workbench(
            drawing,
            result.network,
            key="pelvic.network",
            simulated=run.simulated,
            on_edit=None if result.is_an_experts else edit,
            pending=network_rules.unmet(page, result.network),
        )
    if node is not None:
        st.dialog(escaped(names[node]), width="medium")(_node_table)(result, node)
    if not result.is_an_experts:
        with st.container():
            network_rules.offer_run(page, run)
    say(sections.network_caption(result), "aside")
    if not result.is_an_experts:
        with st.expander("Tiers and arcs: what you know already"):
            network_rules.edit_rules(page, "results")


def show_workbench(
    svg: Markup,
    network: Network,
    *,
    key: str,
    simulated: bool,
    on_edit: Callable[[str, int, int], None] | None = None,
    pending: dict[str, list[Arc]] | None = None,
) -> int | None:
    """Returns the node whose table has just been asked for."""

    def edited() -> None:
        if on_edit and (edit := st.session_state[key].get("edit")):
            on_edit(*edit)

    script = str(asset("network/component.js"))
    component = st.components.v2.component("network", html='<div class="view"></div>', js=script)
    data = {
        "svg": str(svg),
        "identity": sha256(repr((key, network.names, network.states)).encode()).hexdigest(),
        "isEditable": on_edit is not None,
        "pending": pending or {},
    }
    asked = component(data=data, key=key, on_edit_change=edited, on_table_change=lambda: None)
    save_buttons("The network", simulated)
    node: int | None = asked.get("table")
    return node


def network_downloads(network: Network, *, key: str, simulated: bool) -> None:
    stem = file_stem("network", simulated=simulated)
    with st.container(horizontal=True):
        for suffix, title in FORMATS.items():
            write = partial(write_network, network, suffix, simulated=simulated)
            download(f"Download {title}", write, f"{stem}.{suffix}", f"{key}.{suffix}")


def _node_table(result: Result, node: int) -> None:
    if result.is_an_experts:
        say("To change it, open the expert's network under Data.", "aside")
    else:
        say(
            "From the patients in whom this node and its parents are known, with 1 added to each "
            "count.",
            "aside",
        )
    title = f"Table of {result.network.names[node]}"
    table = Listing(title, picture.probability_table(result, node))
    show_listing(table, key="pelvic.table", simulated=result.cohort.simulated)
