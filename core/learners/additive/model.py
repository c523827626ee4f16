"""Log-odds that are a sum of smooth curves, one for each number, and of each category's effect."""

from typing import Self

import numpy as np

from core.data.records import Array, Record
from core.learners.base_rate import of_scores
from core.learners.design_model import DesignModel
from core.learners.paths import Paths

_MOST_STEPS = 6  # in one curve
_STEPS_IN_ALL = 400  # on a wide table, each curve gets fewer
_TAIL = 0.01


class Basis(Record):
    """The terms: one, each input as it is, and then smooth steps that bend the numbers' lines."""

    inputs: Array  # (steps,): which input each step is of
    centres: Array
    widths: Array

    @classmethod
    def fit(cls, design: np.ndarray) -> Self:
        """Each step spans an equal share of the recorded values."""
        recorded = (column[~np.isnan(column)] for column in design.T)
        numbers = {at: values for at, values in enumerate(recorded) if len(np.unique(values)) > 2}
        steps = int(np.clip(_STEPS_IN_ALL // max(len(numbers), 1), 1, _MOST_STEPS))
        inputs: list[int] = []
        centres: list[float] = []
        widths: list[float] = []
        for at, values in numbers.items():
            edges = np.unique(
                np.quantile(values, np.linspace(0, 1, steps + 1).clip(_TAIL, 1 - _TAIL))
            )
            if len(edges) < min(steps + 1, 3):  # nearly all the values are equal
                edges = np.linspace(values.min(), values.max(), 3)
            inputs += [at] * (len(edges) - 1)
            centres += list((edges[:-1] + edges[1:]) / 2)
            widths += list(np.diff(edges))
        return cls(inputs=np.array(inputs, int), centres=np.array(centres), widths=np.array(widths))

    def terms(self, design: np.ndarray) -> np.ndarray:
        """(rows, inputs) -> (rows, terms)."""
        steps = np.tanh((design[:, self.inputs.astype(int)] - self.centres) / self.widths)
        return np.hstack([np.ones((len(design), 1)), design, steps])

    def owners(self, of_inputs: np.ndarray) -> np.ndarray:
        """For each term, the position of its column; -1 for the constant."""
        return np.concatenate([[-1], of_inputs, of_inputs[self.inputs.astype(int)]])


class Curve(Record):
    """What one predictor adds to the log-odds, where the average patient's adds nothing."""

    name: str
    levels: tuple[str, ...] = ()
    values: Array  # (points,): of a number, or the places of the levels
    log_odds: Array  # (points, outputs)
    errors: Array  # their standard errors
    importance: float  # the SD of what it adds, over the patients


class AdditiveModel(DesignModel):
    basis: Basis
    weights: Array  # (terms, outputs): one for each seen class, or just the second of two
    unseen: Array
    curves: tuple[Curve, ...] = ()  # only for drawing

    def of_design(self, design: np.ndarray) -> np.ndarray:
        return of_scores(self.basis.terms(design) @ self.weights, self.unseen)[None]

    def risks_along(self, paths: Paths, event: int) -> np.ndarray:
        """Each term changes once on a path, so the curves are only worked out at its two ends."""
        inputs = self.basis.owners(np.arange(paths.turns.shape[1]))
        starts, ends = self.basis.terms(paths.starts), self.basis.terms(paths.ends)
        scores = Paths(starts, ends, paths.turns[:, inputs], paths.stages).sums(self.weights)
        chances = of_scores(scores.reshape(-1, scores.shape[2]), self.unseen)
        return chances[:, event].reshape(scores.shape[:2])
