"""A column that a model of risks is set against, and what its numbers mean."""

from typing import ClassVar

import numpy as np
import pandas as pd

from core.analysis.comparators import ComparatorColumn
from core.analysis.model_settings import MEANINGS, Meaning
from core.data import Cohort
from core.data.quantities.vocabulary import analytes
from core.evaluation.estimate import UNKNOWN
from core.evaluation.evaluate import Entry
from core.learners.base import Learner
from core.messages.errors import InputError
from core.messages.wording import quote
from core.outcomes.classes.measures.comparator import CalibratedScore
from core.outcomes.classes.measures.stated_risk import (
    CERTAINTY,
    StatedRisk,
    clearly_falls_with,
    guess_meaning,
    possible_meanings,
    short_of_certain,
)
from core.outcomes.classes.naming import class_choice, class_name
from core.outcomes.classes.saved.describe import observed_classes
from core.outcomes.classes.saved.model import SavedClassifier
from core.scoring.model import SavedModel


class RiskColumn(ComparatorColumn):
    calibrated: ClassVar[type[Learner]] = CalibratedScore
    as_stated: ClassVar[type[Learner]] = StatedRisk

    @property
    def possible(self) -> list[Meaning]:
        """One risk says too little about three classes."""
        return (
            possible_meanings(self.values) if len(self.cohort.outcome.classes) == 2 else ["score"]
        )

    @property
    def guess(self) -> Meaning:
        if len(self.possible) == 1 or analytes(self.name):
            return "score"
        names = f"{self.name} {self.cohort.label(self.name)}"
        weights = self.cohort.outcome.weights(self.cohort.targets)
        return guess_meaning(self.values, self._is_of(self._risk_of), names, self.unit, weights)

    @property
    def requirement(self) -> str:
        if self.said not in CERTAINTY:
            return "an outcome that is a number"
        return f"an outcome of two classes, and numbers from 0 to {CERTAINTY[self.said]}"

    @property
    def reading(self) -> str:
        if self.meaning == "score":
            return MEANINGS["score"]
        of = class_name(self.cohort, self._risk_of)
        return f"{MEANINGS[self.meaning]}, of {of}, and is judged as stated"

    def entries(self, key: str, beside: str) -> dict[str, Entry]:
        """A risk is entered as stated, and under the key ``beside`` as recalibrated."""
        label = self.label
        if self.meaning == "score":
            return {key: Entry(f"{label} alone", self.calibrated(), score=self.values)}
        risks = short_of_certain(self.values / CERTAINTY[self.meaning])
        is_of_second = self.cohort.outcome.learned_outputs[self._risk_of] == 1
        stated = risks if is_of_second else 1 - risks
        return {
            key: Entry(f"{label} as stated", self.as_stated(), score=stated),
            beside: Entry(f"{label} recalibrated", self.calibrated(), score=risks, beside=key),
        }

    def _is_of(self, k: int) -> pd.Series:
        return pd.Series(self.cohort.outcome.observed(self.cohort.targets) == k, self.values.index)

    @property
    def _risk_of(self) -> int:
        """Which of the two classes."""
        event: int = class_choice(self.cohort).default
        return 1 - event if clearly_falls_with(self._is_of(event), self.values) else event


def risks_stated_by(
    model: SavedModel, cohort: Cohort, X: pd.DataFrame, predictions: pd.DataFrame
) -> tuple[pd.Series, str]:
    """Of the class that the study's event is, by its name or else by being the model's event."""
    if model.outcome.outcome_kind != cohort.outcome.outcome_kind:
        raise InputError(f"It predicts {model.predicts}, which is another kind of outcome.")
    assert isinstance(model, SavedClassifier)
    classes, event = cohort.outcome.classes, class_choice(cohort).default
    if len(classes) > 2 or len(model.classes) > 2:
        raise InputError("That takes an outcome of two classes, in the study and in the model.")
    own = 1 if model.outcome.event_class is None else model.outcome.event_class
    if model.outcome.name == cohort.outcome.name and set(classes) == set(model.classes):
        own = model.classes.index(classes[event])
    has_event = observed_classes(cohort)[X.index] == classes[event]
    is_seen, overlap = model.has_seen(X, np.where(has_event, own, 1 - own), UNKNOWN)
    if is_seen or cohort.sha256 == model.table_sha256:
        raise InputError("It learned from this very table, which would flatter it.")
    if overlap:
        raise InputError(
            f"This table seems to overlap with the patients that it learned from, since {overlap}. "
            "They would flatter it."
        )
    risks = predictions.iloc[:, own]
    of = f"{quote(model.classes[own])} in {quote(model.outcome.title)}"
    if clearly_falls_with(has_event, risks):
        raise InputError(
            f"Its risk of {of} is clearly lower in those with {class_name(cohort, event)}. Check "
            "the study's event, and how the columns are coded."
        )
    return risks, of
