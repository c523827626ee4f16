"""Logistic regression as papers report it: unpenalised where the sample allows, or Firth's."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import cycle
from typing import ClassVar, Literal

import numpy as np
import pandas as pd

from core.data.applicability import Inapplicable
from core.data.orders import reference_of
from core.learners.base_rate import unseen_shares
from core.learners.classifier import Classifier, Sample
from core.learners.coding import Coding, Input, level_codes
from core.learners.gaussian import Gaussian
from core.learners.imputation import Chain, Schedule
from core.learners.linear import LinearModel
from core.learners.multinomial import with_intercept
from core.learners.pooling import Fits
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
class Covariate:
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
    """In log-odds or log-hazard, for each unit of a number, with a 95% interval."""

    term: Covariate
    value: float
    low: float
    high: float
    p: float


@dataclass(kw_only=True, eq=False, repr=False)
class Reported:
    """What the regressions that are read by their coefficients have in common.

    Attributes
    ----------
    terms_ : those that were estimated.
    redundant_ : the terms that the earlier ones determine, which were left out.
    """

    ratio: ClassVar[str]  # what a coefficient is the logarithm of

    groups_are_patients: bool = True  # or else each row is a patient, whatever its group
    ordered: tuple[str, ...] = ()  # the predictors whose first level the user chose as reference
    inapplicable: Mapping[str, Inapplicable] | None = None
    is_reported: bool = True  # or else it only predicts, as in a fold, and imputes fewer times

    def _plan(
        self, sample: Sample, coding: Coding, inputs: np.ndarray, scores: int
    ) -> tuple[np.ndarray, np.ndarray, Schedule]:
        """The terms' positions among the inputs, each row's patient, and the imputations."""
        patients = sample.groups if self.groups_are_patients else np.arange(len(inputs))
        self.terms_, self.redundant_ = _independent(self._terms(coding, sample.X), inputs)
        positions = np.array([term.position for term in self.terms_], int)
        self._refuse_too_many(len(positions) * scores)
        self.is_clustered_ = len(np.unique(patients)) < len(inputs)
        plan = Schedule.for_intervals if self.is_reported else Schedule.for_predictions
        schedule = plan(inputs[:, positions])
        self.imputations_ = schedule.imputations
        return positions, patients, schedule

    def _per_unit(
        self, intercept: float, values: Iterable[float], intervals: np.ndarray
    ) -> tuple[float, list[Coefficient]]:
        """From the weights of the coded terms, each with its limits and P."""
        found = []
        for term, scaled, (*limits, p) in zip(self.terms_, values, intervals, strict=True):
            value, low, high = np.array([scaled, *limits]) / term.source.scale
            intercept -= value * term.source.centre
            if term.sign < 0:
                intercept, value, low, high = intercept + value, -value, -high, -low
            found.append(Coefficient(term, value, low, high, p))
        return intercept, found

    def _rows_and_blanks(self) -> list[str]:
        sentences = []
        if self.is_clustered_:
            sentences.append("The errors are cluster-robust, to allow for a patient's rows.")
        if self.imputations_:
            sentences.append(
                f"Blanks were imputed {self.imputations_} times with values that their column "
                "could have, by chained equations compatible with this regression, and the fits "
                "pooled by Rubin's rules. In prediction a blank is averaged over."
            )
        return sentences

    def _terms(self, coding: Coding, X: pd.DataFrame) -> list[Covariate]:
        terms = []
        for owner, source in enumerate(coding.inputs):
            positions = np.flatnonzero(coding.owners == owner).tolist()
            if not source.levels:
                terms.append(Covariate(source, None, positions[0]))
                continue
            reference = reference_of(X[source.name], is_chosen=source.name in self.ordered)
            terms += [
                Covariate(source, level, position, reference)
                for level, position in zip(source.levels, cycle(positions))
                if level != reference
            ]
        return terms

    def _applies(self, X: pd.DataFrame) -> dict[str, np.ndarray]:
        rules = self.inapplicable or {}
        return {name: ~rule.rows(X) for name, rule in rules.items() if rule.column in X}

    def _refuse_too_many(self, weights: int) -> None:
        if weights > MOST_WEIGHTS:
            raise InputError(
                f"This regression would have {count(weights, self.ratio)}, and the limit is "
                f"{MOST_WEIGHTS}. Keep fewer predictors, or choose the penalised regression."
            )


@dataclass(kw_only=True, eq=False, repr=False)
class ReportedLogistic(Reported, Classifier[LinearModel]):
    """Multinomial, if there are more than two classes.

    Attributes
    ----------
    firth_reason_ : why Firth's penalty was needed, or None.
    """

    title = "Logistic regression with odds ratios"
    stored = LinearModel
    ratio = "odds ratio"

    def learn(self, sample: Sample) -> LinearModel:
        coding = Coding.fit(sample.X, "standard")
        inputs = coding.transform(sample.X)
        self._seen, y = np.unique(sample.y, return_inverse=True)
        positions, patients, schedule = self._plan(sample, coding, inputs, len(self._seen) - 1)

        def completions() -> Iterable[np.ndarray]:
            if not schedule.imputations:
                return [inputs[:, positions]]
            applies, seed = self._applies(sample.X), self.random_state
            chain = Chain(sample.X, coding, positions, y, patients, applies=applies, seed=seed)
            return chain.imputations(schedule)

        weights = np.zeros((1 + inputs.shape[1], len(self._seen)))
        self.firth_reason_ = _foreseen_trouble(sample.X, y, patients, len(positions))
        if len(self._seen) > 1:
            design = with_intercept(inputs[:, positions])
            self._fits = Fits(design, y, patients, is_firth=self.firth_reason_ is not None)
            if not self._fits.add(completions()):
                self.firth_reason_ = "separation"
                self._fits = Fits(design, y, patients, is_firth=True)
                self._fits.add(completions())
            self._weights = self._fits.weights()
            weights[np.r_[0, 1 + positions], 1:] = self._weights.T
        return LinearModel(
            coding=coding,
            gaussian=Gaussian.fit(inputs, self.random_state),
            weights=weights,
            unseen=unseen_shares(sample.y, sample.n_classes),
        )

    def coefficients(self, of: int, against: int) -> tuple[float, list[Coefficient]]:
        """The intercept and the terms of one class's log-odds against another's."""
        contrast = ((self._seen == of).astype(float) - (self._seen == against))[1:]
        intercept, *values = contrast @ self._weights
        return self._per_unit(intercept, values, self._fits.intervals(contrast))

    def methods(self) -> list[str]:
        if not hasattr(self, "model_"):
            return []
        kind = "Logistic" if len(self.classes_) == 2 else "Multinomial logistic"
        how = "unpenalised maximum likelihood"
        if self.firth_reason_:
            how = f"Firth's penalised likelihood, because {_REASONS[self.firth_reason_]}"
        sentences = [f"{kind} regression was fitted by {how}."]
        if len(self.kept_) == self.n_features_in_:  # picked predictors are given no intervals
            if len(self._seen) > 1 and self._fits.is_profiled:
                sentences.append("Intervals and P values are by the profile penalised likelihood.")
            else:
                sentences.append("Intervals are Wald's.")
        if self.firth_reason_:
            sentences.append(
                "The intercept was refitted, so that the mean risk is the observed one."
            )
        return [" ".join(sentences + self._rows_and_blanks())]


def _independent(
    terms: list[Covariate], inputs: np.ndarray
) -> tuple[list[Covariate], list[Covariate]]:
    """The terms that add something to those before them, and the rest."""
    columns = centred(inputs)
    basis = np.empty((len(terms), len(inputs)))
    kept: list[Covariate] = []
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
