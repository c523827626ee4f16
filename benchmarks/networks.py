"""Known networks, samples from them, and how well a search recovers their links."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
import pyagrum

from core.networks.cases import Cases
from core.networks.knowledge import Knowledge
from core.networks.network import arcs_of
from core.networks.structure import best_parents

MAX_PARENTS = 3  # the study's default


def random_network(nodes: int, most_states: int, seed: int) -> Any:
    """About 1.5 arcs a node. Each row of a table is drawn from a Dirichlet distribution of ½."""
    pyagrum.initRandom(seed)
    random = np.random.default_rng(seed)
    network = pyagrum.randomBN(n=nodes, ratio_arc=1.5, domain_size=most_states)
    for node in sorted(network.nodes()):
        *of_parents, states = network.cpt(node).toarray().shape
        network.cpt(node)[:] = random.dirichlet([0.5] * states, of_parents)
    return network


def weak_network(nodes: int, seed: int) -> Any:
    """Like Sachs's: three states a node, and tables whose rows differ little."""
    random = np.random.default_rng(seed)
    network = pyagrum.BayesNet()
    for node in range(nodes):
        network.add(f"node {node}", 3)
        for parent in random.permutation(node)[:2].tolist():
            network.addArc(parent, node)
        *of_parents, states = network.cpt(node).toarray().shape
        network.cpt(node)[:] = random.dirichlet([2] * states, of_parents)
    return network


def sample(network: Any, rows: int, seed: int) -> pd.DataFrame:
    """State numbers, with the columns shuffled."""
    random = np.random.default_rng(seed)
    drawn: dict[str, np.ndarray] = {}
    for node in network.topologicalOrder():
        table = network.cpt(node)
        *parents, child = reversed(table.names)
        chances = table.toarray()[tuple(drawn[parent] for parent in parents)]
        drawn[child] = (chances.cumsum(axis=-1)[..., :-1] < random.random((rows, 1))).sum(axis=1)
    return pd.DataFrame(drawn)[random.permutation(sorted(drawn))]


def cases_in(frame: pd.DataFrame) -> Cases:
    codes, states = zip(*(pd.factorize(frame[name], sort=True) for name in frame), strict=True)
    return Cases(
        names=tuple(map(str, frame)),
        states=tuple(tuple(map(str, own)) for own in states),
        codes=np.array(codes, np.int16).T,
        groups=np.arange(len(frame)),
    )


def found_arcs(cases: Cases) -> list[list[str]]:
    """By the study's search, without rules."""
    parents = best_parents(cases, Knowledge(), max_parents=MAX_PARENTS)
    return [[cases.names[node] for node in arc] for arc in arcs_of(parents)]


def link_f1(network: Any, arcs: Iterable[Iterable[str]]) -> float:
    """F1 of the links between named nodes, whatever their direction."""
    true = {frozenset(network.variable(node).name() for node in arc) for arc in network.arcs()}
    found = {frozenset(arc) for arc in arcs}
    return 2 * len(true & found) / (len(true) + len(found))
