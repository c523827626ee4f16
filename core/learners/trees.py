"""Gradient-boosted trees."""

import numpy as np

from core.data.folds import INNER_FOLDS
from core.data.records import Array
from core.learners.base_rate import of_scores, unseen_shares
from core.learners.boosting import Booster, Shape, Stopping
from core.learners.classifier import Classifier, Sample
from core.learners.completed import BLANKS_METHOD, CompletedSample, Tested
from core.learners.design_model import DesignModel
from core.learners.forest import Forest

_MANY_ROWS = 1000
_MORE_ROUNDS = 1.25  # for all the rows, than for the two thirds in an inner fold
_TREES = 400  # at full pace. A round has a tree for each class, so many classes get longer steps
_PACE_ALONE = 0.7  # with no other model to average with, smaller steps repay their time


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


class LogLoss:
    """Of the classes that the training rows have. Of two, the score is the second's log-odds."""

    def __init__(self, y: np.ndarray, train: np.ndarray) -> None:
        self.events = (y == np.unique(y[train])[:, None]).astype(float)  # (classes, rows)
        self.is_binary = len(self.events) == 2

    def baseline(self, rows: np.ndarray) -> np.ndarray:
        logs = np.log(self.events[:, rows].mean(axis=1))
        return np.diff(logs) if self.is_binary else logs - logs.mean()

    def at(self, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        every = np.vstack([np.zeros_like(scores), scores]) if self.is_binary else scores
        logs = every - every.max(axis=0)
        logs -= np.log(np.exp(logs).sum(axis=0))
        chances = np.exp(logs[-len(scores) :])
        slopes = chances - self.events[-len(scores) :]
        return -(self.events * logs).sum(axis=0), slopes, chances * (1 - chances)


class Boosting:
    """Trees of one shape, tried in the inner folds to find how many are best."""

    def __init__(self, design: CompletedSample, shape: Shape, pace: float = 1) -> None:
        self.design = design
        rate = pace * min(0.3, 0.075 * design.n_classes)
        self.booster = Booster(design.draws[0], shape, rate, design.seed)
        rounds = round(max(30, _TREES / design.n_classes) / pace)
        stopping = Stopping(rounds, patience=round(8 / pace), tolerance=5e-4)
        trials = [self._trial(*split) for split in design.splits]
        self.forests, self.loss = self.booster.tried(trials, stopping)

    def model(self) -> TreesModel:
        y, rounds = self.design.y, max(len(forest.roots) for forest in self.forests)
        forest = self.booster.grown(LogLoss(y, np.arange(len(y))), round(_MORE_ROUNDS * rounds))
        return self._stored(forest, y)

    def tested(self) -> Tested[TreesModel]:
        design = self.design
        probabilities = [
            design.probabilities(self._stored(forest, design.y[train]), test)
            for forest, (train, test) in zip(self.forests, design.splits, strict=True)
        ]
        return Tested(self.model(), np.vstack(probabilities))

    def _trial(self, train: np.ndarray, test: np.ndarray) -> tuple[LogLoss, np.ndarray, np.ndarray]:
        y = self.design.y
        test = test[np.isin(y[test], y[train])]
        # The fold may hold only classes that the other folds lack.
        return LogLoss(y, train), train, test if len(test) else train

    def _stored(self, forest: Forest, y: np.ndarray) -> TreesModel:
        return TreesModel(
            coding=self.design.coding,
            gaussian=self.design.gaussian,
            forest=forest,
            unseen=unseen_shares(y, self.design.n_classes),
        )
