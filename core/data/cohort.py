"""Table -> the rows and columns that a study learns from."""

import hashlib
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import ClassVar, Literal, TypeVar

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from core.data.applicability import Inapplicable
from core.data.cells.kinds import MAX_LEVELS
from core.data.conditions import Relation, Rule
from core.data.labels import labels_of, readable, unit_of, with_unit
from core.data.options import Kind
from core.data.outcome import Outcome, Response
from core.data.patients import FEWEST_PATIENTS as FEWEST_PATIENTS
from core.data.patients import links
from core.data.quantities.measures import Measured
from core.data.quantities.units import Conversion
from core.data.roles import FAMILY, Role, Roles, having
from core.data.rules import Exclusion, Selection, select
from core.data.sizes import absurd_size
from core.data.table import Column, Table
from core.data.variable import Variable, describe_variable, without_rare_levels
from core.messages.errors import InputError
from core.messages.notes import Note, Topic
from core.messages.wording import count, listing, quote, rows_named

MOST_PREDICTORS = 500
_NEVER_PREDICTORS = (Kind.IDENTIFIER, Kind.CONSTANT, Kind.EMPTY)


@dataclass(frozen=True, kw_only=True, eq=False)
class Cohort:
    """Predictors (floats or categoricals) and their outcome, indexed by row number."""

    X: pd.DataFrame
    y: pd.Series
    outcome: Outcome
    follow_up: np.ndarray | None = None  # of each row, if ``y`` is the status at its end
    groups: np.ndarray  # rows with one number stay in one fold
    sources: Mapping[str, Column]  # how each column was read, to read new files alike
    rows_read: int
    simulated: bool
    notes: tuple[Note, ...]
    credit: str = ""  # of a real example
    exclusions: tuple[Exclusion, ...] = ()  # the steps from the rows read to these rows
    labels: Mapping[str, str] = field(default_factory=dict)  # of the table's columns, less units
    terms: Mapping[str, str] = field(default_factory=dict)  # column -> the paper's variable
    # Each row of a family, and each of several equal rows, is a patient.
    grouped_by: Literal["patient", "family", "equal rows"] = "patient"
    is_event_a_guess: bool = False  # neither the user nor the names tell
    recorded_flags: Mapping[str, str] = field(default_factory=dict)  # predictor -> of which column
    explained_blanks: tuple[str, ...] = ()  # the predictors of which another tells where blank
    inapplicable: Mapping[str, Inapplicable] = field(default_factory=dict)  # those taken as such
    measured: Measured | None = None  # where the study converts units
    left_out: Mapping[str, str] = field(default_factory=dict)  # would-be predictor -> why not
    unpooled: pd.DataFrame | None = None  # X before pooling and stand-ins, if they differ
    bends: Mapping[str, int] = field(default_factory=dict)  # a spline's number -> its added terms

    has_replicates: ClassVar[bool] = False  # its rows measure materials, not patients

    @property
    def as_recorded(self) -> pd.DataFrame:
        """The predictors to describe and to draw. No model is to learn from them."""
        return self.X if self.unpooled is None else self.unpooled

    @property
    def parameters(self) -> int:
        return parameters_of(self.X) + sum(self.bends.values())

    @property
    def response(self) -> Response:
        return self.y if self.follow_up is None else self.follow_up

    @property
    def targets(self) -> np.ndarray:
        """The response as the outcome scores it."""
        return self.outcome.targets(self.response)

    @cached_property
    def variables(self) -> dict[str, Variable]:
        """The predictors, as a saved model and its form get them. Only those need the medians."""
        return {name: self.describe(values) for name, values in self.X.items()}

    def describe(self, values: pd.Series) -> Variable:
        name = values.name
        source, term = self.sources.get(name), self.terms.get(name, "")
        variable = describe_variable(values, source, term, self.measured)
        recorded = self.as_recorded.get(name, values)
        is_pooled = recorded.dtype != values.dtype
        return without_rare_levels(variable, recorded) if is_pooled else variable

    @property
    def conversions(self) -> Mapping[str, Conversion]:
        """Column -> from the unit that the user gave to that of ``X``."""
        return self.measured.conversions if self.measured else {}

    def conversion(self, name: str) -> Conversion:
        """Its ``undo`` gives values as the user gave them. It may add an offset."""
        source = self.sources.get(name)
        return self.conversions.get(name) or Conversion((source and unit_of(source)) or "")

    @property
    def patients(self) -> np.ndarray:
        """Each row's patient, by number."""
        return self.groups if self.grouped_by == "patient" else np.arange(len(self.groups))

    @property
    def n_patients(self) -> int:
        return len(np.unique(self.patients))

    @property
    def criteria(self) -> tuple[str, ...]:
        """The rules that a new case should meet too. Its outcome is not known yet."""
        steps = (step for step in self.exclusions if self.y.name not in step.columns)
        return tuple(step.requirement for step in steps if step.is_criterion)

    @property
    def predictor_names(self) -> list[str]:
        """For a report."""
        return list(map(self.label, self.X))

    def label(self, name: str, *, unit: bool = True) -> str:
        """What a reader sees for a column: "Age (years)". The unit is the one the user gave."""
        if name in self.recorded_flags:
            return f"{self.label(self.recorded_flags[name], unit=False)} recorded"
        label = self.labels.get(name, name)
        return with_unit(label, self.conversion(name).unit) if unit else label

    @property
    def source_rows(self) -> int:
        """How many of the file's rows are used. One row may hold several measurements."""
        return self.X.index.nunique()

    @property
    def sha256(self) -> str:
        """A hash of the values, whatever file format they came in."""
        frame = self.X.assign(**{self.y.name: self.y.array})
        cells = pd.util.hash_pandas_object(frame, index=False).to_numpy().tobytes()
        if self.follow_up is not None:
            cells += self.follow_up.tobytes()
        return hashlib.sha256("\n".join(frame.columns).encode() + cells).hexdigest()


