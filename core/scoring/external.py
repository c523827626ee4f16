"""A saved model on a file that has the outcome."""

from dataclasses import dataclass, replace
from typing import Generic, TypeVar

import numpy as np
import pandas as pd

from core.data import Cohort, Kind, Role, suggest_roles
from core.data.cohort import join_rows
from core.data.labels import labels_of
from core.data.patients import FEWEST_PATIENTS, links
from core.data.roles import having
from core.data.sexes import sexes_behind
from core.evaluation.held_out import BASE_RATE, MODEL, HeldOut, assess
from core.evaluation.splits import Scheme, Way
from core.execution.runner import Runner
from core.messages.errors import InputError
from core.messages.wording import count
from core.scoring.new_cases import NewCases
from core.storage.format import StoredModel

M = TypeVar("M", bound=StoredModel, covariant=True)
BEFORE = "before"  # the key of a model beside its recalibration
TOO_FEW = f"No external validation: it takes {FEWEST_PATIENTS} scored rows with a known outcome."


@dataclass(frozen=True, eq=False)
class External(Generic[M]):
    """The scored rows whose outcome is known."""

    model: M
    cohort: Cohort  # with the file's own names and units
    held_out: HeldOut
    is_training_table: bool  # by all that a saved model can tell
    X: pd.DataFrame  # as the model reads it
    overlap: str  # why some of the patients seem to be those that the model has seen
    are_new: bool = False  # the user's word against that
    cautions: tuple[str, ...] = ()  # for beside the verdict
    shift: tuple[float, ...] | None = None  # the form's, by which the tested chances are weighed

    @property
    def doubt(self) -> InputError | None:
        """While there is one, there is no verdict."""
        if self.is_training_table or self.are_new or not self.overlap:
            return None
        return InputError(
            "No verdict: this file seems to overlap with the patients that the model learned "
            f"from, since {self.overlap}. They would flatter it. Take them out of the file, or say "
            "that all of these are new patients.",
            "If they are, give --new-patients.",
        )

    def why_not_new(self) -> str:
        """Why no model may be recalibrated to these patients."""
        if self.is_training_table:
            return "A model cannot be recalibrated to the patients that it learned from."
        return str(self.doubt or "")

    @property
    def is_simulated(self) -> bool:
        return self.model.simulated or self.cohort.simulated


def cohort_of_file(model: StoredModel, cases: NewCases, y: pd.Series) -> Cohort:
    """``y`` is the file's outcome, in the rows that are tested."""
    table = cases.table
    outcome = table[y.name]
    patients = having(table, suggest_roles(table, outcome.name), Role.PATIENT)
    ties = [links(c.values)[c.values.index.get_indexer(y.index)] for c in patients]
    dates = (cases.columns.get(part.name) for part in model.parts if part.kind == "date")
    others = {outcome.name, *cases.beside_outcome, *cases.outcome_parts, *dates}
    columns = [table[name] for name in cases.columns.values() if name not in others]
    X = pd.DataFrame({column.name: column.values.loc[y.index] for column in columns})
    for name, own in cases.columns.items():
        # A file's "sex" is read as the no and yes of a model's "male".
        if own in X and table[own].kind is not Kind.NUMBER and (sexes := sexes_behind(name)):
            X[own] = X[own].cat.rename_categories(sexes)
    return Cohort(
        X=X,
        y=y,
        outcome=model.outcome,
        groups=join_rows(ties, len(y)),
        sources={column.name: column for column in [*columns, outcome]},
        rows_read=len(table),
        simulated=table.simulated,
        credit=table.credit,
        notes=(),
        labels=labels_of(table.columns),
    )


def assess_file(
    cohort: Cohort,
    predictions: pd.DataFrame,
    usual: np.ndarray,
    title: str,
    runner: Runner,
    *,
    is_from_training: bool = True,
) -> HeldOut:
    """The model, beside giving everyone the prediction ``usual``, which has that title."""
    rows = cohort.y.index
    held_out = assess(
        {
            MODEL: predictions.loc[rows].to_numpy()[None],
            BASE_RATE: np.tile(usual, (1, len(rows), 1)),
        },
        {MODEL: "As saved", BASE_RATE: title},
        cohort.outcome,
        cohort.targets,
        cohort.groups,
        np.zeros((1, len(rows)), int),
        seed=0,
        runner=runner,
    )
    scheme = Scheme(Way.EXTERNAL, is_against_training=is_from_training)
    return replace(held_out, rows=rows, scheme=scheme)


def notes_on_lacking(rows: int) -> list[str]:
    note = f"The validation leaves out {count(rows, 'scored row')} whose outcome is unknown."
    return [note] if rows else []
