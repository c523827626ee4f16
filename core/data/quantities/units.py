"""Converting between units, and which unit a value or a column is likely to be in."""

import math
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike

from core.data.quantities.terms import Term
from core.data.quantities.unit_names import AMOUNT, MASS, Unit, readings, same_unit, symbol
from core.messages.wording import quantity_text, rounded

Numbers = TypeVar("Numbers", float, np.ndarray)

FAR_MORE_PLAUSIBLE = 5  # times nearer to the usual range, on a logarithmic scale
# Units that are used in one another's place, whatever is being measured.
_SIBLINGS = (
    ("kg", "lb"), ("g", "mg"), ("cm", "mm", "m", "in"), ("µm", "nm", "mm"), ("°C", "°F"),
    ("days", "weeks", "months", "years"), ("h", "min", "s"), ("mmHg", "kPa"), ("MPa", "GPa"),
    ("L", "mL"), ("mg/dL", "mg/L", "g/L"), ("g/dL", "g/L"), ("µg/dL", "µg/L"),
    ("ng/mL", "pg/mL"), ("mmol/L", "µmol/L"), ("nmol/L", "pmol/L"), ("U/L", "µkat/L"),
    ("10⁹/L", "/µL"),
)  # fmt: skip


@dataclass(frozen=True)
class Conversion:
    """From ``unit``, which a value was given in, to the unit that a model reads."""

    unit: str
    factor: float = 1.0
    offset: float = 0.0

    def apply(self, values: Numbers) -> Numbers:
        if (self.factor, self.offset) == (1, 0):
            return values
        return np.round(values * self.factor + self.offset, 9)

    def undo(self, values: Numbers) -> Numbers:
        if (self.factor, self.offset) == (1, 0):
            return values
        return (values - self.offset) / self.factor

    def show(self, value: float, digits: int = 4) -> str:
        """A model's value as it was given: 60 g/L may be "6 g/dL"."""
        return quantity_text(rounded(self.undo(value), digits), self.unit)

    def show_range(self, low: float, high: float) -> str:
        return f"{rounded(self.undo(low))} to {self.show(high)}"


def conversion(given: str, wanted: str, term: Term | None = None) -> Conversion | None:
    """None if the units cannot be converted. ``term`` has what is particular to one analyte."""
    if given == wanted:
        return Conversion(symbol(given))
    for source in readings(given):
        for target in readings(wanted):
            if factor := _factor(source, target, term.molar_mass if term else None):
                offset = (source.offset - target.offset) / target.size
                return Conversion(source.symbol, factor, offset)
    for scale, (factor, offset) in (term.scales if term else {}).items():
        if term and same_unit(given, scale) and same_unit(wanted, term.unit):
            return Conversion(scale, factor, offset)
        if term and same_unit(given, term.unit) and same_unit(wanted, scale):
            return Conversion(term.unit, 1 / factor, -offset / factor)
    return None


def offered(term: Term, *, usual_only: bool = False) -> list[Conversion]:
    """The term's own unit and its alternatives. Only the usual ones are ever guessed."""
    units = [term.unit, *term.other_units, *(() if usual_only else term.rare_units)]
    return [found for unit in units if (found := conversion(unit, term.unit, term))]


def siblings(unit: str) -> list[Conversion]:
    """The alternatives to a unit of something that is no known measurement."""
    family = next((family for family in _SIBLINGS if unit in family), ())
    return [found for other in family if (found := conversion(other, unit))]


def in_unit(term: Term, own: Conversion) -> Term:
    """The same measurement, with its ranges and conversions in terms of another unit."""
    if own.unit == term.unit:
        return term
    # Where one unit is all but universal, a table in another is so on purpose.
    usual = [term.unit, *term.other_units] if term.other_units else []
    rare = [unit for unit in [term.unit, *term.rare_units] if unit not in usual]
    scales = {unit.unit: (unit.factor, unit.offset) for unit in offered(term)} | dict(term.scales)
    return replace(
        term,
        unit=own.unit,
        other_units=[unit for unit in usual if not same_unit(unit, own.unit)],
        rare_units=[unit for unit in rare if not same_unit(unit, own.unit)],
        scales={unit: (by / own.factor, own.undo(plus)) for unit, (by, plus) in scales.items()},
        possible=[own.undo(end) for end in term.possible],
        usual=[own.undo(end) for end in term.usual],
        typical=term.typical and own.undo(term.typical),
    )


def is_possible(term: Term, values: ArrayLike) -> np.ndarray:
    """``values`` are in the term's unit. True for NaN too."""
    low, high = term.possible
    return ~(np.less(values, low) | np.greater(values, high))


def is_likelier(term: Term, written: Numbers, given: Conversion, other: Conversion) -> np.ndarray:
    """Whether numbers that were written in ``given`` are far more plausible in ``other``."""
    here, there = (strangeness(term, unit.apply(written)) for unit in (given, other))
    return FAR_MORE_PLAUSIBLE * there < here


def is_slip(term: Term, written: Numbers, given: Conversion) -> np.ndarray:
    """Whether numbers are all but impossible as given, and ordinary in another unit."""
    values = given.apply(written)
    low, high = term.possible
    is_at_limit = np.less(values, 2 * low) | np.greater(values, high / 2)
    has_other = np.any(
        [is_likelier(term, written, given, other) for other in offered(term, usual_only=True)],
        axis=0,
    )
    return is_at_limit & has_other & (strangeness(term, values) > math.log(2))


def strangeness(term: Term, values: ArrayLike) -> np.ndarray:
    """How far values lie outside the usual range, as a logarithm."""
    if not term.usual:
        return np.zeros(np.shape(values))
    low, high = np.log(term.usual)
    logarithms = np.log(np.maximum(values, 1e-12))
    return np.maximum(0, np.maximum(low - logarithms, logarithms - high))


def _factor(source: Unit, target: Unit, molar_mass: float | None) -> float | None:
    ratio = source.size / target.size
    if source.dimension == target.dimension:
        return float(f"{ratio:.12g}")
    if molar_mass and source.per == target.per:
        grams = {(AMOUNT, MASS): molar_mass, (MASS, AMOUNT): 1 / molar_mass}
        if per_mole := grams.get((source.measures, target.measures)):
            return float(f"{ratio * per_mole:.4g}")  # as laboratories' tables give it
    return None
