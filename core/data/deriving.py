"""A table -> the same, with a column for each of the user's formulas."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd

from core.data import limits
from core.data.cells.dates import days_together, holds_dates
from core.data.cells.recoding import recoded, written
from core.data.formulas.formula import Formula, Result, has_gaps
from core.data.formulas.grammar import FormulaError
from core.data.options import ColumnOptions, Kind, ReadOptions
from core.data.quantities.unit_names import split_unit
from core.data.table import Column, Table
from core.data.words import fold, trim
from core.messages.errors import InputError
from core.messages.notes import Note, Topic
from core.messages.wording import count, listing, quote, rows_named

MOST_DERIVED = 100


def with_derived(table: Table, options: ReadOptions) -> Table:
    """Each formula may read the ones before it. Any that the table had are worked out anew."""
    if len(options.derived) > MOST_DERIVED:
        raise InputError(f"A table may have {MOST_DERIVED} formulas at most.")
    table = replace(table, columns=tuple(c for c in table.columns if not c.formula))
    limits.check_shape(len(table), len(table.columns) + len(options.derived))
    own = options.for_columns([*table.names, *options.derived], strict=False)
    for name, text in options.derived.items():
        try:
            table = _with_column(table, name, text, own.of(name))
        except FormulaError as error:
            raise FormulaError(
                f"In {quote(name)}: {error.problem}", error.text, error.span
            ) from None
    return table


def with_those_that_hold(table: Table, options: ReadOptions) -> tuple[ReadOptions, Table]:
    """For formulas that were written for another table. ``table`` has none yet."""
    own, derived = options.for_columns(table.names, strict=False), {}
    for name, text in options.derived.items():
        with suppress(InputError):
            table = _with_column(table, name, text, own.of(name))
            derived[name] = text
    gone = options.derived.keys() - derived.keys()
    columns = {name: said for name, said in options.columns.items() if name not in gone}
    return replace(options, derived=derived, columns=columns), table


def following(
    derived: Mapping[str, str], renamed: Mapping[str, str], gone: Collection[str]
) -> dict[str, str]:
    """The formulas with their columns' new names, less those that read one that is gone."""
    kept, gone = {}, set(gone)
    for name, text in derived.items():
        if has_gaps(text):
            kept[name] = text
        elif gone.intersection((formula := Formula.parse(text)).names):
            gone.add(name)
        else:
            kept[name] = formula.renamed({a: b for a, b in renamed.items() if a != b}).text
    return kept


def awaits_values(column: Column) -> bool:
    """Whether its formula, or one behind it, was saved with gaps. It is blank until they close."""
    return any(has_gaps(own.formula) for own in (column, *behind(column).values()) if own.formula)


def _with_column(table: Table, name: str, text: str, options: ColumnOptions) -> Table:
    _check_name(table, name)
    parts = () if has_gaps(text) else parts_of(table, Formula.parse(text).among(table.names))
    blanks = pd.Series(np.nan, table.index, name=name)
    column = Column(
        name=name, kind=Kind.NUMBER, values=blanks, options=options, formula=text, parts=parts
    )
    if not awaits_values(column):
        column = recoded(derived_column(table, name, text, options))
    return table.with_columns(column)


def _check_name(table: Table, name: str) -> None:
    if not trim(name) or fold(name) in map(fold, table.names):
        problem = f"The table has a column {quote(name)} already." if trim(name) else ""
        raise InputError(f"{problem} Give the new variable a name of its own.".lstrip())


