"""Boosted trees as plain arrays, which are stored and scored without the library."""

from functools import cached_property
from typing import Self

import numpy as np
from pydantic import model_validator

from core.data.records import Array, Record
from core.networks.compiled import compiled

_ROWS_AT_ONCE = 64


class Forest(Record):
    """The nodes of all trees in one list. A leaf is its own child."""

    roots: Array  # (rounds, outputs)
    feature: Array
    threshold: Array  # a greater value goes to the second child
    children: Array  # (nodes, 2)
    value: Array
    baseline: Array  # (outputs,)
    depth: int

    def scores(self, design: np.ndarray) -> np.ndarray:
        """(rows, outputs)."""
        if self.feature.max() >= design.shape[1]:
            raise ValueError("a tree asks for an input that is not there")
        scores = np.tile(self.baseline.astype(float), (len(design), 1))
        reached = np.empty(_ROWS_AT_ONCE, np.uint32)
        _add_leaves(np.ascontiguousarray(design), self.depth, reached, scores, *self._arrays)
        return scores

    @cached_property
    def _arrays(self) -> tuple[np.ndarray, ...]:
        """Unsigned numbers spare the compiled walk its tests for a negative index."""
        numbers = (of.astype(np.uint32) for of in (self.roots, self.feature, self.children))
        return *numbers, self.threshold, self.value

    @model_validator(mode="after")
    def _leads_only_to_its_nodes(self) -> Self:
        """The compiled walk checks no bounds."""
        nodes = len(self.value)
        if not (
            self.feature.shape == self.threshold.shape == self.value.shape == (nodes,)
            and self.children.shape == (nodes, 2)
            and self.roots.shape[1:] == self.baseline.shape == (self.baseline.size,)
            and all(
                numbers.dtype.kind == "i" and numbers.min() >= 0
                for numbers in (self.roots, self.children, self.feature)
            )
            and max(self.roots.max(), self.children.max(), self.depth) < nodes
        ):
            raise ValueError("the trees do not fit their nodes")
        return self


@compiled
def _add_leaves(
    design: np.ndarray,
    depth: int,
    reached: np.ndarray,
    scores: np.ndarray,
    roots: np.ndarray,
    feature: np.ndarray,
    children: np.ndarray,
    threshold: np.ndarray,
    value: np.ndarray,
) -> None:
    """Rows go down a tree side by side, so that none waits for the memory that another reads."""
    for first in range(0, len(design), len(reached)):
        rows = design[first : first + len(reached)]
        for tree in range(roots.shape[0]):
            for output in range(roots.shape[1]):
                for row in range(len(rows)):
                    reached[row] = roots[tree, output]
                for _ in range(depth):
                    for row in range(len(rows)):
                        node = reached[row]
                        is_greater = rows[row, feature[node]] > threshold[node]
                        reached[row] = children[node, np.uint32(is_greater)]
                for row in range(len(rows)):
                    scores[first + row, output] += value[reached[row]]
