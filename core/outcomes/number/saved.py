"""A saved model of a number."""

import pandas as pd
from sklearn.metrics import r2_score

from core.evaluation.held_out import MODEL
from core.execution.runner import Runner
from core.outcomes.number.outcome import Number
from core.scoring.model import SavedModel
from core.scoring.new_cases import NewCases


class SavedRegression(SavedModel):
    outcome: Number

    def quality(self) -> str:
        return f"r² {self.held_out[MODEL]['r2']:.2f}"

    def tested_on(
        self, cases: NewCases, X: pd.DataFrame, predictions: pd.DataFrame, runner: Runner
    ) -> tuple[None, list[str]]:
        name = self.outcome.name
        measured = cases.units[name].apply(cases.table[cases.columns[name]].values)
        both = predictions.assign(measured=measured).dropna(subset="measured")
        if both["measured"].nunique() < 5:
            return None, []
        held = both["measured"].between(both["lower"], both["upper"]).sum()
        return None, [
            f"Against the {len(both):,} measurements in the file, r² is "
            f"{r2_score(both['measured'], both['mean']):.2f}, and the 90% interval held {held:,} "
            "of them."
        ]
