"""A model of a risk that was entered from the literature. Bedside invents nothing for it."""

from collections.abc import Sequence
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from core.data.formulas.formula import Formula
from core.data.formulas.uses import compared_with
from core.data.quantities.column_units import stated_unit
from core.data.variable import Variable
from core.evaluation.estimate import UNKNOWN
from core.learners.base import Fitted
from core.learners.formula import RiskFormula
from core.messages.wording import count, listing, quote
from core.outcomes.classes.outcome import Classes
from core.outcomes.classes.saved.model import SavedClassifier
from core.outcomes.classes.saved.stored import ClassesUse, Seen
from core.scoring.new_cases import NewCases, RowNotes
from core.scoring.quantities import Quantity
from core.storage.literature import Literature


class EnteredClassifier(SavedClassifier):
    """Until it is recalibrated, it has no patients, base rate or held-out figures."""

    literature: Literature

    @classmethod
    def of(
        cls,
        study: str,
        name: str,
        risk: str,
        variables: Sequence[Variable],
        outcome: Classes,
        literature: Literature,
    ) -> Self:
        """A variable's ``range`` is the paper's, and its ``stated_unit`` is the formula's."""
        formula = Formula.parse(risk).among([variable.name for variable in variables])
        return cls(
            study=study,
            name=name,
            simulated=False,
            table_sha256="",
            rows=0,
            patients=0,
            outcome=outcome,
            variables=tuple(variables),
            settings={},
            held_out={},
            use=ClassesUse(loss_against_base_rate=UNKNOWN, found=()),
            learner="formula",
            parameters=RiskFormula(formula=formula.text).model_dump(mode="json"),
            is_pooled=True,
            literature=literature,
            class_counts=(),
            class_patients=(),
        )

    def _stored(self) -> Fitted:
        return RiskFormula.model_validate(self.parameters)

    @cached_property
    def withheld(self) -> dict[str, frozenset[str]]:
        return {}

    @property
    def tables_seen(self) -> tuple[Seen, ...]:
        return super().tables_seen if self.patients else ()

    @property
    def base_rates(self) -> np.ndarray:
        return super().base_rates if self.patients else np.full(2, np.nan)

    def quality(self) -> str:
        return super().quality() if self.patients else "not validated on your patients"

    def trained_on(self) -> str:
        recalibrated = f", and recalibrated to {count(self.patients, 'patient')}"
        return f"Entered from the literature{recalibrated * self.is_recalibrated}."

    def why_not_publishable(self) -> str | None:
        return super().why_not_publishable() if self.patients else None

    def check(self, X: pd.DataFrame, rows: RowNotes) -> pd.DataFrame:
        X = super().check(X, rows)
        lost = X[np.isnan(self.learned.predict(X)[:, 1]) & ~X.index.isin(rows.refused)]
        for row, is_needed in zip(lost.index, self._needed_blanks(lost), strict=True):
            rows.needed.update(lost.columns[is_needed])
            needed = listing(lost.columns[is_needed], most=len(is_needed))
            rows.refuse(row, f"it needs {needed}" if needed else self._why_no_risk)
        return X

    def _needed_blanks(self, X: pd.DataFrame) -> np.ndarray:
        """Those that leave the formula blank with the others filled in. If none does, all."""

        def is_blank(frame: pd.DataFrame) -> np.ndarray:
            return np.asarray(pd.isna(self._formula.evaluate(dict(frame.items()), len(X)).values))

        blanks = X.isna().to_numpy() & is_blank(X)[:, None]
        filled = X.fillna({v.name: v.levels[0] if v.levels else 1 for v in self.variables})
        each = [is_blank(pd.DataFrame({**filled, name: X[name]})) for name in X]
        alone = blanks & np.transpose(each)
        return np.where(alone.any(axis=1, keepdims=True), alone, blanks)

    @property
    def _formula(self) -> Formula:
        return Formula.parse(self.parameters["formula"])

    @property
    def _why_no_risk(self) -> str:
        if self._formula.steps[-1].word == "lookup":
            return "the points table gives no risk for this total"
        return "the formula gives no risk from 0 to 1 for these values"

    @cached_property
    def quantities(self) -> dict[str, Quantity]:
        cuts = compared_with(self._formula, "number")
        return super().quantities | {
            v.name: Quantity(v, is_entered=True, cuts=tuple(map(float, cuts.get(v.name, ()))))
            for v in self.variables
            if not v.levels
        }

    def conform(
        self, X: pd.DataFrame, cases: NewCases, rows: RowNotes
    ) -> tuple[pd.DataFrame, list[str]]:
        taken = [
            f"{quote(cases.columns[v.name])} ({unit.unit})"
            for v in self.variables
            if (unit := cases.units.get(v.name)) and unit.unit and unit.factor == 1
            if not stated_unit(cases.table[cases.columns[v.name]])
        ]
        note = f"Where the file states no unit, the model's was taken: {listing(taken, most=60)}."
        return X, [note] if taken else []

    def outside_range(
        self, variable: Variable, value: float, rows: RowNotes, *, is_far: bool = False
    ) -> str:
        assert variable.range
        label, unit = self.quantities[variable.name].label, self.unit_of(variable.name, rows)
        ends = unit.show_range(*variable.range)
        return f"{label} {unit.show(value, 6)} is outside the paper's range, {ends}"
