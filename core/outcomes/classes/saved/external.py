"""A saved classifier on a file that has the outcome: its validation, and its recalibration."""

from dataclasses import dataclass, replace
from datetime import date

import numpy as np
import pandas as pd

from core.data import Cohort, Role, suggest_roles
from core.data.cohort import FEWEST_PATIENTS, join_rows
from core.data.labels import labels_of
from core.data.outcome import with_event
from core.data.patients import links
from core.data.rare import FEWEST_ALIKE
from core.data.roles import having
from core.evaluation.held_out import BASE_RATE, MODEL, HeldOut, assess
from core.evaluation.splits import Scheme, Splits, Way
from core.execution.runner import Runner
from core.learners.base_rate import class_shares
from core.learners.recalibration import CalibrationLine
from core.messages.errors import InputError
from core.messages.wording import listing, quote, shorten
from core.outcomes.classes.saved.describe import describe_test
from core.outcomes.classes.saved.overlap import class_means, is_seen_table, sign_of_overlap
from core.scoring.predictor import NewCases
from core.storage.format import Recalibration, SavedModel

BEFORE = "before"
_AS_ON_FORM = "as_on_form"


@dataclass(frozen=True, eq=False)
class External:
    """The scored rows whose outcome is known."""

    model: SavedModel
    cohort: Cohort  # with the file's own names and units
    held_out: HeldOut
    as_on_form: np.ndarray | None  # the probabilities without the signs that a form never suggests
    is_training_table: bool  # by all that a saved model can tell
    X: pd.DataFrame  # as the model reads it
    overlap: str  # why some of the patients seem to be those that the model has seen
    are_new: bool = False  # the user's word against that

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

    @property
    def is_simulated(self) -> bool:
        return self.model.simulated or self.cohort.simulated

    @property
    def why_not_recalibrate(self) -> str:
        if self.is_training_table:
            return "A model cannot be recalibrated to the patients that it learned from."
        if self.doubt:
            return str(self.doubt)
        sizes = zip(self.model.classes, self.held_out.class_patients, strict=True)
        if few := [quote(name) for name, patients in sizes if patients < FEWEST_ALIKE]:
            return (
                f"Recalibration takes {FEWEST_ALIKE} patients of each class, and this file "
                f"has fewer of {listing(few)}."
            )
        # Else the new model would pass for publishable, and its parts describe those few.
        if min(self.model.class_patients) < FEWEST_ALIKE:
            return (
                f"A model that learned from fewer than {FEWEST_ALIKE} patients of a class "
                "cannot be recalibrated. Merge its rare classes first."
            )
        return ""


def validate(
    model: SavedModel, cases: NewCases, X: pd.DataFrame, predictions: pd.DataFrame, runner: Runner
) -> External | None:
    """The model beside the base rate of its training table. None with too few patients."""
    cohort = _cohort(model, cases, predictions.index)
    if cohort is None:
        return None
    rows, y = cohort.y.index, cohort.y.cat.codes.to_numpy(np.intp)
    names = [f"p_{name}" for name in model.classes]
    base_rate = np.tile(np.array(model.class_counts) / sum(model.class_counts), (1, len(y), 1))
    held_out = assess(
        {MODEL: predictions.loc[rows, names].to_numpy()[None], BASE_RATE: base_rate},
        {MODEL: "As saved", BASE_RATE: "Base rate in training"},
        model.classes,
        y,
        cohort.groups,
        np.zeros((1, len(y)), int),
        seed=0,
        runner=runner,
    )
    as_on_form = None
    if model.never_suggest:
        unsafe = np.tile(X.columns.isin(model.never_suggest), (len(y), 1))
        as_on_form = model.predictor.predict(X.loc[rows].mask(unsafe))[names].to_numpy()
    held_out = replace(held_out, rows=rows, scheme=Scheme(Way.EXTERNAL))
    X = X.loc[rows]
    is_training_table = cohort.sha256 == model.table_sha256 or is_seen_table(model, X, y)
    overlap = sign_of_overlap(model, X, y, held_out.score(MODEL, "auc"))
    return External(model, cohort, held_out, as_on_form, is_training_table, X, overlap)


def recalibrate(external: External, runner: Runner) -> tuple[SavedModel, HeldOut]:
    """A new model for these patients, and its quality, cross-validated among them."""
    if reason := external.why_not_recalibrate:
        raise InputError(reason)
    model, cohort, y = external.model, external.cohort, external.held_out.y
    before = external.held_out.probabilities[MODEL][0]
    moved, labels = {MODEL: before}, {MODEL: "Recalibrated"}
    if external.as_on_form is not None:
        moved[_AS_ON_FORM] = external.as_on_form
        labels[_AS_ON_FORM] = "Recalibrated, without the unsafe signs"
    labels |= {BEFORE: "As it was", BASE_RATE: "Base rate here"}

    splits = Splits.stratified(cohort, seed=0)
    probabilities = {key: np.tile(before, (len(splits.folds), 1, 1)) for key in labels}
    for repeat, train, test in splits.plan:
        line = CalibrationLine.fit(before[train], y[train])
        for key, own in moved.items():
            probabilities[key][repeat, test] = line.apply(own[test])
        probabilities[BASE_RATE][repeat, test] = class_shares(y[train], len(model.classes))
    held_out = assess(
        probabilities, labels, model.classes, y, cohort.groups, splits.folds, seed=0, runner=runner
    )

    line, trained_on = CalibrationLine.fit(before, y), model.patients
    if earlier := model.recalibration:
        line, trained_on = line.after(earlier.line), earlier.trained_on
    recalibration = Recalibration(
        line=line, trained_on=trained_on, earlier=model.tables_seen, is_anchored=True
    )
    as_used = MODEL if external.as_on_form is None else _AS_ON_FORM
    new = model.changed(
        name=f"{shorten(model.name, 100)}, recalibrated",
        created=date.today(),
        simulated=external.is_simulated,
        recalibration=recalibration,
        class_means=class_means(external.X, cohort.y, cohort.patients),
        **describe_test(cohort, held_out, as_used),
    )
    return new, replace(held_out, rows=cohort.y.index)


def _cohort(model: SavedModel, cases: NewCases, scored: pd.Index) -> Cohort | None:
    table = cases.table
    outcome = table[cases.columns[model.outcome.name]]
    classes = outcome.values.loc[scored].astype(object).replace(model.merged)
    y = classes[classes.isin(model.classes)].astype(model.outcome.dtype).rename(outcome.name)
    if len(y) < FEWEST_PATIENTS:
        return None
    patients = having(table, suggest_roles(table, outcome.name), Role.PATIENT)
    ties = [links(c.values)[c.values.index.get_indexer(y.index)] for c in patients]
    columns = [table[name] for name in cases.columns.values() if name != outcome.name]
    cohort = Cohort(
        X=pd.DataFrame({column.name: column.values.loc[y.index] for column in columns}),
        y=y,
        groups=join_rows(ties, len(y)),
        sources={column.name: column for column in [*columns, outcome]},
        rows_read=len(table),
        simulated=table.simulated,
        notes=(),
        labels=labels_of(table.columns),
    )
    return with_event(cohort, model.event or "")
