"""Log-hazards that are a sum of smooth curves, each shrunk as far as the data ask."""

import numpy as np
import pandas as pd

from core.data.folds import INNER_FOLDS
from core.data.records import Array
from core.learners.additive.evidence import LOOSENING, ROUNDS, Prior
from core.learners.additive.model import Basis, Curve
from core.learners.additive.terms import Terms
from core.learners.completed import BLANKS_METHOD, Tested
from core.learners.survival.base import FollowedSample, SurvivalLearner
from core.learners.survival.fitted import Baseline, HazardModel
from core.learners.survival.likelihood import CoxFit, RiskSets, fit_cox
from core.learners.survival.tested import REACH_METHOD, InnerFolds


class AdditiveHazards(HazardModel):
    basis: Basis
    weights: Array  # (terms, causes)
    curves_by_predictor: tuple[Curve, ...] = ()  # of the event's log-hazard, only for drawing

    def scores(self, design: np.ndarray) -> np.ndarray:
        return self.basis.terms(design) @ self.weights


class AdditiveCox(SurvivalLearner[AdditiveHazards]):
    title = "Additive model"
    stored = AdditiveHazards

    def learn(self, sample: FollowedSample) -> AdditiveHazards:
        fit = AdditiveFit(InnerFolds(sample, self.random_state))
        return fit.tested.model.model_copy(update={"curves_by_predictor": fit.curves(sample.X)})

    def methods(self) -> list[str]:
        return [
            "The additive model was a Cox regression with a smooth curve for each number. How far "
            "each predictor's line, and each curve's bends, were shrunk was estimated from the "
            "marginal likelihood, and the scale of the log-hazard was corrected in "
            f"{INNER_FOLDS} inner folds. {REACH_METHOD}",
            BLANKS_METHOD,
            *super().methods(),
        ]


class AdditiveFit:
    """Fitted in the inner folds, and then to all the rows."""

    def __init__(self, folds: InnerFolds) -> None:
        design = folds.design
        self.terms = Terms(design)
        terms, prior = self.terms.values[:, 1:], self.terms.prior
        inner = [
            terms @ np.column_stack([_shrunk(terms[train], of, prior)[0].weights for of in sets])
            for sets, (train, _) in zip(folds.training_sets, design.splits, strict=True)
        ]
        self.sharpness = folds.sharpness(inner)
        self.fits = [_shrunk(terms, sets, prior) for sets in folds.sets]
        weights = self.sharpness * np.column_stack([fit.weights for fit, _ in self.fits])
        self.weights = np.pad(weights, [(1, 0), (0, 0)])  # the baseline stands for the constant
        model = AdditiveHazards(
            coding=design.coding,
            gaussian=design.gaussian,
            baseline=Baseline.fit(folds.sets, terms @ weights),
            basis=self.terms.basis,
            weights=self.terms.of_basis(self.weights),
        )
        self.tested = Tested(model, folds.chances([self.sharpness * of for of in inner]))

    def curves(self, X: pd.DataFrame) -> tuple[Curve, ...]:
        """The prior is loosened for their errors, as its variances are only estimates."""
        fit, precisions = self.fits[0]
        loosened = fit.precision - np.diag(precisions * (1 - 1 / LOOSENING))
        covariance = np.linalg.inv(self.terms.prior.worth * loosened) * self.sharpness[0] ** 2
        return self.terms.curves(X, self.weights[:, :1], [np.pad(covariance, (1, 0))])


def _shrunk(terms: np.ndarray, sets: RiskSets, prior: Prior) -> tuple[CoxFit, np.ndarray]:
    """The fit and its precisions. One of Newton's steps keeps up with each change of the prior."""
    precisions = prior.first_precisions() / prior.worth
    fit = fit_cox(terms, sets, precisions, most_steps=2)
    for _ in range(ROUNDS):
        determined = 1 - precisions * np.diag(fit.covariance)
        precisions = prior.next_precisions(fit.weights**2, determined) / prior.worth
        fit = fit_cox(terms, sets, precisions, start=fit.weights, most_steps=1)
    return fit, precisions
