"""Gradient-boosted trees for the log-hazard.

Given its baseline, Cox's likelihood is Poisson's, in which a row's exposure is the baseline's
cumulative hazard over its follow-up.
"""

from collections.abc import Sequence

import numpy as np

from core.data.folds import INNER_FOLDS
from core.learners.boosting import Booster, Shape, Stopping
from core.learners.completed import BLANKS_METHOD, CompletedSample, Tested
from core.learners.forest import Forest
from core.learners.survival.base import REACH_METHOD, FollowedSample, SurvivalLearner
from core.learners.survival.fitted import HazardModel
from core.learners.survival.likelihood import RiskSets, fit_cox
from core.learners.survival.tested import InnerFolds

# A leaf with little exposure would take a wild value, so the ridge is heavy.
_SHALLOW = Shape(depth=2, share=0.3, fewest=10, ridge=20)
DEEP = Shape(depth=4, share=0.3, fewest=10, ridge=20)
_RATE = 0.2
_STOPPING = Stopping(rounds=200, patience=8, tolerance=5e-4)
_PRECISION = 10  # of the linear model that gives the baseline its shape

Forests = tuple[Forest, ...]


class TreeHazards(HazardModel):
    forests: tuple[Forests, ...]  # of each cause; none if it had too few events
    sharpness: tuple[float, ...]

    def scores(self, design: np.ndarray) -> np.ndarray:
        return _scores(self.forests, design) * self.sharpness


class BoostedHazards(SurvivalLearner[TreeHazards]):
    title = "Gradient boosting"
    stored = TreeHazards

    def learn(self, sample: FollowedSample) -> TreeHazards:
        folds = InnerFolds(sample, self.random_state)
        tried = [Boosting(folds, shape) for shape in (_SHALLOW, DEEP)]
        return min(tried, key=lambda boosting: boosting.loss).tested().model

    def methods(self) -> list[str]:
        return [
            "Gradient-boosted trees modelled the log-hazard, by a Poisson loss whose exposure was "
            "the cumulative baseline hazard. Their depth (2 or 4), number and scale were chosen in "
            f"{INNER_FOLDS} inner folds, whose trees were averaged. {REACH_METHOD}",
            BLANKS_METHOD,
            *super().methods(),
        ]


class PoissonLoss:
    """For each unit of exposure. A score is the logarithm of a rate."""

    def __init__(self, events: np.ndarray, exposures: np.ndarray) -> None:
        self.events, self.exposures = events, exposures

    def baseline(self, rows: np.ndarray) -> np.ndarray:
        return np.log([self.events[rows].sum() / self.exposures[rows].sum()])

    def at(self, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        expected = self.exposures * np.exp(scores)
        losses = (expected - self.events * scores)[0] / self.exposures.mean()
        return losses, expected - self.events, expected


class Boosting:
    """Trees of one shape, grown in each inner fold for as long as they help.

    The model is the mean of the folds' trees, which is steadier than one fit to all the rows.
    """

    def __init__(self, folds: InnerFolds, shape: Shape) -> None:
        self.folds = folds
        self.forests, losses = zip(
            *(_grown(folds.design, sets, shape) for sets in folds.sets), strict=True
        )
        self.loss: float = losses[0]

    def tested(self) -> Tested[TreeHazards]:
        folds, design = self.folds, self.folds.design
        rows = design.draws[-1]  # if there are blanks, not the values that the trees grew on
        inner = [
            _scores([of_cause[at : at + 1] for of_cause in self.forests], rows)
            for at in range(len(design.splits))
        ]
        sharpness = folds.sharpness(inner)
        model = TreeHazards(
            coding=design.coding,
            gaussian=design.gaussian,
            baseline=folds.baseline(sharpness * np.mean(inner, axis=0)),
            forests=self.forests,
            sharpness=tuple(sharpness),
        )
        return Tested(model, folds.chances([sharpness * scores for scores in inner]))


def _grown(design: CompletedSample, sets: RiskSets, shape: Shape) -> tuple[Forests, float]:
    """One cause's forest in each inner fold, and their held-out loss. Too few events get none."""
    if not all(sets.is_event[rows].any() for split in design.splits for rows in split):
        return (), 0
    X = design.draws[0]
    linear = fit_cox(X - X.mean(axis=0), sets, _PRECISION, most_steps=3)
    loss = PoissonLoss(sets.is_event, sets.faced(linear.likelihood.jumps).clip(1e-9))
    booster = Booster(X, shape, _RATE, design.seed)
    return booster.tried([(loss, *split) for split in design.splits], _STOPPING)


def _scores(forests: Sequence[Forests], design: np.ndarray) -> np.ndarray:
    """(rows, causes)."""
    scores = np.zeros((len(design), len(forests)))
    for own, of_cause in zip(scores.T, forests, strict=True):
        for forest in of_cause:
            own += forest.scores(design)[:, 0] / len(of_cause)
    return scores
