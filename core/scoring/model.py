"""What any saved model can do with new cases."""

import re
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from typing import ClassVar, Self

import numpy as np
import pandas as pd
from pydantic import model_validator

from core.data.frames import column_arrays
from core.data.quantities.terms import Term, terms
from core.data.quantities.units import Conversion
from core.data.rules import in_words
from core.data.variable import Variable
from core.evaluation.held_out import BASE_RATE, MODEL
from core.execution.runner import Runner
from core.messages.errors import InputError
from core.messages.wording import count
from core.scoring.derivation import ModelFormulas
from core.scoring.external import External
from core.scoring.new_cases import NewCases, RowNotes
from core.scoring.quantities import Quantity
from core.storage.format import StoredModel
from core.storage.thresholds import Thresholds


class SavedModel(StoredModel):
    """X has the model's variables as columns: floats, or categoricals of the model's levels."""

    outcome_source: ClassVar[str] = ""  # in words: what ``with_outcome_derived`` draws on
    yardstick: ClassVar[str] = "the base rate"  # what knows nothing of a patient

    @model_validator(mode="after")
    def _has_its_parts(self) -> Self:
        if self.parts or any(variable.formula for variable in (*self.variables, self.outcome)):
            self.derivation.check()
        return self

    @cached_property
    def withheld(self) -> dict[str, frozenset[str]]:
        """What a form must not ask about, since only a few patients had it."""
        return {}

    @property
    def derived(self) -> Collection[str]:
        """The variables that nobody types."""
        return ()

    @cached_property
    def helper_variables(self) -> Sequence[Variable]:
        """The paper's variables that the model does not read, but derives others from."""
        return ()

    @cached_property
    def derivation(self) -> ModelFormulas:
        outcome = self.outcome
        if outcome.merged:  # a file has the classes as they were
            unmerged = {"kind": "category", "levels": (*outcome.levels, *outcome.merged)}
            outcome = outcome.model_copy(update=unmerged)
        return ModelFormulas([*self.parts, *self.variables, outcome], self.quantities)

    @property
    def criteria_in_words(self) -> list[str]:
        """A banded number keeps its name, since its label lacks the unit that a rule is in."""
        titles = {v.name: v.title for v in self.variables if not v.recoding}
        return [in_words(rule, titles) for rule in self.criteria]

    @property
    def read_in_a_test(self) -> list[str]:
        """The outcome's columns, and the derived variables that the inclusion rules name."""
        rules = "\n".join(self.criteria)
        named = (
            name
            for name in self.derivation.formulas
            if re.search(rf"(?<!\w){re.escape(name)}(?!\w)", rules)
        )
        return list(dict.fromkeys([*self.outcome.columns, *named]))

    def with_formulas(self, parts: Sequence[Variable]) -> Self:
        """``parts`` may be all of a table's. It keeps only those that it needs."""
        if not parts:
            return self
        formulas = {part.name: part.formula for part in parts if part.formula}
        outcome, *variables = (
            own.model_copy(update={"formula": formulas.get(own.name, "")})
            for own in (self.outcome, *self.variables)
        )
        whole = self.changed(outcome=outcome, variables=tuple(variables), parts=tuple(parts))
        derivation, predictors = whole.derivation, {v.name: v for v in variables}
        tested = [name for name in whole.read_in_a_test if name in formulas]
        needed = derivation.behind([*predictors, *tested])
        read = {part for name in needed for part in derivation.parts_of(name)}
        # A predictor serves as its own part, unless it has lost something to cutting or pooling.
        is_own = {name for name, v in predictors.items() if not (v.levels and name in read)}
        kept = [p for p in parts if p.name in {*read, *tested} - {*is_own, outcome.name}]
        # No patient's time is stored.
        timed = set(derivation.behind(self.outcome.columns[1:])) - set(
            derivation.behind(predictors)
        )
        bare = dict.fromkeys(["range", "median", "least"])
        return whole.changed(
            parts=tuple(p.model_copy(update=bare) if p.name in timed else p for p in kept)
        )

    def with_parts_worked_out(
        self, X: pd.DataFrame, given: Mapping[str, pd.Series], rows: RowNotes
    ) -> pd.DataFrame:
        """X, with the predictors that follow from ``given``: the parts and predictors at hand."""
        derivation = self.derivation
        variables = [v for v in self.variables if v.formula or v is not derivation.given[v.name]]
        if not variables:
            return X
        done = derivation.work_out([v.name for v in variables], given, X.index, rows)
        rows.derived = done.results
        parts = [part for part in self.parts if part.name in given and part.range]
        self.note_extremes(pd.DataFrame({p.name: given[p.name] for p in parts}), rows, among=parts)
        return X.assign(**derivation.predictors(variables, done, rows))

    @cached_property
    def beside_outcome(self) -> Sequence[Variable]:
        """What a validation needs besides the outcome's column. The model reads these itself."""
        return ()

    def needed_beside_outcome(self, cases: NewCases) -> Sequence[Variable]:
        """Those of ``beside_outcome`` without which this file gives no validation."""
        return ()

    @cached_property
    def quantities(self) -> dict[str, Quantity]:
        variables = [*self.variables, *self.helper_variables, *self.beside_outcome, *self.parts]
        numbers = (variable for variable in variables if variable.kind == "number")
        return {v.name: Quantity(v, self._papers_term(v)) for v in numbers}

    @cached_property
    def measured(self) -> dict[str, Term]:
        """The variables that are in the paper's units, with the paper's term for each."""
        return {v.name: term for v in self.variables if (term := self._papers_term(v))}

    def _papers_term(self, variable: Variable) -> Term | None:
        return None if variable.file_unit is None else terms(self.study)[variable.term]

    def is_worked_out(self, term: str) -> bool:
        """Whether its own variables give this one of the paper's."""
        return False

    @property
    def learned_from(self) -> int:
        """In patients. They differ from ``patients`` once it is recalibrated to others."""
        return self.patients

    @property
    def is_recalibrated(self) -> bool:
        return False

    @property
    def may_hold_rare_values(self) -> bool:
        return False

    @property
    def predicts(self) -> str:
        return f"“{self.outcome.title}”"

    def quality(self) -> str:
        """Its held-out result, in a few words."""
        loss, scores = self.outcome.loss, self.held_out
        return (
            f"{self.outcome.measures[loss].title.lower()} {scores[MODEL][loss]:.2f}, against the "
            f"base rate's {scores[BASE_RATE][loss].value:.2f}"
        )

    def why_not_publishable(self) -> str | None:
        if self.simulated:
            return "It was made from simulated data."
        if not self.use.loss_against_base_rate.is_below_zero:
            return (
                f"On held-out cases, as its form would be used, it does not beat {self.yardstick}."
            )
        return None

    @property
    def thresholds(self) -> Mapping[str, Thresholds]:
        """By what an action can be for."""
        return self.use.thresholds

    @property
    def table_shares(self) -> dict[str, float]:
        """Of each class in its table. Empty unless its form can be shifted to other shares."""
        return {}

    @cached_property
    def shift(self) -> tuple[float, ...] | None:
        """The weight that a shifted form gives to each class. It is in no model's file."""
        return None

    def shifted_to(self, shares: Mapping[str, float]) -> Self:
        """For a form. It keeps its id and its file, and scores a file as before."""
        raise NotImplementedError

    def trained_on(self) -> str:
        patients = count(self.patients, "simulated patient" if self.simulated else "patient")
        records = f"{self.rows:,} records of " if self.patients < self.rows else ""
        if self.is_recalibrated:
            first = count(self.learned_from, "patient")
            return f"Trained on {first}, and recalibrated to {records}{patients} from another file."
        return f"Trained on {records}{patients}."

    def blank_row(self, known: Mapping[str, object] | None = None) -> pd.DataFrame:
        """But for the ``known`` columns, each an array of one value."""

        def blank(variable: Variable) -> object:
            if variable.levels:
                return pd.Categorical.from_codes([-1], dtype=variable.dtype, validate=False)
            return np.array([np.nan])

        return pd.DataFrame({v.name: blank(v) for v in self.variables} | dict(known or {}))

    def unit_of(self, name: str, rows: RowNotes) -> Conversion:
        return rows.units.get(name) or self.quantities[name].as_trained

    def convert(
        self, name: str, written: np.ndarray, unit: Conversion, index: pd.Index, rows: RowNotes
    ) -> np.ndarray:
        """The numbers as the model reads them. An impossible one refuses its row."""
        rows.units[name] = unit
        values = np.array(unit.apply(written))
        for at, reason in self.quantities[name].refusals(written, unit).items():
            rows.refuse(index[at], reason)
            values[at] = np.nan
        return values

    def with_outcome_derived(self, cases: NewCases) -> NewCases:
        """Where the outcome takes more than its own column, such as what gave it in training."""
        return cases

    def conform(
        self, X: pd.DataFrame, cases: NewCases, rows: RowNotes
    ) -> tuple[pd.DataFrame, list[str]]:
        """What takes the whole file to settle, such as its attachments. Also returns notes."""
        return X, []

    def check(self, X: pd.DataFrame, rows: RowNotes) -> pd.DataFrame:
        """Complete each row, and note or refuse what is wrong with it."""
        self.note_extremes(X, rows)
        return X

    def predict(self, X: pd.DataFrame) -> pd.DataFrame:
        """With the outcome's ``outputs`` as columns."""
        raise NotImplementedError

    @property
    def passing_label(self) -> str:
        """Of a field for the value that ``chance_above`` takes; empty if it takes none."""
        return ""

    def chance_above(self, X: pd.DataFrame, value: float) -> pd.Series:
        raise InputError("Only a model of a number in Your own study takes --above.")

    def for_a_file(self, predictions: pd.DataFrame) -> pd.DataFrame:
        return predictions

    def tested_on(
        self, cases: NewCases, X: pd.DataFrame, predictions: pd.DataFrame, runner: Runner
    ) -> tuple[External[Self] | None, list[str]]:
        """What a file that has the outcome shows of the model: a validation, and notes.

        An ``InputError`` tells of an obstacle that the user may be able to remove.
        """
        return None, []

    def note_extremes(
        self,
        X: pd.DataFrame,
        rows: RowNotes,
        skip: Collection[str] = (),
        among: Sequence[Variable] | None = None,
    ) -> None:
        numbers = column_arrays(X)
        for variable in self.variables if among is None else among:
            if variable.range and variable.name not in skip:
                quantity, values = self.quantities[variable.name], numbers[variable.name]
                low, high = self.training_range(variable, rows)
                for at in np.flatnonzero((values < max(low, quantity.near[0])) | (values > high)):
                    rows.outside.add(X.index[at])
                    rows.note(X.index[at], self.outside_range(variable, values[at], rows))

    def training_range(self, variable: Variable, rows: RowNotes) -> tuple[float, float]:
        shown = self.quantities[variable.name].shown_range
        return (shown if rows.is_public else variable.range) or (-np.inf, np.inf)

    def outside_range(
        self, variable: Variable, value: float, rows: RowNotes, *, is_far: bool = False
    ) -> str:
        """Words for a value beyond the training values, if not their range as it is shown."""
        quantity, unit = self.quantities[variable.name], self.unit_of(variable.name, rows)
        said = f"{quantity.label} {unit.show(value, 6)} is"
        low, high = self.training_range(variable, rows)
        if low <= value <= high:
            return f"{said} far below all training values"
        how = "far outside" if is_far or quantity.is_far(value) else "outside"
        return f"{said} {how} the training range, {unit.show_range(low, high)}"
