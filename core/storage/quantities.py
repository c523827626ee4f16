"""A saved model's numbers with their units: what a form and a file both convert and check by."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from core.data.quantities.terms import Term, terms
from core.data.quantities.unit_names import same_unit, split_unit, symbol
from core.data.quantities.units import (
    Conversion,
    conversion,
    is_likelier,
    is_possible,
    offered,
    strangeness,
)
from core.data.quantities.vocabulary import analyte
from core.storage.format import Variable

_AROUND_THE_MEDIAN = 1.5


@dataclass(frozen=True)
class Quantity:
    variable: Variable
    study: str

    @cached_property
    def term(self) -> Term | None:
        """The paper's variable, if the model reads it in the paper's unit."""
        if self.variable.file_unit is None:
            return None
        term, median = terms(self.study)[self.variable.term], self.variable.median
        if not (term.usual and median) or term.usual[0] <= median <= term.usual[1]:
            return term
        # What was usual among the training patients is never doubted.
        low = min(term.usual[0], median / _AROUND_THE_MEDIAN)
        return replace(term, usual=(low, max(term.usual[1], median * _AROUND_THE_MEDIAN)))

    @cached_property
    def analyte(self) -> Term | None:
        """What is being measured, where that is known, whatever unit the model reads."""
        return self.term or analyte(self.variable.term or self.variable.name)

    @cached_property
    def unit(self) -> str:
        """What the model reads; empty if nobody said."""
        if self.term:
            return self.term.unit
        stated, in_name = self.variable.stated_unit or "", split_unit(self.variable.name)[1]
        return symbol(in_name if in_name and same_unit(in_name, stated) else stated)

    @cached_property
    def label(self) -> str:
        """Its name without a unit, since it may be shown in another."""
        if self.variable.label:
            return self.variable.label
        return self.term.name if self.term else self.bare_name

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
        others = [u for u in offered(self.term) if u.factor != own.factor] if self.term else []
        return {unit.unit: unit for unit in [own, *others]}

    def conversion(self, given: str) -> Conversion | None:
        return conversion(given, self.unit, self.analyte)

    def refusals(self, written: np.ndarray, given: Conversion) -> dict[int, str]:
        """Position -> why no patient can have that value."""
        if self.term:
            is_wrong = ~is_possible(self.term, given.apply(written))
        else:
            is_wrong = (written < 0) & (self.was_never_negative and self.analyte is not None)
        return {int(at): self._why_not(written[at], given) for at in np.flatnonzero(is_wrong)}

    @property
    def was_never_negative(self) -> bool:
        return self.variable.range is not None and self.variable.range[0] >= 0

    def likelier_units(self, written: np.ndarray, given: Conversion) -> dict[int, str]:
        """Position -> an offered unit in which that value is far more plausible."""
        found: dict[int, str] = {}
        if self.term and strangeness(self.term, given.apply(written)).any():
            for other in self._rivals:
                if other.factor != given.factor:
                    positions = np.flatnonzero(is_likelier(self.term, written, given, other))
                    found = dict.fromkeys(positions.tolist(), other.unit) | found
        return found

    def doubt(self, value: float, given: Conversion, other: str) -> str:
        return f"{self.label} {value:.6g} {given.unit} would be unusual: is it in {other}?"

    @cached_property
    def _rivals(self) -> list[Conversion]:
        rare = self.term.rare_units if self.term else ()
        return [u for u in self.offered.values() if u.unit not in rare or u == self.as_trained]

    def _why_not(self, value: float, given: Conversion) -> str:
        said = f"{self.label} cannot be {value:.6g} {given.unit}".strip()
        if self.term is None:
            return f"{said}: it is never negative"
        if fitting := [u.unit for u in self._rivals if is_possible(self.term, u.apply(value))]:
            return f"{said}: is it in {' or '.join(fitting)}?"
        return f"{said}: it runs from {given.show_range(*self.term.possible)}"
