"""Numbers that may stand for "missing". They are pointed out: only the user can confirm one."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np

from core.data.table import Column
from core.messages.notes import Note, Topic
from core.messages.wording import listing, quote

_NEGATIVE = (-9999, -999, -888, -99, -98, -97, -88, -77, -9, -8, -7, -2, -1)
_LARGE = (777, 888, 996, 997, 998, 999, 999.9, 7777, 8888, 9997, 9998, 9999, 77777, 88888, 99999)
_SMALL = (7, 8, 9, 77, 88, 97, 98, 99, 99.9)
_USUAL = (*_NEGATIVE, *_SMALL, *_LARGE)
NO_CODE = "none"  # as a column's missing code: its numbers are all real


def suspected_code_notes(values: np.ndarray) -> list[Note]:
    """Point out the usual codes where they lie outside all the other values."""
    if np.fmin.reduce(values) not in _USUAL and np.fmax.reduce(values) not in _USUAL:
        return []
    distinct, counts = np.unique(values[np.isfinite(values)], return_counts=True)
    rest = distinct[~np.isin(distinct, _USUAL)]
    if len(rest) < 2:
        return []
    is_far = (distinct >= rest[-1] + np.ptp(rest)) & (distinct >= rest[-1] + 4)
    piles_up = (distinct > rest[-1]) & np.isin(distinct, _LARGE) & (counts > 1)
    is_negative = (distinct < 0) & ((rest[0] >= 0) | (distinct < rest[0] - np.ptp(rest)))
    codes = distinct[np.isin(distinct, _USUAL) & (is_far | piles_up | is_negative)]
    if not len(codes):
        return []
    named = listing(f"{code:g}" for code in codes)
    verb = "lies" if len(codes) == 1 else "lie"
    return [_note(f"{named} {verb} far from all other values, and may mean missing.", codes)]


def with_labelled_codes(column: Column, labels: Mapping[float, str]) -> Column:
    """Point out the labelled values among a column's numbers, but not 80 as "80 or over"."""
    codes = [
        code
        for code, label in sorted(labels.items())
        if re.fullmatch(r"-\d+|9*[5-9]|([5-8])\1+", f"{code:g}")
        and f"{code:g}" not in label
        and (column.values == code).any()
    ]
    if not codes:
        return column
    named = listing(f"{code:g} ({quote(labels[code])})" for code in codes)
    note = _note(f"the file gives a label to {named}, which may mean missing.", codes)
    others = [its for its in column.notes if its.values != note.values]
    return replace(column, notes=(*others, note))


def _note(text: str, codes: Iterable[float]) -> Note:
    return Note(
        Topic.DECISION,
        f"{text} Until it is declared, a code counts as a number.",
        values={"missing": tuple(f"{code:g}" for code in codes)},
    )
