"""Saved models whose variables can be derived from one another, and checked against one another."""

from collections.abc import Collection, Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from core.data.frames import column_arrays
from core.data.quantities.formulas import FORMULAS, HELPERS
from core.data.quantities.measures import by_term, contradictions, derive
from core.data.quantities.terms import terms
from core.data.quantities.units import Conversion
from core.scoring.predictor import BasePredictor, RowNotes
from core.storage.format import SavedModel, Variable


class MeasuredPredictor(BasePredictor):
    """Until ``check``, X also has a column for each helper, under its term."""

    def __init__(self, model: SavedModel, consistent: Collection[str]) -> None:
        super().__init__(model)
        self.vocabulary = terms(model.study)
        self.measured = {
            v.name: self.vocabulary[v.term] for v in model.variables if v.file_unit is not None
        }
        self.usable = [
            formula for formula in FORMULAS.get(model.study, ()) if formula[0] in consistent
        ]

    @cached_property
    def helper_variables(self) -> Sequence[Variable]:
        derivable = {term.name for term in self.measured.values()} & {f[0] for f in self.usable}
        taken = {text for v in self.model.variables for text in (v.term, v.name)}
        parts = (part for term, parts in HELPERS.items() if term in derivable for part in parts)
        units = {part: self.vocabulary[part].unit for part in parts if part not in taken}
        return [
            Variable(
                name=part,
                kind="number",
                term=part,
                unit=unit,
                file_unit=unit,
                follows_coding=self.model.outcome.follows_coding,
            )
            for part, unit in units.items()
        ]

    def is_worked_out(self, term: str) -> bool:
        """Whether the model's own variables give this term, by a formula that held in training."""
        ones = {own.name: np.ones(1) for own in self.measured.values() if own.name != term}
        return bool(np.isfinite(derive(by_term(self.model.study, ones, 1), self.usable)[term][0]))

    def check(self, X: pd.DataFrame, rows: RowNotes) -> pd.DataFrame:
        columns = column_arrays(X)
        helpers = [v.name for v in self.helper_variables if v.name in columns]
        name_of = {term.name: name for name, term in self.measured.items()}
        name_of |= {name: name for name in helpers}
        known = {term: np.asarray(columns[name], float) for term, name in name_of.items()}
        given = by_term(self.model.study, known, len(X))
        for formula in self.usable:
            term = self.vocabulary[formula[0]]
            unit = rows.units.get(name_of.get(term.name, ""), Conversion(term.unit))
            basis = f" (both in {term.parts_in})" if term.parts_in else ""
            for at, expected in contradictions(given, formula).items():
                rows.refuse(
                    X.index[at],
                    f"{term.name} is {unit.show(given[term.name][at])}, but the other values "
                    f"make it {unit.show(expected, 3)}{basis}",
                )

        complete = derive(given, self.usable)
        X = X.take([at for at, name in enumerate(columns) if name not in helpers], axis=1)
        for name, term in self.measured.items():
            derived = np.where(np.isnan(given[term.name]), complete[term.name], np.nan)
            if not np.isnan(derived).all():
                unit = self.unit_of(name, rows)
                derived = self.convert(name, unit.undo(derived), unit, X.index, rows)
                X[name] = np.where(np.isnan(derived), given[term.name], np.round(derived, 9))
        self.note_extremes(X, rows)
        return X
