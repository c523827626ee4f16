"""The 90% range of any model's risk by the horizon.

The reference is a Bayesian Cox regression for each cause, in which each number may bend. Its risks
by the horizon, and draws of them, are restated as a logistic regression's. So the range is stored
and worked out as that of two classes is.
"""

from typing import Self

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from core.data.follow_up import censoring_weights
from core.learners.completed import worth_of_a_row
from core.learners.fitted import as_chances
from core.learners.losses import log_losses
from core.learners.survival.base import FollowedSample, SurvivalLearner
from core.learners.survival.fitted import Baseline
from core.learners.survival.likelihood import CoxFit, Likelihood, RiskSets, fit_cox
from core.learners.uncertainty import (
    EVIDENCE_ROUNDS,
    FIVE_FOLD,
    MOST_SHIFTS,
    PRECISIONS,
    Range,
    Reference,
    chance_of_leading,
    covariance_root,
    some_patients,
)

_SUREST = 1e-6  # risk, either way
_RIDGE = 0.01


class RiskUncertainty(Range):
    @classmethod
    def fit(
        cls,
        X: pd.DataFrame,
        y: np.ndarray,
        groups: np.ndarray | None,
        learner: SurvivalLearner,
        held_out_risks: np.ndarray,
    ) -> Self:
        """``learner`` was fitted to these rows. A row that was never held out has a risk of NaN."""
        random = np.random.default_rng(0)
        sample = FollowedSample.of_rows(X, y, groups).within_reach()
        rows = some_patients(sample.groups, random)
        sample = sample.take(rows)
        reference = Reference(sample, learner.kept_, without=())
        risks, drawn = _risks(reference, sample, random)

        # Least squares on the log-odds, weighted by what each row's matter to its risk.
        design, spreads = reference.design, risks * (1 - risks)
        weighted = design.T * spreads
        restated = np.linalg.solve(weighted @ design + _RIDGE * np.eye(len(weighted)), weighted)
        weights = restated @ logit(risks)
        shifts = logit(drawn) @ restated.T
        shifts = (shifts - shifts.mean(axis=0)) / np.sqrt(len(shifts))

        counts = censoring_weights(sample.follow_up)
        chances = as_chances(expit(design @ weights))
        freedoms = spreads * ((design @ shifts.T) ** 2).sum(axis=1)
        own = counts * log_losses(chances, sample.y) + FIVE_FOLD * freedoms
        held_out = counts * log_losses(as_chances(held_out_risks[rows]), sample.y)
        optimism = held_out - counts * log_losses(learner.model_.predict(sample.X), sample.y)
        return cls(
            coding=reference.asked.coding,
            bent=reference.asked.bent,
            gaussian=reference.true_to(weights[None], as_chances(risks)),
            weights=weights[None].round(6),
            shifts=shifts.round(5),
            patients=sample.patients.max() + 1,
            trust=round(chance_of_leading(held_out - own, sample.patients), 4),
            flexibility=round(max(1, np.nanmean(optimism) / freedoms.mean()), 4),
        )


def _risks(
    reference: Reference, sample: FollowedSample, random: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """The reference's (rows,) risks, and (draws, rows) of them from its posterior."""
    terms = reference.design[:, 1:] - reference.design[:, 1:].mean(axis=0)
    sets = sample.risk_sets()
    fits = [_posterior(terms, of, reference.is_bend) for of in sets]
    weights = np.array([fit.weights for fit in fits])
    by_row = np.arange(len(terms))
    roots = [
        covariance_root(
            of.covariance, *(of.influences(terms, by) for by in (sample.groups, by_row))
        )
        for of in fits
    ]
    worth = worth_of_a_row(sample)

    def draw() -> np.ndarray:
        scores = (weights + np.vecmat(random.normal(size=weights.shape), roots)) @ terms.T
        # Given the weights, each jump of a baseline has a gamma posterior.
        jumps = [
            Likelihood(of, own).jumps * random.gamma(worth, 1 / worth, len(of.events))
            for of, own in zip(sets, scores, strict=True)
        ]
        return Baseline.of_jumps(sets, jumps).risks(scores.T)

    risks = Baseline.fit(sets, terms @ weights.T).risks(terms @ weights.T)
    drawn = np.array([draw() for _ in range(MOST_SHIFTS)])
    return risks.clip(_SUREST, 1 - _SUREST), drawn.clip(_SUREST, 1 - _SUREST)


def _posterior(terms: np.ndarray, sets: RiskSets, is_bend: np.ndarray) -> CoxFit:
    """The slopes share one prior and the bends another, both set by MacKay's evidence updates."""
    kinds, precisions, weights = is_bend.astype(int), np.array([1.0, 4.0]), None
    for _ in range(EVIDENCE_ROUNDS):
        fit = fit_cox(terms, sets, precisions[kinds], start=weights, tolerance=1e-3)
        weights = fit.weights
        freedoms = np.bincount(kinds, 1 - precisions[kinds] * np.diag(fit.covariance), 2)
        precisions = (freedoms / (np.bincount(kinds, weights**2, 2) + 1e-9)).clip(*PRECISIONS)
    return fit
