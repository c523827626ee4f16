"""Polynomial-regression classifiers: the one-hot class on the monomials of the scaled values."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from pydantic import Field

from core.data.folds import INNER_FOLDS
from core.learners.base_rate import class_shares
from core.learners.classifier import Classifier, Sample
from core.learners.coding import Coding
from core.learners.polynomial import least_squares
from core.learners.polynomial.calibration import Calibration
from core.learners.polynomial.model import Polynomial, Polynomials, levels_of
from core.learners.polynomial.monomials import expand, kernels, n_terms
from core.learners.polynomial.ridge import MAX_DEGREE, RidgePath, highest_degree, rows_by_patient
from core.learners.polynomial.scaling import SCALINGS, Scaler
from core.messages.wording import rounded

PENALTIES = np.logspace(-3, 4, 15)
_NEGLIGIBLE_GAIN = 0.005  # each degree takes about five times as long as the last
_MOST_EXPANDED_CELLS = 40_000_000
_SHARED_METHOD = (
    "Outputs were turned into probabilities by a softmax fitted to held-out outputs. In training, "
    "a blank borrowed the recorded value of a similar patient. In prediction it is averaged "
    "over, given the patient's other values."
)


@dataclass(frozen=True, eq=False)
class Tuning:
    error: float  # leave-one-out, mean squared
    degree: int
    penalty: float
    residuals: np.ndarray


def choose(
    Z: np.ndarray,
    Y: np.ndarray,
    degrees: Sequence[int],
    patients: Sequence[np.ndarray] = (),
    *,
    patience: int = MAX_DEGREE,
) -> Tuning:
    """Degree and penalty of least leave-one-out error.

    The search ends once ``patience`` degrees in a row have gained next to nothing.
    """
    grams = None
    tried = []
    for degree in degrees:
        if grams is None and _kernel_is_smaller(Z, degree):
            grams = kernels(Z, Z, max(degrees))
        path = RidgePath(Z, Y, degree, None if grams is None else grams[degree])
        residuals = path.held_out_residuals(PENALTIES, patients)
        errors = (residuals**2).mean(axis=(1, 2))
        at = errors.argmin()
        tried.append(Tuning(errors[at], degree, PENALTIES[at], residuals[at]))
        best = min(tried, key=lambda choice: choice.error)
        before = [choice.error for choice in tried[:-patience]]
        if before and best.error > (1 - _NEGLIGIBLE_GAIN) * min(before):
            break
    return best


def highest_expanded_degree(rows: int, variables: int) -> int:
    """The paper's solutions hold the whole expansion, and so stop sooner than the kernel does."""
    degrees = range(2, highest_degree(rows, variables) + 1)
    fitting = (d for d in degrees if rows * n_terms(variables, d) <= _MOST_EXPANDED_CELLS)
    return max(fitting, default=1)


@dataclass(kw_only=True, eq=False, repr=False)
class PolynomialClassifier(Classifier[Polynomials]):
    stored = Polynomials

    degree: Annotated[
        int,
        Field(
            ge=1,
            le=MAX_DEGREE,
            title="Degree",
            description="The tuned polynomial tries all degrees up to this one.",
        ),
    ] = MAX_DEGREE
    apart: str | None = None  # a column, each of whose levels gets a polynomial of its own

    @property
    def kept_first(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(filter(None, [self.apart, *self.always_kept])))

    def learn(self, sample: Sample) -> Polynomials:
        coding = Coding.fit(sample.X.drop(columns=self.apart or []), "none")
        values, levels = coding.transform(sample.X), levels_of(sample.X, self.apart)
        self.choices_: dict[str, str] = {}
        by_level = {}
        for level in np.unique(levels).tolist():
            rows = np.flatnonzero(levels == level)
            polynomial, self.choices_[level] = self._learn_one(values[rows], sample.take(rows))
            by_level[level] = polynomial.true_to(class_shares(sample.y[rows], sample.n_classes))
        return Polynomials(coding=coding, apart=self.apart, by_level=by_level)

    def highest_degree(self, rows: int, variables: int) -> int:
        """That fits in memory."""
        return highest_degree(rows, variables)

    def _learn_one(self, values: np.ndarray, sample: Sample) -> tuple[Polynomial, str]:
        """Also says what was chosen."""
        raise NotImplementedError

    def _choices(self) -> list[str]:
        return [
            f"On all {level} rows, it {choice}." if level else f"On all rows, it {choice}."
            for level, choice in getattr(self, "choices_", {}).items()
        ]


