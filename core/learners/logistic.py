"""Logistic regression as papers report it: unpenalised where the sample allows, or Firth's."""

from dataclasses import dataclass
from itertools import cycle
from typing import Literal

import numpy as np
import pandas as pd

from core.data.orders import reference_of
from core.learners.base import Learner, Sample
from core.learners.base_rate import unseen_shares
from core.learners.blanks import Blanks
from core.learners.coding import Coding, Input, level_codes
from core.learners.imputation import imputations, imputations_for, pooled
from core.learners.linear import LinearModel
from core.learners.multinomial import (
    class_scores,
    clustered_covariance,
    matching_intercepts,
    solve,
    with_intercept,
)
from core.learners.selection import centred
from core.messages.errors import InputError
from core.messages.wording import count

FEWEST_PER_TERM = 5  # patients of the rarest class: with fewer, plain estimates are exaggerated
MOST_WEIGHTS = 600

FirthReason = Literal["few patients", "separation"]
_REASONS = {
    "few patients": f"the rarest class has under {FEWEST_PER_TERM} patients for each coefficient",
    "separation": "some values occur without one of the classes, so that a plain odds ratio would "
    "be infinite",
}


@dataclass(frozen=True)
class Term:
    """A number, or one level of a category against its reference."""

    source: Input
    level: str | None
    position: int  # among the coding's inputs
    reference: str | None = None

    @property
    def sign(self) -> int:
        """Two levels share one input, which marks the second."""
        return -1 if self.source.levels == (self.level, self.reference) else 1


@dataclass(frozen=True)
class Coefficient:
    """In log-odds, for each unit of a number, with a 95% Wald interval."""

    term: Term
    value: float
    low: float
    high: float
    p: float


