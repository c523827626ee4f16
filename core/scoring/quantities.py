"""A saved model's numbers with their units: what a form and a file both convert and check by."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from core.data.quantities.guessing import Identity, Sizes, as_stated, identify
from core.data.quantities.terms import Term
from core.data.quantities.unit_names import same_unit, split_unit, symbol
from core.data.quantities.units import (
    Conversion,
    conversion,
    is_likelier,
    is_possible,
    offered,
    siblings,
    strangeness,
)
from core.data.quantities.vocabulary import analytes
from core.data.variable import Variable
from core.messages.ranges import outward, round_below
from core.messages.wording import quantity_text

_AROUND_THE_MEDIAN = 1.5


@dataclass(frozen=True)
class Quantity:
    variable: Variable
    papers_term: Term | None = None  # if training converted the column to that one's unit
    is_entered: bool = False  # from a paper: it has no training values, and any range is stated
    cuts: tuple[float, ...] = ()  # what an entered formula compares it with

    @cached_property
    def term(self) -> Term | None:
        """What is measured, in the unit that the model reads, if both are known."""
        term, median = self._identity.term, self.variable.median
        if not (term and term.usual and median) or term.usual[0] <= median <= term.usual[1]:
            return term
        # What was usual among the training patients is never doubted.
        low = min(term.usual[0], median / _AROUND_THE_MEDIAN)
        return replace(term, usual=(low, max(term.usual[1], median * _AROUND_THE_MEDIAN)))

    @cached_property
    def unit(self) -> str:
        """What the model reads; empty if nobody said, and its values do not tell."""
        return self.term.unit if self.term else self._stated_unit

    @property
    def is_inferred(self) -> bool:
        """Whether the unit was told from the training values, as the table stated none."""
        return bool(self.unit and self.variable.range and not self._stated_unit)

    @cached_property
    def label(self) -> str:
        """Its name without a unit, since it may be shown in another."""
        if self.variable.label:
            return self.variable.label
        return self.papers_term.name if self.papers_term else self.bare_name

    @property
    def bare_name(self) -> str:
        return split_unit(self.variable.name)[0] if self.unit else self.variable.name

    @cached_property
    def as_trained(self) -> Conversion:
        """From the unit of the training table."""
        return self.conversion(self.variable.file_unit or self.unit) or Conversion(self.unit)

    @cached_property
    def offered(self) -> dict[str, Conversion]:
        """The units on a form, with the training table's first."""
        own = self.as_trained
        units = offered(self.term) if self.term else siblings(self.unit)
        others = (unit for unit in units if not math.isclose(unit.factor, own.factor))
        return {unit.unit: unit for unit in [own, *others]}

    @cached_property
    def rivals(self) -> list[Conversion]:
        """The units that a value may have been meant in."""
        if self.term is None:
            return []
        rare = self.term.rare_units
        return [u for u in self.offered.values() if u.unit not in rare or u == self.as_trained]

    @property
    def limits(self) -> tuple[float, float]:
        """Of what is possible."""
        return self._identity.limits

    @cached_property
    def shown_range(self) -> tuple[float, float] | None:
        """The training range for strangers, rounded in one unit so that two tell no more."""
        if self.variable.range is None:
            return None
        if self.is_entered:
            return self.variable.range
        own = self.as_trained
        low, high = map(own.apply, outward(*map(own.undo, self.variable.range)))
        return float(low), float(high)

    @cached_property
    def near(self) -> tuple[float, float]:
        """Beyond these ends a value is far from all training values.

        That is half the range away, or under half of the least value, which a range that is rounded
        to zero does not show. Both rest on rounded figures, as a form gives them away.
        """
        if self.is_entered or not (self.variable.range and self.shown_range):
            return -math.inf, math.inf
        low, high = self.shown_range
        margin, least = (high - low) / 2, self.variable.least or self.variable.range[0]
        floor = round_below(least) / 2 if least > 0 else 0 if least == 0 else -math.inf
        return max(low - margin, floor), high + margin

    def is_far(self, value: float) -> bool:
        return bool(value < self.near[0] or value > self.near[1])

    def conversion(self, given: str) -> Conversion | None:
        return conversion(given, self.unit, self.term or next(iter(self.named), None))

    def refusals(self, written: np.ndarray, given: Conversion) -> dict[int, str]:
        """Position -> why nothing can have that value."""
        values, (low, high) = given.apply(written), self.limits
        is_wrong = (values < low) | (values > high)
        return {int(at): self._why_not(written[at], given) for at in np.flatnonzero(is_wrong)}

    def what_is_possible(self, given: Conversion) -> str:
        if math.isinf(self.limits[1]):
            return "it is never negative"
        return f"it runs from {given.show_range(*self.limits)}"

    def likelier_units(self, written: np.ndarray, given: Conversion) -> dict[int, str]:
        """Position -> an offered unit in which that value is far more plausible."""
        found: dict[int, str] = {}
        if self.term and strangeness(self.term, given.apply(written)).any():
            for other in self.rivals:
                if other.factor != given.factor:
                    positions = np.flatnonzero(is_likelier(self.term, written, given, other))
                    found = dict.fromkeys(positions.tolist(), other.unit) | found
        return found

    def doubt(self, value: float, given: Conversion, other: str) -> str:
        said = quantity_text(f"{self.label} {value:.6g}", given.unit)
        return f"{said} would be unusual: did you mean {quantity_text(f'{value:.6g}', other)}?"

    @cached_property
    def _stated_unit(self) -> str:
        variable = self.variable
        stated, in_name = (
            variable.stated_unit or variable.unit_in_name,
            split_unit(variable.name)[1],
        )
        return symbol(in_name if in_name and same_unit(in_name, stated) else stated)

    @cached_property
    def named(self) -> list[Term]:
        """The measurements that its label, its paper or its name say that it is."""
        names = (self.variable.label, self.variable.term, self.variable.name)
        return next(filter(None, (analytes(name, self._stated_unit) for name in names)), [])

    @cached_property
    def _identity(self) -> Identity:
        variable = self.variable
        if self.papers_term:
            return Identity.of(self.papers_term)
        if self.is_entered:
            name = f"{variable.name} {variable.label}"
            stated = as_stated(name, self._stated_unit, self.named)
            return Identity() if variable.is_unit_unknown else stated
        if variable.range is None:
            return Identity()
        sizes = Sizes(*variable.range, variable.median)
        found = identify(f"{variable.name} {variable.label}", self._stated_unit, self.named, sizes)
        return Identity(limits=found.limits) if variable.is_unit_unknown else found

    def _why_not(self, value: float, given: Conversion) -> str:
        said = quantity_text(f"{self.label} cannot be {value:.6g}", given.unit)
        term = self.term
        if fitting := [u.unit for u in self.rivals if term and is_possible(term, u.apply(value))]:
            return f"{said}: did you mean {quantity_text(f'{value:.6g}', ' or '.join(fitting))}?"
        return f"{said}: {self.what_is_possible(given)}"
