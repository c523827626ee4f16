"""What each column is for: suggested from the table, and corrected by the user."""

import re
from collections.abc import Mapping
from enum import StrEnum

import pandas as pd
from scipy.special import bdtr

from core.data.averages import averaged_in
from core.data.cells.kinds import MAX_LEVELS, MOST_CLASSES
from core.data.cells.names import subject_of
from core.data.deriving import telling_of
from core.data.options import Kind
from core.data.patients import patient_columns
from core.data.quantities.vocabulary import recognise_columns, terms
from core.data.shapes import redcap
from core.data.table import Column, Purpose, Table
from core.data.words import fold
from core.messages.errors import InputError
from core.messages.wording import quote

_LEFT_OUT_KINDS = {
    Kind.IDENTIFIER: "identifier",
    Kind.DATE: "dates",
    Kind.TEXT: "free text",
    Kind.CONSTANT: "one value only",
    Kind.EMPTY: "empty",
}
CHOSEN = "your choice"  # as the reason for a role
FAMILY = "keeps its patients in one fold"
NEARLY_EMPTY = "almost no row has it"
_OUTCOME_NAME = re.compile(r"class|outcome|target|diagnosis|category|label|диагноз")
_EVENT_NAME = re.compile(
    r"^(vital )?status$|\b(outcome|event|death|died|dead|deceased|mortality|surviv(al|ed)|relapse"
    r"|recur\w*|readmi\w*)$|исход|死亡|结局"
)


class Role(StrEnum):
    PREDICTOR = "predictor"
    OUTCOME = "outcome"
    PATIENT = "patient"
    LEFT_OUT = "left out"


Roles = dict[str, tuple[Role, str]]  # column -> its role, and why if it is not a predictor


def suggest_outcome(table: Table, study: str, *, may_be_number: bool = False) -> str:
    """The last column that is named like an outcome, or else the last that could be one."""
    if marked := [column.name for column in table.columns if column.purpose is Purpose.OUTCOME]:
        return marked[0]
    for column, term in recognise_columns(study, table).items():
        if terms(study)[term].is_outcome:
            return column
    possible = [
        column.name
        for column in table.columns
        if column.kind not in _LEFT_OUT_KINDS
        and not (_is_form_status(column) or column.formula)
        and column.values.nunique() <= MOST_CLASSES
    ]
    numbers = [c.name for c in table.columns if may_be_number and c.kind is Kind.NUMBER]
    named = [name for name in [*numbers, *possible] if _OUTCOME_NAME.fullmatch(fold(name))]
    events = [name for name in possible if names_an_event(name)]
    events.sort(key=lambda name: table[name].values.nunique() <= 3)
    return (named or events or possible or table.names)[-1]


def names_an_event(name: str) -> bool:
    return bool(_EVENT_NAME.search(" ".join(subject_of(name))))


def suggest_roles(table: Table, outcome: str, *, of_classes: bool = True) -> Roles:
    """Each column's default role, with the reason where it is not a predictor."""
    target = table[outcome]
    split = {column.part_of for column in table.columns}
    averaged = averaged_in(table, target.name)
    roles: Roles = {}
    for column in table.columns:
        if column is target:
            roles[column.name] = Role.OUTCOME, ""
        elif column.name in split and column.kind is Kind.TEXT:
            roles[column.name] = Role.LEFT_OUT, "split in two"
        elif _is_form_status(column):
            roles[column.name] = Role.LEFT_OUT, "the status of a REDCap form"
        elif column.kind in _LEFT_OUT_KINDS:
            roles[column.name] = Role.LEFT_OUT, _LEFT_OUT_KINDS[column.kind]
        elif column.name in averaged:
            roles[column.name] = Role.LEFT_OUT, "their mean is the outcome"
        elif column.purpose:  # another outcome is no predictor either
            roles[column.name] = Role.LEFT_OUT, "the file marks it as no predictor"
        elif not column.named:
            roles[column.name] = Role.LEFT_OUT, "no name"
        elif of_classes and _gives_away(column.values, target.values):
            roles[column.name] = Role.LEFT_OUT, "each value gives the outcome away"
        elif of_classes and _is_of_one_class(column.values, target.values):
            roles[column.name] = Role.LEFT_OUT, "recorded for one class only"
        elif _is_nearly_empty(column):
            roles[column.name] = Role.LEFT_OUT, NEARLY_EMPTY
        else:
            roles[column.name] = Role.PREDICTOR, ""
    patients = patient_columns(table)
    roles |= {name: (Role.PATIENT, reason) for name, reason in patients.found.items()}
    roles |= dict.fromkeys(patients.families, (Role.LEFT_OUT, FAMILY))
    return without_parts(table, roles, target.name, "outcome") | {target.name: (Role.OUTCOME, "")}


