"""What a model's formulas add to a file of new cases, besides its predictors."""

from collections.abc import Iterable
from dataclasses import replace

import pandas as pd

from core.data import Column, ColumnOptions, Kind, ReadOptions
from core.data.cells.dates import days_together, holds_dates
from core.data.cells.recoding import written
from core.data.quantities.column_units import UNKNOWN
from core.data.reader import interpret
from core.data.shapes.grid import Heading
from core.data.shapes.layout import OpenedFile
from core.messages.errors import InputError
from core.messages.notes import Note, Topic
from core.messages.wording import listing, quote, rows_named
from core.scoring.model import SavedModel
from core.scoring.new_cases import NewCases, RowNotes


def with_users_formulas(file: OpenedFile, options: ReadOptions) -> tuple[OpenedFile, ReadOptions]:
    """With the columns that the user derives as cells of the file, to be matched like the rest."""
    if not options.derived:
        return file, options
    unnamed = {name: replace(own, level_names={}) for name, own in options.columns.items()}
    table, cells = interpret(file, replace(options, columns=unnamed)), {}
    for column in (column for column in table.columns if column.formula):
        values = column.values
        if column.kind is Kind.NUMBER:
            values = values.map(written, na_action="ignore")
            options = options.with_column(column.name, decimal="point")
        table.require_answers([column.name])
        cells[column.name] = values.astype("str").fillna("")
    headings = {**file.headings, **dict.fromkeys(cells, Heading())}
    file = replace(file, body=file.body.assign(**cells), headings=headings)
    return file, replace(options, derived={})


def dates_in(model: SavedModel, cases: NewCases, names: Iterable[str]) -> dict[str, pd.Series]:
    """Those of these variables that are dates and in the file. A blank column gives nothing."""
    dated = (name for name in names if model.derivation.given[name].kind == "date")
    columns = {name: cases.table[cases.columns[name]] for name in dated if name in cases.columns}
    columns = {name: column for name, column in columns.items() if column.values.count()}
    if others := [quote(column.name) for column in columns.values() if not holds_dates(column)]:
        raise InputError(f"{listing(others)} must hold dates. Write them as in 2021-03-31.")
    days, *other = days_together(list(columns.values()), cases.table)
    if other and not all(days[name].equals(other[0][name]) for name in days):
        raise InputError(
            f"Nothing shows whether {listing(map(quote, days))} give the day or the month first. "
            "Save the dates as in 2021-03-31."
        )
    return {name: days[column.name] for name, column in columns.items()}


def with_columns_derived(model: SavedModel, cases: NewCases) -> NewCases:
    """With the outcome, the time and what the rules read, where the file has all their parts."""
    derivation, index = model.derivation, cases.table.index
    wanted = [name for name in model.read_in_a_test if name in derivation.derivable(cases.columns)]
    behind = derivation.behind(wanted)
    own = [name for name in behind if name in cases.columns]
    if not wanted or cases.refusal or any(cases.table[cases.columns[n]].question for n in own):
        return cases
    try:
        given = dates_in(model, cases, own)
        for name in own:
            values, variable = cases.table[cases.columns[name]].values, derivation.given[name]
            if unit := cases.units.get(name):
                numbers = values.to_numpy()
                given[name] = pd.Series(
                    model.convert(name, numbers, unit, index, RowNotes()), index
                )
            elif variable.levels:
                given[name] = values
        results = [_column(model, name, given, index) for name in wanted]
    except InputError as error:  # the predictions may not need it
        return replace(cases, table=cases.table.noting(Note(Topic.DECISION, str(error))))
    tested = [name for name in wanted if name in model.outcome.columns]
    read = [name for name in wanted if name in (*tested, *cases.columns)]
    units = {name: model.quantities[name].as_trained for name in read if name in model.quantities}
    for_predictors = derivation.behind(variable.name for variable in model.variables)
    parts = (name for name in own if name not in (*for_predictors, *model.outcome.columns))
    return replace(
        cases,
        table=cases.table.with_columns(*results),
        columns=cases.columns | {name: name for name in read},
        units=cases.units | units,
        outcome_parts=tuple(cases.columns[name] for name in parts),
        beside_outcome=(*cases.beside_outcome, *(n for n in tested if n != model.outcome.name)),
    )


def _column(model: SavedModel, name: str, given: dict[str, pd.Series], index: pd.Index) -> Column:
    variable, rows = model.derivation.given[name], RowNotes()
    done = model.derivation.work_out([name], given, index, rows)
    values, unit = done.values[name].rename(name), None
    unread = pd.Series(dtype="str")
    if variable.kind == "date":
        values = values.dt.strftime("%Y-%m-%d").astype("category")
    elif variable.kind == "number":
        trained = model.quantities[name].as_trained
        values, unit = trained.undo(values), variable.stated_unit
    elif name in done.results:
        unread = done.results[name][values.isna()].dropna().astype("str")
    notes = [Note(Topic.DECISION, f"worked out as in training: {variable.formula}.")]
    if differing := sorted(rows.disagreeing):
        text = "the file's own values differ from what their parts give, which is used"
        notes.append(Note(Topic.DECISION, f"{text}: {rows_named(differing)}."))
    return Column(
        name=name,
        kind=Kind(variable.kind),
        values=values,
        options=ColumnOptions(unit=unit or UNKNOWN),  # as in training, so it is never asked
        unit=unit,
        unread=unread,
        notes=tuple(notes),
        formula=variable.formula,
    )
