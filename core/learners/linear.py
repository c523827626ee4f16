"""L2-penalised logistic regression: the yardstick that every model has to meet."""

import warnings
from collections.abc import Callable
from functools import cache
from typing import Self

import numpy as np
import pandas as pd

from core.data.folds import INNER_FOLDS
from core.data.records import Array
from core.execution.deferred import sklearn
from core.learners.base_rate import of_scores, unseen_shares
from core.learners.classifier import Classifier, Sample
from core.learners.coding import Coding
from core.learners.design_model import DesignModel
from core.learners.gaussian import Gaussian
from core.learners.losses import log_losses

_STRENGTHS = np.logspace(-3.5, 3, 14)  # scikit-learn's C, from the strongest penalty up
_FIRST_STEP = 5


class LinearModel(DesignModel):
    weights: Array  # (1 + terms, seen classes), the intercepts first
    unseen: Array

    def of_design(self, design: np.ndarray) -> np.ndarray:
        scores = self.weights[0] + self.coding.with_bends(design) @ self.weights[1:]
        return of_scores(scores, self.unseen)[None]


class TunedLogistic(Classifier[LinearModel]):
    """The penalty is chosen by log-loss on inner folds."""

    title = "Penalised logistic regression"
    stored = LinearModel

    def learn(self, sample: Sample) -> LinearModel:
        coding, gaussian, design = filled_design(sample.X, self.random_state)
        strength = best_strength(design, sample, self.random_state)
        fit = Logistic(design, sample.y, sample.n_classes).refit(strength)
        return LinearModel(coding=coding, gaussian=gaussian, weights=fit.weights, unseen=fit.unseen)

    def methods(self) -> list[str]:
        return [
            "Logistic regression on standardised values had an L2 penalty, chosen by log-loss in "
            f"{INNER_FOLDS} inner folds. A blank took its expected value given the patient's "
            "other values in training, and is averaged over in prediction."
        ]


def filled_design(X: pd.DataFrame, seed: int) -> tuple[Coding, Gaussian, np.ndarray]:
    """Standardised, with each blank at its expected value."""
    coding = Coding.fit(X, "standard")
    values = coding.transform(X)
    gaussian = Gaussian.fit(values, seed)
    return coding, gaussian, gaussian.fill(values)


class Logistic:
    """A logistic regression that refits from where it was, and allows for unseen classes."""

    def __init__(self, design: np.ndarray, y: np.ndarray, n_classes: int) -> None:
        self.centres = design.mean(axis=0)
        self.design = design - self.centres  # the same model, which the solver reaches sooner
        self.y = y
        self.unseen = unseen_shares(y, n_classes)
        self.weights = np.zeros((1 + design.shape[1], np.sum(self.unseen == 0)))
        is_small = design.shape[1] * (self.weights.shape[1] - 1) <= 60
        solver = "newton-cholesky" if is_small else "lbfgs"
        self._regression = sklearn.linear_model.LogisticRegression(
            solver=solver, warm_start=True, max_iter=300
        )

    def refit(self, strength: float) -> Self:
        if self.weights.shape[1] > 1:
            with warnings.catch_warnings():
                # Only the weakest penalties stop short, and the held-out loss judges those.
                warnings.simplefilter("ignore", sklearn.exceptions.ConvergenceWarning)
                self._regression.C = strength
                fit = self._regression.fit(self.design, self.y)
            # Of two classes the library gives only the second's, and the first's stay zero.
            intercepts = fit.intercept_ - fit.coef_ @ self.centres
            self.weights[:, -len(intercepts) :] = np.vstack([intercepts, fit.coef_.T])
        return self

    def probabilities(self, design: np.ndarray) -> np.ndarray:
        return of_scores(self.weights[0] + design @ self.weights[1:], self.unseen)


def best_strength(design: np.ndarray, sample: Sample, seed: int) -> float:
    """The inverse penalty that inner folds favour."""
    y = sample.y
    inner = [
        (Logistic(design[train], y[train], sample.n_classes), test)
        for train, test in sample.splits(INNER_FOLDS, seed)
    ]

    @cache
    def loss(step: int) -> float:
        return sum(
            log_losses(model.refit(_STRENGTHS[step]).probabilities(design[test]), y[test]).sum()
            for model, test in inner
        )

    return float(_STRENGTHS[downhill(loss, _FIRST_STEP, len(_STRENGTHS))])


def downhill(loss: Callable[[int], float], start: int, steps: int) -> int:
    """The loss has one valley, so walking downhill finds it in a third of the fits of a sweep."""
    best = start
    for direction in (1, -1):
        while 0 <= best + direction < steps and loss(best) > loss(best + direction):
            best += direction
    return best
