"""The 90% range of any model's probability, which includes sampling error.

It rests on a reference: a Bayesian logistic regression on the same patients, in which each number
may bend. The truth is taken to lie near the model's answer or near the reference's, whichever did
better on held-out patients, and the reference's posterior says how near.

assets/form/range.js repeats ``bounds`` for the forms that work in the browser.
"""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from pydantic import Field, PositiveInt
from scipy.special import expit, logit, ndtr, ndtri, softmax

from core.data.records import Array, Record
from core.learners.classifier import Classifier, Sample
from core.learners.coding import Coding
from core.learners.gaussian import Gaussian
from core.learners.losses import log_losses
from core.learners.multinomial import (
    Solution,
    class_coupling,
    class_scores,
    influences,
    solve,
    with_intercept,
)
from core.learners.rescaling import matching_intercepts
from core.learners.selection import GRADES, strongest_alone

_Z, _QUARTILE = float(ndtri(0.95)), float(ndtri(0.75))
_MOST_ROWS = 10_000
_MOST_TERMS, _MOST_WEIGHTS = 250, 800
MOST_SHIFTS = 150
EVIDENCE_ROUNDS = 4
PRECISIONS = (0.1, 10)  # at the upper end, an effect of 0.3 in log-odds is still ordinary
FIVE_FOLD = 9 / 8  # optimism as five folds see it, over that of leaving one patient out
_TINY = 1e-9


class Range(Record):
    """The reference's terms are the coded inputs, the ``bent`` ones' sizes, and then the terms of
    the predictors that a short form dropped. Those are always unknown. Without them the reference
    would be misled by the choice of predictors, as the model is.
    """

    coding: Coding
    bent: tuple[int, ...]
    gaussian: Gaussian  # of the terms
    weights: Array  # (classes - 1, 1 + terms)
    shifts: Array  # (shifts, weights): the sum of their outer products is the weights' covariance
    patients: PositiveInt
    trust: float = Field(ge=0, le=1)  # the chance that the reference is the better of the two
    flexibility: float = Field(ge=1)  # the model's degrees of freedom over the reference's

    def bounds(
        self, row: pd.DataFrame, chances: np.ndarray, classes: Sequence[int], shift: ArrayLike = 1
    ) -> tuple[np.ndarray, np.ndarray]:
        """The range's ends for one patient, if the class is one of ``classes``.

        ``chances`` are the model's for those classes, and add up to one. They lie in their range.
        ``shift`` is the weight that they already give to each class.
        """
        known = _with_bends(self.coding.transform(row), self.bent)[0]
        points, leverage = self._given(known)
        design = with_intercept(points)
        p = softmax(class_scores(design, self.weights), axis=1).clip(_TINY)

        # A class's log-odds is the log of its mean over the points, less that of its rivals'.
        own = np.eye(p.shape[1])[list(classes)] * np.asarray(shift)
        rivals = own.sum(axis=0) - own
        mean = p.mean(axis=0)
        reference = np.log(own @ mean) - np.log(rivals @ mean)
        contrasts = own / (own @ mean)[:, None] - rivals / (rivals @ mean)[:, None]
        moves = contrasts @ p.T  # (classes, points)
        by_score = p * (contrasts[:, None] - moves[..., None])
        gradients = (by_score[..., 1:].mT @ design).reshape(len(own), -1) / len(points)
        of_weights = ((gradients @ self.shifts.T) ** 2).sum(axis=1)
        of_unknowns = leverage * moves.var(axis=1)

        given = logit(chances.clip(_TINY, 1 - _TINY))
        gap = reference - given
        excess = (1 - self.trust) * (self.flexibility - 1) * np.isfinite(known).mean()
        sampling = of_weights * (1 + excess) + of_unknowns
        centre = given + self.trust * gap
        margin = _Z * np.sqrt(sampling + self.trust * (1 - self.trust) * gap**2)
        # A trusted reference can pull the range clear of the model's answer. That answer may err
        # either way, so the range keeps the middle half of its sampling error.
        room = _QUARTILE * np.sqrt(sampling)
        low = expit(np.minimum(centre - margin, given - room))
        high = expit(np.maximum(centre + margin, given + room))
        return np.minimum(low, chances), np.maximum(high, chances)

    @cached_property
    def typical(self) -> np.ndarray:
        """(points, terms): made-up points with the terms' mean and covariance."""
        return self.gaussian.typical.round(4)

    @cached_property
    def _covariance(self) -> np.ndarray:
        return np.atleast_2d(np.cov(self.typical.T, ddof=0))

    def _given(self, known: np.ndarray) -> tuple[np.ndarray, float]:
        """The typical points moved to the known terms, and the patient's leverage in those."""
        at = np.flatnonzero(np.isfinite(known))
        gaps = known[at] - self.typical[:, at]
        inverse = np.linalg.inv(self._covariance[np.ix_(at, at)])
        distance = gaps.mean(axis=0) @ inverse @ gaps.mean(axis=0)
        return self.typical + gaps @ inverse @ self._covariance[at], (1 + distance) / self.patients