def without_parts(table: Table, roles: Roles, name: str, what: str) -> Roles:
    """What a formula ties to the outcome or its time would give that away."""
    tied = (own for own in telling_of(table, name) if roles[own][0] is Role.PREDICTOR)
    return roles | dict.fromkeys(tied, (Role.LEFT_OUT, f"a formula ties it to the {what}"))


def correct_roles(table: Table, suggested: Roles, corrections: Mapping[str, Role]) -> Roles:
    roles = dict(suggested)
    chosen = {table[name].name: role for name, role in corrections.items()}
    for column in table.columns:
        if chosen.get(column.part_of) is Role.LEFT_OUT and roles[column.name][0] is Role.PREDICTOR:
            chosen.setdefault(column.name, Role.LEFT_OUT)
    for name, (role, reason) in suggested.items():
        if name in chosen and (chosen[name] is not role or reason == FAMILY):
            if Role.OUTCOME in (role, chosen[name]):
                raise InputError(f"{quote(name)} cannot be the outcome and have another role.")
            roles[name] = chosen[name], CHOSEN
        elif role is Role.PATIENT and name not in chosen and Role.PATIENT in chosen.values():
            roles[name] = Role.LEFT_OUT, _LEFT_OUT_KINDS[Kind.IDENTIFIER]
    return roles


def having(table: Table, roles: Roles, role: Role) -> list[Column]:
    return [column for column in table.columns if roles[column.name][0] is role]


def _is_form_status(column: Column) -> bool:
    if not redcap.may_be_form_status(column.name):
        return False
    values = {fold(str(value)) for value in column.values.dropna().unique()}
    return values <= {"0", "1", "2", "incomplete", "unverified", "complete"} and bool(
        values - {"0", "1"}
    )


def _is_nearly_empty(column: Column) -> bool:
    """In a long table a small share is still enough to learn from. Blanks may yet mean "no"."""
    known, rows = column.values.count(), len(column.values)
    return bool(not column.question and known < max(0.005 * rows, min(0.05 * rows, 50)))


def _gives_away(values: pd.Series, outcome: pd.Series) -> bool:
    """Whether every level goes with one outcome, on enough rows that this is no accident."""
    if values.iloc[:1000].nunique() > MAX_LEVELS:
        return False
    first = pd.DataFrame({"level": values.iloc[:1000], "outcome": outcome.iloc[:1000]})
    if not first.dropna().drop_duplicates()["level"].is_unique:  # so a long table is soon done
        return False
    both = pd.DataFrame({"level": values, "outcome": outcome}).dropna()
    pairs = both.drop_duplicates()
    rows_per_level = 5 if values.dtype == float else 2
    return (
        pairs["level"].is_unique
        and len(both) - both["outcome"].value_counts().to_numpy().max(initial=0) >= 3
        and len(both) >= max(10, rows_per_level * len(pairs))
    )


def _is_of_one_class(values: pd.Series, outcome: pd.Series) -> bool:
    """As a cause of death is. Its values cannot tell the classes apart, and a blank must not."""
    if not values.hasnans:
        return False
    recorded = outcome[values.notna()].value_counts()
    if not recorded.any():
        return False
    rows, others = recorded.sum(), recorded.sum() - recorded.max()
    usual = 1 - (outcome == recorded.idxmax()).sum() / outcome.count()
    return bool(others <= 0.05 * rows * usual and bdtr(others, rows, usual) < 1e-7)
