"""A model's distributions, shifted and stretched to suit other patients."""

from typing import Self

import numpy as np
import pandas as pd

from core.data.records import Record
from core.learners.fitted import Explanation
from core.learners.regression.fitted import GRID, Figure, FittedNumber, Spread
from core.learners.regression.heaps import beyond_heaps, heaped, shares_of
from core.messages.ranges import outward


class Line(Record):
    """On the scale that the model works in. The ``spread`` has the new patients' errors."""

    intercept: float
    slope: float
    spread: Spread

    @classmethod
    def fit(cls, spread: Spread, centres: np.ndarray, widths: np.ndarray, y: np.ndarray) -> Self:
        coded = spread.target.code(y)[:, 0]
        design = np.column_stack([np.ones(len(y)), centres])
        weights = np.linalg.lstsq(design / widths[:, None], coded / widths)[0]
        least = spread.least if spread.bounded(y.min()) <= y.min() else None
        most = spread.most if spread.bounded(y.max()) >= y.max() else None
        errors, shifts = coded - design @ weights, None
        knots = np.sort(weights[0] + weights[1] * spread.centres)
        if (sides := heaped(y, least, most)) is not None:
            shifts, errors = beyond_heaps(errors, sides, shares_of(design @ weights, knots))
        changes = {
            "shape": np.quantile(errors / widths, GRID, method="weibull"),
            "centres": knots,
            "shifts": shifts,
            "least": least,
            "most": most,
            "highest": spread.highest and max(spread.highest, outward(y.min(), y.max())[1]),
        }
        return cls(intercept=weights[0], slope=weights[1], spread=spread.model_copy(update=changes))

    def applied_to(self, model: FittedNumber) -> FittedNumber:
        return _Recalibrated(spread=self.spread, model=model, line=self)


class _Recalibrated(FittedNumber):
    model: FittedNumber
    line: Line

    def located(self, X: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        centres, widths = self.model.located(X)
        return self._moved(centres), widths

    def reasons(self, row: pd.DataFrame, figure: Figure) -> Explanation:
        return self.model.reasons(row, lambda centres, widths: figure(self._moved(centres), widths))

    def _moved(self, centres: np.ndarray) -> np.ndarray:
        return self.line.intercept + self.line.slope * centres
