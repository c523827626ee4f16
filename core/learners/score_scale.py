"""The scales on which a score in use may enter a regression."""

from typing import Literal

import numpy as np
import pandas as pd
from scipy.special import logit

from core.data.records import Record
from core.learners.coding import one_hot


class ScoreScale(Record):
    """How a score enters the regression. Every scale keeps the order of its values."""

    kind: Literal["linear", "log", "log-odds", "levels"]
    unit: float = 1  # a log scale turns linear below it, so that it takes zero
    levels: tuple[str, ...] = ()

    def design(self, known: pd.Series) -> np.ndarray:
        if self.kind == "levels":
            return one_hot(known, self.levels)
        values = known.to_numpy(float)[:, None]
        if self.kind == "log":
            return np.arcsinh(values / self.unit)
        if self.kind == "log-odds":
            return logit(values.clip(1e-6, 1 - 1e-6))
        return values


def scales_for(known: pd.Series) -> list[ScoreScale]:
    if known.dtype != float:
        return [ScoreScale(kind="levels", levels=tuple(known.cat.categories))]
    scales = [ScoreScale(kind="linear")]
    if known.min() >= 0:
        scales.append(ScoreScale(kind="log", unit=known[known > 0].min()))
    if known.between(0, 1).all():
        scales.append(ScoreScale(kind="log-odds"))
    return scales
