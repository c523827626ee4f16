"""The analysis of an outcome of classes."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from typing_extensions import TypeVar

from core.analysis.analysis import Analysis
from core.analysis.model_settings import ModelSettings
from core.data import Cohort
from core.data.cohort import AnyCohort
from core.data.events import with_event
from core.data.rare import pooled_columns
from core.evaluation.held_out import MODEL
from core.execution.runner import Runner
from core.learners.base import Learner
from core.learners.classifier import Classifier, Sample
from core.learners.fitted import FittedClassifier
from core.learners.losses import log_losses
from core.learners.uncertainty import Range, Uncertainty
from core.outcomes.classes.comparators import RiskColumn
from core.outcomes.classes.measures.diagnostic import Rehearsal
from core.outcomes.classes.measures.rehearsal import rehearse
from core.outcomes.classes.merging import with_rare_classes_merged
from core.outcomes.classes.models.learned import CLASS_VIEWS
from core.outcomes.classes.results.headline import headline_blocks
from core.outcomes.classes.saved.model import SavedClassifier
from core.outcomes.classes.yardsticks import YARDSTICKS
from core.views.blocks import KeyFigures, Text

S = TypeVar("S", bound=ModelSettings, default=ModelSettings, covariant=True)
C = TypeVar("C", bound=Cohort, default=Cohort, covariant=True)


@dataclass(frozen=True, kw_only=True, eq=False)
class Classification(Analysis[S, C]):
    learner: Learner[FittedClassifier]

    yardsticks = YARDSTICKS
    saved: ClassVar[type[SavedClassifier]] = SavedClassifier
    comparator = RiskColumn
    model_views = CLASS_VIEWS

    @classmethod
    def with_outcome_settled(cls, cohort: AnyCohort, settings: ModelSettings) -> AnyCohort:
        if settings.merge_rare:
            cohort = with_rare_classes_merged(cohort)
        return with_event(cohort, settings.event)

    def headline(self) -> list[Text | KeyFigures]:
        return headline_blocks(self.held_out, self.cohort)

    def rehearse(self, runner: Runner) -> Rehearsal:
        return rehearse(self.chosen, self.cohort, self.splits, runner)

    def prepare_model(self) -> None:
        self.uncertainty()

    def uncertainty(self) -> Range | None:
        """It is worked out when first asked for, since only a form or a saved model needs it."""
        return self.held_out.memo.of(Range, self._fit_uncertainty)

    def describe_use(self, as_used: str) -> dict[str, Any]:
        cohort = self.cohort
        applying = cohort.X.drop(columns=list(cohort.inapplicable))
        described = self.saved.describe(cohort, applying, self.held_out, as_used)
        return described | {"uncertainty": self.uncertainty()}

    def _fit_uncertainty(self) -> Range | None:
        assert isinstance(self.learner, Classifier)
        rare = pooled_columns(self.cohort) if self.settings.levels_are_given else {}
        if not set(self.learner.kept_) - set(rare):
            return None
        losses = np.full(len(self.cohort.y), np.nan)
        repeats = log_losses(self.held_out.predictions[MODEL], self.held_out.y)
        losses[self.splits.tested] = repeats.mean(axis=0)
        return Uncertainty.fit(Sample.of(self.cohort), self.learner, losses, without=rare)
