"""Score a file of new cases with a saved model, by the model's own columns and levels."""

import shlex
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from core.data import Column, Kind
from core.data.cells.names import may_name_an_identifier, names_an_identifier
from core.data.quantities.column_units import stated_unit
from core.data.quantities.units import Conversion, is_slip
from core.data.rules import parse_rule
from core.data.table import Table
from core.data.words import loose
from core.evaluation.held_out import HeldOut
from core.execution.runner import Runner
from core.messages.errors import InputError
from core.messages.notes import Note, Topic
from core.messages.wording import count, listing, quote, rows_named
from core.scoring.cases import read_cases as read_cases
from core.scoring.derived_cases import dates_in
from core.scoring.external import External
from core.scoring.levels import may_have_been_rare
from core.scoring.model import SavedModel
from core.scoring.new_cases import NewCases, RowNotes
from core.scoring.quantities import Quantity


@dataclass(frozen=True, kw_only=True, eq=False)
class Scores:
    frame: pd.DataFrame  # one row for each row of the file
    notes: tuple[str, ...]
    routine: frozenset[str]  # those of them that a page folds away
    scored: int
    external: External[SavedModel] | None  # if the file has the outcome
    travelling_notes: tuple[str, ...]  # for a report: they quote no cell
    unmatched: InputError | None = None  # why a file with the outcome has no validation

    @property
    def validation(self) -> HeldOut | None:
        return self.external.held_out if self.external else None


def checked_predictors(
    model: SavedModel, cases: NewCases
) -> tuple[pd.DataFrame, RowNotes, list[str]]:
    """The cases as the model reads them, what there is to say of each row, and of the file."""
    table, rows = cases.table, RowNotes()
    if cases.refusal:
        raise cases.refusal
    table.require_answers(cases.used)
    if lacking := model.derivation.lacking(model.recorded_flags.values(), cases.columns):
        raise InputError(
            f"The file lacks {listing(map(quote, lacking))}. This model draws on whether that was "
            "recorded, so add the column, blank where it was not."
        )
    X, notes = model.conform(_predictors(model, cases, rows), cases, rows)
    X = model.check(X, rows)
    notes += _notes_on_units(model, cases)
    bare = {name: own.bare_name for name, own in model.quantities.items() if name in cases.units}
    if renamed := [
        f"{quote(own)} as {quote(bare.get(name, name))}"
        for name, own in cases.columns.items()
        if loose(own) != loose(name)
    ]:
        notes.append(f"Read {listing(renamed, most=60)}.")
    unread = [v.name for v in model.variables if v.name not in [*cases.columns, *model.derived]]
    unknown = [name for name in unread if X[name].isna().all()]
    if absent := model.derivation.lacking(unknown, cases.columns):
        notes.append(
            f"Not in the file, so unknown in every row: {listing(map(quote, absent), most=60)}."
        )
    if strays := [
        quote(cases.columns[name])
        for name, spellings in cases.levels.items()
        if name != model.outcome.name and any(one.level is None for one in spellings)
    ]:
        notes.append(f"Some levels of {listing(strays, most=60)} match none of the model's.")
    _note_gaps(X, absent, rows)
    if model.criteria:
        notes.append(f"The model was trained only where {'; '.join(model.criteria_in_words)}.")
        _note_outsiders(model, table, rows)
    for row in table.short_rows:
        rows.note(row, "the row has fewer cells than the header")
    for row in table.gaps:
        rows.refuse(row, "the row is empty")
    return X, rows, notes


def score(
    model: SavedModel, cases: NewCases, runner: Runner | None = None, above: float | None = None
) -> Scores:
    """``above`` is a value of the outcome, whose chance of being passed gets a column."""
    table = cases.table
    X, rows, notes = checked_predictors(model, cases)
    predictions = _predict(model, X[~X.index.isin(rows.refused)], rows)
    shown = model.for_a_file(predictions)
    if above is not None:
        shown = shown.join(model.chance_above(X.loc[shown.index], above))
    observed = _observed(model, cases, taken=[*shown, "note"])
    taken = [*shown, *observed, "note"]
    identifiers = _identifiers(cases, taken)
    derived = {
        f"derived {name}" if name in (*taken, *identifiers) else name: values
        for name, values in rows.derived.items()
        if values.dtype.kind != "M"
    }
    before = pd.DataFrame(identifiers | derived, X.index)
    frame = pd.concat([before, shown, observed], axis="columns")
    frame = frame.reindex(X.index.union(pd.Index(table.gaps, dtype=int)))
    frame["note"] = [rows.text(row) for row in frame.index]

    if model.simulated:
        notes.insert(0, "The model was made from simulated data: these results mean nothing.")
        frame["note"] = ("simulated model; " + frame["note"]).str.removesuffix("; ")
    if rows.refused:
        notes.append(
            f"{count(len(rows.refused), 'row')} could not be scored; see the column “note” in "
            f"{rows_named(sorted(rows.refused))}."
        )
    hindsight, too_late = _later_results(model, cases)
    notes += hindsight
    external, unmatched = None, _unmatched_levels(model, cases) or too_late
    if model.outcome.name in cases.columns and not unmatched:
        try:
            external, found = model.tested_on(cases, X, predictions, runner or Runner())
            notes += found
        except InputError as error:
            unmatched = error
    reading = _notes_on_reading(model, cases)
    return Scores(
        frame=frame,
        notes=(*notes, *map(str, reading)),
        routine=frozenset(str(note) for note in reading if note.is_routine),
        scored=len(predictions),
        external=external,
        travelling_notes=(*notes, *(note.text for note in reading)),
        unmatched=unmatched,
    )