AnyCohort = TypeVar("AnyCohort", bound=Cohort)


def without_flat_columns(cohort: Cohort) -> Cohort:
    """A column may vary in the file and yet not among the rows that are used."""
    flat = [
        name
        for name, values in cohort.X.items()
        if values.iloc[:100].nunique() < 2 and values.nunique() < 2
    ]
    if len(flat) == cohort.X.shape[1]:
        raise InputError("No predictor varies among the rows that are used.")
    return without(cohort, flat, "one value only among the rows used")


def without(cohort: AnyCohort, names: Collection[str], reason: str) -> AnyCohort:
    """With these predictors left out, and a note that says so."""
    if not names:
        return cohort
    return replace(
        cohort,
        X=cohort.X.drop(columns=list(names)),
        left_out={**cohort.left_out, **dict.fromkeys(names, reason)},
        notes=(*cohort.notes, left_out_note(reason, names)),
    )


def refuse_too_wide(X: pd.DataFrame) -> None:
    if X.shape[1] > MOST_PREDICTORS:
        raise InputError(
            f"There are {X.shape[1]:,} predictors, and the limit is {MOST_PREDICTORS}. "
            "Leave some out."
        )
    refuse_many_levels(X, MAX_LEVELS)


def refuse_many_levels(X: pd.DataFrame, most: int) -> None:
    for name in X.select_dtypes("category"):
        if (levels := len(X[name].cat.categories)) > most:
            raise InputError(
                f"{quote(name)} has {levels:,} levels, and the limit is {most}. Group its levels, "
                "or leave it out."
            )


def make_cohort(
    table: Table,
    roles: Roles,
    kind: type[Outcome],
    selection: Selection | None = None,
    terms: Mapping[str, str] | None = None,
) -> Cohort:
    """``selection`` is made apart, since ``table`` may no longer be in the user's units."""
    [target] = having(table, roles, Role.OUTCOME)
    predictors, patients = (having(table, roles, role) for role in (Role.PREDICTOR, Role.PATIENT))
    table.require_answers(column.name for column in [target, *predictors])
    if not predictors:
        raise InputError("No column is left to predict from. Make at least one a predictor.")

    selection, terms = selection or select(table, ()), terms or {}
    has_rules = bool(selection.exclusions)
    has_outcome = target.values.notna().to_numpy()
    notes = set_aside_notes(table, roles, has_outcome | ~selection.kept)
    selection = with_an_outcome(selection, target.name, has_outcome)
    used = selection.kept
    X = pd.DataFrame({column.name: _in_rows(column, used) for column in predictors})
    y = kind.read(replace(target, values=target.values[used]), is_narrowed=has_rules)

    ties = [links(column.values)[used] for column in patients]
    for column, codes in zip(patients, ties, strict=True):
        text = (
            f"Rows with the same {quote(column.name)} count as one patient and stay in one fold "
            f"({count(len(np.unique(codes[codes >= 0])), 'patient')})."
        )
        if unjoined := column.values[used].count() - np.count_nonzero(codes >= 0):
            text += f" The value that {unjoined:,} rows share is taken for none, and joins no one."
        notes.append(Note(Topic.PATIENTS, text, routine=not unjoined))
    groups = join_rows(ties, len(X))
    if patients and groups.max() + 1 < FEWEST_PATIENTS <= len(X):
        raise InputError(
            f"With {listing(quote(c.name) for c in patients)} as the patient, the {len(X):,} rows "
            "are too few patients to test on. Give it another role."
        )
    families = [table[name] for name in roles if roles[name][1] == FAMILY and not patients]
    if families:
        groups = join_rows([links(column.values)[used] for column in families], len(X))
    return Cohort(
        X=X,
        y=y,
        outcome=kind.of(y, target, terms.get(target.name, "")),
        groups=groups,
        grouped_by="family" if families else "patient",
        sources={c.name: c for c in [*predictors, target]},
        rows_read=len(table),
        simulated=table.simulated,
        credit=table.credit,
        notes=tuple(notes),
        exclusions=selection.exclusions,
        labels=labels_of(table.columns),
        terms=terms,
    )


