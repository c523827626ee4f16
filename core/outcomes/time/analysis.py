"""The analysis of a time to an event."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from core.analysis.model_settings import FollowUpSettings, ModelSettings
from core.data import Cohort, Roles, Table
from core.data.cohort import AnyCohort
from core.data.follow_up import EVENT, LifeTable
from core.data.outcome import Outcome
from core.data.recording import notes_on_blanks
from core.evaluation.evaluate import Entry
from core.evaluation.held_out import BASE_RATE, LINEAR, MODEL
from core.learners.survival.base import SurvivalLearner
from core.learners.survival.catalogue import KaplanMeier
from core.learners.survival.linear import TunedCox
from core.learners.survival.uncertainty import RiskUncertainty
from core.messages.notes import Note
from core.outcomes.classes.analysis import Classification
from core.outcomes.time.cohort import followed_cohort
from core.outcomes.time.saved import SavedTimes


@dataclass(frozen=True, kw_only=True, eq=False)
class TimeAnalysis(Classification):
    learner: SurvivalLearner

    yardsticks: ClassVar = {
        LINEAR: Entry(TunedCox.title, TunedCox()),
        BASE_RATE: Entry("The cohort's curve", KaplanMeier()),
    }
    saved = SavedTimes

    @classmethod
    def make_cohort(
        cls, table: Table, roles: Roles, kind: type[Outcome], settings: ModelSettings
    ) -> Cohort:
        assert isinstance(settings, FollowUpSettings)
        return followed_cohort(table, roles, settings)

    @classmethod
    def with_outcome_settled(cls, cohort: AnyCohort, settings: ModelSettings) -> AnyCohort:
        return cohort

    @classmethod
    def checked(cls, cohort: Cohort, table: Table, settings: ModelSettings) -> list[Note]:
        return notes_on_blanks(cohort)

    def summary(self) -> dict[str, Any]:
        y = self.cohort.response
        return super().summary() | {
            "events": int((y["cause"] == EVENT).sum()),
            "observed_risk": float(LifeTable.of(y).risk_by(1)),
        }

    def _fit_uncertainty(self) -> RiskUncertainty:
        cohort = self.cohort
        risks = np.full(len(cohort.y), np.nan)
        risks[self.splits.tested] = self.held_out.predictions[MODEL][..., 1].mean(axis=0)
        y = cohort.outcome.targets(cohort.response)
        return RiskUncertainty.fit(cohort.X, y, cohort.groups, self.learner, risks)