def _predict(model: SavedModel, X: pd.DataFrame, rows: RowNotes) -> pd.DataFrame:
    """A model may refuse a row, as an expert's zero does. Halving finds which."""
    try:
        return model.predict(X)
    except InputError as error:
        if X.empty:
            raise
        if len(X) == 1:
            reason = str(error)
            rows.refuse(X.index[0], reason[0].lower() + reason[1:].removesuffix("."))
            return model.predict(X.iloc[:0])
    half = len(X) // 2
    return pd.concat([_predict(model, part, rows) for part in (X.iloc[:half], X.iloc[half:])])


def _observed(model: SavedModel, cases: NewCases, taken: list[str]) -> pd.DataFrame:
    """The outcome, if the file has it. An unmatched class stays as it is written."""
    if model.outcome.name not in cases.columns:
        return pd.DataFrame(index=cases.table.index)
    column = cases.table[cases.columns[model.outcome.name]]
    values = column.values
    if model.outcome.levels:
        values = values.astype(object).replace(model.outcome.merged).fillna(column.unread)
    return values.to_frame(f"observed {column.name}" if column.name in taken else column.name)


def _unmatched_levels(model: SavedModel, cases: NewCases) -> InputError | None:
    """Leaving those rows out would validate the model on some classes only."""
    given = model.derivation.given
    behind = [given[name] for name in model.derivation.behind([model.outcome.name])]
    for variable in (v for v in behind if v.levels and v.name in cases.columns):
        if len(unread := cases.table[cases.columns[variable.name]].unread):
            is_outcome = variable.name == model.outcome.name
            levels = model.outcome.levels if is_outcome else variable.levels
            return _no_verdict(cases.columns[variable.name], unread, levels)
    return None


def _later_results(model: SavedModel, cases: NewCases) -> tuple[list[str], InputError | None]:
    """Of what was learned as of a date and is not so here: a note, and why a test must wait.

    It waits only where the files have the dates that would mend it.
    """
    table, derivation = cases.table, model.derivation
    behind = (derivation.given[name] for name in derivation.behind(v.name for v in model.variables))
    read = [(v, table[cases.columns[v.name]]) for v in behind if v.name in cases.columns]
    if not (undated := [(v, column) for v, column in read if v.as_of and not column.as_of]):
        return [], None
    note = (
        f"The model learned {listing(quote(v.name) for v, _ in undated)} from the latest results "
        f"on or before {listing(dict.fromkeys(quote(v.as_of) for v, _ in undated))}. Later results "
        "would flatter a validation."
    )
    if not (outcome := cases.columns.get(model.outcome.name)):
        return [note], None
    files = {column.joined_from for _, column in undated} - {table[outcome].joined_from}
    dated = [quote(join.title) for join in table.joins if join.has_dates and join.title in files]
    has_a_date = any(c.kind is Kind.DATE and c.joined_from not in files for c in table.columns)
    if not (dated and has_a_date):
        return [note], None
    return [], InputError(
        f"No verdict yet. {note} Take {listing(dated)} as of the date that matches.",
        "Give --as-of COLUMN after its --join.",
    )


def _no_verdict(name: str, unread: pd.Series, classes: tuple[str, ...]) -> InputError:
    strays = list(unread.value_counts().index)
    level = shlex.quote("=".join([name, strays[0].replace("=", r"\="), "CLASS"]))
    return InputError(
        f"No verdict yet: {quote(name)} has {listing(map(quote, strays))} in "
        f"{count(len(unread), 'row')}, and the model's classes are "
        f"{listing(map(quote, classes), most=30)}. Match each to a class, or to "
        "unknown.",
        f"Give --level {level}, or --missing {shlex.quote(f'{name}={strays[0]}')}.",
    )


def _identifiers(cases: NewCases, taken: list[str]) -> dict[str, pd.Series]:
    """In a file of one patient every column is constant, so there only its name tells."""

    def identifies(column: Column) -> bool:
        if column.kind is Kind.CONSTANT:
            return names_an_identifier(column.name) or may_name_an_identifier(column.name)
        return column.kind is Kind.IDENTIFIER

    return {c.name: c.values for c in cases.table.columns if identifies(c) and c.name not in taken}


