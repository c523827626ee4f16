"""Codes that a column's name or label explains, as in "sex (1=male, 2=female)"."""

import re

from core.data import words
from core.data.cells.spellings import Spellings
from core.data.options import ColumnOptions, Kind
from core.messages.notes import Note, Topic
from core.messages.wording import listing, quote

_LONGEST = 1000
_CODE = r"(?<![\w.<>≤≥-])(?P<code>-?\d{1,4})"
_ENDS = r"(?=\s*(?:[,;，；、|)）\]]|$|[/ ]-?\d+\s*[=:：＝]))"
_CODE_FIRST = re.compile(rf"{_CODE}\s*[=:：＝]\s*(?P<meaning>[^=,;，；、|()（）\[\]]+?){_ENDS}")
_MEANING_FIRST = re.compile(
    r"(?P<meaning>[^\W\d][\w /'-]*?)\s*[=＝]\s*(?P<code>-?\d{1,4})(?![\w.])"
)
# A dash stands for "=" only in brackets, and after one digit: "25-OH vitamin D" is no legend.
_DASH = re.compile(r"(?<![\w.]\d)(?<=\d) ?[–-] ?(?=[^\W\d][^(\[（]*[)\]）])")
_OPPOSITES = {"0": "1", "1": "0"}


def stated_legend(text: str) -> dict[str, str]:
    """Code -> meaning, in the order of the codes."""
    text = _DASH.sub("=", text[:_LONGEST])
    readings = (
        {pair["code"]: pair["meaning"].strip(" '\"") for pair in pattern.finditer(text)}
        for pattern in (_CODE_FIRST, _MEANING_FIRST)
    )
    legend = max(readings, key=len)
    if len(legend) == 1:
        [(code, meaning)] = legend.items()
        key = words.fold(meaning)
        if key in words.YES | words.NO and code in _OPPOSITES and not key.isdecimal():
            legend[_OPPOSITES[code]] = "no" if key in words.YES else "yes"
    return dict(sorted(legend.items(), key=lambda pair: int(pair[0])))


def decode(
    legend: dict[str, str], column: Spellings, options: ColumnOptions
) -> tuple[Spellings, tuple[str, ...], Note] | None:
    """The column in words, its levels and a note. A scale with only its ends named is left."""
    absent = {code: text for code, text in legend.items() if words.fold(text) in words.MISSING}
    named = {code: text for code, text in legend.items() if code not in absent}
    if not _replaces_codes(named, column, options):
        named = {}
    used = {code: text for code, text in (named | absent).items() if column.among({code}).any()}
    if not used:
        return None
    read = listing((f"{code} as {quote(text)}" for code, text in used.items()), most=12)
    codes = sorted({*named, *column.keys[column.keys.str.fullmatch(r"-?[0-9]{1,9}")]}, key=int)
    levels = tuple(named.get(code, code) for code in codes) if named else ()
    note = Note(Topic.SPELLING, f"read {read}, as its name or label says.")
    return column.respelt(used), levels, note


def _replaces_codes(named: dict[str, str], column: Spellings, options: ColumnOptions) -> bool:
    meanings = set(map(words.fold, named.values()))
    if len(meanings) < 2 or options.kind is Kind.NUMBER:
        return False
    if options.kind is Kind.YES_NO:
        return meanings <= words.YES | words.NO
    if options.levels:
        return bool(meanings & set(map(words.fold, options.levels)))
    coded = column.known & column.numeric
    return 2 * column.distinct(coded & column.among(set(named))) > column.distinct(coded)
