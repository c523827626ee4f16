"""A saved model of a number, ready for new patients."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import cached_property
from typing import ClassVar, Self

import numpy as np
import pandas as pd
from pydantic import Field

from core.data import Cohort
from core.data.patients import FEWEST_PATIENTS
from core.data.rare import FEWEST_ALIKE, pooled_columns
from core.data.records import Array, Record
from core.evaluation.held_out import BASE_RATE, MODEL
from core.execution.runner import Runner
from core.learners.regression.catalogue import LEARNERS
from core.learners.regression.fitted import FittedNumber
from core.messages.errors import InputError
from core.messages.wording import amount, quantity_text, quote, rounded
from core.outcomes.number.outcome import Number
from core.outcomes.number.saved import new_file
from core.outcomes.number.saved.describe import NumberUse
from core.outcomes.number.saved.line import Line
from core.scoring.external import TOO_FEW, External, assess_file, cohort_of_file, notes_on_lacking
from core.scoring.learned import LearnedModel
from core.scoring.new_cases import NewCases, RowNotes
from core.scoring.overlap import Aggregates, is_seen_table, sign_of_flattery, sign_of_overlap
from core.scoring.quantities import Quantity
from core.storage.thresholds import Thresholds

_DIGITS_IN_A_FILE = 8


class Recalibration(Record):
    """With one, the model's counts and held-out results are those of the new site."""

    line: Line
    trained_on: int  # patients


class Condition(Record):
    """What an action can be for: that the outcome is more than a value, or at most that."""

    value: float
    is_above: bool

    @property
    def key(self) -> str:
        return f"{'>' if self.is_above else '<='}{self.value:.12g}"


class SavedRegression(LearnedModel):
    outcome: Number
    use: NumberUse
    usual: Array  # the cohort's mean and quantiles, rounded
    tables_seen: tuple[Aggregates, ...] = Field(min_length=1)  # from the first
    recalibration: Recalibration | None = None

    learners: ClassVar = LEARNERS
    yardstick: ClassVar = "the mean"

    @cached_property
    def learned(self) -> FittedNumber:
        """Before any recalibration."""
        learned = self._stored()
        assert isinstance(learned, FittedNumber)
        return learned

    @cached_property
    def fitted(self) -> FittedNumber:
        own = self.recalibration
        return own.line.applied_to(self.learned) if own else self.learned

    def check_parts(self) -> None:
        self.learned.check()
        if self.predict(self.blank_row()).shape[1:] != self.usual.shape:
            raise ValueError("the usual prediction does not fit the outcome")

    @cached_property
    def quantity(self) -> Quantity:
        """The outcome's."""
        return Quantity(self.outcome)

    @cached_property
    def quantities(self) -> dict[str, Quantity]:
        return super().quantities | {self.outcome.name: self.quantity}

    @cached_property
    def conditions(self) -> dict[str, Condition]:
        every = (Condition(value=v, is_above=way) for way in (True, False) for v in self.use.above)
        return {own.key: own for own in every}

    @cached_property
    def thresholds(self) -> Mapping[str, Thresholds]:
        above = self.use.above
        return {
            key: above[own.value] if own.is_above else above[own.value].opposite
            for key, own in self.conditions.items()
        }

    @property
    def learned_from(self) -> int:
        return self.recalibration.trained_on if self.recalibration else self.patients

    @property
    def is_recalibrated(self) -> bool:
        return self.recalibration is not None

    def with_unit(self, figure: str) -> str:
        return quantity_text(figure, self.quantity.unit)

    def quality(self) -> str:
        own, mean = self.held_out[MODEL], self.held_out[BASE_RATE]["mae"].value or 0
        return (
            f"r² {own['r2']:.2f}, with a mean error of "
            f"{self.with_unit(amount(own['mae'].value or 0))}, against {amount(mean)} for always "
            "answering the mean"
        )

    def asking_only(self, kept: Collection[str]) -> Self:
        [seen] = self.tables_seen
        means = {name: own for name, own in seen.means.items() if name in kept}
        seen = seen.model_copy(update={"means": means})
        return super().asking_only(kept).changed(tables_seen=(seen,))

    def with_outcome_derived(self, cases: NewCases) -> NewCases:
        return new_file.with_unit_settled(self.quantity, self.usual, cases)

    def conform(
        self, X: pd.DataFrame, cases: NewCases, rows: RowNotes
    ) -> tuple[pd.DataFrame, list[str]]:
        unit = self.quantity.unit or "the training table's unit"
        return X, [
            f"The predictions are in {unit}. “lower” and “upper” are the ends of each patient's "
            "90% interval."
        ]

    @property
    def passing_label(self) -> str:
        unit = self.quantity.unit
        return f"Add the chance of more than this value{f' ({unit})' if unit else ''}"

    def chance_above(self, X: pd.DataFrame, value: float) -> pd.Series:
        if not np.isfinite(value):
            raise InputError("The value to be passed must be a number.")
        chances = self.fitted.chance_above(self.complete(X), value).round(4)
        return pd.Series(chances, X.index, name=f"chance_above_{rounded(value, 12)}")

    def for_a_file(self, predictions: pd.DataFrame) -> pd.DataFrame:
        shown = predictions[["mean", "median", "lower", "upper"]]
        return shown.map(lambda value: float(rounded(value, _DIGITS_IN_A_FILE)))

    def tested_on(
        self, cases: NewCases, X: pd.DataFrame, predictions: pd.DataFrame, runner: Runner
    ) -> tuple[External[Self] | None, list[str]]:
        """The model beside the mean of its training table."""
        measured, notes = new_file.measured(self.quantity, cases, predictions.index)
        known = measured.dropna()
        if len(known) < FEWEST_PATIENTS:
            return None, [*notes, TOO_FEW]
        if known.nunique() < 2:
            raise InputError(f"No validation: {quote(str(known.name))} is the same in every row.")
        cohort = cohort_of_file(self, cases, known)
        held_out = assess_file(cohort, predictions, self.usual, "The mean in training", runner)
        X, tables, everyone = X.loc[known.index], self.tables_seen, np.zeros(len(known), int)
        is_training_table = cohort.sha256 == self.table_sha256 or is_seen_table(
            self.variables, tables, X, everyone
        )
        here, own = held_out.score(MODEL, "r2"), self.held_out[MODEL]["r2"]
        overlap = sign_of_overlap(self.variables, tables, X, everyone) or sign_of_flattery(
            "r²", here, own, tables[-1], everyone, by_chance=0
        )
        external = External(self, cohort, held_out, is_training_table, X, overlap)
        return external, [*notes, *notes_on_lacking(len(predictions) - len(known))]


def why_not_saveable(cohort: Cohort) -> str:
    """What is learned from a few patients' values alone points at their rows."""
    if cohort.simulated or not pooled_columns(replace(cohort, X=cohort.y.to_frame())):
        return ""
    return (
        f"Under {FEWEST_ALIKE} patients make nearly all the spread of {quote(str(cohort.y.name))}, "
        "so a saved model could give their records away. If their values are missing codes or "
        "slips, correct them. Otherwise add more patients."
    )
