"""A column of numbers."""

import numpy as np
import pandas as pd

from core.data.cells.drafts import Draft, with_losses
from core.data.cells.kinds import FEW
from core.data.cells.missing_codes import suspected_code_notes
from core.data.cells.numerals import LAB_FLAG, as_numbers, settle_mark
from core.data.cells.spellings import Spellings
from core.data.options import DecimalMark, Kind
from core.data.table import Column, Question
from core.messages.notes import Note, Topic
from core.messages.wording import count, quote

_OPEN_END = r"(\d+(?:[.,]\d+)?) ?(?:\+|plus|(?:or|and|&) (?:more|over|older|above|higher|up))"
_HIGHEST_GRADE = 4  # as in 4+


def with_top_as_limit(column: Spellings, kind: Kind | None) -> Spellings:
    """With a pooled top, "85+", as "≥85". Among a few numbers, or below others, it is a grade."""
    is_open = column.matching(_OPEN_END)
    if not is_open.any():
        return column
    keys = column.keys[is_open]
    limits = keys.str.extract(_OPEN_END)[0]
    lowest = limits.str.replace(",", ".").astype(float).min()
    others = column.numerals.values("point")[column.numeric]
    ends_a_scale = column.distinct(column.numeric) > FEW and lowest >= np.max(others)
    if lowest > _HIGHEST_GRADE and (ends_a_scale or kind is Kind.NUMBER):
        return column.respelt(dict(zip(keys, "≥" + limits, strict=True)))
    return column


def read_numbers(
    draft: Draft, column: Spellings, in_file: frozenset[DecimalMark], separator: str | None
) -> Column:
    numerals = column.numerals
    mark = (
        settle_mark(draft.marks, ()) or draft.options.decimal or settle_mark(draft.marks, in_file)
    )
    doubtful = column.by_row(numerals.ambiguous & column.numeric)
    question = None
    # 1.234 has a decimal point unless something hints at a country of decimal commas.
    hints = "comma" in in_file or separator == ";" or doubtful.str.contains("[,，]").any()
    if mark is None and len(doubtful) and hints:
        question = _decimal_question(draft.name, doubtful)
    values = np.where(column.numeric, numerals.values(mark or "point"), np.nan)
    missing = ~column.known
    if draft.options.missing:  # "9,999" is a declared 9999 only now that the mark is known
        missing |= numerals.ambiguous & np.isin(values, as_numbers(draft.options.missing))
        values[missing] = np.nan

    converted = np.zeros(len(values), bool)
    for unit, conversion in column.conversions.items():
        in_unit = column.units == unit
        values[in_unit] = conversion.apply(values[in_unit])
        converted |= in_unit

    rules = [] if question else _mark_rules(column, mark)
    guesses = [
        (numerals.below, Topic.UNITS, "a value below a limit counts as half the limit"),
        (numerals.above, Topic.UNITS, "a value above a limit counts as the limit"),
    ]
    rules += [
        *guesses,
        (
            column.plain.str.contains(LAB_FLAG).to_numpy(),
            Topic.SPELLING,
            "the flag after the number was dropped",
        ),
        (numerals.unit != "", Topic.UNITS, f"the cells give the unit, {quote(column.unit)}"),
        (converted, Topic.UNITS, f"converted to {quote(column.unit)}"),
    ]
    notes = []
    for applies, topic, rule in rules:
        if (which := applies & np.isfinite(values)).any():
            at = int(which.argmax())
            text = f"{rule} ({count(column.cells(which), 'cell')}"
            example = f"{quote(column.shown[at])} is {values[at]:.12g}"
            is_exact = not any(applies is guessed for guessed, _, _ in guesses)
            notes.append(Note(topic, f"{text}).", f"{text}; {example}).", routine=is_exact))
    by_row = values[column.codes]
    result = draft.column(
        pd.Series(by_row, column.rows), notes + suspected_code_notes(by_row), question
    )
    expected = f"a number in {column.unit}" if column.unit else "a number"
    return with_losses(result, column, missing, column.known & ~column.numeric, expected)


def _mark_rules(column: Spellings, mark: DecimalMark | None) -> list[tuple[np.ndarray, Topic, str]]:
    numerals = column.numerals
    has_comma = column.plain.str.contains(",").to_numpy()
    is_decimal = np.isnan(numerals.point) | (numerals.ambiguous & (mark == "comma"))
    is_spaced = column.plain.str.contains(r"\d[ ']\d").to_numpy()
    return [
        (has_comma & is_decimal, Topic.SPELLING, "read with a decimal comma"),
        ((has_comma != is_decimal) | is_spaced, Topic.SPELLING, "read with thousands marks"),
    ]


def _decimal_question(name: str, doubtful: pd.Series) -> Question:
    text = doubtful.iloc[0]
    return Question(
        "decimal",
        f"In {quote(name)}, is {quote(text)} (row {doubtful.index[0]}) a decimal number or "
        "thousands? Nothing in the file settles it.",
        {
            "point": f"it means {text.replace(',', '')}",
            "comma": f"it means {text.replace('.', '').replace(',', '.')}",
        },
    )
