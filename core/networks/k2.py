"""The K2 search and score of Cooper and Herskovits (Machine Learning 1992;9:309)."""

from collections.abc import Iterable, Sequence
from math import prod

import numpy as np
from scipy.special import gammaln

from core.messages.errors import InputError
from core.networks.kernel import MAX_TABLE_CELLS, Scorer
from core.networks.network import Arc, Parents


def count_family(codes: np.ndarray, n_states: Sequence[int], family: Sequence[int]) -> np.ndarray:
    """The joint counts of ``family``, over the rows where all of its members are known."""
    shape = [n_states[node] for node in family]
    return np.bincount(_cells(codes, n_states, family), minlength=prod(shape)).reshape(shape)


def local_score(
    codes: np.ndarray, n_states: Sequence[int], child: int, parents: Sequence[int]
) -> float:
    """The child's score alone, plus what its parents gain on the rows where they are known.

    Without blanks this is the K2 score. With blanks the plain score would favour any parent
    that is often unknown, since fewer rows always score higher.
    """
    states = n_states[child]
    cells = _cells(codes, n_states, [*parents, child])
    gain = _k2_score(cells, states) - _k2_score(cells % states, states)
    return _k2_score(_cells(codes, n_states, [child]), states) + gain


def learn_parents(
    codes: np.ndarray,
    n_states: Sequence[int],
    orders: np.ndarray,
    *,
    samples: np.ndarray | None = None,
    max_parents: int = 18,
    max_cells: int = MAX_TABLE_CELLS,
    any_candidate: bool = False,
    forbidden: Iterable[Arc] = (),
    required: Iterable[Arc] = (),
) -> list[Parents]:
    """Run K2 once for each order, and return each node's parents in the order they were added.

    Parameters
    ----------
    codes : (rows, nodes) integers, -1 where unknown.
    orders : (networks, nodes). A node's candidates come before it; ties go to the earliest.
    samples : (networks, rows) booleans, the rows of each network. By default, all.
    max_cells : No parent is added that would make the child's table larger.
    any_candidate : Offer each node every other node. The result may then have cycles.
    forbidden, required : (parent, child) pairs. Required arcs must agree with every order.
    """
    nodes = len(n_states)
    allowed = ~np.eye(nodes, dtype=bool)  # [child, parent]
    for parent, child in forbidden:
        allowed[child, parent] = False
    needed = required_parents(required, n_states)

    structures = []
    for network, order in enumerate(np.asarray(orders, np.int64)):
        scorer = Scorer(codes if samples is None else codes[samples[network]], n_states)
        parents: list[tuple[int, ...]] = [()] * nodes
        for place, child in enumerate(order.tolist()):
            offered = order if any_candidate else order[:place]
            parents[child] = scorer.k2_parents(
                child, needed[child], offered[allowed[child][offered]], max_parents, max_cells
            )
        structures.append(tuple(parents))
    return structures


def required_parents(required: Iterable[Arc], n_states: Sequence[int]) -> list[list[int]]:
    parents: list[list[int]] = [[] for _ in n_states]
    for parent, child in sorted(set(required)):
        parents[child].append(parent)
        if prod(int(n_states[node]) for node in (child, *parents[child])) > MAX_TABLE_CELLS:
            raise InputError("The required arcs make a table too large to hold. Require fewer.")
    return parents


def _cells(codes: np.ndarray, n_states: Sequence[int], family: Sequence[int]) -> np.ndarray:
    """Each row's place in the family's flattened table. Rows with a blank there are left out."""
    cells, is_known = np.zeros(len(codes), np.intp), np.ones(len(codes), bool)
    for node in family:
        cells = cells * n_states[node] + codes[:, node]
        is_known &= codes[:, node] >= 0
    return cells[is_known]


def _k2_score(cells: np.ndarray, states: int) -> float:
    """Each parent combination j that occurs adds ln (r-1)! - ln (N_j+r-1)! + sum_k ln N_jk!."""
    counts = np.unique_counts(cells).counts
    totals = np.unique_counts(cells // states).counts
    return float(np.sum(gammaln(states) - gammaln(totals + states)) + gammaln(counts + 1).sum())
