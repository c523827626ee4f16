"""Exact posteriors for many patients at once."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from math import prod
from weakref import WeakKeyDictionary

import numpy as np

from core.messages.errors import InputError
from core.messages.wording import count, listing, quote
from core.networks.elimination import Room, Tables, eliminate
from core.networks.network import Family, Network, parents_first

MAX_FACTOR_CELLS = 2**23
_SPARE_VALUES = (2**16, 2**25)  # for the sums: what most patients need, and the most there is
_LAYOUTS: WeakKeyDictionary[Network, Tables] = WeakKeyDictionary()


def posteriors(networks: Iterable[Network], codes: np.ndarray, target: int) -> Iterator[np.ndarray]:
    """For each network, P(target | the row's known nodes), of shape (rows, target states).

    ``codes`` is (rows, nodes) with -1 for unknown. The target's own column is ignored.
    """
    findings = np.array(codes, np.int16, order="C")
    findings[:, target] = -1
    room = Room.for_nodes(findings.shape[1])
    for network in networks:
        weights = _weights(network, room, findings, int(target))
        totals = weights.sum(axis=1, keepdims=True)
        if not totals.all():
            raise _impossible(network, findings[totals[:, 0] == 0], int(target))
        yield weights / totals


def average_posterior(networks: Sequence[Network], codes: np.ndarray, target: int) -> np.ndarray:
    return np.asarray(sum(posteriors(networks, codes, target))) / len(networks)


def marginals(network: Network, evidence: Mapping[int, int]) -> list[np.ndarray]:
    """Every node's probabilities, given node -> state."""
    codes = np.full((1, len(network.names)), -1, np.int16)
    codes[0, list(evidence)] = list(evidence.values())
    found = []
    for node, states in enumerate(network.n_states):
        [given_the_rest] = average_posterior([network], codes, node)
        if node in evidence and given_the_rest[evidence[node]] == 0:
            raise _impossible(network, codes, node)
        found.append(np.eye(states)[evidence[node]] if node in evidence else given_the_rest)
    return found


def plan_elimination(
    families: Iterable[Family], hidden: Iterable[int], kept: int
) -> tuple[list[int], int]:
    """An order that always makes the smallest factor next, and the largest factor's size."""
    linked: dict[int, set[int]] = {node: set() for node in hidden}
    sizes: dict[int, int] = {}
    for family in families:
        sizes.update(zip(family.nodes, family.table.shape, strict=True))
        scope = {node for node in family.nodes if node in linked or node == kept}
        for node in scope - {kept}:
            linked[node] |= scope
    order, largest = [], 1
    while linked:
        size, node = min((prod(sizes[n] for n in scope), node) for node, scope in linked.items())
        scope = linked.pop(node) - {node}
        for other in scope - {kept}:
            linked[other] = (linked[other] | scope) - {node}
        order.append(node)
        largest = max(largest, size)
    return order, largest


def _impossible(network: Network, rows: np.ndarray, target: int) -> InputError:
    """Names the columns of the first row that cannot go together, but none of its values."""
    findings = rows[:1].copy()
    room = Room.for_nodes(len(network.names))
    for node in np.flatnonzero(findings[0] >= 0):
        state, findings[0, node] = findings[0, node], -1
        if node == target or _is_possible(network, room, findings, target):
            findings[0, node] = state
    names = listing([quote(network.names[node]) for node in np.flatnonzero(findings[0] >= 0)])
    whose = "These findings" if len(rows) == 1 else f"The findings of {count(len(rows), 'row')}"
    return InputError(
        f"{whose} are impossible in this network: its tables give a probability of zero to what "
        f"was found in {names}. Check the findings, or change those zeros."
    )


def _is_possible(network: Network, room: Room, findings: np.ndarray, target: int) -> bool:
    others = findings.copy()
    others[0, target] = -1
    [weights] = _weights(network, room, others, target)
    return bool(weights.any() if findings[0, target] < 0 else weights[findings[0, target]])


def _weights(network: Network, room: Room, findings: np.ndarray, target: int) -> np.ndarray:
    for spare in _SPARE_VALUES:
        weights = np.ones((len(findings), len(network.states[target])))
        if eliminate(_tables(network, spare), room, findings, target, MAX_FACTOR_CELLS, weights):
            return weights
    raise InputError(
        "The network is too large to sum over this many unknown findings. Allow each node "
        "fewer parents, or leave out columns that are mostly blank or have many levels."
    )


def _tables(network: Network, spare: int) -> Tables:
    """With values of its own, since the sums are written after them."""
    if network not in _LAYOUTS:
        _LAYOUTS[network] = _layout(network)
    layout = _LAYOUTS[network]
    values = np.empty(layout.start[-1] + spare)
    tables = [family.table for family in network.families]
    np.concatenate(tables, axis=None, out=values[: layout.start[-1]])
    return layout._replace(values=values)


def _layout(network: Network) -> Tables:
    families = network.families
    sizes = [len(family.nodes) for family in families]
    members = np.zeros((len(families), max(sizes)), np.int64)
    for child, family in enumerate(families):
        members[child, : sizes[child]] = family.nodes
    return Tables(
        n_states=np.array(network.n_states),
        upwards=np.array(parents_first(network.parents)[::-1]),
        family_size=np.array(sizes),
        family=members,
        start=np.cumsum([0, *(family.table.size for family in families)]),
        values=np.empty(0),
    )
