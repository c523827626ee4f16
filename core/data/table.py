"""A file as it was read: typed columns, what was changed, and what is still to be asked."""

import shlex
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Literal

import pandas as pd

from core.data.credits import Credit
from core.data.options import ColumnOptions, Kind
from core.data.words import find_name as find_name
from core.data.words import loose
from core.messages.errors import InputError
from core.messages.notes import Note
from core.messages.wording import listing, quote

SIMULATED = "simulated"
_SOURCE_COLUMNS = ("source", "datasource")  # of the examples, and of downloads


class Purpose(StrEnum):
    """What a file's own header says that a column is for."""

    OUTCOME = "outcome"
    ASIDE = "aside"


@dataclass(frozen=True)
class Question:
    """Something that the file does not settle. ``option`` is the setting that answers it."""

    option: Literal[
        "decimal", "blanks", "unit", "kind", "strays", "repeats", "spread", "dated_by", "keys"
    ]
    text: str
    answers: Mapping[str, str]  # value of the option -> what it means
    column: str = ""  # whose option it is, if not that of the column that it is asked about

    def flag(self, column: str, *, of_a_join: bool = False) -> str:
        """How to answer on the command line."""
        is_own = self.option in ("unit", "kind") or (self.option == "decimal" and self.column)
        prefix = f"{self.column or column}=" if is_own else ""
        flag = ("join-" if of_a_join else "") + self.option.replace("_", "-")
        ways = (
            f"--{flag} {shlex.quote(prefix + value)} ({meaning})"
            for value, meaning in self.answers.items()
        )
        return f"Answer with {' or '.join(ways)}."


@dataclass(frozen=True, kw_only=True)
class Matched:
    """How the rows of a table and of a file that is joined to it met. It holds no cell."""

    title: str  # of the join
    rows: int  # of the table, all of which stay
    matched: int
    blank_keys: int
    their_rows: int
    their_matched: int
    their_blank_keys: int
    has_dates: bool = False  # that may be those of results
    as_of: str = ""  # the table's column
    blank_as_of: int = 0  # matched rows of the table, which get no result
    their_undated: int = 0  # matched rows of the file that have no date
    their_later: int = 0  # and those dated after every as-of date of their patient

    @property
    def unmatched(self) -> int:
        return self.rows - self.matched - self.blank_keys

    @property
    def their_unmatched(self) -> int:
        return self.their_rows - self.their_matched - self.their_blank_keys


class Unanswered(InputError):
    """A question about the column ``name`` of ``table`` is open. A page asks it from here."""

    table: "Table"
    name: str


@dataclass(frozen=True, kw_only=True, eq=False)
class Column:
    """``values`` are floats for a number and categorical otherwise, indexed by row number."""

    name: str
    kind: Kind
    values: pd.Series
    options: ColumnOptions  # those that took effect
    unread: pd.Series = field(default_factory=pd.Series(dtype="str").copy)  # now missing
    notes: tuple[Note, ...] = ()
    question: Question | None = None
    named: bool = True
    label: str = ""  # from SPSS, Stata or SAS, a row of labels, or a header of two rows
    purpose: Purpose | None = None
    part_of: str = ""  # the column that it was split from
    joined_from: str = ""  # the title of the join that brought it
    as_of: str = ""  # the column of dates after which that join used no result
    unit: str | None = None  # as the user, its cells, the row of units, its name or label state it
    ticks: float | None = None  # of a duration: how many of the file's own steps make one ``unit``
    is_the_last: bool = False  # of a patient's several values, however late
    formula: str = ""  # by which the user derived it
    parts: tuple["Column", ...] = ()  # that the formula read
    as_read: "Column | None" = None  # before it was cut, or its levels were named

    @property
    def missing(self) -> int:
        return int(self.values.isna().sum())

    def summary(self) -> dict[str, object]:
        summary: dict[str, object] = {"name": self.name, "kind": self.kind, "missing": self.missing}
        if self.label:
            summary["label"] = self.label
        if self.formula:
            summary["formula"] = self.formula
        if self.kind is Kind.NUMBER:
            summary["mean"] = None if self.values.isna().all() else float(self.values.mean())
        elif self.kind in (Kind.YES_NO, Kind.CATEGORY):
            summary["levels"] = self.values.value_counts(sort=False).to_dict()
        return summary


@dataclass(frozen=True, kw_only=True, eq=False)
class Table:
    columns: tuple[Column, ...]
    source: str
    layout_notes: tuple[Note, ...]
    sheets: tuple[str, ...]
    sheet: str | None
    gaps: tuple[int, ...]
    short_rows: tuple[int, ...]
    names_in_file: tuple[str, ...]  # before any rows were joined or columns split
    joins: tuple[Matched, ...] = ()  # one for each of the options' joins

    def __len__(self) -> int:
        return len(self.columns[0].values)

    def __getitem__(self, name: str) -> Column:
        found = find_name(name, self.names)
        if found is None:
            names = listing(map(quote, self.names), most=25)
            raise InputError(f"There is no column {quote(name)}. The table has {names}.")
        return self.columns[self.names.index(found)]

    def with_columns(self, *columns: Column) -> "Table":
        """Each takes the place of its namesake, or else comes last."""
        by_name = {column.name: column for column in (*self.columns, *columns)}
        return replace(self, columns=tuple(by_name.values()))

    def noting(self, *notes: Note) -> "Table":
        return replace(self, layout_notes=(*self.layout_notes, *notes))

    @property
    def index(self) -> pd.Index:
        """The rows' numbers in the file."""
        return self.columns[0].values.index

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    @property
    def labels(self) -> dict[str, str]:
        """Column name -> its label, for the columns that have one."""
        return {column.name: column.label for column in self.columns if column.label}

    @property
    def all_notes(self) -> list[Note]:
        """All that was changed, set aside or noticed. Columns with the same note share it."""
        notes = list(self.layout_notes)
        shared: dict[Note, list[str]] = {}
        for column in self.columns:
            for note in column.notes:
                shared.setdefault(note, []).append(column.name)
        return notes + [note.about(names) for note, names in shared.items()]

    @property
    def notes(self) -> list[str]:
        """The notes in words, for whoever has the file: they may quote its cells."""
        return [str(note) for note in self.all_notes]

    @property
    def simulated(self) -> bool:
        """The examples say so in a column, which stays with them through download and upload."""
        return any(
            SIMULATED in column.values.cat.categories.str.lower()
            for column in self.columns
            if column.kind is not Kind.NUMBER
            and (column.kind is Kind.CONSTANT or loose(column.name) in _SOURCE_COLUMNS)
        )

    @property
    def credit(self) -> str:
        """Whose data a real example is. That too is in a column."""
        cells = {
            cell
            for column in self.columns
            if column.kind is Kind.CONSTANT
            for cell in column.values.cat.categories
        }
        return next((credit.value for credit in Credit if credit in cells), "")

    @property
    def is_example(self) -> bool:
        return self.simulated or bool(self.credit)

    def require_answers(self, names: Iterable[str]) -> None:
        """Refuse to go on while a question about one of these columns is open."""
        for name in names:
            if question := self[name].question:
                error = Unanswered(question.text, question.flag(self[name].name))
                error.table = self
                error.name = self[name].name
                raise error
