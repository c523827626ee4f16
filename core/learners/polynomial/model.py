"""Fitted polynomials: expanded coefficients and a scaler of few knots."""

from collections.abc import Iterator
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from pydantic import Field, model_validator

from core.data.records import Array, Record
from core.learners.coding import Coding
from core.learners.design_model import DesignModel
from core.learners.fitted import Explanation, FittedClassifier
from core.learners.polynomial.calibration import Calibration
from core.learners.polynomial.monomials import evaluate, n_terms
from core.learners.polynomial.ridge import MAX_DEGREE
from core.learners.polynomial.scaling import Scaler

_SPREADS = np.linspace(1, 0.05, 20)


class Polynomial(Record):
    scaler: Scaler
    degree: int = Field(ge=1, le=MAX_DEGREE)
    coefficients: Array  # (terms, classes)
    calibration: Calibration

    def probabilities(self, Z: np.ndarray) -> np.ndarray:
        """Of the scaler's coordinates, with no NaN."""
        outputs = evaluate(self.scaler.limited(Z), self.degree, self.coefficients)
        return self.calibration.probabilities(outputs)

    def true_to(self, shares: np.ndarray) -> Self:
        """With the spread of blanks at which a row of nothing but blanks comes nearest to these.

        At their full spread, normal points leave a skewed table, where a polynomial is wild.
        """
        mean, typical = self.scaler.gaussian.mean, self.scaler.gaussian.typical
        answers = [self.probabilities(mean + s * (typical - mean)).mean(axis=0) for s in _SPREADS]
        spread = _SPREADS[np.argmax(np.log(answers) @ shares)]
        return self.model_copy(update={"scaler": self.scaler.narrowed(spread)})

    @model_validator(mode="after")
    def _has_its_terms(self) -> Self:
        if len(self.coefficients) != n_terms(len(self.scaler.knots), self.degree):
            raise ValueError("the coefficients do not fit the variables")
        return self


class _OfOneLevel(DesignModel):
    polynomial: Polynomial

    def design_of(self, X: pd.DataFrame) -> np.ndarray:
        return self.polynomial.scaler.coordinates(self.coding.transform(X))

    def of_design(self, design: np.ndarray) -> np.ndarray:
        return self.polynomial.probabilities(design)[None]


class Polynomials(FittedClassifier):
    """One for each level of the column ``apart``, or a single one under ""."""

    coding: Coding
    apart: str | None
    by_level: dict[str, Polynomial] = Field(min_length=1)

    def members(self, X: pd.DataFrame) -> np.ndarray:
        """A row of no known level gets the mean of the polynomials."""
        levels = levels_of(X, self.apart)
        weights = np.array([levels == level for level in self.by_level], float)
        weights[:, ~weights.any(axis=0)] = 1 / len(weights)
        classes = next(iter(self.by_level.values())).coefficients.shape[1]
        probabilities = np.zeros((len(X), classes))
        for model, weight in zip(self._models, weights, strict=True):
            rows = weight > 0
            probabilities[rows] += weight[rows, None] * model.predict(X[rows])
        return probabilities[None]

    def swapped(self, X: pd.DataFrame, donors: pd.DataFrame) -> Iterator[np.ndarray]:
        return super().swapped(X, donors) if self.apart else self._models[0].swapped(X, donors)

    def reasons(self, row: pd.DataFrame, event: int) -> Explanation:
        return super().reasons(row, event) if self.apart else self._models[0].reasons(row, event)

    @cached_property
    def _models(self) -> list[_OfOneLevel]:
        return [
            _OfOneLevel(coding=self.coding, gaussian=own.scaler.gaussian, polynomial=own)
            for own in self.by_level.values()
        ]


def levels_of(X: pd.DataFrame, apart: str | None) -> np.ndarray:
    return np.full(len(X), "") if apart is None else X[apart].to_numpy(str)
