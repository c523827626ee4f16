from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np
from scipy.special import xlogy
from sklearn.linear_model import PoissonRegressor

from core.analysis.analysis import Analysis
from core.analysis.kind import OutcomeKind
from core.data.outcome import POSITIVE, Measure, Outcome
from core.evaluation.evaluate import Entry
from core.evaluation.held_out import BASE_RATE, LINEAR
from core.learners.base import Fitted, Learner
from core.scoring.learned import LearnedModel


class Count(Outcome):
    outcome_kind: Literal["count"] = "count"

    measures: ClassVar = {"deviance": Measure("Deviance", POSITIVE, meaning="Poisson's.")}
    loss = "deviance"

    @classmethod
    def read(cls, column, *, is_narrowed=False):
        return column.values

    @property
    def outputs(self):
        return ["expected"]

    def losses(self, targets, predicted):
        expected = predicted[..., 0]
        return 2 * (xlogy(targets, targets / expected) - targets + expected)


class Rates(Fitted):
    intercept: float
    slopes: dict[str, float]

    def predict(self, X):
        known = X[list(self.slopes)].fillna(0).to_numpy()
        return np.exp(self.intercept + known @ list(self.slopes.values()))[:, None]


@dataclass(kw_only=True, eq=False, repr=False)
class Poisson(Learner[Rates]):
    title = "Poisson regression"
    stored = Rates
    penalty: float = 0

    def fit(self, X, y, groups=None):
        line = PoissonRegressor(alpha=self.penalty, tol=1e-9).fit(X, y)
        self.kept_ = list(X)
        self.model_ = Rates(intercept=line.intercept_, slopes=dict(zip(X, line.coef_, strict=True)))
        return self


class SavedCounts(LearnedModel):
    outcome: Count
    learners: ClassVar = {"combined": Poisson}


class CountAnalysis(Analysis):
    saved = SavedCounts
    yardsticks: ClassVar = {
        LINEAR: Entry("Penalised regression", Poisson(penalty=1)),
        BASE_RATE: Entry("The mean", Poisson(penalty=1e9)),
    }


COUNT = OutcomeKind(
    outcome=Count,
    doubts=lambda table, cohort, vouched: [],
    saved=SavedCounts,
    form=None,
    respond=None,
    analysis=CountAnalysis,
)
