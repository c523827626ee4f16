"""Score a file of new cases with a saved model, by the model's own columns and levels."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from sklearn.metrics import r2_score

from core.data import Column, ColumnOptions, Kind, ReadOptions
from core.data.cells.names import may_name_an_identifier, names_an_identifier
from core.data.cohort import FEWEST_PATIENTS
from core.data.quantities.column_units import stated_unit
from core.data.quantities.terms import terms as vocabulary
from core.data.quantities.units import Conversion, is_slip
from core.data.quantities.vocabulary import recognise
from core.data.reader import interpret, open_file
from core.data.rules import parse_rule
from core.data.table import Question, Table, find_name
from core.data.words import loose
from core.evaluation.held_out import HeldOut
from core.execution.runner import Runner
from core.messages.errors import InputError
from core.messages.notes import Note, Topic
from core.messages.wording import count, listing, quote
from core.storage.external import External, validate
from core.storage.file_units import check_cells_agree, file_unit
from core.storage.format import SavedModel, Variable
from core.storage.matching import in_models_sexes, match_columns
from core.storage.predictor import NewCases, RowNotes
from core.storage.quantities import Quantity
from core.storage.recoding import as_in_file, in_models_levels


@dataclass(frozen=True, kw_only=True, eq=False)
class Scores:
    frame: pd.DataFrame  # one row for each row of the file
    notes: tuple[str, ...]
    scored: int
    external: External | None  # of a classifier, if the file has the outcome
    travelling_notes: tuple[str, ...]  # for a report: they quote no cell

    @property
    def validation(self) -> HeldOut | None:
        return self.external.held_out if self.external else None


def read_cases(
    model: SavedModel,
    data: bytes,
    options: ReadOptions,
    attachments: Mapping[str, bytes] | None = None,
) -> NewCases:
    file = open_file(data, options)
    own = {find_name(name, file.names) or name: chosen for name, chosen in options.columns.items()}
    stated = {**file.layout.units, **{name: o.unit for name, o in own.items() if o.unit}}
    terms = recognise(model.study, file.names, file.labels, stated)
    columns = match_columns(model, file.names, terms)
    if not (columns.keys() - {model.outcome.name} or attachments):
        names = listing((quote(v.name) for v in model.variables), most=8)
        raise InputError(f"The file has none of the model's columns: {names}. Check its header.")

    variables = [*model.variables, *model.predictor.helper_variables, model.outcome]
    found = {columns[v.name]: v for v in variables if v.name in columns}
    recoded = {name for name, v in found.items() if v.term == "sex" and v.levels and name != v.name}
    if model.merged and (outcome := columns.get(model.outcome.name)):
        unmerged = {"kind": "category", "levels": (*model.outcome.levels, *model.merged)}
        found[outcome] = model.outcome.model_copy(update=unmerged)
    in_file = {name: as_in_file(v, file.layout.body[name]) for name, v in found.items()}
    for name, variable in in_file.items():
        own[name] = _reading(variable, name, own.get(name, ColumnOptions()))
        if name in recoded:
            own[name] = replace(own[name], kind=Kind.CATEGORY, levels=())
    table = interpret(file, replace(options, columns=own))

    read, units = {column.name: column for column in table.columns}, {}
    for name, variable in found.items():
        quantity = model.predictor.quantities.get(variable.name)
        if variable is model.outcome and variable.kind == "number":
            quantity = Quantity(variable, model.study)
        if name in recoded:
            read[name] = in_models_sexes(read[name], variable)
        elif in_file[name].recoding:
            read[name] = in_models_levels(read[name], variable, model.study)
        elif quantity and not read[name].question:
            unit = file_unit(quantity, read[name], vocabulary(model.study).get(terms.get(name, "")))
            if isinstance(unit, Question):
                read[name] = replace(read[name], question=unit)
            else:
                check_cells_agree(quantity, read[name], file.layout.body[name])
                units[variable.name] = unit
    table = replace(table, columns=tuple(read.values()))
    return NewCases(table, columns, terms, attachments or {}, units)


def checked_predictors(
    model: SavedModel, cases: NewCases
) -> tuple[pd.DataFrame, RowNotes, list[str]]:
    """The cases as the model reads them, what there is to say of each row, and of the file."""
    table, predictor, rows = cases.table, model.predictor, RowNotes()
    table.require_answers(cases.columns.values())
    if lacking := [name for name in model.recorded_flags.values() if name not in cases.columns]:
        raise InputError(
            f"The file lacks {listing(map(quote, lacking))}. This model draws on whether that was "
            "recorded, so add the column, blank where it was not."
        )
    X, notes = predictor.conform(_predictors(model, cases, rows), cases, rows)
    X = predictor.check(X, rows)
    notes += _notes_on_units(model, cases)
    if renamed := [
        f"{quote(own)} as {quote(name)}"
        for name, own in cases.columns.items()
        if loose(own) != loose(name)
    ]:
        notes.append(f"Read {listing(renamed, most=60)}.")
    unread = [v.name for v in model.variables if v.name not in [*cases.columns, *predictor.derived]]
    if absent := [name for name in unread if X[name].isna().all()]:
        notes.append(
            f"Not in the file, so unknown in every row: {listing(map(quote, absent), most=60)}."
        )
    _note_gaps(X, absent, rows)
    if model.criteria:
        notes.append(f"The model was trained only where {'; '.join(model.criteria)}.")
        _note_outsiders(model, table, rows)
    for row in table.short_rows:
        rows.note(row, "the row has fewer cells than the header")
    for row in table.gaps:
        rows.refuse(row, "the row is empty")
    return X, rows, notes


def score(model: SavedModel, cases: NewCases, runner: Runner | None = None) -> Scores:
    table = cases.table
    X, rows, notes = checked_predictors(model, cases)
    predictions = model.predictor.predict(X[~X.index.isin(rows.refused)])
    shown = _with_most_probable(predictions, model) if model.classes else predictions
    identifiers = _identifiers(cases, taken=[*shown, "note"])
    frame = pd.concat([pd.DataFrame(identifiers, X.index), shown], axis="columns")
    frame = frame.reindex(X.index.union(pd.Index(table.gaps, dtype=int)))
    frame["note"] = [rows.text(row) for row in frame.index]

    if model.simulated:
        notes.insert(0, "The model was made from simulated data: these results mean nothing.")
        frame["note"] = ("simulated model; " + frame["note"]).str.removesuffix("; ")
    if rows.refused:
        notes.append(
            f"{count(len(rows.refused), 'row')} could not be scored; see the column “note”."
        )
    if not model.classes and model.outcome.name in cases.columns:
        measured = table[cases.columns[model.outcome.name]].values
        notes += _check_intervals(cases.units[model.outcome.name].apply(measured), predictions)
    external = None
    if model.classes and model.outcome.name in cases.columns:
        external = validate(model, cases, X, predictions, runner or Runner())
        notes += _notes_on_validation(external, len(predictions))
    reading = _notes_on_reading(model, cases)
    return Scores(
        frame=frame,
        notes=(*notes, *map(str, reading)),
        scored=len(predictions),
        external=external,
        travelling_notes=(*notes, *(note.text for note in reading)),
    )


def _with_most_probable(probabilities: pd.DataFrame, model: SavedModel) -> pd.DataFrame:
    classes = dict(zip(probabilities, model.classes, strict=True))
    most_probable = probabilities.dropna().idxmax(axis="columns").map(classes)
    # Rounded, so that the smallest can be written without an exponent like the rest.
    return probabilities.round(15).assign(most_probable=most_probable)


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
        quantity, column = model.predictor.quantities.get(name), cases.table[cases.columns[name]]
        is_stated = bool(stated_unit(column))
        how = "" if is_stated else ", by the size of its values"
        said = f"{quote(column.name)} was read in {unit.unit}"
        if quantity and quantity.is_inferred and (is_stated or unit != quantity.as_trained):
            notes.append(
                f"{said}{how}. The training table stated no unit: {quantity.as_trained.unit} was "
                "inferred from its values."
            )
        elif unit.factor != 1:
            notes.append(f"{said}{'' if quantity and unit == quantity.as_trained else how}.")
    return notes


def _notes_on_validation(external: External | None, scored: int) -> list[str]:
    if external is None:
        return [
            f"No external validation: it takes {FEWEST_PATIENTS} scored rows with a known outcome."
        ]
    if lacking := scored - len(external.cohort.y):
        return [
            f"The validation leaves out {count(lacking, 'scored row')} whose outcome is blank or "
            "none of the model's classes."
        ]
    return []


def _notes_on_reading(model: SavedModel, cases: NewCases) -> list[Note]:
    """Less those on the predictors' unreadable cells, whose rows were refused and not filled."""
    predictors = {own for name, own in cases.columns.items() if name != model.outcome.name}

    def without_unread(column: Column) -> Column:
        if column.name not in predictors or column.unread.empty:
            return column
        kept = (note for note in column.notes if not (note.topic is Topic.MISSING and note.quoting))
        return replace(column, notes=tuple(kept))

    return replace(cases.table, columns=tuple(map(without_unread, cases.table.columns))).all_notes


