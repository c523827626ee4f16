"""An expert's rules for the search: tiers, and arcs that are required or forbidden."""

from dataclasses import asdict, replace
from functools import partial

import streamlit as st

from core.learners.bayesian.rules import ArcRules
from core.messages.errors import InputError
from core.networks.network import Arc, Network, arcs_of
from core.studies.pelvic.settings import Settings
from core.studies.run import Run
from core.ui.page import StudyPage
from core.ui.text import escaped, say
from core.ui.widgets import bound

_MOST_TIERS = 6


def edit_rules(page: StudyPage, scope: str) -> None:
    nodes = _nodes(page)
    if not nodes:
        return
    say(
        "These rules bind the drawn network and the averaged ones. The paper's strategies ignore "
        "them.",
        "aside",
    )
    _edit_tiers(page, nodes, scope)
    _edit_arcs(page, nodes, scope)


def change_arc(page: StudyPage, action: str, parent: str, child: str) -> None:
    """``action`` is "require", "reverse", "forbid", "remove" (both ways) or "forget"."""
    arc, opposite = (parent, child), (child, parent)
    required, forbidden = {
        "require": ([arc], []),
        "reverse": ([opposite], []),
        "forbid": ([], [arc]),
        "remove": ([], [arc, opposite]),
        "forget": ([], []),
    }[action]
    rules = _rules(page)
    changed = {arc, *required, *forbidden}
    turned = {(head, tail) for tail, head in required}
    _adopt(
        page,
        replace(
            rules,
            required=(*(a for a in rules.required if a not in changed | turned), *required),
            forbidden=(*(a for a in rules.forbidden if a not in changed), *forbidden),
        ),
    )


def unmet(page: StudyPage, network: Network) -> dict[str, list[Arc]]:
    """The arcs that the next run will add to this network, and those that it will remove."""
    number = {name: node for node, name in enumerate(network.names)}
    rules, drawn = _rules(page), set(arcs_of(network.parents))
    required, forbidden = (
        {(number[parent], number[child]) for parent, child in arcs if {parent, child} <= {*number}}
        for arcs in (rules.required, rules.forbidden)
    )
    turned = {(child, parent) for parent, child in required}
    return {"added": sorted(required - drawn), "removed": sorted(drawn & (forbidden | turned))}


def offer_run(page: StudyPage, run: Run) -> None:
    assert isinstance(run.settings, Settings)
    if _rules(page) != run.settings.rules:
        st.button("Run with these rules", type="primary", on_click=page.start_run)


def _rules(page: StudyPage) -> ArcRules:
    settings = page.settings()
    assert isinstance(settings, Settings)
    return settings.rules


def _nodes(page: StudyPage) -> list[str]:
    if (cohort := page.cohort_if_any()) is None:  # which may be for a rule
        return list(dict.fromkeys(_rules(page).names))
    return [*cohort.as_recorded, cohort.y.name]


def _adopt(page: StudyPage, rules: ArcRules) -> None:
    """Rules that contradict each other are refused now, and not when they are run."""
    names = rules.names
    try:
        if names:
            rules.numbered(names).precedence(len(names))
    except InputError as error:  # the drawing fills the screen, so no place on the page is in sight
        st.toast(
            escaped(f"That change was not made. {error}"), icon=":material/error:", duration="long"
        )
    else:
        page.desk.choices.update(asdict(rules))


def _edit_tiers(page: StudyPage, nodes: list[str], scope: str) -> None:
    tiers = list(_rules(page).tiers)

    def put(at: int, names: list[str]) -> None:
        others = [tuple(name for name in tier if name not in names) for tier in tiers]
        others[at : at + 1] = [tuple(names)]
        _adopt(page, replace(_rules(page), tiers=tuple(filter(None, others))))

    say(
        "Tiers, such as background, then disease, then signs. No arc goes back to an earlier tier. "
        "The outcome comes before every column that you do not put ahead of it or beside it."
    )
    for at, tier in enumerate([*tiers, ()][: max(_MOST_TIERS, len(tiers))]):
        st.multiselect(
            f"Tier {at + 1}",
            list(dict.fromkeys([*nodes, *tier])),
            placeholder="Choose columns",
            **bound(f"{scope}.tier.{at}", list(tier), partial(put, at)),
        )


def _edit_arcs(page: StudyPage, nodes: list[str], scope: str) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        parent = st.selectbox("From", nodes, index=len(nodes) - 1, key=f"{scope}.from", width=240)
        child = st.selectbox("To", nodes, key=f"{scope}.to", width=240)
        buttons = {"require": "Require", "forbid": "Forbid", "remove": "Forbid both ways"}
        for action, label in buttons.items():
            change = partial(change_arc, page, action, parent, child)
            st.button(label, key=f"{scope}.{action}", disabled=parent == child, on_click=change)
    rules = _rules(page)
    for kind, arcs in (("Required", rules.required), ("Forbidden", rules.forbidden)):
        for number, arc in enumerate(arcs):
            with st.container(horizontal=True, vertical_alignment="center"):
                say(f"{kind}: {arc[0]} → {arc[1]}")
                forget = partial(change_arc, page, "forget", *arc)
                st.button("Undo", key=f"{scope}.{kind}.{number}", type="tertiary", on_click=forget)
