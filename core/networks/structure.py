"""Arcs from cases and an expert's rules, whatever the order of the file's columns and rows."""

from collections import Counter
from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np

from core.networks.cases import Cases
from core.networks.directions import settled_arcs
from core.networks.k2 import learn_parents
from core.networks.knowledge import Knowledge, conforming
from core.networks.network import Arc, Parents, arcs_of
from core.networks.order_search import MAX_CELLS, search_orders
from core.networks.sample_size import CAUTIOUS, boldest_sample_size


class Direction(StrEnum):
    """What decides which way an arc points."""

    REQUIRED = "required"
    RULE = "rule"  # the tiers, the outcome's coming first, or a ban on the opposite arc
    DATA = "data"
    UNSETTLED = "unsettled"


@dataclass(frozen=True)
class Link:
    """The shares are of half-samples. A required arc has none, since it was never in question."""

    parent: int
    child: int
    direction: Direction
    stability: float | None  # with this link, in either direction
    this_way: float | None  # with this link, and its direction settled as here


@dataclass(frozen=True, eq=False)
class Structure:
    parents: Parents
    links: list[Link]  # one for each arc
    missed: list[Link]  # found in some half-samples, but not on all rows
    half_samples: int


def best_parents(cases: Cases, knowledge: Knowledge, *, max_parents: int) -> Parents:
    parents, _ = _parents_and_sample_size(cases, knowledge, max_parents)
    return parents


def _parents_and_sample_size(
    cases: Cases, knowledge: Knowledge, max_parents: int
) -> tuple[Parents, int]:
    """A cautious search, and then a bolder one if the data allow it."""
    cautious = _search(cases, knowledge, max_parents, CAUTIOUS)
    size = boldest_sample_size(cases, cautious, max_parents)
    return cautious if size == CAUTIOUS else _search(cases, knowledge, max_parents, size), size


def _search(cases: Cases, knowledge: Knowledge, max_parents: int, sample_size: int) -> Parents:
    """The search over orders. It takes the nodes by name, so that ties do not follow the file."""
    nodes = cases.by_name
    number = np.argsort(nodes).tolist()
    found = search_orders(
        cases.codes[:, nodes],
        [len(cases.states[node]) for node in nodes],
        knowledge.renumbered(number),
        max_parents=max_parents,
        sample_size=sample_size,
    )
    return tuple(tuple(nodes[parent] for parent in found[at]) for at in number)


def best_structure(cases: Cases, knowledge: Knowledge, *, max_parents: int, seed: int) -> Structure:
    """The search on all rows, and again with its sample size on halves of the patients."""
    one_way = knowledge.precedence(len(cases.names))
    for parent, child in knowledge.forbidden:
        one_way[child, parent] = True

    def settled_in(parents: Parents) -> set[Arc]:
        return settled_arcs(parents, [arc for arc in arcs_of(parents) if one_way[arc]])

    parents, sample_size = _parents_and_sample_size(cases, knowledge, max_parents)
    times = 100 if len(cases.codes) <= 10_000 else 20
    with_link: Counter[Arc] = Counter()
    with_direction: Counter[Arc] = Counter()
    for half in cases.subsamples(times, 0.5, np.random.default_rng(seed)):
        part = replace(cases, codes=cases.codes[half], groups=cases.groups[half])
        found = _search(part, knowledge, max_parents, sample_size)
        with_link.update(way for arc in arcs_of(found) for way in (arc, arc[::-1]))
        with_direction.update(settled_in(found))

    def link(arc: Arc, *, is_settled: bool) -> Link:
        if arc in knowledge.required:
            return Link(*arc, Direction.REQUIRED, None, None)
        direction = Direction.UNSETTLED
        if one_way[arc]:
            direction = Direction.RULE
        elif is_settled and 2 * with_direction[arc] > with_link[arc]:
            direction = Direction.DATA
        return Link(*arc, direction, with_link[arc] / times, with_direction[arc] / times)

    def by_name(arc: Arc) -> list[str]:
        return [cases.names[node] for node in arc]

    settled = settled_in(parents)
    arcs = sorted(arcs_of(parents), key=by_name)
    missed = {
        min(arc, arc[::-1], key=lambda way: (-with_direction[way], by_name(way)))
        for arc in with_link
        if arc[0] not in parents[arc[1]] and arc[1] not in parents[arc[0]]
    }
    return Structure(
        parents,
        [link(arc, is_settled=arc in settled) for arc in arcs],
        [link(arc, is_settled=True) for arc in sorted(missed, key=by_name)],
        times,
    )


def varied_structures(
    cases: Cases, knowledge: Knowledge, *, networks: int, share: float, max_parents: int, seed: int
) -> list[Parents]:
    """K2 many times, on ``share`` of the patients and a shuffled order that obeys the rules."""
    random = np.random.default_rng(seed)
    precedes = knowledge.precedence(len(cases.names))
    samples = cases.subsamples(networks, share, random)
    shuffled = random.permuted(np.tile(cases.by_name, (networks, 1)), axis=1)
    return learn_parents(
        cases.codes,
        cases.n_states,
        np.array([conforming(order, precedes) for order in shuffled]),
        samples=samples,
        max_parents=max_parents,
        max_cells=MAX_CELLS,
        forbidden=knowledge.forbidden,
        required=knowledge.required,
    )
