"""Numbers that may stand for "missing". They are pointed out: only the user can confirm one."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import product

import numpy as np

from core.data.table import Column
from core.messages.notes import Note, Topic
from core.messages.wording import listing, quote

_NEGATIVE = (-9999, -999, -888, -99, -98, -97, -88, -77, -9, -8, -7, -2, -1)
_LARGE = (777, 888, 996, 997, 998, 999, 999.9, 7777, 8888, 9997, 9998, 9999, 77777, 88888, 99999)
_SMALL = (7, 8, 9, 77, 88, 97, 98, 99, 99.9)
_USUAL = (*_NEGATIVE, *_SMALL, *_LARGE)
_MOST_WILD = 3  # values at each end
_FAR, _FAR_IF_ODD = 50, 10  # times the range of the other values
NO_CODE = "none"  # as a column's missing code: its numbers are all real


def suspected_code_notes(values: np.ndarray) -> list[Note]:
    """Point out the usual codes outside all the other values, and any value wildly far out."""
    distinct, counts = np.unique(values[np.isfinite(values)], return_counts=True)
    is_code = _are_wild(distinct, counts)
    is_code[~is_code] = _are_usual_codes(distinct[~is_code], counts[~is_code])
    codes = distinct[is_code]
    if not len(codes):
        return []
    named, verb = listing(map(_spelt, codes)), "lies" if len(codes) == 1 else "lie"
    return [_note(f"{named} {verb} far from all other values, and may mean missing.", codes)]


def _are_wild(distinct: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """The most values at either end that are far from the rest, by the rest's own range.

    A skewed measurement has a long tail, but it neither repeats there nor crosses zero.
    """
    size = len(distinct)
    ends = product(range(_MOST_WILD + 1), repeat=2)
    for low, high in sorted(ends, key=sum, reverse=True):
        if size - low - high < max(2, low + high):
            continue
        wild = np.r_[:low, size - high : size]
        first, last = distinct[low], distinct[size - high - 1]
        gaps = np.maximum(first - distinct[wild], distinct[wild] - last)
        is_odd = (counts[wild] > 1) | ((distinct[wild] < 0) & (first >= 0))
        is_far = gaps / np.where(is_odd, _FAR_IF_ODD, _FAR) >= last - first
        if is_far.all() and 2 * counts[wild].sum() < counts.sum():
            is_wild = np.isin(np.arange(size), wild)
            return is_wild & (not _number_groups(distinct, counts, is_wild))
    return np.zeros(size, bool)


def _number_groups(distinct: np.ndarray, counts: np.ndarray, is_wild: np.ndarray) -> bool:
    """Sites 101, 102, 205 and 310 lie far apart too, but all are common and written alike."""
    if (distinct % 1).any() or counts[is_wild].min(initial=counts.sum()) < counts.sum() / 20:
        return False
    is_repdigit = (len(set(_spelt(code))) == 1 for code in distinct[is_wild])
    lengths = {len(_spelt(code)) for code in distinct}
    return bool(distinct[0] > 0 and len(lengths) == 1 and not any(is_repdigit))


def _are_usual_codes(distinct: np.ndarray, counts: np.ndarray) -> np.ndarray:
    is_usual = np.isin(distinct, _USUAL)
    rest = distinct[~is_usual]
    if len(rest) < 2 or not (is_usual[0] or is_usual[-1]):
        return np.zeros_like(is_usual)
    is_far = (distinct >= rest[-1] + np.ptp(rest)) & (distinct >= rest[-1] + 4)
    piles_up = (distinct > rest[-1]) & np.isin(distinct, _LARGE) & (counts > 1)
    is_negative = (distinct < 0) & ((rest[0] >= 0) | (distinct < rest[0] - np.ptp(rest)))
    return np.asarray(is_usual & (is_far | piles_up | is_negative))


def _spelt(code: float) -> str:
    """With every digit, so that declaring it finds the same number."""
    return repr(float(code)).removesuffix(".0")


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
        values={"missing": tuple(map(_spelt, codes))},
    )
