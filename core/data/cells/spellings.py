"""A column as its distinct spellings, so that each is interpreted once however long the column."""

from collections.abc import Mapping
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from core.data import words
from core.data.cells.numerals import Numerals, as_numbers, parse_numerals
from core.data.quantities.unit_names import readings, same_unit
from core.data.quantities.units import Conversion, conversion
from core.data.shapes import redcap


class Spellings:
    """``cells[i]`` is ``written[codes[i]]``. Every mask here has one entry for each spelling."""

    def __init__(
        self, cells: pd.Series, missing_codes: tuple[str, ...] = (), stated_unit: str = ""
    ) -> None:
        self.rows = cells.index
        self._missing_codes = missing_codes
        self._stated_unit = stated_unit
        encoded = pc.dictionary_encode(pa.chunked_array(pa.array(cells))).combine_chunks()
        self.codes, distinct = encoded.indices.to_numpy().astype(np.intp), encoded.dictionary
        self.counts = np.bincount(self.codes)
        self.written = pd.Series(distinct, dtype="str")

        self.plain = self.keys = self.written.str.lower()
        self.shown = self.written
        if (untidy := self.written.str.contains(words.UNTIDY)).any():
            written = self.written[untidy]
            self.plain = self.plain.mask(untidy, written.map(words.plain))
            self.shown = self.shown.mask(untidy, written.map(words.tidy))
            self.keys = self.keys.mask(untidy, written.map(words.fold))
        self._keys = pa.array(self.keys)

        self.blank = self.among({""})
        self.dash = self.among({words.DASH})
        self.none = self.among({words.NONE})
        self.missing = self.among(words.MISSING | redcap.MISSING) | self._declared(missing_codes)
        self.missing |= self._redcap_codes()
        self.known = ~(self.missing | self.dash | self.none)  # sure to stand for something

    def _declared(self, codes: tuple[str, ...]) -> np.ndarray:
        """A declared 999 is also "999,0" and "999 mg", but not "<999"."""
        declared = self.among({words.fold(code) for code in codes})
        if codes:
            numerals = self.numerals
            is_exact = ~(numerals.ambiguous | numerals.below | numerals.above)
            declared = declared | (is_exact & np.isin(numerals.values("point"), as_numbers(codes)))
        return declared

    def _redcap_codes(self) -> np.ndarray:
        codes = self.among(redcap.MAYBE_MISSING) & ~self.missing
        if not codes.any():
            return codes
        codes &= self.shown.str.isupper().to_numpy()
        rest = ~(codes | self.missing | self.dash)
        is_plain = (self.numerals.valid | self.among(words.YES | words.NO))[rest].all()
        return codes & bool((rest.any() and is_plain) or self.among(redcap.MISSING).any())

    def respelt(self, new: Mapping[str, str]) -> "Spellings":
        """The same column, with the spellings of these keys replaced."""
        written = self.keys.map(new).fillna(self.written).astype("str")
        cells = written.mask(self.missing, self.written).take(self.codes).set_axis(self.rows)
        return Spellings(cells, self._missing_codes, self._stated_unit)

    @property
    def missing_by_row(self) -> np.ndarray:
        return np.asarray(self.missing[self.codes])

    def matching(self, pattern: str) -> np.ndarray:
        return np.asarray(self.keys.str.fullmatch(f"(?:{pattern})")) & self.known

    def share(self, pattern: str) -> float:
        """Of the cells that stand for something, those that match."""
        return self.cells(self.matching(pattern)) / self.cells(self.known)

    def among(self, keys: frozenset[str] | set[str]) -> np.ndarray:
        return np.asarray(pc.is_in(self._keys, pa.array(list(keys), self._keys.type)))

    def cells(self, mask: np.ndarray) -> int:
        """How many cells have one of the marked spellings."""
        return int(self.counts[mask].sum())

    def distinct(self, mask: np.ndarray) -> int:
        return int(pc.count_distinct(self._keys.filter(mask)).as_py())

    def by_row(self, mask: np.ndarray) -> pd.Series:
        """The marked cells' text, under their row numbers."""
        chosen = mask[self.codes] if mask.any() else slice(0)
        return self.shown.take(self.codes[chosen]).set_axis(self.rows[chosen])

    @cached_property
    def numerals(self) -> Numerals:
        return parse_numerals(self.plain)

    @cached_property
    def units(self) -> np.ndarray:
        """What follows each number, with the spellings of one unit made equal."""
        written = self.numerals.unit
        if not written.any():
            return written
        codes, distinct = pd.factorize(written)
        known: list[str] = []
        same = []
        for text in map(str.strip, distinct):
            if not readings(text):
                same.append(text)
                continue
            same.append(next((other for other in known if same_unit(text, other)), text))
            if same[-1] not in known:
                known.append(text)
        return np.array(same, object)[codes]

    @cached_property
    def _own_unit(self) -> int | None:
        """The commonest spelling in the commonest unit, if that is plainly the column's unit."""
        numeric = self.numerals.valid & self.known
        carrying = numeric & (self.units != "")
        if not carrying.any():
            return None
        cells = pd.Series(self.counts[carrying]).groupby(self.units[carrying]).sum()
        own = carrying & (self.units == cells.idxmax())
        commonest = int(np.argmax(np.where(own, self.counts, 0)))
        suffix = str(self.numerals.unit[commonest])
        if len(suffix) == 1 and suffix not in "%岁歲":  # as in grade 3b
            return None
        is_usual = 2 * self.cells(carrying if readings(suffix) else own) > self.cells(numeric)
        # A rare unit is often written just because it is not that of the bare numbers.
        is_expected = same_unit(suffix, self._stated_unit) or (
            suffix.strip() == "%" and self._are_alike(own, numeric & ~carrying)
        )
        return commonest if is_usual or is_expected else None

    @cached_property
    def unit(self) -> str:
        """The unit of the numbers, as it is written after them."""
        if self._own_unit is None:
            return ""
        suffix = str(self.numerals.unit[self._own_unit]).strip()
        shown = str(self.shown[self._own_unit])
        at = shown.lower().rfind(suffix)
        return suffix if at < 0 else shown[at : at + len(suffix)]

    @cached_property
    def conversions(self) -> dict[str, Conversion]:
        """From the column's other units to its own, where that takes no molar mass."""
        if self._own_unit is None:
            return {}
        others = set(self.units[self.numerals.valid & self.known]) - {
            "",
            self.units[self._own_unit],
        }
        return {other: found for other in others if (found := conversion(other, self.unit))}

    def _are_alike(self, some: np.ndarray, others: np.ndarray) -> bool:
        if not others.any():
            return True
        values = np.abs(self.numerals.values("point"))
        low, high = sorted(np.median(values[mask]) for mask in (some, others))
        return bool(high <= 5 * low)

    @cached_property
    def numeric(self) -> np.ndarray:
        """The numbers that are in the column's one unit."""
        if not self.plain.str.contains(r"\d").any():
            return np.zeros(len(self.plain), bool)
        valid = self.numerals.valid & self.known
        bare = valid & (self.units == "")
        if self._own_unit is None:
            return np.asarray(bare)
        own = valid & np.isin(self.units, [self.units[self._own_unit], *self.conversions])
        # A bare number may be in either of two units, and 0.42 among percentages may be 42%.
        are_fractions = self.unit == "%" and (self.numerals.values("point")[bare] < 1).all()
        is_headed_otherwise = readings(self._stated_unit) and not same_unit(
            self._stated_unit, self.unit
        )
        if (
            self.conversions
            or is_headed_otherwise
            or (are_fractions and not self._are_alike(own, bare))
        ):
            return np.asarray(own)
        return np.asarray(own | bare)
