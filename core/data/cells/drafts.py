"""A column whose kind is settled, on its way to becoming values."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from core.data.cells.spellings import Spellings
from core.data.options import ColumnOptions, DecimalMark, Kind
from core.data.quantities.unit_names import as_unit, split_unit
from core.data.shapes.grid import Heading
from core.data.table import Column, Question
from core.messages.notes import Note, Topic
from core.messages.wording import count, listing, quote, rows_named


@dataclass(frozen=True, kw_only=True)
class Draft:
    """``content`` is its numbers, if they needed no care."""

    name: str
    heading: Heading
    options: ColumnOptions
    kind: Kind
    content: Spellings | pd.Series
    marks: frozenset[DecimalMark] = frozenset()  # the decimal marks that it proves
    levels: tuple[str, ...] = ()  # in their declared order
    unit: str = ""  # as its cells state it
    notes: tuple[Note, ...] = ()
    question: Question | None = None
    may_be_lists: bool = False  # "1,2" may be two codes

    def column(
        self, values: pd.Series, notes: list[Note], question: Question | None = None
    ) -> Column:
        heading = self.heading
        asked = heading.question
        is_left_out = self.kind in (Kind.IDENTIFIER, Kind.DATE, Kind.TEXT)
        if asked and asked.option == "repeats" and is_left_out:
            asked = None
        units = (
            self.options.unit,
            _stated_unit(self.unit),
            _stated_unit(heading.unit),
            split_unit(self.name)[1],
            split_unit(heading.label)[1],
        )
        return Column(
            name=self.name,
            kind=self.kind,
            values=values.rename(self.name),
            options=self.options,
            unit=next(filter(None, units), None),
            notes=(*self.notes, *notes),
            question=asked or self.question or question,
            named=heading.named,
            label=heading.label,
            ticks=heading.ticks,
            purpose=heading.purpose,
            part_of=heading.part_of,
            is_the_last=heading.is_the_last,
            joined_from=heading.origin.title,
            as_of=heading.origin.as_of,
        )


def _stated_unit(text: str) -> str | None:
    """A unit that cannot be parsed still counts as stated, so that no guess replaces it."""
    return as_unit(text) or (text if "/" in text else None)


def with_losses(
    result: Column, column: Spellings, missing: np.ndarray, unread: np.ndarray, expected: str
) -> Column:
    """Account for every written cell that did not become a value."""
    notes = list(result.notes)
    if (words_for_missing := missing & ~column.blank).any():
        spelt = listing(map(quote, column.shown[words_for_missing].unique()))
        cells = count(column.cells(words_for_missing), "cell")
        quoting = f"{spelt} read as missing ({cells})."
        if result.options.missing:  # a code that the user gave may name a patient
            notes.append(Note(Topic.MISSING, f"{cells} read as missing.", quoting, routine=True))
        else:
            notes.append(Note(Topic.MISSING, quoting, routine=True))
    strays = column.by_row(unread)
    question = result.question
    if len(strays):
        where = "for the table's row" if result.joined_from else "in row"
        file = quote(result.joined_from) if result.joined_from else "the file"
        named = listing(f"{quote(text)} {where} {row}" for row, text in strays.iloc[:5].items())
        if len(strays) > 5:
            named += f" ({len(strays):,} cells in all)"
        lost = f"not {expected}, so read as missing:"
        notes.append(Note(Topic.MISSING, f"{lost} {rows_named(strays.index)}.", f"{lost} {named}."))
        if not (question or result.options.kind or result.options.strays):
            question = Question(
                "strays",
                f"In {quote(result.name)}, not every cell is {expected}: {named}. Mend {file}, "
                "or say what becomes of such cells.",
                {"missing": "they count as missing", "levels": "the column is a category"},
            )
    return replace(result, notes=tuple(notes), unread=strays, question=question)
