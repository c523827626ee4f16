"""A risk that a formula states. Nothing in it was learned here."""

import numpy as np
import pandas as pd

from core.data.formulas.formula import Formula
from core.learners.fitted import FittedClassifier, as_chances


class RiskFormula(FittedClassifier):
    """Of no event and the event. NaN where it needs a blank, or gives no risk from 0 to 1."""

    formula: str

    def members(self, X: pd.DataFrame) -> np.ndarray:
        formula = Formula.parse(self.formula)
        risks = np.asarray(formula.evaluate(dict(X.items()), len(X)).values, float)
        risks = np.where((risks >= 0) & (risks <= 1), risks, np.nan)
        return as_chances(risks)[None]
