"""A column as a model knows it."""

from collections.abc import Collection, Iterable, Mapping
from functools import lru_cache
from typing import Literal, Self

import pandas as pd
from pydantic import Field, model_validator

from core.data.cells.recoding import unnamed_levels
from core.data.labels import label_of, with_unit
from core.data.options import ColumnOptions, Kind
from core.data.orders import pool_of
from core.data.quantities.column_units import UNKNOWN, stated_unit
from core.data.quantities.measures import Measured
from core.data.quantities.terms import terms
from core.data.records import Record
from core.data.table import Column
from core.messages.ranges import round_below

LARGEST_FRACTION = 1.5


@lru_cache(maxsize=1024)
def _categorical(levels: tuple[str, ...]) -> pd.CategoricalDtype:
    return pd.CategoricalDtype(pd.Index(levels, dtype="str"))


class Recoding(Record):
    """How the training table's column became a variable's levels."""

    kind: Literal["number", "yes-no", "category"]  # of the column
    cuts: tuple[float, ...] = ()
    unit: str | None = None  # of the cut-points, as the table stated it
    names: dict[str, str]  # its level, band or number -> the variable's level

    @model_validator(mode="after")
    def _cuts_rise(self) -> Self:
        if list(self.cuts) != sorted(set(self.cuts)) or (self.cuts and self.kind != "number"):
            raise ValueError("the cut-points do not rise, or cut no number")
        return self


class Variable(Record):
    """A column that the model reads, and how it was read in training."""

    name: str
    kind: Literal["number", "yes-no", "category", "date"]  # only a formula's part is a date
    levels: tuple[str, ...] = ()
    range: tuple[float, float] | None = None
    term: str = ""  # the paper's variable that it stands for
    unit: str = ""  # of ``range``, and of what the model reads
    file_unit: str | None = None  # of the training table's column; None if that was not known
    stated_unit: str | None = None  # as the training table wrote it, known to Bedside or not
    is_unit_unknown: bool = False  # the user said so, and so none is inferred
    median: float | None = None  # rounded; it tells the unit of the training table and of a file
    least: float | None = None  # if above 0, rounded down coarsely: ``range`` may be rounded to 0
    missing_codes: tuple[str, ...] = ()
    blank_means_no: bool = False
    follows_coding: bool = True  # whether "(0=yes, 1=no)" in its name was applied
    unit_in_name: str = ""  # taken for its unit, though training read none
    may_be_a_fraction: bool = False  # it may have learned 0.317 from a cell that showed 31.7%
    takes_bare_numbers: bool = False  # as being in ``file_unit``, wherever they can be
    label: str = ""  # without a unit; empty where the paper's wording serves
    group: str = ""  # the heading on a form that the user chose for it
    recoding: Recoding | None = None
    had_rare_levels: bool = False  # which are not named, so a new file's may be among them
    # In the training table's units and codes. Unless there is one, files are as they always were.
    formula: str = Field(default="", exclude_if=lambda formula: not formula)
    as_of: str = Field(default="", exclude_if=lambda date: not date)  # no later result was used

    @property
    def title(self) -> str:
        """With the unit of the training table."""
        return with_unit(self.label, self.stated_unit) if self.label else self.name

    @property
    def dtype(self) -> pd.CategoricalDtype | type[float]:
        return _categorical(self.levels) if self.levels else float

    @model_validator(mode="after")
    def _has_its_levels(self) -> Self:
        has_none = self.kind in ("number", "date")
        if has_none == bool(self.levels) or len(set(self.levels)) < len(self.levels):
            raise ValueError("levels do not fit the kind")
        if self.recoding and not self.levels:
            raise ValueError("a number has no levels to name")
        return self


def describe_variable(
    values: pd.Series, source: Column | None, term: str = "", measured: Measured | None = None
) -> Variable:
    """``measured`` has the conversion, if the values are in a paper's unit."""
    unit, file_unit = "", None
    if measured and values.name in measured.conversions:
        unit, file_unit = terms(measured.study)[term].unit, measured.conversions[values.name].unit
    reading = source.options if source else ColumnOptions()
    is_number = values.dtype == float
    levels = () if is_number else tuple(values.cat.categories)
    recoding = _describe_recoding(source, values.index) if source and levels else None
    is_read_as_yes_no = recoding.kind == "yes-no" if recoding else levels == ("no", "yes")
    return Variable(
        name=values.name,
        kind="number" if is_number else "yes-no" if levels == ("no", "yes") else "category",
        levels=levels,
        range=(values.min(), values.max()) if is_number and values.count() else None,
        # Bands are matched by name alone: under another, the number may be in another unit.
        term="" if reading.cuts and not is_number else term,
        unit=unit,
        file_unit=file_unit,
        stated_unit=stated_unit(source) if source and is_number else None,
        median=_median(values, digits=2 if file_unit is None else 3) if is_number else None,
        least=round_below(values.min()) if is_number and values.min() > 0 else None,
        is_unit_unknown=reading.unit == UNKNOWN,
        missing_codes=reading.missing,
        blank_means_no=is_read_as_yes_no and reading.blanks == "absent",
        label=label_of(source) if source and (reading.label or reading.cuts or not term) else "",
        group=reading.group,
        recoding=recoding,
        as_of=source.as_of if source else "",
    )


def _median(values: pd.Series, digits: int) -> float | None:
    return float(f"{values.median():.{digits}g}") if values.count() else None


def _describe_recoding(source: Column, rows: pd.Index) -> Recoding | None:
    """Of the rows that were used: a level that only the others have is no part of the model."""
    read = source.as_read
    if read is None or read.values is source.values:
        return None
    pairs = pd.DataFrame({"old": unnamed_levels(read), "new": source.values})
    pairs = pairs[pairs.index.isin(rows)].drop_duplicates()
    names = dict(pairs.dropna().sort_values("old").to_numpy().tolist())
    if read.kind is Kind.CATEGORY and all(old == new for old, new in names.items()):
        return None  # only ordered
    kinds: dict[Kind, Literal["number", "yes-no"]] = {Kind.NUMBER: "number", Kind.YES_NO: "yes-no"}
    return Recoding(
        kind=kinds.get(read.kind, "category"),
        cuts=read.options.cuts if read.kind is Kind.NUMBER else (),
        unit=stated_unit(read),
        names=names,
    )


def without_rare_levels(variable: Variable, recorded: pd.Series) -> Variable:
    """Without the names of its rare levels. The level that they joined is still read as its own."""
    now = {level: level for level in variable.levels}
    now |= {level: pool_of(level) for level in recorded.cat.categories if pool_of(level) in now}
    recoding = variable.recoding or Recoding(kind="category", names={old: old for old in now})
    names = {old: now[new] for old, new in recoding.names.items() if new in now}
    recoding = recoding.model_copy(update={"names": names})
    return variable.model_copy(update={"recoding": recoding, "had_rare_levels": True})


def without_withheld(
    variables: Iterable[Variable], rare: Mapping[str, Collection[str]]
) -> tuple[Variable, ...]:
    """``rare`` has the levels to withhold. A variable that it names with none goes whole."""

    def narrowed(variable: Variable) -> Variable:
        levels = tuple(level for level in variable.levels if level not in rare[variable.name])
        return variable.model_copy(update={"levels": levels})

    kept = (v for v in variables if v.name not in rare or rare[v.name])
    return tuple(narrowed(v) if v.name in rare else v for v in kept)
