"""The columns that a model is set against."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar

import pandas as pd

from core.analysis.model_settings import MEANINGS, MOST_COMPARATORS, Meaning, ModelSettings
from core.data import Cohort, Kind, Table
from core.data.cells.kinds import MAX_LEVELS
from core.data.cohort import as_predictor
from core.data.words import find_name
from core.evaluation.evaluate import Entry
from core.messages.errors import InputError
from core.messages.notes import Note, Topic
from core.messages.wording import quote


@dataclass(frozen=True, eq=False)
class ComparatorColumn:
    """A comparator's column, in the cohort's rows. A kind of outcome says what it may mean."""

    cohort: Cohort
    name: str
    values: pd.Series
    unit: str | None
    said: Meaning | None  # by the user

    meanings: ClassVar[Mapping[Meaning, str]] = MEANINGS

    @property
    def possible(self) -> list[Meaning]:
        raise NotImplementedError

    @property
    def guess(self) -> Meaning:
        raise NotImplementedError

    @property
    def requirement(self) -> str:
        """What it would take for the column to be what the user said."""
        raise NotImplementedError

    @property
    def reading(self) -> str:
        """To follow "is taken as"."""
        raise NotImplementedError

    def entries(self, key: str, beside: str) -> dict[str, Entry]:
        """One that is judged as stated is also entered refitted, under the key ``beside``."""
        raise NotImplementedError

    @property
    def label(self) -> str:
        return quote(self.cohort.label(self.name, unit=False))

    @property
    def meaning(self) -> Meaning:
        if self.said and self.said not in self.possible:
            raise InputError(
                f"The comparator {quote(self.name)} cannot be {MEANINGS[self.said]}. That needs "
                f"{self.requirement}."
            )
        return self.said or self.guess

    def notes(self) -> list[Note]:
        """How it was read, if there was a choice."""
        if self.meaning == "score" and len(self.possible) == 1:
            return []
        text = f"The comparator {quote(self.name)} is taken as {self.reading}."
        guessed = "" if self.said else " That is a guess, which the setting for it can change."
        return [Note(Topic.UNITS, text + guessed)]


def columns_named(
    table: Table, cohort: Cohort, settings: ModelSettings, kind: type[ComparatorColumn]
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


def entries_of(columns: Sequence[ComparatorColumn], taken: Collection[str]) -> dict[str, Entry]:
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
            f"{quote(name)} cannot be a comparator. That needs numbers, or at most "
            f"{MAX_LEVELS} levels."
        )
    return values
