"""What a learner of a number has learned: a distribution for each patient."""

from collections.abc import Callable
from functools import partial
from typing import Self

import numpy as np
import pandas as pd
from pydantic import PositiveFloat, model_validator

from core.data.records import Array, Record
from core.learners.base import Fitted
from core.learners.coding import Coding, Input
from core.learners.fitted import Explanation, shapley_values
from core.learners.gaussian import Gaussian
from core.learners.paths import Paths, reasons_along

CHANCES = np.arange(1, 20) / 20  # of the quantiles that follow the mean in a prediction
GRID = (np.arange(200) + 0.5) / 200  # the chances at which the errors' shape is stored
FARTHEST = 3  # in SDs: beyond this an input widens no further

Figure = Callable[[np.ndarray, np.ndarray], np.ndarray]  # of each row, from its centre and width


class Spread(Record):
    """How measurements scatter about a centre, on the scale that ``target`` codes."""

    target: Input
    shape: Array  # the errors in widths, at GRID
    centres: Array  # rising
    widths: Array  # at those centres
    tilts: Array | None = None  # what each input adds to the width's logarithm
    shifts: Array | None = None  # of the errors at those centres, where values heap at a bound
    least: float | None = None
    most: float | None = None
    highest: float | None = None  # seen, rounded up; a tail beyond it adds no more to a mean
    step: PositiveFloat | None = None  # in which the outcome is recorded, such as whole days

    def width(self, centres: np.ndarray, deviations: np.ndarray | None = None) -> np.ndarray:
        """``deviations`` are the rows' inputs less their means."""
        widths = np.interp(centres, self.centres, self.widths)
        if self.tilts is None or deviations is None:
            return widths
        return np.asarray(widths * np.exp(deviations.clip(-FARTHEST, FARTHEST) @ self.tilts))

    def shifted(self, centres: np.ndarray) -> np.ndarray:
        """What the errors scatter about, which near a heap lies beyond the bound."""
        if self.shifts is None:
            return centres
        return np.asarray(centres + np.interp(centres, self.centres, self.shifts))

    def bounded(self, values: np.ndarray) -> np.ndarray:
        return np.clip(values, self.least, self.most)

    @model_validator(mode="after")
    def _is_a_distribution(self) -> Self:
        if (
            self.shape.shape != GRID.shape
            or self.centres.shape != self.widths.shape
            or (self.shifts is not None and self.shifts.shape != self.centres.shape)
            or (np.diff(self.shape) < 0).any()
            or not (self.widths > 0).all()
        ):
            raise ValueError("the errors have no distribution")
        return self


class FittedNumber(Fitted):
    """A subclass needs only ``located``. Values are in the outcome's unit, within its bounds."""

    spread: Spread
    is_centre_the_mean: bool = False  # as for an equation, which a reader works out by hand

    def located(self, X: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        """Each row's centre and width, on the scale that ``spread.target`` codes."""
        raise NotImplementedError

    def predict(self, X: pd.DataFrame) -> np.ndarray:
        """(rows, outputs): the mean, and then the quantiles at ``CHANCES``."""
        centres, widths = self.located(X)
        errors = np.interp(CHANCES, GRID, self.spread.shape)
        quantiles = self._values(self.spread.shifted(centres), widths, errors)
        return np.column_stack([self._means(centres, widths), quantiles])

    def explain(self, row: pd.DataFrame) -> Explanation:
        """From the mean when nothing is known to one row's."""
        return self.reasons(row, self._means)

    def reasons(self, row: pd.DataFrame, figure: Figure) -> Explanation:
        return shapley_values(lambda X: figure(*self.located(X)), row)

    def chance_above(self, X: pd.DataFrame, value: float) -> np.ndarray:
        """That the measurement, as it is recorded, is more than ``value``."""
        spread = self.spread
        if spread.least is not None and value < spread.least:
            return np.ones(len(X))
        if spread.most is not None and value >= spread.most:
            return np.zeros(len(X))
        if spread.step:  # more than 7 whole days is 8 or more, so the line lies between them
            value = (np.floor(round(value / spread.step, 6)) + 0.5) * spread.step
        centres, widths = self.located(X)
        errors = (spread.target.code(np.array([value]))[0] - spread.shifted(centres)) / widths
        return 1 - np.interp(errors, spread.shape, GRID)

    def _means(self, centres: np.ndarray, widths: np.ndarray) -> np.ndarray:
        middle = self._values(centres, widths, np.zeros(1))
        if self.is_centre_the_mean:
            return middle[:, 0]
        values = self._values(self.spread.shifted(centres), widths, self.spread.shape)
        if self.spread.target.softening and self.spread.highest:
            values = values.clip(max=middle.clip(self.spread.highest))
        return np.asarray(values.mean(axis=1))

    def _values(self, centres: np.ndarray, widths: np.ndarray, errors: np.ndarray) -> np.ndarray:
        return self.spread.bounded(
            self.spread.target.decode(centres[:, None] + widths[:, None] * errors)
        )


class DesignNumber(FittedNumber):
    """A model of a coded design. What a row leaves unknown is averaged over, and widens it."""

    coding: Coding
    gaussian: Gaussian  # of the training design

    def of_design(self, design: np.ndarray) -> np.ndarray:
        """(rows, inputs) with no NaN -> each row's centre."""
        raise NotImplementedError

    def located(self, X: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        return self._located(self.coding.transform(X))

    def reasons(self, row: pd.DataFrame, figure: Figure) -> Explanation:
        def of_rows(design: np.ndarray) -> np.ndarray:
            return figure(*self._located(design))

        design, typical = self.coding.transform(row), self.gaussian.typical
        start, end = of_rows(np.vstack([np.full_like(design, np.nan), design])).tolist()
        along, patient = partial(Paths.through, predict=of_rows), self.gaussian.completed(design)
        return reasons_along(along, self.coding, typical, patient, row, (start, end))

    def _located(self, design: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        centres, unknown = over_blanks(self.of_design, self.gaussian, design)
        widths = self.spread.width(centres, np.nan_to_num(design - self.gaussian.mean))
        return centres, np.sqrt(widths**2 + unknown)


def over_blanks(
    of_design: Callable[[np.ndarray], np.ndarray], gaussian: Gaussian, design: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The mean and the variance of each row's centre, over what its blanks could be."""

    def moments(completed: np.ndarray) -> np.ndarray:
        return (of_design(completed)[:, None] ** [1, 2])[None]

    mean, square = gaussian.average(moments, design)[0].T
    return mean, (square - mean**2).clip(0)
