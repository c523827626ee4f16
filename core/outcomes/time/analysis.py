"""The analysis of a time to an event."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from core.analysis.model_settings import FollowUpSettings, ModelSettings
from core.data import Cohort, Roles, Table
from core.data.cohort import AnyCohort
from core.data.follow_up import EVENT, LifeTable
from core.data.outcome import Outcome
from core.evaluation.evaluate import Entry
from core.evaluation.held_out import BASE_RATE, LINEAR, MODEL
from core.learners.survival.base import KaplanMeier, SurvivalLearner
from core.learners.survival.linear import TunedCox
from core.learners.survival.uncertainty import RiskUncertainty
from core.outcomes.classes.analysis import Classification
from core.outcomes.classes.naming import words_for
from core.outcomes.time.cohort import followed_cohort
from core.outcomes.time.comparators import TimeComparator
from core.outcomes.time.models.learned import TIME_VIEWS
from core.outcomes.time.outcome import TimeToEvent
from core.outcomes.time.question.hindsight import FLATTERS
from core.outcomes.time.results.headline import headline_blocks
from core.outcomes.time.saved import SavedTimes
from core.views.blocks import KeyFigures, Text


@dataclass(frozen=True, kw_only=True, eq=False)
class TimeAnalysis(Classification):
    learner: SurvivalLearner

    yardsticks: ClassVar = {
        LINEAR: Entry(TunedCox.title, TunedCox()),
        BASE_RATE: Entry(KaplanMeier.title, KaplanMeier()),
    }
    saved = SavedTimes
    comparator = TimeComparator
    model_views = TIME_VIEWS

    @classmethod
    def yardsticks_for(cls, cohort: Cohort) -> Mapping[str, Entry]:
        named = replace(cls.yardsticks[BASE_RATE], label=words_for(cohort.outcome).base_rate)
        return {**cls.yardsticks, BASE_RATE: named}

    @classmethod
    def make_cohort(
        cls, table: Table, roles: Roles, kind: type[Outcome], settings: ModelSettings
    ) -> Cohort:
        assert isinstance(settings, FollowUpSettings)
        return followed_cohort(table, roles, settings)

    @classmethod
    def with_outcome_settled(cls, cohort: AnyCohort, settings: ModelSettings) -> AnyCohort:
        return cohort

    def headline(self) -> list[Text | KeyFigures]:
        verdict, *rest = headline_blocks(self.held_out)
        flattering = (note for note in self.cohort.notes if FLATTERS in note.values)
        return [verdict, *(Text(note.text, "caution") for note in flattering), *rest]

    def summary(self) -> dict[str, Any]:
        y = self.cohort.response
        return super().summary() | {
            "events": int((y["cause"] == EVENT).sum()),
            "observed_risk": float(LifeTable.of(y).risk_by(1)),
        }

    def held_out_frame(self) -> pd.DataFrame:
        """With the time that was followed, in the horizon's unit, before the status."""
        outcome, frame = self.cohort.outcome, super().held_out_frame()
        assert isinstance(outcome, TimeToEvent)
        name = f"{outcome.time_unit} followed" if outcome.start else outcome.time
        times = (self.cohort.response["time"] * outcome.horizon).round(9)
        frame.insert(self.identifiers.shape[1], name, times, allow_duplicates=True)
        return frame.drop(columns=outcome.outputs[0])

    def _fit_uncertainty(self) -> RiskUncertainty:
        cohort = self.cohort
        risks = np.full(len(cohort.y), np.nan)
        risks[self.splits.tested] = self.held_out.predictions[MODEL][..., 1].mean(axis=0)
        y = cohort.targets
        return RiskUncertainty.fit(cohort.X, y, cohort.groups, self.learner, risks)
