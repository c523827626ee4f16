"""A search over orders of the nodes, which K2 takes as given.

In any order, a node's parents are grown from the nodes before it and then pruned. Two kinds of step
change the order: a node moves to its best place (Andrews and others, NeurIPS 2023), and an arc is
turned round (the "tuck" of Lam, Andrews and Ramsey, UAI 2022). Sets of nodes are bit masks.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from math import prod
from typing import NamedTuple

import numpy as np

from core.networks.k2 import required_parents
from core.networks.kernel import Scorer
from core.networks.knowledge import Knowledge, conforming
from core.networks.network import Parents

ARC_PENALTY = 2.0  # off the log score: before any data, an arc is e² times less likely than none
MAX_CELLS = 2**12  # in a table. Larger ones would be mostly empty, and fill the memory
_TIE = 1e-6


def search_orders(
    codes: np.ndarray,
    n_states: Sequence[int],
    knowledge: Knowledge,
    *,
    max_parents: int,
    sample_size: float,
) -> Parents:
    """Each node's parents in the best order found. Only ties depend on the nodes' numbers.

    The score is BDeu with this ``sample_size``, less a penalty for each arc.
    """
    scorer = Scorer(codes, n_states)
    precedes = knowledge.precedence(len(n_states))
    allowed = ~precedes  # [child, parent]
    for parent, child in knowledge.forbidden:
        allowed[child, parent] = False
    choosers = [
        _Chooser(scorer, child, required, allowed[child], max_parents, sample_size)
        for child, required in enumerate(required_parents(knowledge.required, n_states))
    ]
    strengths = [round(chooser.strength, 6) for chooser in choosers]
    start = sorted(range(len(n_states)), key=lambda node: -strengths[node])
    order = _Order(conforming(start, precedes), choosers, precedes)
    order.climb()
    return tuple(tuple(sorted(choice.parents)) for choice in order.choices)


class _ParentSet(NamedTuple):
    parents: tuple[int, ...]
    score: float  # over that of the required parents alone
    depends_on: int  # the nodes that would change the choice by joining or leaving the candidates


@dataclass(slots=True)
class _Step:
    """A set of parents, with the further parents that would raise its score, best first."""

    parents: tuple[int, ...]
    gains: dict[int, float]
    following: dict[int, "_Step"] = field(default_factory=dict)
    pruned: tuple[tuple[int, ...], float] | None = None


@dataclass(eq=False)
class _Chooser:
    """Chooses one node's parents among any candidates, and scores no parent set twice."""

    _scorer: Scorer
    _child: int
    _required: Sequence[int]
    _allowed: np.ndarray
    _max_parents: int
    _sample_size: float

    def __post_init__(self) -> None:
        self._steps: dict[frozenset[int], _Step] = {}
        self._root = self._step(tuple(self._required))

    @property
    def strength(self) -> float:
        return sum(self._root.gains.values())

    def choose(self, candidates: int) -> _ParentSet:
        step = self._root
        score = 0.0
        depends_on = 0
        while True:
            for parent in step.gains:
                depends_on |= 1 << parent
                if candidates >> parent & 1:
                    break
            else:
                break
            score += step.gains[parent]
            if parent not in step.following:
                step.following[parent] = self._step((*step.parents, parent))
            step = step.following[parent]
        if step.pruned is None:
            step.pruned = self._prune(step.parents)
        parents, gain = step.pruned
        return _ParentSet(parents, score + gain, depends_on)

    def _step(self, parents: tuple[int, ...]) -> _Step:
        key = frozenset(parents)
        if key not in self._steps:
            self._steps[key] = _Step(parents, self._worthwhile(parents))
        return self._steps[key]

    def _worthwhile(self, parents: tuple[int, ...]) -> dict[int, float]:
        if len(parents) >= self._max_parents:
            return {}
        n_states = self._scorer.n_states
        room = MAX_CELLS // prod(n_states[node] for node in (self._child, *parents))
        gains = self._scorer.bdeu_gains(self._child, parents, self._sample_size)
        found = {
            node: float(gains[node]) - ARC_PENALTY
            for node in (gains > ARC_PENALTY).nonzero()[0].tolist()
            if self._allowed[node] and n_states[node] <= room
        }
        return dict(sorted(found.items(), key=lambda item: -round(item[1], 6)))

    def _prune(self, parents: tuple[int, ...]) -> tuple[tuple[int, ...], float]:
        """Drop the parents that later ones made needless. Returns the rest, and the gain."""
        total = 0.0
        while True:
            gains = {}
            for parent in parents[len(self._root.parents) :]:
                others = tuple(other for other in parents if other != parent)
                if parent not in self._step(others).gains:
                    worth = self._scorer.bdeu_gains(self._child, others, self._sample_size)[parent]
                    gains[parent] = ARC_PENALTY - worth
            if not gains:
                return parents, total
            worst = max(gains, key=gains.__getitem__)
            total += gains[worst]
            parents = tuple(other for other in parents if other != worst)


