"""Which material a file belongs to, by its name."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import pandas as pd

from core.data.words import fold
from core.messages.errors import InputError
from core.messages.wording import listing, quote

_WORD = re.compile(r"\d+|[^\W\d_]+")
_DECIMAL_MARK = re.compile(r"(?:\d[.,]|(?<!\d)0[_p])$")
# Numbers that say when or how a file was taken: a date, a voltage, a magnification.
_CIRCUMSTANCE = re.compile(
    r"(?<!\d)(?:20\d\d([-_.])\d\d?\1\d\d?|\d\d?([-_.])\d\d?\2(?:20\d\d))(?!\d)"
    r"|(?<!\d)\d+(?:\.\d+)? ?(?:kv|k?x|[µμun]m|mm|theta|θ|scans)(?![a-z\d])"
    r"|(?<![a-z])x\d+k?"
)


@dataclass(frozen=True)
class Matcher:
    materials: Sequence[str] | None  # None if no column names them
    corrections: Mapping[str, str] = field(default_factory=dict)  # label -> material, or ""
    without_results: Collection[str] = ()  # in the table, but not in the study

    def material(self, label: str, name: str) -> str:
        """The one material that the name fits, or an ``InputError`` that says why there is none."""
        if self.materials is None:
            raise InputError("No column of the table names the material.")
        if self.corrections.get(label) == "":
            raise InputError("You matched it to no material.")
        fitting = [self.corrections[label]] if label in self.corrections else self.fitting(name)
        if not fitting:
            raise InputError("No material's name is in its name.")
        if len(fitting) > 1:
            raise InputError(f"Its name fits {listing(map(quote, fitting))}. Choose its material.")
        if fitting[0] in self.without_results:
            raise InputError("Its material has no result among the rows used.")
        if fitting[0] not in self.materials:
            raise InputError(f"The table has no material {quote(fitting[0])}.")
        return fitting[0]

    def fitting(self, name: str) -> list[str]:
        """The materials whose words and numbers stand whole in the name: M1 never takes M10.

        One that is only a part of another, or of a date or an instrument's setting, does not count.
        """
        name = fold(name)
        words = list(_WORD.finditer(name))
        found = [
            (words[first].start(), words[last].end(), material)
            for first in range(len(words))
            for last in range(first, min(len(words), first + self._longest))
            for material in self._by_words.get(_key(words[first : last + 1]), ())
        ]
        spans = [(start, end) for start, end, _ in found]
        spans += [circumstance.span() for circumstance in _CIRCUMSTANCE.finditer(name)]
        whole = [
            material
            for start, end, material in found
            if not any(a <= start and end <= b and b - a > end - start for a, b in spans)
        ]
        return list(dict.fromkeys(whole))

    @cached_property
    def _by_words(self) -> dict[tuple[str, ...], list[str]]:
        by_words: dict[tuple[str, ...], list[str]] = {}
        for material in [*(self.materials or ()), *self.without_results]:
            by_words.setdefault(_key(list(_WORD.finditer(fold(material)))), []).append(material)
        return by_words

    @cached_property
    def _longest(self) -> int:
        return max(map(len, self._by_words), default=0)


def material_names(values: pd.Series) -> pd.Series:
    """As text, with the number 7.0 as "7"."""
    if values.dtype == float:
        values = values.map("{:.12g}".format, na_action="ignore")
    return values.astype("str")


def _key(words: Sequence[re.Match[str]]) -> tuple[str, ...]:
    """M01 is M1, but 0.05 is not 0.5."""
    return tuple(
        word[0]
        if at and _DECIMAL_MARK.search(word.string, 0, word.start())
        else word[0].lstrip("0") or "0"
        for at, word in enumerate(words)
    )
