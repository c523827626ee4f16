"""Nodes as any format declares them, and the network that they make."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import prod

import numpy as np

from core.messages.errors import InputError
from core.messages.wording import quote
from core.networks.estimation import as_table
from core.networks.kernel import MAX_TABLE_CELLS
from core.networks.network import Family, Network, parents_first

MAX_NODES = 250
_ROUNDING = 0.02  # how far a row of typed probabilities may be from adding up to one

States = Mapping[str, Sequence[str]]  # of each node, by its name


@dataclass(frozen=True)
class Definition:
    name: str
    parents: Sequence[str]
    table: np.ndarray  # of any shape. The node's states vary fastest, and then its last parent's


def numbers(text: str) -> np.ndarray:
    return np.array(text.replace(",", " ").split(), float)


def table_shape(name: str, parents: Sequence[str], states: States) -> list[int]:
    shape = [len(states[node]) for node in (*parents, name)]
    if prod(shape) > MAX_TABLE_CELLS:
        raise InputError(f"The table of {quote(name)} has over {MAX_TABLE_CELLS:,} cells.")
    return shape


def check_size(states: States) -> None:
    if not 1 < len(states) <= MAX_NODES:
        raise InputError(f"A network needs 2 to {MAX_NODES} nodes, and this has {len(states):,}.")


def checked_table(table: np.ndarray, node: str) -> np.ndarray:
    """Probabilities as a person typed them, scaled so that each row adds up to exactly one."""
    if not (table >= 0).all() or (abs(table.sum(axis=-1) - 1) > _ROUNDING).any():
        raise InputError(
            f"In the table of {quote(node)}, each row must hold probabilities that add up to 100%."
        )
    return as_table(table)


def network_of(states: States, definitions: Sequence[Definition]) -> Network:
    """Raises ``ValueError`` or ``LookupError`` if the nodes do not fit together."""
    names = tuple(states)
    if sorted(each.name for each in definitions) != sorted(names):
        raise ValueError("each node takes one table")
    families: list[Family] = []
    for each in sorted(definitions, key=lambda each: names.index(each.name)):
        if any(len(set(own)) < len(own) for own in (each.parents, states[each.name])):
            raise ValueError("a parent or a state is listed twice")
        table = each.table.reshape(table_shape(each.name, each.parents, states))
        parents = tuple(map(names.index, each.parents))
        families.append(Family(len(families), parents, checked_table(table, each.name)))
    network = Network(names, tuple(map(tuple, states.values())), tuple(families))
    parents_first(network.parents)  # refuses a cycle
    return network
