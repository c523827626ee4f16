"""The result of a material: a prediction is a mean, an SD between replicates and an interval."""

from typing import ClassVar

import numpy as np

from core.data.outcome import POSITIVE, Measure
from core.data.resamples import Resamples
from core.outcomes.number.outcome import Number, r2_draws


class Replicated(Number):
    """As in the paper, it is judged by the squared error of a material's mean."""

    measures: ClassVar = {
        "r2": Number.measures["r2"],
        "mse": Measure("Squared error", POSITIVE, meaning="The verdict rests on it."),
    }
    loss = "mse"
    counts_luck = False

    @property
    def outputs(self) -> list[str]:
        return ["mean", "sd", "lower", "upper"]

    def losses(self, targets: np.ndarray, predicted: np.ndarray) -> np.ndarray:
        return np.asarray((targets - predicted[..., 0]) ** 2)

    def draws(
        self, targets: np.ndarray, predicted: np.ndarray, folds: np.ndarray, resamples: Resamples
    ) -> dict[str, np.ndarray]:
        errors = self.losses(targets, predicted).mean(axis=0)
        mse = resamples.mean(errors)
        return {"mse": mse, "r2": r2_draws(targets, errors, resamples)}