@dataclass(kw_only=True, eq=False, repr=False)
class ReportedLogistic(Learner[LinearModel]):
    """Multinomial, if there are more than two classes.

    Attributes
    ----------
    terms_ : those that were estimated.
    redundant_ : the terms that the earlier ones determine, which were left out.
    firth_reason_ : why Firth's penalty was needed, or None.
    """

    title = "Logistic regression with odds ratios"
    stored = LinearModel

    groups_are_patients: bool = True  # or else each row is a patient, whatever its group
    ordered: tuple[str, ...] = ()  # the predictors whose first level the user chose as reference

    def learn(self, sample: Sample) -> LinearModel:
        coding = Coding.fit(sample.X, "standard")
        inputs = coding.transform(sample.X)
        self._seen, y = np.unique(sample.y, return_inverse=True)
        patients = sample.groups if self.groups_are_patients else np.arange(len(y))
        self.terms_, self.redundant_ = _independent(self._terms(coding, sample.X), inputs)
        positions = np.array([term.position for term in self.terms_], int)
        self._refuse_too_many(len(positions) * (len(self._seen) - 1))
        self.is_clustered_ = len(np.unique(patients)) < len(y)
        self.imputations_ = imputations_for(inputs[:, positions])

        weights = np.zeros((1 + inputs.shape[1], len(self._seen)))
        self.firth_reason_ = _foreseen_trouble(sample.X, y, patients, len(positions))
        if len(self._seen) > 1:
            if not self._estimate(inputs[:, positions], y, patients):
                self.firth_reason_ = "separation"
                self._estimate(inputs[:, positions], y, patients)
            weights[np.r_[0, 1 + positions], 1:] = self._estimates.mean(axis=0).T
        return LinearModel(
            coding=coding,
            gaussian=Blanks.fit(inputs, coding.owners, seed=self.random_state).gaussian,
            weights=weights,
            unseen=unseen_shares(sample.y, sample.n_classes),
        )

    def coefficients(self, of: int, against: int) -> tuple[float, list[Coefficient]]:
        """The intercept and the terms of one class's log-odds against another's."""
        contrast = ((self._seen == of).astype(float) - (self._seen == against))[1:]
        others, width = self._estimates.shape[1:]
        blocks = self._covariance.reshape(others, width, others, width)
        within = np.einsum("j,jaka,k->a", contrast, blocks, contrast)
        values, margins, p_values = pooled(contrast @ self._estimates, within)
        intercept, found = values[0], []
        for at, term in enumerate(self.terms_, 1):
            value, margin = np.array([values[at], margins[at]]) / term.source.scale
            intercept -= value * term.source.centre
            if term.sign < 0:
                intercept, value = intercept + value, -value
            found.append(Coefficient(term, value, value - margin, value + margin, p_values[at]))
        return intercept, found

    def methods(self) -> list[str]:
        if not hasattr(self, "model_"):
            return []
        kind = "Logistic" if len(self.classes_) == 2 else "Multinomial logistic"
        how = "unpenalised maximum likelihood"
        if self.firth_reason_:
            how = f"Firth's penalised likelihood, because {_REASONS[self.firth_reason_]}"
        sentences = [f"{kind} regression was fitted by {how}. Intervals are Wald's."]
        if self.firth_reason_:
            sentences.append(
                "The intercept was refitted, so that the mean risk is the observed one."
            )
        if self.is_clustered_:
            sentences.append("Their errors are cluster-robust, to allow for a patient's rows.")
        if self.imputations_:
            sentences.append(
                f"Blanks were imputed {self.imputations_} times under a joint normal model of the "
                "predictors and the outcome, and the fits pooled by Rubin's rules. In prediction "
                "a blank is averaged over."
            )
        return [" ".join(sentences)]

    def _terms(self, coding: Coding, X: pd.DataFrame) -> list[Term]:
        terms = []
        for owner, source in enumerate(coding.inputs):
            positions = np.flatnonzero(coding.owners == owner).tolist()
            if not source.levels:
                terms.append(Term(source, None, positions[0]))
                continue
            reference = reference_of(X[source.name], is_chosen=source.name in self.ordered)
            terms += [
                Term(source, level, position, reference)
                for level, position in zip(source.levels, cycle(positions))
                if level != reference
            ]
        return terms

    def _estimate(self, inputs: np.ndarray, y: np.ndarray, patients: np.ndarray) -> bool:
        """False if it is unpenalised and has no maximum."""
        is_firth = self.firth_reason_ is not None
        estimates: list[np.ndarray] = []
        covariances = []
        start = None
        for completed in imputations(inputs, y, patients, self.random_state):
            design = with_intercept(completed)
            fit = solve(design, y, len(self._seen), firth=is_firth, start=start)
            if not (fit.has_converged or is_firth):
                return False
            start = fit.weights
            estimates.append(fit.weights.copy())
            if is_firth:  # the penalty draws the mean risk toward one half
                scores = class_scores(design, fit.weights)
                estimates[-1][:, 0] += matching_intercepts(scores, np.bincount(y) / len(y))[1:]
            if self.is_clustered_:
                covariances.append(clustered_covariance(design, y, patients, fit))
            else:
                covariances.append(fit.covariance)
        self._estimates = np.array(estimates)
        self._covariance = np.mean(covariances, axis=0)
        return True

    def _refuse_too_many(self, weights: int) -> None:
        if weights > MOST_WEIGHTS:
            raise InputError(
                f"This regression would have {count(weights, 'odds ratio')}, and the limit is "
                f"{MOST_WEIGHTS}. Keep fewer predictors, or choose the penalised regression."
            )


def _independent(terms: list[Term], inputs: np.ndarray) -> tuple[list[Term], list[Term]]:
    """The terms that add something to those before them, and the rest."""
    columns = centred(inputs)
    basis = np.empty((len(terms), len(inputs)))
    kept: list[Term] = []
    redundant = []
    for term in terms:
        earlier = basis[: len(kept)]
        column = columns[:, term.position]
        new = column - (earlier @ column) @ earlier
        if np.linalg.norm(new) > 1e-5:
            basis[len(kept)] = new / np.linalg.norm(new)
            kept.append(term)
        else:
            redundant.append(term)
    return kept, redundant


def _foreseen_trouble(
    X: pd.DataFrame, y: np.ndarray, patients: np.ndarray, terms: int
) -> FirthReason | None:
    """An empty cell is looked for in the recorded values, since imputed ones would hide it."""
    if min(len(np.unique(patients[y == k])) for k in np.unique(y)) < FEWEST_PER_TERM * terms:
        return "few patients"
    for _, column in X.select_dtypes("category").items():
        codes = level_codes(column, column.cat.categories)
        cells = np.zeros((len(column.cat.categories), y.max() + 1), bool)
        cells[codes[codes >= 0], y[codes >= 0]] = True
        if not cells[cells.any(axis=1)].all():
            return "separation"
    return None