def cohort_of_measured(
    measured: Measured, roles: Roles, kind: type[Outcome], selection: Selection
) -> Cohort:
    """A converted column goes by the paper's name for it, unless the user gave it a label."""
    table, terms = measured.table, measured.terms
    cohort = make_cohort(table, roles, kind, selection, terms)
    unlabelled = (name for name in measured.conversions if not table[name].options.label)
    return replace(
        cohort,
        labels={**cohort.labels, **{name: readable(terms[name]) for name in unlabelled}},
        notes=measured.all_notes + cohort.notes,
        measured=measured,
    )


def with_an_outcome(selection: Selection, outcome: str, has_outcome: np.ndarray) -> Selection:
    if has_outcome[selection.kept].all():
        return selection
    return selection.narrowed(Rule(outcome, Relation.KNOWN), has_outcome, ~has_outcome)


def _in_rows(column: Column, rows: np.ndarray) -> pd.Series:
    """A form must not offer a level that only the rows set aside have."""
    values = as_predictor(column) if rows.all() else as_predictor(column)[rows]
    if values.dtype == float or column.kind is Kind.YES_NO or values.value_counts().all():
        return values
    return values.cat.remove_unused_categories()


def as_predictor(column: Column) -> pd.Series:
    if reason := absurd_size(column):
        raise InputError(reason)
    if column.kind in (Kind.IDENTIFIER, Kind.CONSTANT):
        numbers = pd.to_numeric(column.values.astype("str"), errors="coerce")
        if numbers.count() == column.values.count():
            return numbers.astype(float)
    return column.values


def set_aside_notes(table: Table, roles: Roles, has_outcome: np.ndarray) -> list[Note]:
    by_reason: dict[str, list[str]] = {}
    for column in having(table, roles, Role.LEFT_OUT):
        by_reason.setdefault(roles[column.name][1], []).append(column.name)
    unusable = {c.name for c in table.columns if c.kind in _NEVER_PREDICTORS}
    notes = [
        replace(left_out_note(reason, names), routine=unusable.issuperset(names))
        for reason, names in by_reason.items()
    ]
    if len(lacking := table.index[~has_outcome]):
        text = f"Set aside {count(len(lacking), 'row')} without an outcome: {rows_named(lacking)}."
        notes.append(Note(Topic.PATIENTS, text))
    return notes


def left_out_note(reason: str, names: Iterable[str]) -> Note:
    return Note(Topic.LEFT_OUT, f"Left out ({reason}): {listing(map(quote, names), most=20)}.")


def join_rows(ties: list[np.ndarray], rows: int) -> np.ndarray:
    """Number the sets of rows that any of the labellings ties together (-1 ties nothing)."""
    if not ties:
        return np.arange(rows)
    tied = [np.flatnonzero(labels >= 0) for labels in ties]
    ends = [rows * (at + 1) + labels[tied[at]] for at, labels in enumerate(ties)]
    edges = np.concatenate(tied), np.concatenate(ends)
    size = rows * (len(ties) + 1) + max(int(labels.max()) for labels in ties) + 1
    _, component = connected_components(coo_array((np.ones(len(edges[0])), edges), (size, size)))
    return pd.factorize(component[:rows])[0]


def parameters_of(X: pd.DataFrame) -> int:
    """One for a number, and one for each level but the first."""
    return sum(
        1 if column.dtype == float else max(column.nunique() - 1, 0) for _, column in X.items()
    )
