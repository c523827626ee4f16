"""Gradient-boosted trees for the log-hazard.

Given its baseline, Cox's likelihood is Poisson's, in which a row's exposure is the baseline's
cumulative hazard over its follow-up.
"""

import numpy as np
from sklearn.ensemble import HistGradientBoostingRegressor

from core.data.folds import INNER_FOLDS
from core.learners.completed import BLANKS_METHOD, Tested
from core.learners.forest import Forest
from core.learners.survival.base import FollowedSample, SurvivalLearner
from core.learners.survival.fitted import Baseline, HazardModel
from core.learners.survival.likelihood import RiskSets, fit_cox
from core.learners.survival.tested import REACH_METHOD, InnerFolds
from core.learners.trees import MORE_ROUNDS, SHALLOW, Shape, best_rounds, deep_shape

_RATE = 0.15
_MOST_ROUNDS = 200
_PATIENCE = 8
_PRECISION = 10  # of the linear model that gives the baseline its shape


class TreeHazards(HazardModel):
    forests: tuple[Forest | None, ...]  # of each cause; None if it had too few events
    sharpness: tuple[float, ...]

    def scores(self, design: np.ndarray) -> np.ndarray:
        return _scores(self.forests, design) * self.sharpness


class BoostedHazards(SurvivalLearner[TreeHazards]):
    title = "Gradient boosting"
    stored = TreeHazards

    def learn(self, sample: FollowedSample) -> TreeHazards:
        folds = InnerFolds(sample, self.random_state)
        tried = [Boosting(folds, shape) for shape in (SHALLOW, deep_shape(len(sample.y)))]
        return min(tried, key=lambda boosting: boosting.loss).tested().model

    def methods(self) -> list[str]:
        return [
            "Gradient-boosted trees modelled the log-hazard, by a Poisson loss whose exposure was "
            "the cumulative baseline hazard. Their depth, number and scale were chosen in "
            f"{INNER_FOLDS} inner folds. {REACH_METHOD}",
            BLANKS_METHOD,
            *super().methods(),
        ]


class Boosting:
    """Trees of one shape, tried in the inner folds to find how many are best for each cause."""

    def __init__(self, folds: InnerFolds, shape: Shape) -> None:
        self.folds = folds
        self.causes = [_OneCause(folds, sets, shape) for sets in folds.sets]
        self.loss = self.causes[0].loss

    def tested(self) -> Tested[TreeHazards]:
        folds, design = self.folds, self.folds.design
        by_fold = zip(*(cause.inner for cause in self.causes), strict=True)
        inner = [_scores(forests, design.draws[-1]) for forests in by_fold]
        sharpness = folds.sharpness(inner)
        forests = tuple(cause.forest() for cause in self.causes)
        model = TreeHazards(
            coding=design.coding,
            gaussian=design.gaussian,
            baseline=Baseline.fit(folds.sets, sharpness * _scores(forests, design.draws[-1])),
            forests=forests,
            sharpness=tuple(sharpness),
        )
        return Tested(model, folds.chances([sharpness * scores for scores in inner]))


class _OneCause:
    def __init__(self, folds: InnerFolds, sets: RiskSets, shape: Shape) -> None:
        self.X, self.shape, self.seed = folds.design.draws[0], shape, folds.design.seed
        self.is_event = sets.is_event
        splits = folds.design.splits
        self.inner: list[Forest | None] = [None] * len(splits)
        self.rounds, self.loss = 0, 0.0
        if not all(sets.is_event[train].any() for train, _ in splits):
            return
        linear = fit_cox(self.X - self.X.mean(axis=0), sets, _PRECISION, most_steps=3)
        self.exposures = sets.faced(linear.likelihood.jumps).clip(1e-9)
        trials = [self._trial(train, test) for train, test in splits]
        self.rounds, self.loss = best_rounds(trials)
        self.inner = [Forest.of(trial, self.rounds) for trial in trials]

    def forest(self) -> Forest | None:
        if not self.rounds:
            return None
        booster = self._booster(max_iter=round(MORE_ROUNDS * self.rounds), early_stopping=False)
        return Forest.of(booster.fit(*self._rows(slice(None))))

    def _trial(self, train: np.ndarray, test: np.ndarray) -> HistGradientBoostingRegressor:
        booster = self._booster(
            max_iter=_MOST_ROUNDS, early_stopping=True, n_iter_no_change=_PATIENCE, tol=5e-4
        )
        X, rates, exposures = self._rows(test)
        return booster.fit(*self._rows(train), X_val=X, y_val=rates, sample_weight_val=exposures)

    def _rows(self, rows: np.ndarray | slice) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        return self.X[rows], self.is_event[rows] / self.exposures[rows], self.exposures[rows]

    def _booster(self, **stopping: float) -> HistGradientBoostingRegressor:
        return HistGradientBoostingRegressor(
            loss="poisson",
            learning_rate=_RATE,
            random_state=self.seed,
            **self.shape.settings(len(self.X)),
            **stopping,
        )


def _scores(forests: tuple[Forest | None, ...], design: np.ndarray) -> np.ndarray:
    return np.hstack([of.scores(design) if of else np.zeros((len(design), 1)) for of in forests])
