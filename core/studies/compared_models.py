"""Saved models as a study's comparators: each becomes a column of risks, judged as stated."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache

import pandas as pd

from core.analysis.model_settings import MOST_COMPARATORS, ModelSettings
from core.data import Cohort, Column, ColumnOptions, Kind, ReadOptions, Table
from core.data.words import find_name
from core.messages.errors import InputError
from core.messages.notes import Note, Topic
from core.messages.wording import count, listing, quote
from core.outcomes import kind_of
from core.scoring.cases import read_cases
from core.scoring.matching import Matches, wanted_by
from core.scoring.model import SavedModel
from core.scoring.new_cases import NewCases
from core.scoring.score import checked_predictors
from core.studies.opening import load_model


@lru_cache(maxsize=MOST_COMPARATORS)
def opened(file: str) -> SavedModel:
    return load_model(file.encode())


def cases_for(
    model: SavedModel, data: bytes, reading: ReadOptions, settings: ModelSettings
) -> NewCases:
    """The study's file as the model reads it. Its outcome is the study's affair."""
    wanted = wanted_by(model)
    levels = {level for variable in wanted for level in variable.levels}
    for name, own in reading.columns.items():
        kept = {old: new for old, new in own.level_names.items() if new in levels}
        reading = reading.with_column(name, level_names=kept)
    names = [variable.name for variable in wanted]
    said = {name: own for name, own in settings.compare_match.items() if find_name(name, names)}
    unread = {v.name: "" for v in (model.outcome, *model.beside_outcome) if v.name in names}
    unread = {name: "" for name in unread if all(v.name != name for v in model.variables)}
    with _naming(model):
        return read_cases(model, data, reading, matches=Matches(said | unread))


def lacking(model: SavedModel, cases: NewCases) -> list[str]:
    names = [variable.name for variable in model.variables]
    return list(model.derivation.lacking(names, [*cases.columns, *model.derived]))


def risks_of(model: SavedModel, cases: NewCases, cohort: Cohort) -> tuple[pd.Series, Note]:
    """Of the study's event, in the cohort's rows that get a result, and what to say of them."""
    with _naming(model):
        if not (stated_by := kind_of(cohort.outcome).risks_stated_by):
            raise InputError("That takes a study of two classes, or of a time to an event.")
        if model.simulated and not cohort.simulated:
            raise InputError("It was made from simulated data.")
        if absent := lacking(model, cases):
            raise InputError(
                f"The table has no column for {listing(map(quote, absent))}.",
                "Give --compare-match COLUMN=VARIABLE for each.",
            )
        for name, spellings in cases.levels.items():
            if strays := [quote(one.text) for one in spellings if one.level is None]:
                levels = listing(map(quote, model.derivation.given[name].levels), most=30)
                raise InputError(
                    f"{quote(cases.columns[name])} has {listing(strays)}, and the model knows "
                    f"{levels}. Give the column's levels those names, or count them as missing.",
                    "Give --level COLUMN=LEVEL=NAME for each.",
                )
        X, rows, notes = checked_predictors(model, cases)
        X = X[X.index.isin(cohort.X.index) & ~X.index.isin(rows.refused)]
        if X.empty:
            raise InputError("It gives none of these patients a result.")
        risks, of = stated_by(model, cohort, X, model.predict(X))
    text = (
        f"The comparator {quote(model.name, longest=120)} ({model.id[:8]}) gives the risk of {of}, "
        "and is judged as stated."
    )
    if without := len(cohort.X) - len(risks):
        text += f" It gives no result for {count(without, 'row')}."
    return risks, Note(Topic.DECISION, " ".join([text, *notes]))


def with_compared_models(
    data: bytes, reading: ReadOptions, table: Table, cohort: Cohort, settings: ModelSettings
) -> tuple[Table, Cohort, ModelSettings]:
    """As if the table had each model's risks in a column, and the study compared with that."""
    if len(settings.compare_with) + len(settings.compare_model) > MOST_COMPARATORS:
        raise InputError(f"Compare with {MOST_COMPARATORS} columns and models at most.")
    for model in map(opened, settings.compare_model):
        risks, note = risks_of(model, cases_for(model, data, reading, settings), cohort)
        name = (
            f"{model.name} ({model.id[:8]})" if find_name(model.name, table.names) else model.name
        )
        values = risks.reindex(table.index).rename(name)
        column = Column(name=name, kind=Kind.NUMBER, values=values, options=ColumnOptions())
        table = replace(table, columns=(*table.columns, column))
        cohort = replace(cohort, notes=(*cohort.notes, note))
        settings = settings.model_copy(
            update={
                "compare_with": (*settings.compare_with, name),
                "comparator_is": settings.comparator_is | {name: "probability"},
            }
        )
    return table, cohort, settings


@contextmanager
def _naming(model: SavedModel) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        lead = f"{quote(model.name, longest=120)} cannot be a comparator."
        raise InputError(f"{lead} {error}", error.flag) from None
