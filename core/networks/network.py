"""A discrete Bayesian network: named nodes and states, and a probability table for each node."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from graphlib import TopologicalSorter
from typing import TYPE_CHECKING, Self

import numpy as np

from core.execution.deferred import networkx

if TYPE_CHECKING:
    from networkx import DiGraph

# A node is its place in the network's ``names``.
Parents = tuple[tuple[int, ...], ...]
Arc = tuple[int, int]  # parent, child


@dataclass(frozen=True, eq=False)
class Family:
    child: int
    parents: tuple[int, ...]
    table: np.ndarray  # (parent states..., child states): P(child | parents), which may be zero

    @property
    def nodes(self) -> tuple[int, ...]:
        return (*self.parents, self.child)


@dataclass(frozen=True, eq=False)
class Network:
    """Node ``i`` has ``names[i]``, ``states[i]`` and ``families[i]``."""

    names: tuple[str, ...]
    states: tuple[tuple[str, ...], ...]
    families: tuple[Family, ...]

    @property
    def parents(self) -> Parents:
        return tuple(family.parents for family in self.families)

    @property
    def n_states(self) -> list[int]:
        return [len(labels) for labels in self.states]

    def with_table(self, node: int, table: np.ndarray) -> Self:
        families = list(self.families)
        families[node] = replace(families[node], table=table.reshape(families[node].table.shape))
        return replace(self, families=tuple(families))


def arcs_of(parents: Parents) -> list[Arc]:
    return [(parent, child) for child, of_child in enumerate(parents) for parent in of_child]


def graph_of(nodes: int, arcs: Iterable[Arc]) -> "DiGraph":
    graph = networkx.DiGraph()
    graph.add_nodes_from(range(nodes))
    graph.add_edges_from(arcs)
    return graph


def parents_first(parents: Parents) -> list[int]:
    """Raises ``ValueError`` if the arcs form a cycle."""
    return list(TopologicalSorter(dict(enumerate(parents))).static_order())


def markov_blanket(parents: Parents, node: int) -> set[int]:
    """Parents, children and the children's other parents: once known, nothing else matters."""
    families = ({child, *of_child} for child, of_child in enumerate(parents))
    return set().union(*(family for family in families if node in family)) - {node}
