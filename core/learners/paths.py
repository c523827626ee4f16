"""For a patient's reasons: paths from typical patients to this one, a variable at a time."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import compress
from typing import Self

import numpy as np
import pandas as pd

from core.data.frames import known_in
from core.learners.coding import Coding
from core.learners.fitted import Explanation, adding_up_to, mean_steps, random_turns

PATHS = 128
_CELLS_PER_BATCH = 100_000


@dataclass(frozen=True)
class Paths:
    """At stage s, the inputs whose turn is below s have their end's value."""

    starts: np.ndarray  # (paths, inputs)
    ends: np.ndarray
    turns: np.ndarray
    stages: int

    @classmethod
    def between(cls, starts: np.ndarray, ends: np.ndarray, turns: np.ndarray, stages: int) -> Self:
        """``starts`` and ``ends`` are each one row, or a Gaussian's completions of one."""
        return cls(_in_pairs(starts), _in_pairs(ends), turns, stages)

    def in_single_precision(self) -> Self:
        starts, ends = self.starts.astype(np.float32), self.ends.astype(np.float32)
        return replace(self, starts=starts, ends=ends)

    def split(self, parts: int) -> list["Paths"]:
        """Opposite paths stay together."""
        pairs = np.array_split(np.arange(len(self.turns)).reshape(-1, 2), parts)
        return [
            Paths(self.starts[own], self.ends[own], self.turns[own], self.stages)
            for own in map(np.ravel, pairs)
        ]

    def through(self, predict: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
        """(paths, stages) of ``predict``, which takes (rows, inputs) and gives (rows,)."""
        batches = min(self.stages, 1 + self.stages * self.turns.size // _CELLS_PER_BATCH)
        outputs = []
        for stages in np.array_split(np.arange(self.stages), batches):
            rows = np.where(self.turns < stages[:, None, None], self.ends, self.starts)
            outputs.append(predict(rows.reshape(-1, rows.shape[2])))
        return np.concatenate(outputs).reshape(self.stages, -1).T

    def sums(self, weights: np.ndarray) -> np.ndarray:
        """(paths, stages, outputs): the inputs times (inputs, outputs) ``weights``."""
        steps = np.zeros((len(self.turns), self.stages, weights.shape[1]))
        steps[:, 0] = self.starts @ weights
        places = np.arange(len(steps))[:, None], self.turns + 1
        np.add.at(steps, places, (self.ends - self.starts)[..., None] * weights)
        return steps.cumsum(axis=1)


def reasons_along(
    figures: Callable[[Paths], np.ndarray],
    coding: Coding,
    typical: np.ndarray,
    patient: np.ndarray,
    row: pd.DataFrame,
    span: tuple[float, float],
) -> Explanation:
    """Sampled Shapley values, which lead from the first figure of ``span`` to the second."""
    names, known = [entry.name for entry in coding.inputs], known_in(row)
    is_known = np.array([name in known for name in names])
    blanks = int(is_known.sum())  # all the blank values together are the last player
    player = np.where(is_known, np.cumsum(is_known) - 1, blanks)
    turns = random_turns(PATHS, blanks + 1)
    paths = Paths.between(typical, patient, turns[:, player[coding.owners]], blanks + 2)
    start, end = span
    *effects, unknown = adding_up_to(end - start, mean_steps(figures(paths), turns))
    return Explanation(start, dict(zip(compress(names, is_known), effects, strict=True)), unknown)


def _in_pairs(points: np.ndarray) -> np.ndarray:
    """Each point beside its opposite, so that their pulls cancel in any share of the paths."""
    pairs = np.stack(np.split(points, 2), axis=1) if len(points) > 1 else points
    return np.resize(pairs, (PATHS, points.shape[1]))
