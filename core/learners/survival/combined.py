"""The additive model and the trees, joined by a weighted sum of their log-odds at the horizon."""

import numpy as np
import pandas as pd

from core.data.folds import INNER_FOLDS
from core.data.follow_up import censoring_weights
from core.learners.combined import Pooled, best_weights
from core.learners.completed import BLANKS_METHOD
from core.learners.fitted import as_chances
from core.learners.survival.additive import AdditiveCox, AdditiveFit, AdditiveHazards
from core.learners.survival.base import REACH_METHOD, FollowedSample, SurvivalLearner
from core.learners.survival.fitted import FittedRisk
from core.learners.survival.tested import InnerFolds
from core.learners.survival.trees import DEEP, BoostedHazards, Boosting, TreeHazards

USUAL_WEIGHTS = 0.7, 0.3  # before the inner folds are seen: events are mostly too few for trees


class CombinedRisk(Pooled, FittedRisk):
    additive: AdditiveHazards
    trees: TreeHazards

    @property
    def parts(self) -> dict[str, FittedRisk]:
        return {AdditiveCox.title: self.additive, BoostedHazards.title: self.trees}

    def rises(self, X: pd.DataFrame) -> np.ndarray:
        return np.tensordot(self.weights, [part.rises(X) for part in self.parts.values()], axes=1)


class CombinedHazards(SurvivalLearner[CombinedRisk]):
    title = "Combined model"
    stored = CombinedRisk
    contains = AdditiveCox

    def learn(self, sample: FollowedSample) -> CombinedRisk:
        folds = InnerFolds(sample, self.random_state)
        design = folds.design
        additive = AdditiveFit(folds).tested
        # The additive model has the simple effects, so the trees look for interactions.
        trees = Boosting(folds, DEEP).tested()
        rows = np.concatenate([test for _, test in design.splits])
        worth = design.worth * censoring_weights(sample.follow_up)[rows]
        shares = as_chances(sample.incidence()[-1])
        tested = [additive.probabilities, trees.probabilities]
        return CombinedRisk(
            additive=additive.model,
            trees=trees.model,
            weights=tuple(best_weights(tested, design.tested_y, shares, worth, USUAL_WEIGHTS)),
            shares=shares,
        )

    def methods(self) -> list[str]:
        return [
            "The combined model was a weighted sum of the log-odds by the horizon of two models "
            "of the hazard: a Cox regression on shrunk smooth curves, and gradient-boosted trees. "
            f"The number of trees and the weights were chosen in {INNER_FOLDS} inner folds, the "
            "weights by log-loss weighted for censoring and shrunk toward "
            f"{USUAL_WEIGHTS[0]} and {USUAL_WEIGHTS[1]}. {REACH_METHOD}",
            BLANKS_METHOD,
            *super().methods(),
        ]
