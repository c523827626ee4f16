"""An outcome that is a number: a prediction is a mean, an SD and an interval."""

from typing import ClassVar, Literal

import numpy as np
import pandas as pd

from core.data import Column
from core.data.cohort import as_predictor
from core.data.outcome import POSITIVE, Measure, Outcome
from core.data.resamples import Resamples, ratio
from core.messages.errors import InputError
from core.messages.wording import quote


class Number(Outcome):
    outcome_kind: Literal["number"] = "number"

    measures: ClassVar = {
        "r2": Measure("r²", (-np.inf, 1), meaning="The share of the variance that is explained."),
        "mse": Measure("Squared error", POSITIVE, meaning="The verdict rests on it."),
    }
    loss = "mse"

    @classmethod
    def read(cls, column: Column, *, is_narrowed: bool = False) -> pd.Series:
        values = as_predictor(column)
        if values.dtype != float and values.count():
            raise InputError(
                f"The outcome {quote(column.name)} must hold numbers. Choose another, or set its "
                "kind to number."
            )
        return values.astype(float)

    @property
    def outputs(self) -> list[str]:
        return ["mean", "sd", "lower", "upper"]

    def losses(self, targets: np.ndarray, predicted: np.ndarray) -> np.ndarray:
        return np.asarray((targets - predicted[..., 0]) ** 2)

    def draws(
        self, targets: np.ndarray, predicted: np.ndarray, folds: np.ndarray, resamples: Resamples
    ) -> dict[str, np.ndarray]:
        squared_errors = self.losses(targets, predicted).mean(axis=0)
        r2 = r2_draws(targets, squared_errors, resamples)
        return super().draws(targets, predicted, folds, resamples) | {"r2": r2}


def r2_draws(measured: np.ndarray, squared_errors: np.ndarray, resamples: Resamples) -> np.ndarray:
    centred = measured - measured.mean()
    mean, square, error = resamples.means(np.column_stack([centred, centred**2, squared_errors])).T
    variance = square - mean**2
    # A resample of equal values has no r², only rounding error to divide by.
    variance[variance <= 1e-9 * centred.var()] = 0
    return 1 - ratio(error, variance)
