"""The columns that a model is set against, and what their numbers mean."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pandas as pd

from core.analysis.model_settings import MEANINGS, MOST_COMPARATORS, Meaning, ModelSettings
from core.data import Cohort, Kind, Table
from core.data.cells.kinds import MAX_LEVELS
from core.data.cohort import as_predictor
from core.data.quantities.vocabulary import analytes
from core.data.words import find_name
from core.evaluation.evaluate import Entry
from core.learners.base import Learner
from core.messages.errors import InputError
from core.messages.notes import Note, Topic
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


@dataclass(frozen=True, eq=False)
class ComparatorColumn:
    """A comparator's column, in the cohort's rows."""

    cohort: Cohort
    name: str
    values: pd.Series
    unit: str | None
    said: Meaning | None  # by the user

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
        weights = self.cohort.outcome.weights(self._targets)
        return guess_meaning(self.values, self._is_of(self._risk_of), names, self.unit, weights)

    @property
    def meaning(self) -> Meaning:
        if self.said and self.said not in self.possible:
            raise InputError(
                f"The comparator {quote(self.name)} cannot be {MEANINGS[self.said]}. That takes "
                f"an outcome of two classes, and numbers from 0 to {CERTAINTY[self.said]}."
            )
        return self.said or self.guess

    def entries(self, key: str, beside: str) -> dict[str, Entry]:
        """A risk is entered as stated, and under the key ``beside`` as recalibrated."""
        label = quote(self.cohort.label(self.name, unit=False))
        if self.meaning == "score":
            return {key: Entry(f"{label} alone", self.calibrated(), score=self.values)}
        risks = short_of_certain(self.values / CERTAINTY[self.meaning])
        is_of_second = self.cohort.outcome.learned_outputs[self._risk_of] == 1
        stated = risks if is_of_second else 1 - risks
        return {
            key: Entry(f"{label} as stated", self.as_stated(), score=stated),
            beside: Entry(f"{label} recalibrated", self.calibrated(), score=risks, beside=key),
        }

    def notes(self) -> list[Note]:
        """How it was read, if there was a choice."""
        if self.meaning == "score" and len(self.possible) == 1:
            return []
        text = f"The comparator {quote(self.name)} is taken as {MEANINGS[self.meaning]}"
        if self.meaning != "score":
            of = class_name(self.cohort, self._risk_of)
            text += f", of {of}, and is judged as stated"
        text += "." if self.said else ". That is a guess, which the setting for it can change."
        return [Note(Topic.UNITS, text)]

    @property
    def _targets(self) -> np.ndarray:
        return self.cohort.outcome.targets(self.cohort.response)

    def _is_of(self, k: int) -> pd.Series:
        return pd.Series(self.cohort.outcome.observed(self._targets) == k, self.values.index)

    @property
    def _risk_of(self) -> int:
        """Which of the two classes."""
        event: int = class_choice(self.cohort).default
        return 1 - event if clearly_falls_with(self._is_of(event), self.values) else event


def comparator_columns(
    table: Table,
    cohort: Cohort,
    settings: ModelSettings,
    kind: type[ComparatorColumn] = ComparatorColumn,
) -> list[ComparatorColumn]:
    names = list(dict.fromkeys(table[name].name for name in settings.compare_with))
    if len(names) > MOST_COMPARATORS:
        raise InputError(f"Compare with {MOST_COMPARATORS} columns at most.")
    table.require_answers(names)
    said = {
        find_name(name, table.names): meaning for name, meaning in settings.comparator_is.items()
    }
    return [
        kind(cohort, name, _values(table, cohort, name), table[name].unit, said.get(name))
        for name in names
    ]


def entries_of(columns: list[ComparatorColumn], taken: Collection[str]) -> dict[str, Entry]:
    """Each under its column's name, unless that is the key of another model."""
    entries: dict[str, Entry] = {}
    names = {column.name for column in columns}
    for column in columns:
        key = f"{column.name} (column)" if column.name in taken else column.name
        beside = f"{key} (recalibrated)"
        entries |= column.entries(key, f"{beside} (here)" if beside in names else beside)
    return entries


def _values(table: Table, cohort: Cohort, name: str) -> pd.Series:
    values = as_predictor(table[name]).loc[cohort.X.index].rename(name)
    if values.nunique() < 2:
        raise InputError(f"The comparator {quote(name)} does not vary among the rows used.")
    is_words = values.dtype != float
    if is_words and (table[name].kind is Kind.DATE or values.nunique() > MAX_LEVELS):
        raise InputError(
            f"{quote(name)} cannot be a comparator. That takes numbers, or at most "
            f"{MAX_LEVELS} levels."
        )
    return values