class Uncertainty(Range):
    """Of a model of classes."""

    @classmethod
    def fit(
        cls,
        sample: Sample,
        learner: Classifier,
        held_out_losses: np.ndarray,
        *,
        without: Collection[str] = (),
    ) -> Self:
        """``learner`` was fitted to ``sample``.

        ``held_out_losses`` has its log-loss for each row, or NaN if the row was never held out.
        The reference learns nothing of the predictors ``without``.
        """
        random = np.random.default_rng(0)
        rows = some_patients(sample.groups, random)
        sample, held_out_losses = sample.take(rows), held_out_losses[rows]

        reference = Reference(sample, learner.kept_, without)
        design = reference.design
        fit, freedom = _posterior(design, sample, reference.is_bend)

        by_patient = influences(design, sample.y, sample.groups, fit)
        by_row = influences(design, sample.y, np.arange(len(design)), fit)
        optimism = held_out_losses - log_losses(learner.model_.predict(sample.X), sample.y)
        return cls(
            coding=reference.asked.coding,
            bent=reference.asked.bent,
            gaussian=reference.true_to(fit.weights, fit.probabilities),
            weights=fit.weights.round(6),
            shifts=_shifts(covariance_root(fit.covariance, by_patient, by_row), random).round(5),
            patients=len(by_patient),
            trust=round(_trust(held_out_losses, sample, fit, by_patient), 4),
            flexibility=round(max(1, np.nanmean(optimism) * len(optimism) / freedom), 4),
        )


class Reference:
    """The reference's ``design``, with an intercept, and with its blanks filled."""

    def __init__(self, sample: Sample, kept: Sequence[str], without: Collection[str]) -> None:
        names = _within_limits(replace(sample, X=sample.X.drop(columns=list(without))), kept)
        self.asked = _Terms.of(sample.X[[name for name in names if name in kept]])
        parts = [self.asked]
        if dropped := [name for name in names if name not in kept]:
            parts.append(_Terms.of(sample.X[dropped]))
        terms = np.hstack([part.values for part in parts])
        self.gaussian = Gaussian.fit(terms)
        self.design = with_intercept(self.gaussian.fill(terms))
        self.is_bend = np.concatenate([part.is_bend for part in parts])

    def true_to(self, weights: np.ndarray, probabilities: np.ndarray) -> Gaussian:
        """The Gaussian, moved as little as makes the mean answer that of the real patients.

        Rare signs are far from normal, which would put the range off centre when little is known.
        """
        mean, covariance = self.gaussian.mean, self.gaussian.covariance
        scores = class_scores(with_intercept(self.gaussian.typical), weights)
        lacking = matching_intercepts(scores, probabilities.mean(axis=0))[1:]
        pulls = weights[:, 1:] @ covariance
        shift = np.linalg.lstsq(pulls @ weights[:, 1:].T, lacking, rcond=1e-3)[0] @ pulls
        return Gaussian(mean=(mean + shift).round(6), covariance=covariance.round(6))


class _Terms(Record):
    coding: Coding
    bent: tuple[int, ...]
    values: Array

    @classmethod
    def of(cls, X: pd.DataFrame) -> Self:
        coding = Coding.fit(X, "robust")
        # A softening is a quantile, and so a patient's own value, which a form must not publish.
        inputs = tuple(
            entry.model_copy(update={"softening": float(f"{entry.softening:.1g}")})
            if entry.softening
            else entry
            for entry in coding.inputs
        )
        coding = Coding(inputs=inputs, limits=coding.limits)
        may_bend = ((X.dtypes == "float64") & (X.nunique() > GRADES)).to_numpy()
        bent = tuple(np.flatnonzero(may_bend[coding.owners]).tolist())
        return cls(coding=coding, bent=bent, values=_with_bends(coding.transform(X), bent))

    @property
    def is_bend(self) -> np.ndarray:
        return np.arange(self.values.shape[1]) >= len(self.coding.owners)


