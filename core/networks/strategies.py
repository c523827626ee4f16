"""The paper's four ways to offer candidate parents. The class is always the last node."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, partial
from time import perf_counter

import numpy as np

from core.execution.deferred import networkx
from core.networks.k2 import learn_parents, local_score
from core.networks.merits import MERITS, averaged_merits, ranking
from core.networks.network import Arc, Parents, arcs_of, graph_of

ALL_CANDIDATES = "all_candidates"
STRATEGIES = {
    "given": "Column order",
    "information_gain": "Information gain",
    "chi_square": "Chi-square",
    ALL_CANDIDATES: "Every node a candidate",
}
PAPER_MAX_PARENTS = 18


@dataclass(frozen=True, eq=False)
class Search:
    """``parents`` may have cycles under the fourth strategy; ``acyclic`` never does."""

    parents: Parents
    acyclic: Parents
    local_scores: np.ndarray
    seconds: float  # ranking and search

    @property
    def score(self) -> float:
        return float(self.local_scores.sum())

    def nodes_better_than(self, other: "Search") -> int:
        return int(np.sum(self.local_scores > other.local_scores + 1e-8))


def search(
    codes: np.ndarray,
    n_states: Sequence[int],
    strategy: str,
    *,
    max_parents: int = PAPER_MAX_PARENTS,
    seed: int = 0,
) -> Search:
    if strategy not in STRATEGIES:
        raise ValueError(f"strategy must be one of {list(STRATEGIES)}, not {strategy!r}")
    started = perf_counter()
    order = np.arange(len(n_states))
    if strategy in MERITS:
        order[:-1] = ranking(averaged_merits(codes, n_states, strategy, seed=seed))
    [parents] = learn_parents(
        codes,
        n_states,
        order[None],
        max_parents=max_parents,
        any_candidate=strategy == ALL_CANDIDATES,
    )
    seconds = perf_counter() - started
    scores = np.array([local_score(codes, n_states, *family) for family in enumerate(parents)])
    return Search(parents, break_cycles(codes, n_states, parents), scores, seconds)


def break_cycles(codes: np.ndarray, n_states: Sequence[int], parents: Parents) -> Parents:
    """From each cycle, drop the arc whose loss costs the least score."""
    kept = list(parents)
    graph = graph_of(len(parents), arcs_of(parents))
    score = cache(partial(local_score, codes, n_states))

    def without(parent: int, child: int) -> tuple[int, ...]:
        return tuple(other for other in kept[child] if other != parent)

    def cost(arc: Arc) -> float:
        parent, child = arc
        return round(score(child, kept[child]) - score(child, without(parent, child)), 8)

    while not networkx.is_directed_acyclic_graph(graph):
        parent, child = min(sorted(networkx.find_cycle(graph)), key=cost)
        kept[child] = without(parent, child)
        graph.remove_edge(parent, child)
    return tuple(kept)
