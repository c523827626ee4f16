"""What a formula works with: for each row, the least and the most that a value can be.

The two are equal where it is known. A blank can be anything, and so gives a blank unless the
answer is the same whatever it is: two of three signs are "at least two", whatever the third.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from core.data.options import Kind
from core.data.words import NO, YES, fold
from core.messages.errors import InputError
from core.messages.wording import listing, quote

_YES_NO = "no", "yes"
_MOST_LISTED = 25


@dataclass(frozen=True, eq=False)
class Values:
    """A date is its days since 1970, and a category or yes-no its place among ``levels``."""

    low: np.ndarray
    high: np.ndarray
    kind: Kind = Kind.NUMBER
    levels: tuple[str, ...] = ()
    name: str = ""  # of the column, if it is one

    @classmethod
    def exactly(cls, numbers: np.ndarray, kind: Kind = Kind.NUMBER) -> Self:
        """Blank where they are not finite."""
        is_known = np.isfinite(numbers)
        return cls(np.where(is_known, numbers, -np.inf), np.where(is_known, numbers, np.inf), kind)

    @classmethod
    def truth(cls, is_sure: np.ndarray, is_possible: np.ndarray) -> Self:
        return cls(is_sure * 1.0, is_possible * 1.0, Kind.YES_NO, _YES_NO)

    @classmethod
    def text(cls, text: str) -> Self:
        return cls(np.zeros(1), np.zeros(1), Kind.CATEGORY, (text,))

    @classmethod
    def of(cls, column: pd.Series | np.ndarray, name: str = "") -> Self:
        """From floats, datetimes or a categorical."""
        if isinstance(column, pd.Series) and isinstance(column.dtype, pd.CategoricalDtype):
            codes, levels = column.cat.codes.to_numpy(float), tuple(column.cat.categories)
            kind = Kind.YES_NO if levels == _YES_NO else Kind.CATEGORY
            most = max(len(levels) - 1, 1)
            return cls(codes.clip(0), np.where(codes < 0, most, codes), kind, levels, name)
        array = np.asarray(column)
        if array.dtype.kind == "M":
            days = (array - np.datetime64(0, "D")) / np.timedelta64(1, "D")
            return replace(cls.exactly(np.floor(days), Kind.DATE), name=name)
        return replace(cls.exactly(array.astype(float)), name=name)

    @property
    def is_known(self) -> np.ndarray:
        return np.asarray(self.low == self.high)

    @property
    def known(self) -> np.ndarray:
        """NaN for a blank."""
        return np.where(self.is_known, self.low, np.nan)

    @property
    def is_quoted(self) -> bool:
        return self.kind is Kind.CATEGORY and not self.name and len(self.levels) == 1

    @property
    def called(self) -> str:
        return quote(self.name or self.levels[0]) if self.name or self.is_quoted else "This"

    def as_kind(self, kind: Kind) -> "Values":
        """Grades that are written as numbers are numbers, and a quoted date is a date."""
        if kind is self.kind or (kind, self.kind) == (Kind.NUMBER, Kind.YES_NO):
            return self
        if kind is Kind.YES_NO:
            return self._as_truth()
        if self.kind is Kind.CATEGORY:
            levels = pd.Series(self.levels, dtype="str")
            read = (
                pd.to_datetime(levels, format="%Y-%m-%d", errors="coerce")
                if kind is Kind.DATE
                else pd.to_numeric(levels, errors="coerce").astype(float)
            )
            if read.notna().all():
                return Values.exactly(self.looked_up(Values.of(read).known), kind)
        if kind is Kind.DATE:
            raise InputError(f"{self.called} is not a date. Write a day as in 2021-03-31.")
        if self.kind is Kind.DATE:
            raise InputError(f"{self.called} is a date. Use days(from, to) or years(from, to).")
        example = "" if self.is_quoted else f' Compare it with a level: = "{self.levels[0]}".'
        raise InputError(f"{self.called} is not a number.{example}")

    def looked_up(self, by_level: Sequence[float] | np.ndarray) -> np.ndarray:
        """Each row's entry, or NaN."""
        return np.append(by_level, np.nan)[np.where(self.is_known, self.low, -1).astype(int)]

    def _as_truth(self) -> "Values":
        if self.is_quoted and (word := fold(self.levels[0])) in YES | NO:
            return Values.truth(np.array([word in YES]), np.array([word in YES]))
        known = self.as_kind(Kind.NUMBER).known
        if ((known != 0) & (known != 1) & ~np.isnan(known)).any():
            raise InputError(f"{self.called} is not yes or no. Compare it with something.")
        return Values.truth(known == 1, known != 0)


def alike(*sides: Values, by_level: bool = True) -> list[Values]:
    """In one kind, and if that is a category, with the same levels."""
    kinds = {side.kind for side in sides}
    if Kind.DATE in kinds:
        return [side.as_kind(Kind.DATE) for side in sides]
    if Kind.NUMBER in kinds or not by_level:
        return [side.as_kind(Kind.NUMBER) for side in sides]
    named = [side for side in sides if not side.is_quoted]
    if len(named) == 1 and all(s.levels[0] in named[0].levels for s in sides if s.is_quoted):
        return [_as_level_of(named[0], side) for side in sides]  # spares folding every identifier
    words = {fold(side.levels[0]) for side in sides if side.is_quoted}
    if {side.kind for side in named} == {Kind.YES_NO} and words <= YES | NO:
        return [side.as_kind(Kind.YES_NO) for side in sides]
    levels = {fold(level): level for side in reversed(sides) for level in side.levels}
    order = list(dict.fromkeys(fold(level) for side in sides for level in side.levels))
    place, shown = {key: at for at, key in enumerate(order)}, tuple(levels[key] for key in order)
    places = (side.looked_up([place[fold(level)] for level in side.levels]) for side in sides)
    return [replace(Values.exactly(own, Kind.CATEGORY), levels=shown) for own in places]


def _as_level_of(column: Values, side: Values) -> Values:
    if side is column:
        return side
    place = np.array([float(column.levels.index(side.levels[0]))])
    return Values(place, place, column.kind, column.levels)


def check_is_a_level(text: Values, of: Values) -> None:
    """A misspelt level would be false for everyone."""
    if not (text.is_quoted and of.name and of.levels) or text.levels[0] in of.levels:
        return
    if fold(text.levels[0]) not in (YES | NO if of.kind is Kind.YES_NO else map(fold, of.levels)):
        message = f"{of.called} is never {text.called}."
        if len(of.levels) <= _MOST_LISTED:
            message += f" Its levels are {listing(map(quote, of.levels), most=_MOST_LISTED)}."
        raise InputError(message)
