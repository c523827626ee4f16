"""Gradient-boosted trees for a number."""

import numpy as np

from core.data.folds import INNER_FOLDS
from core.data.records import Record
from core.learners.boosting import Booster, Shape, Stopping
from core.learners.completed import BLANKS_METHOD
from core.learners.forest import Forest
from core.learners.regression.base import MeasuredSample, Regressor
from core.learners.regression.fitted import DesignNumber
from core.learners.regression.flexible import SPREAD_METHOD, InnerFolds

_SHALLOW = Shape(depth=2, share=0.3, fewest=10, ridge=5)
DEEP = Shape(depth=4, share=0.3, fewest=10, ridge=5)
_RATE = 0.12
_STOPPING = Stopping(rounds=300, patience=8, tolerance=2e-4)


class Trees(Record):
    forests: tuple[Forest, ...]

    def of_design(self, design: np.ndarray) -> np.ndarray:
        return np.asarray(np.mean([forest.scores(design)[:, 0] for forest in self.forests], axis=0))


class TreesNumber(Trees, DesignNumber):
    """The mean of the inner folds' trees, which is steadier than one fit to all the rows."""


class BoostedRegression(Regressor[TreesNumber]):
    title = "Gradient boosting"
    stored = TreesNumber

    def learn(self, sample: MeasuredSample) -> TreesNumber:
        folds = InnerFolds(sample, self.random_state)
        best = min((Boosting(folds, shape) for shape in (_SHALLOW, DEEP)), key=lambda it: it.loss)
        return folds.model(TreesNumber, best.held_out(), forests=best.trees.forests)

    def methods(self) -> list[str]:
        return [
            "Gradient-boosted trees had their depth (2 or 4) and number chosen by squared error in "
            f"{INNER_FOLDS} inner folds, whose trees were averaged. {SPREAD_METHOD}",
            BLANKS_METHOD,
        ]


class SquaredError:
    def __init__(self, y: np.ndarray) -> None:
        self.y = y

    def baseline(self, rows: np.ndarray) -> np.ndarray:
        return self.y[rows].mean(keepdims=True)

    def at(self, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        errors = scores - self.y
        return errors[0] ** 2 / 2, errors, np.ones_like(errors)


class Boosting:
    """Trees of one shape, grown in each inner fold for as long as they help."""

    def __init__(self, folds: InnerFolds, shape: Shape) -> None:
        self.folds = folds
        design, loss = folds.design, SquaredError(folds.y)
        booster = Booster(design.draws[0], shape, _RATE, design.seed)
        forests, self.loss = booster.tried([(loss, *split) for split in design.splits], _STOPPING)
        self.trees = Trees(forests=forests)

    def held_out(self) -> np.ndarray:
        return self.folds.held_out([Trees(forests=(of,)).of_design for of in self.trees.forests])
