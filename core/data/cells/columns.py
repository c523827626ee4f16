"""Text cells -> typed columns."""

import os
import re
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pandas as pd

from core.data.cells.codes import suspected_code_notes
from core.data.cells.codings import decode, stated_coding
from core.data.cells.drafts import Draft
from core.data.cells.durations import in_one_unit
from core.data.cells.kinds import guess_kind, may_list_codes
from core.data.cells.levels import read_levels
from core.data.cells.numbers import read_numbers
from core.data.cells.numerals import parse_clean_decimals
from core.data.cells.serial_dates import as_dates, may_be_dates
from core.data.cells.spellings import Spellings
from core.data.cells.top_codes import with_top_as_limit
from core.data.cells.yes_no import read_yes_no
from core.data.options import ColumnOptions, DecimalMark, Kind
from core.data.quantities.unit_names import split_unit
from core.data.table import Column, Question
from core.data.words import loose
from core.messages.notes import Note, Topic
from core.messages.wording import quote

_SEX = re.compile(
    r"(patient|pt)?(sex|gender)(atbirth|code)?|sex[eo]|geschlecht|jeniskelamin|性[别別]|пол"
)


def read_columns(
    body: pd.DataFrame,
    options: Mapping[str, ColumnOptions],
    declared_levels: Mapping[str, tuple[str, ...]],
    separator: str | None,
    labels: Mapping[str, str] | None = None,
) -> list[Column]:
    def draft(name: str) -> Draft:
        label = (labels or {}).get(name, "")
        return _draft(name, label, body[name], options[name], declared_levels.get(name))

    def finish(draft: Draft) -> Column:
        column = draft.content
        if isinstance(column, pd.Series):
            return draft.column(column, suspected_code_notes(column.to_numpy()))
        if draft.may_be_lists:
            draft = _settle_lists(draft, column, marks)
        if draft.kind is Kind.NUMBER:
            read = read_numbers(draft, column, marks, separator)
        elif draft.kind is Kind.YES_NO:
            read = read_yes_no(draft, column)
        else:
            return read_levels(draft, column)
        if len(read.unread) and draft.options.strays == "levels" and not draft.options.kind:
            return read_levels(replace(draft, kind=Kind.CATEGORY, unit=""), column)
        return read

    # Arrow releases the GIL, so the columns of a large file share the cores.
    with ThreadPoolExecutor(min(4, os.cpu_count() or 1)) as pool:
        drafts = list(pool.map(draft, options))
        marks = frozenset(mark for each in drafts if not each.may_be_lists for mark in each.marks)
        return list(pool.map(finish, drafts))


def _draft(
    name: str, label: str, cells: pd.Series, options: ColumnOptions, levels: tuple[str, ...] | None
) -> Draft:
    coding = (stated_coding(name) or stated_coding(label)) if options.follows_coding else {}
    may_be_number = options.kind in (None, Kind.NUMBER)
    is_plain = may_be_number and not (options.missing or coding) and levels is None
    clean = parse_clean_decimals(cells) if is_plain else None
    if clean and (options.kind or not may_be_dates(clean[0])):
        values = pd.Series(clean[0], cells.index, copy=False)
        return Draft(name=name, options=options, kind=Kind.NUMBER, content=values, marks=clean[1])

    column = Spellings(cells, options.missing, options.unit or split_unit(name)[1] or "")
    notes, unit = [], ""
    if coding and (decoded := decode(coding, column, options)):
        column = decoded.column
        levels = decoded.levels or levels
        notes.append(decoded.note)
    if may_be_number and levels is None and (converted := in_one_unit(name, column)):
        column, unit, note = converted
        notes.append(note)
    kind = options.kind
    if levels is None and (dated := as_dates(name, column, options)):
        (column, note), kind = dated, Kind.DATE
        notes.append(note)
    elif may_be_number and levels is None:
        column = with_top_as_limit(column, kind)
    kind = kind or guess_kind(name, column)
    if levels is not None and not options.kind and kind in (Kind.NUMBER, Kind.TEXT):
        kind = Kind.CATEGORY
    if not options.kind and _is_coded_sex(name, column, kind):
        kind = Kind.CATEGORY
        text = "nothing says which code is which sex. Name the levels, for figures and forms."
        notes.append(Note(Topic.DECISION, text, values={"unnamed": True}))
    draft = Draft(
        name=name,
        options=options,
        kind=kind,
        content=column,
        levels=levels or (),
        notes=tuple(notes),
    )
    if kind is not Kind.NUMBER:
        return draft
    return replace(
        draft,
        marks=column.numerals.marks,
        unit=unit or column.unit,
        may_be_lists=not (options.kind or options.decimal == "comma") and may_list_codes(column),
    )


def _is_coded_sex(name: str, column: Spellings, kind: Kind) -> bool:
    """Its 0 and 1 are not "no" and "yes", nor its 1 and 2 an amount."""
    if kind not in (Kind.YES_NO, Kind.NUMBER) or not _SEX.fullmatch(loose(name)):
        return False
    return set(column.keys[column.known]) in ({"0", "1"}, {"1", "2"})


def _settle_lists(draft: Draft, column: Spellings, in_file: frozenset[DecimalMark]) -> Draft:
    """Whether "1,2" is a decimal or two codes, by what else the file holds."""
    example = quote(column.shown[column.keys.str.contains(",")].iloc[0])
    is_no_number = (column.known & ~column.numeric & column.matching(r"[\d, ]+")).any()
    if is_no_number or in_file == {"point"} or draft.options.decimal == "point":
        text = "read as lists of codes, each combination a level"
        note = Note(Topic.SPELLING, f"{text}.", f"{text}, such as {example}.")
        return replace(draft, kind=Kind.CATEGORY, notes=(*draft.notes, note))
    question = Question(
        "kind",
        f"In {quote(draft.name)}, is {example} a decimal number or a list of codes?",
        {Kind.NUMBER: "a decimal number", Kind.CATEGORY: "a list of codes"},
    )
    return replace(draft, question=question)