def _reading(variable: Variable, column: str, chosen: ColumnOptions) -> ColumnOptions:
    return replace(
        chosen,
        kind=Kind(variable.kind),
        levels=variable.levels,
        missing=variable.missing_codes + chosen.missing,
        was_ticked=variable.blank_means_no,
        cuts=(),
        level_names={},
        follows_coding=variable.follows_coding or loose(column) != loose(variable.name),
    )


def _predictors(model: SavedModel, cases: NewCases, rows: RowNotes) -> pd.DataFrame:
    X = model.blank_row().reindex(cases.table.columns[0].values.index)
    variables = [*model.variables, *model.predictor.helper_variables]
    for variable in (v for v in variables if v.name in cases.columns):
        column = cases.table[cases.columns[variable.name]]
        if unit := cases.units.get(variable.name):
            written = column.values.to_numpy()
            X[variable.name] = model.predictor.convert(variable.name, written, unit, X.index, rows)
            if not column.options.unit:
                converted = np.where(X[variable.name].isna(), np.nan, written)
                quantity = model.predictor.quantities[variable.name]
                _note_doubts(quantity, pd.Series(converted, X.index), unit, rows)
        else:
            X[variable.name] = column.values
        expected = (
            f"one of {listing(map(quote, variable.levels))}" if variable.levels else "a number"
        )
        for row, text in column.unread.items():
            stray = f"{quote(text)} in {quote(column.name)} is not {expected}"
            if variable.had_rare_levels:
                rows.note(row, f"{stray}, so it counts as unknown")
            else:
                rows.refuse(row, stray)
    return X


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
    for text in model.criteria:
        with suppress(InputError):  # the file lacks the column, or has other levels in it
            rule = parse_rule(text, table.names)
            if rule.column in model.predictor.quantities:
                continue  # it may be in another unit, and the training range covers it
            meets, is_blank = rule.check(table)
            for row in table[rule.column].values.index[~meets & ~is_blank]:
                rows.note(row, f"unlike the training cases, it does not meet {quote(text)}")


def _check_intervals(measured: pd.Series, predictions: pd.DataFrame) -> list[str]:
    """External validation of a model that predicts a number."""
    both = predictions.assign(measured=measured).dropna(subset="measured")
    if both["measured"].nunique() < 5:
        return []
    held = both["measured"].between(both["lower"], both["upper"]).sum()
    return [
        f"Against the {len(both):,} measurements in the file, r² is "
        f"{r2_score(both['measured'], both['mean']):.2f}, and the 90% interval held {held:,} of "
        "them."
    ]
