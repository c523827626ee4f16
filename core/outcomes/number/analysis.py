"""The analysis of an outcome that is a number."""

from dataclasses import dataclass
from typing import Any, ClassVar, cast

import pandas as pd

from core.analysis.analysis import Analysis
from core.data.frames import with_unknown
from core.evaluation.evaluate import Entry
from core.evaluation.held_out import BASE_RATE, LINEAR, MODEL
from core.learners.regression.base import Mean, Regressor
from core.learners.regression.fitted import FittedNumber
from core.learners.regression.ridge import TunedRidge
from core.outcomes.number.comparators import EstimateColumn
from core.outcomes.number.models.learned import NUMBER_VIEWS
from core.outcomes.number.outcome import LOWER, MEAN, MEDIAN, UPPER
from core.outcomes.number.results.headline import headline_blocks
from core.outcomes.number.saved.describe import aggregates_of, describe_number
from core.outcomes.number.saved.model import SavedRegression
from core.views.blocks import KeyFigures, Text


@dataclass(frozen=True, kw_only=True, eq=False)
class Regression(Analysis):
    learner: Regressor

    yardsticks: ClassVar = {
        LINEAR: Entry(TunedRidge.title, TunedRidge()),
        BASE_RATE: Entry(Mean.title, Mean()),
    }
    saved = SavedRegression
    comparator = EstimateColumn
    model_views = NUMBER_VIEWS

    def describe_use(self, as_used: str) -> dict[str, Any]:
        cohort, held_out, X = self.cohort, self.held_out, self.cohort.X
        given = with_unknown(X, self.never_suggest)
        folds = cast(list[FittedNumber], held_out.models[MODEL])
        return describe_number(cohort, given, held_out, as_used, self.splits, folds) | {
            "tables_seen": (aggregates_of(cohort, X),)
        }

    def headline(self) -> list[Text | KeyFigures]:
        return headline_blocks(self.held_out)

    def held_out_frame(self) -> pd.DataFrame:
        """Without the quantiles in between."""
        frame = super().held_out_frame()
        first = frame.shape[1] - len(self.cohort.outcome.outputs)
        return frame.iloc[:, [*range(first), *(first + at for at in (MEAN, MEDIAN, LOWER, UPPER))]]
