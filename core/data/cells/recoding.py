"""A column as the user wants it: a number cut into bands, and levels named and ordered."""

import re
from collections.abc import Container, Iterable, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pandas as pd

from core.data.cells.kinds import MAX_LEVELS
from core.data.cells.scales import as_scale
from core.data.labels import unit_of
from core.data.options import Kind
from core.data.table import Column
from core.data.words import NO, YES, fold, plain
from core.messages.errors import InputError
from core.messages.notes import Note, Topic
from core.messages.wording import listing, quote


def recoded(column: Column) -> Column:
    """With the cut-points, names and order of its options. ``as_read`` keeps what it was."""
    options = column.options
    order = () if options.levels else options.order  # a saved model keeps its own
    if not (options.cuts or options.level_names or order):
        return column
    notes = []
    if options.cuts and column.kind is not Kind.NUMBER:
        notes.append(Note(Topic.DECISION, "it holds no numbers, so its cut-points are not used."))
    values = unnamed_levels(column)
    if values is None:
        text = "it has too many different numbers to name or order. Give it cut-points."
        return replace(column, notes=(*column.notes, Note(Topic.DECISION, text)), as_read=column)
    levels = list(values.cat.categories)
    by_key, given = _by_spelling(levels), options.level_names
    names = {by_key[fold(old)]: new for old, new in given.items() if new and fold(old) in by_key}
    notes += _stray_notes("a name was given to", given, by_key)
    is_cut = bool(options.cuts) and column.kind is Kind.NUMBER
    if not (names or is_cut or order):
        return replace(column, notes=(*column.notes, *notes), as_read=column)

    unit = unit_of(column) if is_cut else None
    final = [names.get(level) or f"{level} {unit or ''}".rstrip() for level in levels]
    distinct = list(dict.fromkeys(final))
    if set(distinct) == {"no", "yes"}:
        distinct = ["no", "yes"]
    elif names and column.kind is not Kind.NUMBER:
        distinct = as_scale(distinct) or distinct
    renamed = dict(zip(levels, final, strict=True))
    # The order may give a level's new name or its old one.
    final_by_key = {key: renamed[level] for key, level in by_key.items()}
    final_by_key |= {fold(name): name for name in final}
    first = [final_by_key[fold(level)] for level in order if fold(level) in final_by_key]
    notes += _stray_notes("its order names", order, final_by_key)
    distinct = list(dict.fromkeys([*first, *distinct]))
    kind: Kind = column.kind if column.kind in (Kind.IDENTIFIER, Kind.DATE) else Kind.CATEGORY
    if distinct == ["no", "yes"]:
        kind = Kind.YES_NO
    categories = pd.Index(distinct, dtype="str")
    codes = np.append(categories.get_indexer(final), -1)[values.cat.codes]
    if is_cut:
        cuts = listing(map(written, options.cuts), most=MAX_LEVELS)
        cuts += f" {unit}" if unit else ""
        notes.append(Note(Topic.UNITS, f"cut at {cuts}, as chosen.", routine=True))
    if len(distinct) < len(levels):
        text = f"{len(levels):,} levels were merged into {len(distinct):,}, as chosen."
        notes.append(Note(Topic.SPELLING, text))
    return replace(
        column,
        kind=kind,
        values=pd.Series(
            pd.Categorical.from_codes(codes, categories), values.index, name=column.name
        ),
        notes=(*(n for n in column.notes if not (names and n.values.get("unnamed"))), *notes),
        as_read=column,
    )


def unnamed_levels(column: Column) -> pd.Series | None:
    """What names can be given to: its levels, its bands or its few numbers. None if many."""
    values = column.values
    if column.kind is not Kind.NUMBER:
        return values
    if column.options.cuts:
        return banded(values, column.options.cuts)
    if values.iloc[:1000].nunique() > MAX_LEVELS or values.nunique() > MAX_LEVELS:
        return None
    return values.astype("category").cat.rename_categories(written)


def banded(numbers: pd.Series, cuts: Sequence[float]) -> pd.Series:
    """A number that equals a cut-point goes into the band above it."""
    ends = list(map(written, cuts))
    names = [f"<{ends[0]}", *(f"{low} to <{high}" for low, high in pairwise(ends)), f"≥{ends[-1]}"]
    return pd.cut(numbers, [-np.inf, *cuts, np.inf], right=False, labels=names)


def parse_cuts(text: str) -> tuple[float, ...]:
    """From "30, 60" or "2.5; 5". With semicolons, a comma is a decimal mark."""
    text = plain(text)
    parts = text.replace(",", ".").split(";") if ";" in text else re.split(r"[, ]", text)
    parts = [part.strip() for part in parts if part.strip()]
    if not all(re.fullmatch(r"-?(\d{1,12}\.?\d*|\.\d+)", part) for part in parts):
        raise InputError(f"{quote(text)} is not a list of cut-points. Write numbers, as in 30, 60.")
    cuts = tuple(float(written(float(part))) for part in parts)
    if any(low >= high for low, high in pairwise(cuts)):
        raise InputError(
            f"The cut-points {quote(text)} must rise. Write decimals with a point, as in 2.5, 5."
        )
    if len(cuts) >= MAX_LEVELS:
        raise InputError(f"A column can have {MAX_LEVELS - 1} cut-points at most.")
    return cuts


def cuts_text(cuts: Sequence[float]) -> str:
    return ", ".join(map(written, cuts))


def written(number: float) -> str:
    return np.format_float_positional(number, precision=12, fractional=False, trim="-")


def _by_spelling(levels: list[str]) -> dict[str, str]:
    if levels == ["no", "yes"]:  # as the file spells them
        return dict.fromkeys(NO, "no") | dict.fromkeys(YES, "yes")
    return {fold(level): level for level in levels}


def _stray_notes(lead: str, said: Iterable[str], keys: Container[str]) -> list[Note]:
    strays = listing(quote(level) for level in said if fold(level) not in keys)
    text = f"{lead} a level that it does not have"
    return [Note(Topic.DECISION, f"{text}.", f"{text}: {strays}.")] if strays else []
