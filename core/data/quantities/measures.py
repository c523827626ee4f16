"""A table's recognised measurements in the paper's units, with what can be derived from them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from core.data.formulas.formula import Formula
from core.data.options import ColumnOptions, Kind
from core.data.quantities.column_units import given_unit, stated_unit
from core.data.quantities.guessing import weight_units
from core.data.quantities.terms import Term
from core.data.quantities.terms import terms as vocabulary
from core.data.quantities.units import Conversion, is_possible, is_slip
from core.data.table import Column, Question, Table
from core.messages.notes import Note, Topic
from core.messages.wording import count, quote, rows_named

Measures = dict[str, np.ndarray]  # every numeric term of a study -> its values, NaN where unknown
_TOLERANCE = 0.12


class Derivation(NamedTuple):
    """A term may have several, and later ones may use what earlier ones gave."""

    term: str
    formula: str  # of other terms
    slack: float  # that rounding needs

    def of(self, measures: Measures, rows: np.ndarray) -> np.ndarray:
        """Blank but in those of ``rows`` that have all its parts."""
        formula = Formula.parse(self.formula)
        rows = rows & np.isfinite([measures[name] for name in formula.names]).all(axis=0)
        return np.where(
            rows, formula.evaluate(measures, len(rows)).values if rows.any() else 0, np.nan
        )


@dataclass(frozen=True, kw_only=True, eq=False)
class Measured:
    study: str
    table: Table  # converted, and with a column for each derived term
    terms: dict[str, str]  # column -> term
    conversions: dict[str, Conversion]  # column -> from the unit it was in, where that is known
    derived: frozenset[str]  # columns in which some value was derived
    consistent: frozenset[str]  # terms that follow their formulas in this table
    all_notes: tuple[Note, ...]


def by_term(study: str, known: Mapping[str, np.ndarray], rows: int) -> Measures:
    blank = np.full(rows, np.nan)
    return {n: known.get(n, blank) for n, term in vocabulary(study).items() if term.possible}


def derive(measures: Measures, formulas: Iterable[Derivation]) -> Measures:
    measures = dict(measures)
    for formula in formulas:
        own = measures[formula.term]
        measures[formula.term] = np.where(np.isnan(own), formula.of(measures, np.isnan(own)), own)
    return measures


def contradictions(measures: Measures, formula: Derivation) -> dict[int, float]:
    """Position -> the value that the formula expects, where the row's own is too far from it."""
    own = measures[formula.term]
    expected = formula.of(measures, ~np.isnan(own))
    is_far = np.abs(own - expected) > formula.slack + _TOLERANCE * np.abs(expected)
    return {int(at): float(expected[at]) for at in np.flatnonzero(is_far)}


def measure(
    table: Table,
    study: str,
    terms: Mapping[str, str],
    formulas: list[Derivation],
    wanted: list[str],
) -> Measured:
    """``wanted`` are the terms to derive where the table lacks them.

    A column whose unit is in doubt comes back with a question.
    """
    columns, terms = {column.name: column for column in table.columns}, dict(terms)
    conversions: dict[str, Conversion] = {}
    notes: list[Note] = []
    # Weight comes last, since height and BMI help to tell its unit.
    for name in sorted(terms, key=lambda name: terms[name] == "weight"):
        column, term = columns[name], vocabulary(study)[terms[name]]
        has_numbers = column.kind is Kind.NUMBER and column.values.count()
        if not (term.possible and has_numbers) or column.question:
            continue
        by_size: list[Conversion] = []
        if term.name == "weight":
            done = {terms[own]: columns[own] for own in conversions}
            by_size = weight_units(term, column, done.get("height"), done.get("BMI"))
        unit = given_unit(column, term, by_size)
        if isinstance(unit, Question):
            columns[name] = replace(column, question=unit)
        elif unit is None:
            paper = term.unit or "the paper's terms"
            text = f"{quote(name)} cannot be converted to {paper}, so it is used as it stands."
            notes.append(Note(Topic.UNITS, text))
        else:
            conversions[name] = unit
            columns[name] = _converted(column, term, unit, notes)

    index = table.index
    known = {terms[name]: columns[name].values.to_numpy() for name in conversions}
    given = by_term(study, known, len(index))
    # A ratio worked out in other units follows no formula of ours, and must not be mixed with one.
    unruly = {t for n, t in terms.items() if n not in conversions and columns[n].values.count()}
    unruly |= {
        f.term for f in formulas if len(contradictions(given, f)) > _known(given[f.term]) / 4
    }
    formulas = [formula for formula in formulas if formula.term not in unruly]
    for formula in formulas:
        if positions := list(contradictions(given, formula)):
            text = (
                f"The {formula.term} contradicts the values that it comes from in "
                f"{rows_named(index[positions])}."
            )
            notes.append(Note(Topic.DECISION, text).advising("Check them."))

    complete, derived = derive(given, formulas), set()
    column_of = {term: name for name, term in terms.items()}
    for term in (vocabulary(study)[target] for target in wanted):
        name, values = column_of.get(term.name, term.name), complete[term.name]
        values = np.where(is_possible(term, values), values, np.nan)
        new = _known(values) - _known(given[term.name])
        if not new or (name in columns and term.name not in column_of):
            continue
        series = pd.Series(values, index, name=name)
        blank = Column(
            name=name,
            kind=Kind.NUMBER,
            values=series,
            options=ColumnOptions(),
            unit=term.unit or None,
        )
        columns[name] = replace(columns.get(name, blank), kind=Kind.NUMBER, values=series)
        terms[name] = term.name
        conversions.setdefault(name, Conversion(term.unit))
        derived.add(name)
        parts = f"its parts, both in {term.parts_in}," if term.parts_in else "its parts"
        notes.append(
            Note(
                Topic.UNITS,
                f"Derived {quote(name)} from {parts} in {count(new, 'row')}.",
                routine=True,
            )
        )
    return Measured(
        study=study,
        table=replace(table, columns=tuple(columns.values())),
        terms=terms,
        conversions=conversions,
        derived=frozenset(derived),
        consistent=frozenset(formula.term for formula in formulas),
        all_notes=tuple(notes),
    )


def _known(values: np.ndarray) -> int:
    return int(np.isfinite(values).sum())


def _converted(column: Column, term: Term, unit: Conversion, notes: list[Note]) -> Column:
    name, written = quote(column.name), column.values.to_numpy()
    values = unit.apply(column.values)
    if unit.factor != 1:
        how = "is in" if stated_unit(column) else "is, by the size of its values, in"
        text = f"{name} {how} {unit.unit}, and was converted to {term.unit}."
        notes.append(Note(Topic.UNITS, text, routine=bool(stated_unit(column))))
    is_kept = is_possible(term, values.to_numpy())
    if not is_kept.all():
        text = (
            f"{name} is impossible (outside {unit.show_range(*term.possible)}) in "
            f"{rows_named(values.index[~is_kept])}, and counts as missing there."
        )
        notes.append(Note(Topic.MISSING, text))
    if not column.options.unit and (slips := is_kept & is_slip(term, written, unit)).any():
        text = (
            f"{name} seems to be in another unit than {unit.unit} in "
            f"{rows_named(values.index[slips])}, and counts as missing there."
        )
        advice = "To keep those values, set the column's unit yourself."
        notes.append(Note(Topic.DECISION, text).advising(advice))
        is_kept &= ~slips
    return replace(column, values=values.where(is_kept), unit=unit.unit or None)
