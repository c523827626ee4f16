"""What a saved model of the blood study refuses."""

from typing import ClassVar

import numpy as np
import pandas as pd

from core.data.variable import Variable
from core.learners.polynomial.model import Polynomials
from core.outcomes.classes.saved.model import SavedClassifier
from core.scoring.measured import MeasuredModel
from core.scoring.new_cases import RowNotes
from core.studies.blood.formulas import FORMULAS, GRANULOCYTE_PARTS

_FAR = 0.2  # of the training range


class BloodModel(SavedClassifier, MeasuredModel):
    formulas: ClassVar = FORMULAS
    helpers: ClassVar = {"granulocyte count": GRANULOCYTE_PARTS, "granulocyte %": GRANULOCYTE_PARTS}

    @property
    def values(self) -> list[Variable]:
        return [variable for variable in self.variables if variable.kind == "number"]

    def check(self, X: pd.DataFrame, rows: RowNotes) -> pd.DataFrame:
        X = super().check(X, rows)
        if self.profiles and (sex := self.profiles.by) and X[sex].hasnans:
            sexes = list(self.profiles.by_level)
            for row in X.index[X[sex].isna()].difference(list(rows.refused)):
                if len(sexes) == 1:
                    rows.note(row, f"the model is for {sex} “{sexes[0]}” only")
                elif isinstance(self.learned, Polynomials):
                    rows.refuse(row, "the sex is needed, since each has its own model")
        for variable in self.values:
            low, high = self.training_range(variable, rows)
            values, margin = X[variable.name].to_numpy(), _FAR * (high - low)
            for at in np.flatnonzero((values < low - margin) | (values > high + margin)):
                words = self.outside_range(variable, values[at], rows, is_far=True)
                rows.refuse(X.index[at], words)
        wanted = len(self.values)
        known = np.isfinite(X[[variable.name for variable in self.values]].to_numpy()).sum(axis=1)
        for row, number in zip(X.index[known < wanted], known[known < wanted], strict=True):
            if row in rows.reasons:
                continue
            if number < wanted / 2:
                rows.refuse(
                    row, f"the model needs at least half of its {wanted} values, and has {number}"
                )
            else:
                filled = wanted - number
                rows.note(row, f"{filled} of the values are blank, and were averaged over")
        if shares := [
            name
            for name, term in self.measured.items()
            if term.name in ("lymphocyte %", "granulocyte %")
        ]:
            for row in X.index[np.nansum(X[shares].to_numpy(), axis=1) > 102]:
                rows.refuse(row, "lymphocytes and granulocytes add up to more than 100%")
        return X
