"""A design -> the additive model."""

import numpy as np
from scipy.optimize import minimize_scalar

from core.learners.additive.evidence import Prior, Shrunk
from core.learners.additive.model import AdditiveModel, Basis
from core.learners.base_rate import of_scores
from core.learners.completed import CompletedSample, Tested
from core.learners.losses import log_losses

_SHARPNESS_SD = 0.3  # of its logarithm, before the inner folds are seen

Scored = list[tuple[np.ndarray, np.ndarray]]  # each fold's held-out scores, and unseen shares


class AdditiveFit:
    """Fitted in the inner folds, and then to all the rows."""

    def __init__(self, design: CompletedSample) -> None:
        self.design = design
        self.basis = Basis.fit(design.values)
        self.owners = self.basis.owners(design.coding.owners)
        # A level's indicator has about half the spread of a standardised number.
        is_level = np.array([bool(entry.levels) for entry in design.coding.inputs])[self.owners]
        self.scales = np.where(is_level & (self.owners >= 0), 2.0, 1.0)

        # The model is linear in its terms, so a blank can take their mean over the draws.
        terms = np.asarray(sum(map(self.basis.terms, design.draws))) / len(design.draws)
        self.means = np.where(self.owners >= 0, terms.mean(axis=0), 0)
        terms -= self.means
        terms *= self.scales

        prior = self._prior()
        inner = [
            (Shrunk(terms[train], design.y[train], design.n_classes, prior), test)
            for train, test in design.splits
        ]
        scored = [(terms[test] @ fit.weights, fit.unseen) for fit, test in inner]
        self.sharpness = _best_sharpness(scored, design.tested_y)
        self.shrunk = Shrunk(terms, design.y, design.n_classes, prior)
        self.tested = Tested(self._model(), _sharpened(scored, self.sharpness))

    def terms(self, design: np.ndarray) -> np.ndarray:
        """As ``shrunk`` saw them."""
        return (self.basis.terms(design) - self.means) * self.scales

    def _prior(self) -> Prior:
        is_bend = np.arange(len(self.owners)) > self.design.values.shape[1]
        keys, groups = np.unique((2 * self.owners + is_bend)[1:], return_inverse=True)
        return Prior(groups, keys % 2, self.design.worth)

    def _model(self) -> AdditiveModel:
        weights = self.sharpness * self.scales[:, None] * self.shrunk.weights
        weights[0] -= self.means @ weights
        return AdditiveModel(
            coding=self.design.coding,
            gaussian=self.design.gaussian,
            basis=self.basis,
            weights=weights,
            unseen=self.shrunk.unseen,
        )


def _best_sharpness(scored: Scored, y: np.ndarray) -> float:
    """A factor for all the log-odds. Where classes hardly overlap, shrunk ones are too timid."""

    def loss(logarithm: float) -> float:
        fit = log_losses(_sharpened(scored, np.exp(logarithm)), y).sum()
        return float(fit + (logarithm / _SHARPNESS_SD) ** 2 / 2)

    return float(np.exp(minimize_scalar(loss, bounds=(-0.7, 0.7), options={"xatol": 0.01}).x))


def _sharpened(scored: Scored, sharpness: float) -> np.ndarray:
    return np.vstack([of_scores(sharpness * scores, unseen) for scores, unseen in scored])
