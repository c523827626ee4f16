"""Gradient-boosted trees for the log-hazard.

Given its baseline, Cox's likelihood is Poisson's, in which a row's exposure is the baseline's
cumulative hazard over its follow-up.
"""

from collections.abc import Sequence

import numpy as np

from core.data.folds import INNER_FOLDS
from core.execution.deferred import sklearn
from core.learners.completed import BLANKS_METHOD, CompletedSample, Tested
from core.learners.forest import Forest
from core.learners.survival.base import REACH_METHOD, FollowedSample, SurvivalLearner
from core.learners.survival.fitted import HazardModel
from core.learners.survival.likelihood import RiskSets, fit_cox
from core.learners.survival.tested import InnerFolds
from core.learners.trees import Shape, best_rounds

# A leaf with little exposure would take a wild value, so the ridge is heavy.
_SHALLOW = Shape(depth=2, share=0.3, fewest=10, ridge=20)
DEEP = Shape(depth=4, share=0.3, fewest=10, ridge=20)
_RATE = 0.2
_MOST_ROUNDS = 200
_PATIENCE = 8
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
    settings = shape.settings(len(design.y))
    X = _coarse(design.draws[0], int(settings["max_bins"]))
    linear = fit_cox(X - X.mean(axis=0), sets, _PRECISION, most_steps=3)
    exposures = sets.faced(linear.likelihood.jumps).clip(1e-9)
    rates = sets.is_event / exposures
    trials = [
        sklearn.ensemble.HistGradientBoostingRegressor(
            loss="poisson",
            learning_rate=_RATE,
            max_iter=_MOST_ROUNDS,
            early_stopping=True,
            n_iter_no_change=_PATIENCE,
            tol=5e-4,
            random_state=design.seed,
            **settings,
        ).fit(
            X[train],
            rates[train],
            exposures[train],
            X_val=X[test],
            y_val=rates[test],
            sample_weight_val=exposures[test],
        )
        for train, test in design.splits
    ]
    rounds, loss = best_rounds(trials)
    return tuple(Forest.of(trial, rounds) for trial in trials), loss


def _coarse(design: np.ndarray, bins: int) -> np.ndarray:
    """Each value as its column's nearest quantile. The library is slow to bin weighted rows."""
    coarse = design.copy()
    for column in coarse.T:
        if len(np.unique(column)) > bins:
            kept = np.unique(np.quantile(column, np.linspace(0, 1, bins)))
            column[:] = kept[np.searchsorted((kept[:-1] + kept[1:]) / 2, column)]
    return coarse


def _scores(forests: Sequence[Forests], design: np.ndarray) -> np.ndarray:
    """(rows, causes)."""
    scores = np.zeros((len(design), len(forests)))
    for own, of_cause in zip(scores.T, forests, strict=True):
        for forest in of_cause:
            own += forest.scores(design)[:, 0] / len(of_cause)
    return scores
