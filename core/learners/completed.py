"""Training rows as a flexible model takes them: coded, and with their blanks borrowed."""

from dataclasses import dataclass
from typing import Generic, Self, TypeVar

import numpy as np
import pandas as pd

from core.data.folds import INNER_FOLDS
from core.learners.blanks import borrowed
from core.learners.classifier import Sample, Split
from core.learners.coding import Coding
from core.learners.design_model import DesignModel
from core.learners.fitted import FittedClassifier
from core.learners.gaussian import Gaussian

_ENOUGH_HELD_OUT = 5000  # rows: more would hardly change what the inner folds choose
_DRAWS = 4

BLANKS_METHOD = (
    "For curves and trees, a blank in training borrowed the recorded value of a similar patient, "
    "chosen without the outcome, and in prediction it is averaged over."
)

F = TypeVar("F", bound=FittedClassifier, covariant=True)


@dataclass(frozen=True, kw_only=True, eq=False)
class CompletedSample:
    """The outcome has no part in the coding or the draws, so all the inner folds share them."""

    coding: Coding
    gaussian: Gaussian
    values: np.ndarray  # (rows, inputs), NaN where blank
    draws: tuple[np.ndarray, ...]  # each like ``values``, with other values borrowed
    y: np.ndarray
    n_classes: int
    splits: list[Split]
    worth: float  # of a row, in independent patients
    seed: int

    @classmethod
    def of(cls, sample: Sample, seed: int) -> Self:
        coding = Coding.fit(sample.X, "robust")
        values = coding.transform(sample.X)
        gaussian = Gaussian.fit(values, seed)
        draws = _DRAWS if np.isnan(values).any() else 1
        splits = sample.splits(INNER_FOLDS, seed)
        return cls(
            coding=coding,
            gaussian=gaussian,
            values=values,
            draws=tuple(
                borrowed(values, coding.owners, gaussian, seed + at) for at in range(draws)
            ),
            y=sample.y,
            n_classes=sample.n_classes,
            splits=splits[: 1 + _ENOUGH_HELD_OUT // len(splits[0][1])],
            worth=worth_of_a_row(sample),
            seed=seed,
        )

    @property
    def tested_y(self) -> np.ndarray:
        """The classes of the rows that the inner folds hold out, one fold after another."""
        return np.concatenate([self.y[test] for _, test in self.splits])

    def probabilities(self, model: DesignModel, rows: np.ndarray) -> np.ndarray:
        """As the model would give them for new patients."""
        return self.gaussian.average(model.of_design, self.values[rows]).mean(axis=0)


@dataclass(frozen=True, eq=False)
class Tested(Generic[F]):
    """A model of all the rows, and how its like did in the inner folds."""

    model: F
    probabilities: np.ndarray  # (tested rows, classes), in the order of ``tested_y``


def worth_of_a_row(sample: Sample) -> float:
    """One over Kish's design effect: a patient's rows say less where they share an outcome."""
    events = np.eye(sample.n_classes)[sample.y]
    surprises = pd.DataFrame(events - events.mean(axis=0))
    of_rows = np.sum(surprises.to_numpy() ** 2)
    of_patients = np.sum(surprises.groupby(sample.groups).sum().to_numpy() ** 2)
    return float(of_rows / of_patients) if of_patients > of_rows else 1.0
