"""An expert's network from a file: explore it, edit its tables, and try it on a table."""

from functools import partial

import streamlit as st

from core.messages.errors import InputError
from core.messages.wording import count, listing, quote
from core.networks.files import FORMATS, checked_table, read_network
from core.networks.network import Network, arcs_of
from core.studies.pelvic.drawing import draw_network
from core.studies.pelvic.picture import LONGEST_TABLE, parent_states
from core.studies.pelvic.settings import ONE_NETWORK, expert_network
from core.studies.pelvic_injury import sort_signs
from core.ui.page import StudyPage
from core.ui.pelvic.network import network_downloads, show_workbench
from core.ui.safe_signs import tick_safe
from core.ui.text import escaped, say, showing_refusal
from core.ui.upload import file_input
from core.ui.widgets import bound, close_button

_USUAL_WEIGHT = 10.0


def expert_panel(page: StudyPage) -> None:
    """It needs no table."""
    choices = page.desk.choices
    name = choices.get("expert_file", "")
    is_open = name in choices.get("attachments", {})
    if not is_open:
        offer = st.expander("Open an expert's network", expanded=bool(name), on_change="rerun")
        with offer:
            if offer.open:  # until then, the table's is the page's only uploader
                _offer_file(page)
            if name:
                st.button(f"Go on without {escaped(name)}", on_click=_close, args=(page,))
        return
    try:
        network = expert_network(name, choices["attachments"], choices.get("expert_tables", {}))
    except InputError as error:  # the edits of an earlier run, made to another file
        say(str(error), "bad")
        st.button("Close this network", on_click=_close, args=(page,))
        return
    is_simulated = b"bedside_simulated" in choices["attachments"][name]
    st.subheader(escaped(f"The expert's network: {name}"), anchor=False)
    edited = list(choices.get("expert_tables", {}))
    say(
        f"{count(len(network.names), 'node')} and {count(len(arcs_of(network.parents)), 'arc')}. "
        + (f"You have edited the tables of {listing(map(quote, edited))}. " if edited else "")
        + "Its probabilities are its author's, and have not been tested here. To test or publish "
        "it, run it on a table whose columns are named as its nodes.",
        "aside",
    )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        target = _choose_class(page, network)
        close_button("Close this network", partial(_close, page))
    signs = [name for node, name in enumerate(network.names) if node != target]
    sort = partial(sort_signs, signs, never=choices.get("never_suggest", ()))
    with st.container():
        tick_safe(page, sort().unchecked, "Nodes that are safe to test for")
    safe = sort(ticked=choices.get("safe_signs", ())).safe
    with st.container(gap="xsmall"):
        try:
            svg = draw_network(network, target, safe=safe, simulated=is_simulated)
        except InputError as error:
            say(str(error), "bad")
            return
        node = show_workbench(svg, network, key="pelvic.expert", simulated=is_simulated)
    if node is not None:
        # Without a rerun when it is closed, the editor would keep what was typed and not saved.
        dialog = st.dialog(escaped(network.names[node]), width="large", on_dismiss="rerun")
        dialog(_edit_table)(page, network, node)
    network_downloads(network, key="pelvic.expert.download", simulated=is_simulated)


def expert_weight(page: StudyPage) -> None:
    choices = page.desk.choices
    if not choices.get("expert_file"):
        return
    weight = choices.get("expert_weight")

    def update(is_on: bool) -> None:
        choices["expert_weight"] = _USUAL_WEIGHT if is_on else None

    say(f"The expert's network {quote(choices['expert_file'])} will be tested on this table.")
    st.checkbox(
        "Update its tables from these patients", **bound("pelvic.updates", bool(weight), update)
    )
    if weight:
        st.number_input(
            "The expert's opinion counts as this many patients",
            0.1,
            1e6,
            step=1.0,
            format="%g",
            width=380,
            help="In each row of each table. Held-out patients never take part in the update.",
            **page.setting("expert_weight"),
        )


def _offer_file(page: StudyPage) -> None:
    desk = page.desk
    file_input(
        f"A network in {listing(FORMATS.values()).replace(' and ', ' or ')} format",
        "pelvic.expert_file",
        lambda files: desk.view.update(network_to_open=files.popitem()),
        help="Explore it with no table, or test it on one like any model.",
    )
    if "network_to_open" not in desk.view:
        return
    name, data = desk.view.pop("network_to_open")
    with showing_refusal():
        with st.spinner("Reading the network"):
            read_network(name, data)
        edits = (
            desk.choices.get("expert_tables", {}) if name == desk.choices.get("expert_file") else {}
        )
        expert_network(name, {name: data}, edits)
        desk.choices.update(
            attachments={name: data}, expert_file=name, expert_tables=edits, model=ONE_NETWORK
        )
        st.rerun()


def _close(page: StudyPage) -> None:
    choices = page.desk.choices
    for name in ("attachments", "expert_file", "expert_tables", "expert_weight"):
        choices.pop(name, None)
    if choices.get("model") == ONE_NETWORK:
        del choices["model"]


def _choose_class(page: StudyPage, network: Network) -> int:
    """At first it is the table's outcome, or else the node with the most children."""
    names, outcome = network.names, page.desk.choices.get("outcome")
    parents = [names[parent] for parent, _ in arcs_of(network.parents)]
    first = outcome if outcome in names else max(names, key=parents.count)
    binding = page.viewing("expert_class", first, names)
    chosen = st.selectbox("Class: the node to keep in view", sorted(names), width=280, **binding)
    return names.index(chosen)


def _edit_table(page: StudyPage, network: Network, node: int) -> None:
    name, states = network.names[node], network.states[node]
    rows = network.families[node].table.reshape(-1, len(states))
    if len(rows) > LONGEST_TABLE:
        say(f"This table has {len(rows):,} rows, and only {LONGEST_TABLE:,} can be edited here.")
        return
    given = parent_states(network, node)
    columns = [f"P({state}), %" for state in states]
    number = partial(st.column_config.NumberColumn, min_value=0, max_value=100, required=True)
    say("Click a cell and type. Each row must add up to 100%.", "aside")
    typed = st.data_editor(
        given.assign(**dict(zip(columns, 100 * rows.T, strict=True))),
        disabled=list(given),
        column_config={column: number(format="%.6g") for column in columns},
        hide_index=True,
    )
    edits = dict(page.desk.choices.get("expert_tables", {}))
    with st.container(horizontal=True):
        is_saved = st.button("Save the table", type="primary")
        is_restored = st.button("Go back to the file's table", disabled=name not in edits)
    if not (is_saved or is_restored):
        return
    with showing_refusal():
        if is_restored:
            del edits[name]
        else:
            table = checked_table(typed[columns].to_numpy(float) / 100, name)
            edits[name] = tuple(table.round(12).ravel().tolist())
        page.desk.choices["expert_tables"] = edits
        st.rerun()