class _Order:
    """An order of the nodes, with each node's choice of parents in it."""

    def __init__(self, nodes: list[int], choosers: list[_Chooser], precedes: np.ndarray) -> None:
        self._choosers = choosers
        self._must_follow = [set(np.flatnonzero(earlier).tolist()) for earlier in precedes.T]
        self._is_fixed = (precedes | precedes.T).tolist()
        self._before = [0] * len(nodes)
        self.choices = [chooser.choose(0) for chooser in choosers]
        self._rearrange(nodes)

    def climb(self) -> None:
        """Turn arcs and move nodes, until a whole round raises the score no further."""
        while True:
            start = self._score()
            for child in self._nodes:
                for parent in self.choices[child].parents:
                    self._turn(parent, child)
            for node in self._nodes:
                self._move(node)
            if self._score() < start + _TIE:
                return

    def _score(self) -> float:
        return sum(choice.score for choice in self.choices)

    def _rearrange(self, nodes: list[int]) -> None:
        self._nodes = nodes
        before = 0
        for node in nodes:
            if (before ^ self._before[node]) & self.choices[node].depends_on:
                self.choices[node] = self._choosers[node].choose(before)
            self._before[node] = before
            before |= 1 << node

    def _turn(self, parent: int, child: int) -> None:
        """Bring the child and its ancestors in front of the parent, unless that lowers the score.

        A turn that leaves the score as it was is kept, since it often opens the way to a gain.
        """
        if parent not in self.choices[child].parents:
            return
        start = self._nodes.index(parent)
        end = self._nodes.index(child) + 1
        stays = [parent]
        moves = [child]
        needed = set(self.choices[child].parents) | self._must_follow[child]
        for node in reversed(self._nodes[start + 1 : end - 1]):
            if node in needed:
                moves.insert(0, node)
                needed.update(self.choices[node].parents, self._must_follow[node])
            else:
                stays.insert(1, node)
        if any(parent in self._must_follow[node] for node in moves):
            return
        score = self._score()
        saved = self._nodes, self._before.copy(), self.choices.copy()
        self._rearrange(self._nodes[:start] + moves + stays + self._nodes[end:])
        if self._score() < score - _TIE:
            self._nodes, self._before, self.choices = saved

    def _move(self, node: int) -> None:
        place = self._nodes.index(node)
        gain_back, back = self._best_passing(node, self._nodes[:place][::-1])
        gain_forward, forward = self._best_passing(node, self._nodes[place + 1 :])
        if back or forward:
            others = [other for other in self._nodes if other != node]
            is_forward = not back or gain_forward > gain_back + _TIE
            others.insert(place + forward if is_forward else place - back, node)
            self._rearrange(others)

    def _best_passing(self, node: int, others: list[int]) -> tuple[float, int]:
        """The most that ``node`` gains by passing the first few of ``others``, and how many."""
        choice = self.choices[node]
        before = self._before[node]
        gain = best_gain = 0.0
        best_count = 0
        for count, other in enumerate(others, 1):
            if self._is_fixed[node][other]:
                break
            before ^= 1 << other
            if choice.depends_on >> other & 1:
                gain -= choice.score
                choice = self._choosers[node].choose(before)
                gain += choice.score
            if self.choices[other].depends_on >> node & 1:
                gain += self._choosers[other].choose(self._before[other] ^ 1 << node).score
                gain -= self.choices[other].score
            if gain > best_gain + _TIE:
                best_gain = gain
                best_count = count
        return best_gain, best_count
