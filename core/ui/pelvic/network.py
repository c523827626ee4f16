"""The drawn network on a page: its evidence lives in the browser, its tables and rules here."""

from collections.abc import Callable
from functools import cache, partial
from hashlib import sha256
from typing import Any

import streamlit as st
from markupsafe import Markup

from core.networks.files import FORMATS, write_network
from core.networks.network import Network
from core.studies.pelvic import picture, sections
from core.studies.pelvic.study import Result
from core.studies.run import Run
from core.ui.page import StudyPage
from core.ui.pelvic import network_rules
from core.ui.show import show_listing
from core.ui.text import escaped, say
from core.views.blocks import Listing
from core.views.tables import file_stem
from core.views.templates import asset, render
from core.views.workbench import workbench_script


def explore_network(page: StudyPage, run: Run) -> None:
    result, view = run.result_as(Result), page.desk.view
    if "drawing" not in view:
        view["drawing"] = picture.network_drawing(result)
    names = result.network.names

    def edit(action: str, parent: int, child: int) -> None:
        network_rules.change_arc(page, action, names[parent], names[child])

    with st.container(gap="xsmall"):
        node = show_workbench(
            view["drawing"],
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
    pending: dict[str, Any] | None = None,
) -> int | None:
    """Returns the node whose table has just been asked for."""

    def edited() -> None:
        if on_edit and (edit := st.session_state[key].get("edit")):
            on_edit(*edit)

    component = st.components.v2.component("network", html='<div class="view"></div>', js=_script())
    data = {
        "svg": str(svg),
        "identity": sha256(repr((key, network.names, network.states)).encode()).hexdigest(),
        "isEditable": on_edit is not None,
        "pending": pending or {},
    }
    asked = component(data=data, key=key, on_edit_change=edited, on_table_change=lambda: None)
    stem = file_stem("The network", simulated=simulated)
    st.html(render("page/save.html", title="The network", name=stem))
    node: int | None = asked.get("table")
    return node


def network_downloads(network: Network, *, key: str, simulated: bool) -> None:
    with st.container(horizontal=True):
        for suffix, title in FORMATS.items():
            st.download_button(
                f"Download {title}",
                partial(write_network, network, suffix, simulated=simulated),
                f"{file_stem('network', simulated=simulated)}.{suffix}",
                key=f"{key}.{suffix}",
                on_click="ignore",
                icon=":material/download:",
            )


@cache
def _script() -> str:
    return f"{workbench_script()}\n{asset('network/component.js')}"


def _node_table(result: Result, node: int) -> None:
    if result.is_an_experts:
        say("To change it, open the expert's network under Data.", "aside")
    else:
        say(
            "From the patients in whom this node and its parents are known, with one pseudo-count "
            "for each state.",
            "aside",
        )
    title = f"Table of {result.network.names[node]}"
    table = Listing(title, picture.probability_table(result, node))
    show_listing(table, key="pelvic.table", simulated=result.cohort.simulated)