def derived_column(table: Table, name: str, text: str, options: ColumnOptions) -> Column:
    _check_name(table, name)
    formula = Formula.parse(text).among(table.names)
    parts = parts_of(table, formula)
    rows = table.index
    result = worked_out(formula, parts, table)
    kind, values = result.kind, pd.Series(result.values, rows, name=name)
    if kind is Kind.DATE:
        values = values.dt.strftime("%Y-%m-%d").astype("category")
    elif kind is Kind.NUMBER and options.kind is Kind.CATEGORY:
        kind, values = (
            Kind.CATEGORY,
            values.round(9).astype("category").cat.rename_categories(written),
        )
    elif kind is Kind.CATEGORY and set(values.cat.categories) == {"no", "yes"}:
        kind, values = Kind.YES_NO, values.cat.reorder_categories(["no", "yes"])
    elif kind is Kind.CATEGORY:  # a copy of an identifier is one too
        private = (part for part in parts if part.kind in (Kind.IDENTIFIER, Kind.TEXT))
        kind = next((p.kind for p in private if values.isin(p.values.cat.categories).any()), kind)
    asked = [replace(p.question, column=p.question.column or p.name) for p in parts if p.question]
    return Column(
        name=name,
        kind=kind,
        values=values,
        options=options,
        unit=options.unit or split_unit(name)[1] or _unit_of(formula),
        notes=_notes(result, rows),
        question=next(iter(asked), None),
        formula=formula.text,
        parts=parts,
    )


def _unit_of(formula: Formula) -> str | None:
    last = formula.steps[-1]
    return last.word if last.kind == "call" and last.word in ("days", "years") else None


def parts_of(table: Table, formula: Formula) -> tuple[Column, ...]:
    """Each as it was before it was cut or its levels were named, unless those names are quoted."""
    quoted = set(map(fold, formula.texts))

    def levels_quoted(column: Column) -> int:
        levels = () if column.kind is Kind.NUMBER else column.values.cat.categories
        return len(quoted.intersection(map(fold, levels)))

    def as_meant(column: Column) -> Column:
        if column.as_read and levels_quoted(column) < max(levels_quoted(column.as_read), 1):
            return column.as_read
        return column

    return tuple(as_meant(table[name]) for name in formula.names)


def worked_out(formula: Formula, parts: Sequence[Column], table: Table) -> Result:
    readings = days_together(list(filter(holds_dates, parts)), table)
    others = {part.name: part.values for part in parts}
    first, *other = (formula.evaluate(others | days, len(table)) for days in readings)
    if other and not pd.Series(first.values).equals(pd.Series(other[0].values)):
        raise InputError(
            f"Nothing shows whether the dates in {listing(map(quote, readings[0]))} give the day "
            "or the month first, and the result depends on it. Save the dates as in 2021-03-31."
        )
    return first


def behind(column: Column) -> dict[str, Column]:
    """All that a derived column is worked out from, through any others."""
    found: dict[str, Column] = {}
    waiting = list(column.parts)
    while waiting:
        if (part := waiting.pop()).name not in found:
            found[part.name] = part
            waiting += part.parts
    return found


def first_date(table: Table, column: Column) -> str:
    """The earliest of the dates that it is derived from, if there are several."""
    dated = list(filter(holds_dates, behind(column).values()))
    days = pd.DataFrame(days_together(dated, table)[0]).median().dropna()
    return str(days.idxmin()) if len(days) > 1 else ""


def telling_of(table: Table, name: str) -> set[str]:
    """The columns that an outcome or a time is derived from, and all that are derived from those.

    The earliest of its dates is known at the start, so an age on that day tells nothing.
    """
    parts = behind(table[name])
    telling = {*parts, table[name].name} - {first_date(table, table[name])}
    others = {column.name for column in table.columns if telling & behind(column).keys()}
    return {*parts, *others} - {table[name].name}


def _notes(result: Result, rows: pd.Index) -> tuple[Note, ...]:
    reasons = {
        "it divides by zero": result.by_zero,
        "it has no value, as for the logarithm of zero": result.undefined,
    }
    return tuple(
        Note(
            Topic.MISSING,
            f"blank in {count(lost.sum(), 'row')}, where {reason}: {rows_named(rows[lost])}.",
        )
        for reason, lost in reasons.items()
        if lost.any()
    )
