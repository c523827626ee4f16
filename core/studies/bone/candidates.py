"""Candidate materials: a grid of text that can be corrected, ranked against a target."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from core.data.cells.numerals import parse_numerals
from core.data.variable import Variable
from core.data.words import plain
from core.messages.wording import listing, quote, rounded
from core.scoring.new_cases import NewCases, RowNotes
from core.scoring.score import checked_predictors
from core.studies.bone.cohort import CONDITIONS
from core.studies.bone.instruments.attachments import Attachment
from core.studies.bone.instruments.matching import material_names
from core.studies.bone.saved import BoneModel

NAME = "Candidate's name"


def grid_for(model: BoneModel, grid: pd.DataFrame | None = None) -> pd.DataFrame:
    """With a column for each variable that is typed. Other columns are kept as they are."""
    typed = [v.name for v in model.variables if v.name not in model.derived]
    grid = pd.DataFrame(index=[0]) if grid is None else grid
    columns = list(dict.fromkeys([NAME, *typed, *grid.columns]))
    return grid.reindex(columns=columns).astype("str").reset_index(drop=True)


def with_file(model: BoneModel, grid: pd.DataFrame, cases: NewCases) -> pd.DataFrame:
    """The grid and the file's rows, which replace those of the same names. Typos come along."""
    X, _, _ = checked_predictors(model, cases)
    for name, unit in cases.units.items():
        if name in X:  # an impossible number comes along too, and is refused in the ranking
            X[name] = X[name].fillna(unit.apply(cases.table[cases.columns[name]].values))
    added = X.dropna(axis="columns", how="all").apply(material_names)
    for variable, column in cases.columns.items():
        if variable in X and len(unread := cases.table[column].unread):
            added.loc[unread.index, variable] = unread
    numbered = "row " + X.index.to_series().astype(str)
    names = model.names_in(cases)
    added[NAME] = numbered if names is None else names.fillna(numbered)
    kept = grid[~grid[NAME].isin(added[NAME])].dropna(how="all")
    return grid_for(model, pd.concat([kept, added.drop_duplicates()]))


def filled_rows(grid: pd.DataFrame) -> pd.DataFrame:
    """Without empty rows, and with a name for each of the rest."""
    cells = grid.reset_index(drop=True).astype("str").apply(lambda column: column.str.strip())
    cells = cells.mask(cells == "").dropna(how="all")
    numbered = "candidate " + (cells.index.to_series() + 1).astype(str)
    return cells.assign(**{NAME: cells[NAME].fillna(numbered)})


def rank_candidates(
    model: BoneModel,
    grid: pd.DataFrame,
    target: float,
    *,
    below: bool = False,
    conditions: Mapping[str, str | float] | None = None,
    attachments: Sequence[Attachment] = (),
) -> pd.DataFrame:
    """By the chance of a result above the target, or ``below`` it.

    ``conditions`` holds the species and time of the candidates that state none of their own.
    """
    cells, rows = filled_rows(grid), RowNotes()
    X = pd.DataFrame({v.name: _read(v, cells, rows) for v in model.variables}, cells.index)
    X = model.with_features(X, cells[NAME], attachments)
    is_empty = X.isna().all(axis="columns")
    for name, value in (conditions or {}).items():
        unstated = X.index[X[name].isna() & ~is_empty]
        X.loc[unstated, name] = value
        for row in unstated:
            rows.note(row, f"{name} taken as {value if isinstance(value, str) else rounded(value)}")
    for name, quantity in model.quantities.items():
        if name not in model.derived:
            X[name] = model.convert(name, X[name].to_numpy(), quantity.as_trained, X.index, rows)
    X = model.check(X, rows)
    predicted = model.predict(X[~X.index.isin(rows.refused)], target)
    stated = [v.name for v in model.variables if v.term in CONDITIONS]
    ranked = cells[[NAME]].set_axis(["candidate"], axis="columns").join([X[stated], predicted])
    if below:
        ranked["chance"] = 1 - ranked["chance"]
    ranked["outside the training range"] = X.index.isin(rows.outside)
    ranked["note"] = [rows.text(row) for row in X.index]
    return ranked.sort_values("chance", ascending=False, kind="stable", ignore_index=True)


def _read(variable: Variable, cells: pd.DataFrame, rows: RowNotes) -> pd.Series:
    if variable.name not in cells:
        return pd.Series(np.nan, cells.index).astype(variable.dtype)
    text = cells[variable.name]
    if variable.levels:
        values = text.where(text.isin(variable.levels)).astype(variable.dtype)
        expected = f"one of {listing(map(quote, variable.levels))}"
    else:
        numerals = parse_numerals(text.fillna("").map(plain).astype("str").reset_index(drop=True))
        # "1,200" could be either, and "8 months" is not 8 weeks.
        is_unclear = numerals.ambiguous & text.str.contains(",").to_numpy(bool)
        is_read = (numerals.unit == "") & ~is_unclear
        values = pd.Series(np.where(is_read, numerals.values("point"), np.nan), text.index)
        expected = "a plain number"
    for row, cell in text[text.notna() & values.isna()].items():
        rows.refuse(row, f"{quote(cell)} in {quote(variable.name)} is not {expected}")
    return values
