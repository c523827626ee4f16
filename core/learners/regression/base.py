"""The contract of a learner of a number, and the one that knows nothing of a patient."""

from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np
import pandas as pd
from typing_extensions import TypeVar

from core.data.folds import strata_of_numbers
from core.data.outcome import Response
from core.data.records import Array
from core.execution.deferred import sklearn
from core.learners.base import Learner
from core.learners.classifier import Sample, typed_frame
from core.learners.coding import Input, Scaling, number_input
from core.learners.regression.fitted import CHANCES, FittedNumber
from core.learners.regression.spread import Errors, Limits, limits_of
from core.learners.selection import Slopes, picked_in_turn

F = TypeVar("F", bound=FittedNumber, default=FittedNumber, covariant=True)


@dataclass(frozen=True, kw_only=True, eq=False)
class MeasuredSample(Sample):
    """Its classes, which stratify the inner folds, are bands of the measurements."""

    measured: np.ndarray
    limits: Limits

    @classmethod
    def of_rows(
        cls, X: pd.DataFrame, y: Response, groups: np.ndarray | None, ceiling: float | None = None
    ) -> Self:
        sklearn.utils.check_consistent_length(X, y)
        bands = strata_of_numbers(np.asarray(y, float))
        return cls(
            X=typed_frame(X),
            y=bands,
            n_classes=bands.max() + 1,
            groups=np.arange(len(y)) if groups is None else np.asarray(groups),
            measured=np.asarray(y, float),
            limits=limits_of(np.asarray(y, float), ceiling),
        )

    def take(self, rows: np.ndarray) -> Self:
        return replace(super().take(rows), measured=self.measured[rows])

    def coded(self, scaling: Scaling) -> tuple[Input, np.ndarray]:
        """How the measurements are scaled, and them on that scale."""
        target = number_input(self.outcome, self.measured, scaling, bend=0.5)
        return target, target.code(self.measured)[:, 0]


@dataclass(kw_only=True, eq=False, repr=False)
class Regressor(Learner[F]):
    """A subclass is a dataclass that defines ``learn``."""

    stored: ClassVar[type[FittedNumber]]

    ceiling: float | None = None  # that the outcome's unit sets, if no value passes it

    def learn(self, sample: MeasuredSample) -> F:
        raise NotImplementedError

    def pick(self, X: pd.DataFrame, y: Response, groups: np.ndarray | None, most: int) -> list[str]:
        sample = MeasuredSample.of_rows(X, y, groups)
        _, coded = sample.coded("robust")

        def regression(design: np.ndarray, precisions: np.ndarray) -> Slopes:
            weights = np.linalg.solve(design.T @ design + np.diag(precisions), design.T @ coded)
            errors = coded - design @ weights
            precision = np.full((1, len(errors)), 1 / max(errors.var(), 1e-6))
            return errors * precision, precision

        return picked_in_turn(self.askable(sample.X), regression, most, first=self.kept_first)

    def fit(self, X: pd.DataFrame, y: Response, groups: np.ndarray | None = None) -> Self:
        sample = MeasuredSample.of_rows(X, y, groups, self.ceiling)
        self.n_features_in_ = X.shape[1]
        sample = replace(sample, X=self._keep(sample.X, y, groups))
        self.model_ = self.learn(sample)
        return self


class Unconditional(FittedNumber):
    # Exact, as one that is rebuilt from the spread can just miss a value that many patients share.
    quantiles: Array | None = None

    def located(self, X: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        centres = np.zeros(len(X))
        return centres, self.spread.width(centres)

    def predict(self, X: pd.DataFrame) -> np.ndarray:
        predicted = super().predict(X)
        if self.quantiles is not None:
            predicted[:, 1:] = self.quantiles
        return predicted


class Mean(Regressor[Unconditional]):
    """Everyone gets the training patients' mean and quantiles."""

    title = "The mean"
    stored = Unconditional

    def learn(self, sample: MeasuredSample) -> Unconditional:
        target, coded = sample.coded("standard")
        spread = Errors(target, sample.measured, np.zeros_like(coded)).even(sample.limits)
        quantiles = np.quantile(sample.measured, CHANCES, method="weibull")
        return Unconditional(spread=spread, quantiles=quantiles, is_centre_the_mean=True)
