"""What an expert lays down before a search: tiers, and arcs that must or must not be there."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations, product

import numpy as np

from core.execution.deferred import networkx
from core.messages.errors import InputError
from core.networks.network import Arc


@dataclass(frozen=True, kw_only=True)
class Knowledge:
    """Nodes are numbers. No arc goes back to an earlier tier; a node in no tier is free.

    ``first`` precedes every node, but for those that the tiers or required arcs put before it
    and those that share its tier.
    """

    first: int | None = None
    tiers: tuple[tuple[int, ...], ...] = ()
    required: tuple[Arc, ...] = ()
    forbidden: tuple[Arc, ...] = ()

    def precedence(self, nodes: int) -> np.ndarray:
        """(nodes, nodes) booleans: whether every order has the row's node before the column's."""
        if set(self.required) & set(self.forbidden):
            raise InputError("An arc is both required and forbidden. Remove one of the two.")
        if not networkx.is_directed_acyclic_graph(networkx.DiGraph(self.required)):
            raise InputError("The required arcs form a cycle. Remove one of them.")
        placed = [node for tier in self.tiers for node in tier]
        if len(placed) > len(set(placed)):
            raise InputError("A column is in two tiers. Keep it in one.")

        precedes = np.zeros((nodes, nodes), bool)
        for earlier, later in combinations(self.tiers, 2):
            for pair in product(earlier, later):
                precedes[pair] = True
        for arc in self.required:
            precedes[arc] = True
        _close(precedes)
        if precedes.diagonal().any():
            raise InputError("A required arc goes back to an earlier tier. Change one of the two.")

        if self.first is not None:
            peers = next((tier for tier in self.tiers if self.first in tier), (self.first,))
            follows = [
                node
                for node in range(nodes)
                if node not in peers and not precedes[node, list(peers)].any()
            ]
            precedes[self.first, follows] = True
            _close(precedes)
        return precedes

    def renumbered(self, number: Sequence[int]) -> "Knowledge":
        """The same knowledge, once node ``n`` is called ``number[n]``."""
        return Knowledge(
            first=None if self.first is None else number[self.first],
            tiers=tuple(tuple(number[node] for node in tier) for tier in self.tiers),
            required=tuple((number[parent], number[child]) for parent, child in self.required),
            forbidden=tuple((number[parent], number[child]) for parent, child in self.forbidden),
        )


def conforming(order: Sequence[int], precedes: np.ndarray) -> list[int]:
    """``order``, with whatever must precede a node moved up to just before it."""
    placed: dict[int, None] = {}

    def place(node: int) -> None:
        if node not in placed:
            for earlier in nodes[precedes[nodes, node]].tolist():
                place(earlier)
            placed[node] = None

    nodes = np.asarray(order)
    for node in nodes.tolist():
        place(node)
    return list(placed)


def _close(precedes: np.ndarray) -> None:
    """Warshall's transitive closure, in place."""
    for middle in np.flatnonzero(precedes.any(axis=0) & precedes.any(axis=1)):
        precedes |= np.outer(precedes[:, middle], precedes[middle])
