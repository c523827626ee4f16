"""A design -> the additive model."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from core.execution.deferred import scipy
from core.learners.additive.evidence import Shrunk
from core.learners.additive.model import AdditiveModel, Curve
from core.learners.additive.terms import Terms
from core.learners.base_rate import of_scores
from core.learners.completed import CompletedSample, Tested
from core.learners.losses import log_losses

_SHARPNESS_SD = 0.3  # of its logarithm, before the inner folds are seen

Scored = list[tuple[np.ndarray, np.ndarray]]  # each fold's held-out scores, and unseen shares


class AdditiveFit:
    """Fitted in the inner folds, and then to all the rows."""

    def __init__(self, design: CompletedSample) -> None:
        self.design = design
        self.terms = Terms(design)
        terms, prior = self.terms.values, self.terms.prior
        inner = [
            (Shrunk(terms[train], design.y[train], design.n_classes, prior), test)
            for train, test in design.splits
        ]
        scored = [(terms[test] @ fit.weights, fit.unseen) for fit, test in inner]
        y = design.tested_y
        self.sharpness = best_sharpness(lambda by: log_losses(_sharpened(scored, by), y).sum())
        self.shrunk = Shrunk(terms, design.y, design.n_classes, prior)
        self.tested = Tested(self._model(), _sharpened(scored, self.sharpness))

    def curves(self, X: pd.DataFrame) -> tuple[Curve, ...]:
        outputs = range(self.shrunk.outputs)
        covariances = (self.sharpness**2 * self.shrunk.covariance(at) for at in outputs)
        return self.terms.curves(X, self.sharpness * self.shrunk.weights, covariances)

    def _model(self) -> AdditiveModel:
        return AdditiveModel(
            coding=self.design.coding,
            gaussian=self.design.gaussian,
            basis=self.terms.basis,
            weights=self.terms.of_basis(self.sharpness * self.shrunk.weights),
            unseen=self.shrunk.unseen,
        )


def best_sharpness(held_out_loss: Callable[[float], float]) -> float:
    """A factor for all the scores. Where outcomes hardly overlap, shrunk ones are too timid."""

    def loss(logarithm: float) -> float:
        return float(held_out_loss(np.exp(logarithm)) + (logarithm / _SHARPNESS_SD) ** 2 / 2)

    best = scipy.optimize.minimize_scalar(loss, bounds=(-0.7, 0.7), options={"xatol": 0.01})
    return float(np.exp(best.x))


def _sharpened(scored: Scored, sharpness: float) -> np.ndarray:
    return np.vstack([of_scores(sharpness * scores, unseen) for scores, unseen in scored])