@dataclass(kw_only=True, eq=False, repr=False)
class TunedPolynomial(PolynomialClassifier):
    """Degree, ridge penalty and scaling by leave-one-out, calibrated on the left-out outputs."""

    title = "Tuned polynomial"

    scalings: Sequence[str] = ("quantile", "range")

    def methods(self) -> list[str]:
        return [
            "The tuned polynomial regresses the one-hot class on all monomials of the scaled "
            "values, with degree, ridge penalty and scaling chosen by the leave-one-out squared "
            f"error. {_SHARED_METHOD}",
            *self._choices(),
        ]

    def _learn_one(self, values: np.ndarray, sample: Sample) -> tuple[Polynomial, str]:
        Y = np.eye(sample.n_classes)[sample.y]
        patients = rows_by_patient(sample.groups)
        degrees = range(1, min(self.degree, self.highest_degree(*values.shape)) + 1)
        scalers = {name: Scaler.fit(values, name) for name in self.scalings}
        scaled = {name: scaler.for_training(values) for name, scaler in scalers.items()}
        choices = {name: choose(Z, Y, degrees, patients, patience=2) for name, Z in scaled.items()}
        scaling, best = min(choices.items(), key=lambda item: item[1].error)

        Z = scaled[scaling]
        kernel = kernels(Z, Z, best.degree)[-1] if _kernel_is_smaller(Z, best.degree) else None
        polynomial = Polynomial(
            scaler=scalers[scaling],
            degree=best.degree,
            coefficients=RidgePath(Z, Y, best.degree, kernel).coefficients(best.penalty),
            calibration=Calibration.fit(Y - best.residuals, sample.y),
        )
        return polynomial, (
            f"chose degree {best.degree}, a penalty of {rounded(best.penalty, 2)} and values "
            f"scaled {SCALINGS[scaling]}"
        )


class ExactPolynomial(PolynomialClassifier):
    """As published: values scaled to 0-1 and no penalty. The calibration is ours."""

    title = "Unpenalised polynomial, exact solution"
    is_anchored = False

    def highest_degree(self, rows: int, variables: int) -> int:
        return highest_expanded_degree(rows, variables)

    def methods(self) -> list[str]:
        return [
            "The unpenalised polynomial regresses the one-hot class on all monomials of the "
            f"values, scaled to 0–1. {_SHARED_METHOD}",
            *self._choices(),
        ]

    def _learn_one(self, values: np.ndarray, sample: Sample) -> tuple[Polynomial, str]:
        Y = np.eye(sample.n_classes)[sample.y]
        scaler = Scaler.fit(values, "unit")
        degree = min(self.degree, self.highest_degree(*values.shape))
        terms = expand(scaler.for_training(values), degree)
        held_out = np.zeros(Y.shape)
        for train, test in sample.splits(INNER_FOLDS, self.random_state):
            held_out[test] = terms[test] @ self._solve(terms[train], Y[train])
        polynomial = Polynomial(
            scaler=scaler,
            degree=degree,
            coefficients=self._solve(terms, Y),
            calibration=Calibration.fit(held_out, sample.y),
        )
        return polynomial, f"has degree {degree}"

    def _solve(self, terms: np.ndarray, Y: np.ndarray) -> np.ndarray:
        return least_squares.exact(terms, Y)


class RecurrentPolynomial(ExactPolynomial):
    title = "Unpenalised polynomial, recurrent procedure"

    def _solve(self, terms: np.ndarray, Y: np.ndarray) -> np.ndarray:
        passes = least_squares.passes_for(len(Y))
        return least_squares.recurrent(terms, Y, passes=passes, seed=self.random_state)[0]


def _kernel_is_smaller(Z: np.ndarray, degree: int) -> bool:
    return n_terms(Z.shape[1], degree) > len(Z)
