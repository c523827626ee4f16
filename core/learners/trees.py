"""Gradient-boosted trees."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from core.data.folds import INNER_FOLDS
from core.data.records import Array
from core.execution.deferred import sklearn
from core.learners.base_rate import of_scores, unseen_shares
from core.learners.classifier import Classifier, Sample, Split
from core.learners.completed import BLANKS_METHOD, CompletedSample, Tested
from core.learners.design_model import DesignModel
from core.learners.forest import Booster, Forest

_MANY_ROWS = 1000
_MORE_ROUNDS = 1.25  # for all the rows, than for the two thirds in an inner fold
_TREES = 400  # at full pace. A round has a tree for each class, so many classes get longer steps
_PACE_ALONE = 0.7  # with no other model to average with, smaller steps repay their time


@dataclass(frozen=True)
class Shape:
    depth: int
    share: float  # of the inputs, that a split may choose from
    fewest: int  # rows in a leaf
    ridge: float = 1  # on a leaf's value

    def settings(self, rows: int) -> dict[str, float]:
        """For scikit-learn's boosting."""
        return {
            "max_depth": self.depth,
            "max_features": self.share,
            "min_samples_leaf": self.fewest,
            "l2_regularization": self.ridge,
            "max_bins": int(np.clip(rows // 10, 63, 255)),
        }


_SHALLOW = Shape(depth=2, share=0.3, fewest=10)


def deep_shape(rows: int) -> Shape:
    """For predictors that act together. Many rows bear deeper and greedier trees."""
    if rows >= _MANY_ROWS:
        return Shape(depth=6, share=0.5, fewest=5)
    return Shape(depth=4, share=0.2, fewest=5)


class TreesModel(DesignModel):
    forest: Forest
    unseen: Array

    def of_design(self, design: np.ndarray) -> np.ndarray:
        return of_scores(self.forest.scores(design), self.unseen)[None]


class TunedBoosting(Classifier[TreesModel]):
    """Their depth and number chosen in inner folds."""

    title = "Gradient boosting"
    stored = TreesModel

    def learn(self, sample: Sample) -> TreesModel:
        design = CompletedSample.of(sample, self.random_state)
        shapes = _SHALLOW, deep_shape(len(sample.y))
        tried = [Boosting(design, shape, _PACE_ALONE) for shape in shapes]
        return min(tried, key=lambda boosting: boosting.loss).model()

    def methods(self) -> list[str]:
        return [
            f"Gradient-boosted trees had their depth (2 or 4; from {_MANY_ROWS:,} rows, 2 or 6) "
            f"and number chosen by log-loss in {INNER_FOLDS} inner folds.",
            BLANKS_METHOD,
        ]


def best_rounds(trials: Sequence[Booster]) -> tuple[int, float]:
    """The number of rounds with the least mean held-out loss, and that loss."""
    scores = [trial.validation_score_[1:] for trial in trials]
    longest = max(map(len, scores))
    losses = -np.mean([np.pad(of, (0, longest - len(of)), "edge") for of in scores], axis=0)
    return 1 + int(losses.argmin()), float(losses.min())


class Boosting:
    """Trees of one shape, tried in the inner folds to find how many are best."""

    def __init__(self, design: CompletedSample, shape: Shape, pace: float = 1) -> None:
        self.design = design
        self.shape = shape
        self.pace = pace
        self.trials = [self._trial(split) for split in design.splits]
        self.rounds, self.loss = best_rounds(self.trials)

    def model(self) -> TreesModel:
        booster = self._booster(max_iter=round(_MORE_ROUNDS * self.rounds), early_stopping=False)
        booster.fit(self.design.draws[0], self.design.y)
        return self._stored(Forest.of(booster), self.design.y)

    def tested(self) -> Tested[TreesModel]:
        design = self.design
        probabilities = [
            design.probabilities(self._stored(Forest.of(trial, self.rounds), design.y[train]), test)
            for trial, (train, test) in zip(self.trials, design.splits, strict=True)
        ]
        return Tested(self.model(), np.vstack(probabilities))

    def _trial(self, split: Split) -> Booster:
        X, y = self.design.draws[0], self.design.y
        train, test = split
        test = test[np.isin(y[test], y[train])]
        if not len(test):  # the fold holds only classes that the other folds lack
            test = train
        booster = self._booster(
            max_iter=round(max(30, _TREES / self.design.n_classes) / self.pace),
            early_stopping=True,
            n_iter_no_change=round(8 / self.pace),
            tol=5e-4,
        )
        return booster.fit(X[train], y[train], X_val=X[test], y_val=y[test])

    def _booster(self, **stopping: float) -> Booster:
        return sklearn.ensemble.HistGradientBoostingClassifier(
            learning_rate=self.pace * min(0.3, 0.075 * self.design.n_classes),
            random_state=self.design.seed,
            **self.shape.settings(len(self.design.y)),
            **stopping,
        )

    def _stored(self, forest: Forest, y: np.ndarray) -> TreesModel:
        return TreesModel(
            coding=self.design.coding,
            gaussian=self.design.gaussian,
            forest=forest,
            unseen=unseen_shares(y, self.design.n_classes),
        )
