"""The additive model and the trees, joined by a weighted sum of their centres."""

import numpy as np
from pydantic import NonNegativeFloat

from core.data.folds import INNER_FOLDS
from core.execution.deferred import scipy
from core.learners.completed import BLANKS_METHOD
from core.learners.regression.additive import AdditiveFit, AdditiveRegression, Curves
from core.learners.regression.base import MeasuredSample, Regressor
from core.learners.regression.fitted import DesignNumber
from core.learners.regression.flexible import SPREAD_METHOD, InnerFolds
from core.learners.regression.trees import DEEP, BoostedRegression, Boosting, Trees

USUAL_WEIGHTS = 0.6, 0.4  # before the inner folds are seen
_WEIGHT_SD = 0.2


class CombinedNumber(DesignNumber):
    additive: Curves
    trees: Trees
    weights: tuple[NonNegativeFloat, NonNegativeFloat]

    @property
    def parts(self) -> dict[str, Curves | Trees]:
        return {AdditiveRegression.title: self.additive, BoostedRegression.title: self.trees}

    def of_design(self, design: np.ndarray) -> np.ndarray:
        return np.asarray(np.dot(self.weights, [p.of_design(design) for p in self.parts.values()]))


class CombinedRegression(Regressor[CombinedNumber]):
    title = "Combined model"
    stored = CombinedNumber

    def learn(self, sample: MeasuredSample) -> CombinedNumber:
        folds = InnerFolds(sample, self.random_state)
        additive = AdditiveFit(folds)
        # The additive model has the simple effects, so the trees look for interactions.
        boosting = Boosting(folds, DEEP)
        centres, unknown = np.stack([additive.held_out, boosting.held_out()], axis=-1)
        weights = _best_weights(centres, folds.y[folds.tested], folds.design.worth)
        return folds.model(
            CombinedNumber,
            np.array([centres @ weights, (np.sqrt(unknown) @ weights) ** 2]),
            additive=additive.curves,
            trees=boosting.trees,
            weights=tuple(weights),
        )

    def methods(self) -> list[str]:
        return [
            "The combined model was a weighted sum of two models: a regression on shrunk smooth "
            "curves, and gradient-boosted trees. The number of trees and the weights were chosen "
            f"by squared error in {INNER_FOLDS} inner folds, and the weights were shrunk toward "
            f"{USUAL_WEIGHTS[0]} and {USUAL_WEIGHTS[1]}. {SPREAD_METHOD}",
            BLANKS_METHOD,
        ]


def _best_weights(centres: np.ndarray, y: np.ndarray, worth: float) -> np.ndarray:
    """The most probable ones, given each part's held-out (rows, parts) centres."""
    pull = (y - centres @ USUAL_WEIGHTS).std() / np.sqrt(worth) / _WEIGHT_SD
    rows = np.vstack([centres, pull * np.eye(len(USUAL_WEIGHTS))])
    return np.asarray(scipy.optimize.nnls(rows, np.r_[y, pull * np.array(USUAL_WEIGHTS)])[0])