def some_patients(groups: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """All the rows, or of too many those of some patients."""
    patient = np.unique(groups, return_inverse=True)[1]
    turns = random.permutation(patient.max() + 1)[patient]
    return np.sort(turns.argsort()[:_MOST_ROWS])


def _with_bends(inputs: np.ndarray, bent: Sequence[int]) -> np.ndarray:
    return np.hstack([inputs, np.abs(inputs[:, list(bent)])])


def _within_limits(sample: Sample, kept: Sequence[str]) -> list[str]:
    """All the predictors, or of too many the kept ones and then the strongest."""
    ranked = sorted(
        strongest_alone(sample.X, sample.y, sample.n_classes), key=lambda n: n not in kept
    )
    widths = [2 if sample.X[n].dtype == float else sample.X[n].nunique() for n in ranked]
    room = min(_MOST_TERMS, _MOST_WEIGHTS // (sample.n_classes - 1))
    return ranked[: max(1, int(np.searchsorted(np.cumsum(widths), room, side="right")))]


def _posterior(design: np.ndarray, sample: Sample, is_bend: np.ndarray) -> tuple[Solution, float]:
    """Laplace's approximation, and its degrees of freedom.

    The slopes share one prior and the bends another, both set by MacKay's evidence updates.
    """
    kinds = np.r_[0, 1 + is_bend]
    precisions, weights = np.array([0.01, 1, 4]), None
    others = sample.n_classes - 1
    coupling = class_coupling(sample.n_classes)
    for _ in range(EVIDENCE_ROUNDS):
        fit = solve(design, sample.y, others + 1, precisions=precisions[kinds], start=weights)
        weights = fit.weights
        blocks = fit.covariance.reshape(*weights.shape, *weights.shape)
        freedoms = others - precisions[kinds] * np.einsum("jk,jaka->a", coupling, blocks)
        sizes = np.einsum("ja,jk,ka->a", weights, coupling, weights)
        favoured = np.bincount(kinds, freedoms, 3) / (np.bincount(kinds, sizes, 3) + _TINY)
        precisions[1:] = favoured[1:].clip(*PRECISIONS)
    return fit, float(freedoms.sum())


def covariance_root(
    covariance: np.ndarray, by_patient: np.ndarray, by_row: np.ndarray
) -> np.ndarray:
    """With what a patient's repeated rows add, by their influences, but none that they take."""
    sizes, axes = np.linalg.eigh(by_patient.T @ by_patient - by_row.T @ by_row)
    return np.linalg.cholesky(covariance + (axes * sizes.clip(0)) @ axes.T).T


def _shifts(root: np.ndarray, random: np.random.Generator) -> np.ndarray:
    if len(root) <= MOST_SHIFTS:
        return root
    return random.normal(size=(MOST_SHIFTS, len(root))) @ root / np.sqrt(MOST_SHIFTS)


def _trust(
    held_out_losses: np.ndarray, sample: Sample, fit: Solution, by_patient: np.ndarray
) -> float:
    """The reference's own held-out loss comes from its patients' influence, without refits."""
    patient = np.unique(sample.groups, return_inverse=True)[1]
    optimism = FIVE_FOLD * np.vecdot(by_patient, np.linalg.solve(fit.covariance, by_patient.T).T)
    own = log_losses(fit.probabilities, sample.y) + (optimism / np.bincount(patient))[patient]
    return chance_of_leading(held_out_losses - own, patient)


def chance_of_leading(leads: np.ndarray, patients: np.ndarray) -> float:
    """That the true mean of the rows' leads is positive. NaN is a row that was never held out."""
    is_tested = np.isfinite(leads)
    by_patient = pd.Series(leads)[is_tested].groupby(patients[is_tested]).sum()
    return float(ndtr(by_patient.mean() / (by_patient.sem(ddof=0) + _TINY)))