def _notes_on_units(model: SavedModel, cases: NewCases) -> list[str]:
    notes = []
    for name, unit in cases.units.items():
        quantity, column = model.quantities.get(name), cases.table[cases.columns[name]]
        is_stated = bool(stated_unit(column))
        how = "" if is_stated else ", by the size of its values"
        said = f"{quote(column.name)} was read in {unit.unit}"
        if quantity and quantity.is_inferred and (is_stated or unit != quantity.as_trained):
            notes.append(
                f"{said}{how}. The training table stated no unit: {quantity.as_trained.unit} was "
                "inferred from its values."
            )
        elif unit.factor != 1:
            is_as_trained = quantity and unit == quantity.as_trained
            notes.append(f"{said}." if is_as_trained else f"{said}{how}, and converted.")
    return notes


def _notes_on_reading(model: SavedModel, cases: NewCases) -> list[Note]:
    """Less those on the predictors' unreadable cells, whose rows were refused and not filled."""
    predictors = {own for name, own in cases.columns.items() if name != model.outcome.name}
    predictors -= set(cases.beside_outcome)

    def without_unread(column: Column) -> Column:
        if column.name not in predictors or column.unread.empty:
            return column
        kept = (note for note in column.notes if not (note.topic is Topic.MISSING and note.quoting))
        return replace(column, notes=tuple(kept))

    return replace(cases.table, columns=tuple(map(without_unread, cases.table.columns))).all_notes


def _predictors(model: SavedModel, cases: NewCases, rows: RowNotes) -> pd.DataFrame:
    index, derivation = cases.table.index, model.derivation
    names = derivation.behind(variable.name for variable in model.variables)
    given = dates_in(model, cases, names)
    variables = [*(derivation.given[name] for name in names), *model.helper_variables]
    for variable in (v for v in variables if v.name in cases.columns and v.kind != "date"):
        column = cases.table[cases.columns[variable.name]]
        if unit := cases.units.get(variable.name):
            written = column.values.to_numpy()
            values = model.convert(variable.name, written, unit, index, rows)
            given[variable.name] = pd.Series(values, index)
            if not column.options.unit:
                converted = np.where(np.isnan(values), np.nan, written)
                quantity = model.quantities[variable.name]
                _note_doubts(quantity, pd.Series(converted, index), unit, rows)
        else:
            given[variable.name] = column.values
        expected = (
            f"one of {listing(map(quote, variable.levels))}" if variable.levels else "a number"
        )
        rare = may_have_been_rare(column, model.learned_from) if variable.had_rare_levels else set()
        for row, text in column.unread.items():
            stray = f"{quote(text)} in {quote(column.name)} is not {expected}"
            if text in rare or (column.options.strays == "missing" and not variable.levels):
                rows.note(row, f"{stray}, so it counts as unknown")
            else:
                rows.refuse(row, stray)
    X = model.blank_row().reindex(index)
    for name in [name for name in given if all(part.name != name for part in model.parts)]:
        X[name] = given[name]
    return model.with_parts_worked_out(X, given, rows)


def _note_doubts(quantity: Quantity, written: pd.Series, unit: Conversion, rows: RowNotes) -> None:
    """A file cannot be queried row by row, so only what is all but impossible goes unscored."""
    for at, other in quantity.likelier_units(written.to_numpy(), unit).items():
        row, value = written.index[at], written.iloc[at]
        doubt = quantity.doubt(value, unit, other)
        if quantity.term and is_slip(quantity.term, value, unit):
            rows.refuse(row, f"{doubt} If it is right, set the column's unit yourself")
        else:
            rows.note(row, doubt)


def _note_gaps(X: pd.DataFrame, absent: list[str], rows: RowNotes) -> None:
    for row, is_blank in X.isna().all(axis="columns").items():
        if is_blank:
            rows.note(row, "none of the model's variables is known")
        elif absent:
            rows.note(row, f"the file lacks {listing(absent, most=3)}")


def _note_outsiders(model: SavedModel, table: Table, rows: RowNotes) -> None:
    """They are scored all the same, as another site or year is what validates a model."""
    for text, said in zip(model.criteria, model.criteria_in_words, strict=True):
        with suppress(InputError):  # the file lacks the column, or has other levels in it
            rule = parse_rule(text, table.names)
            if any(name in model.quantities and not table[name].formula for name in rule.columns):
                continue  # it may be in another unit, and the training range covers it
            meets, is_blank = rule.check(table)
            for row in table.index[~meets & ~is_blank]:
                rows.note(row, f"unlike the training cases, it does not meet {quote(said)}")
