"""Which unit a column of a paper's variable is in: as stated, by its size, or by asking."""

from collections.abc import Sequence

import numpy as np

from core.data.quantities.terms import Term
from core.data.quantities.units import (
    Conversion,
    conversion,
    is_possible,
    is_slip,
    middle,
    offered,
    plausible_units,
)
from core.data.table import Column, Question
from core.messages.wording import quote

UNKNOWN = "unknown"  # the answer that leaves a column's numbers as they stand
_MOSTLY = 0.8


def stated_unit(column: Column) -> str | None:
    """What the user says, or else the file."""
    stated = column.options.unit or column.unit
    return None if stated == UNKNOWN else stated


def given_unit(
    column: Column, term: Term, by_size: Sequence[Conversion] = ()
) -> Conversion | Question | None:
    """None if the column is to be used as it stands.

    ``by_size`` are the units that bare numbers may be in, where more than their median tells.
    """
    if column.options.unit == UNKNOWN:
        return None
    written = column.values.dropna().to_numpy()
    if stated := stated_unit(column):
        unit = conversion(stated, term.unit, term)
        if unit is None or fits(term, written, unit, is_confirmed=bool(column.options.unit)):
            return unit
        return doubt_stated(column, term, unit)
    by_size = by_size or plausible_units(term, middle(written))
    plausible = [unit for unit in by_size if fits(term, written, unit)]
    if len(plausible) == 1 and plausible[0] in offered(term, usual_only=True):
        return plausible[0]
    return ask_unit(column, possible_units(term, written)) if plausible else None


def fits(term: Term, written: np.ndarray, unit: Conversion, *, is_confirmed: bool = False) -> bool:
    """Whether most of the numbers can be in this unit."""
    is_fine = is_possible(term, unit.apply(written))
    if not is_confirmed:
        is_fine &= ~is_slip(term, written, unit)
    return bool(is_fine.mean() >= _MOSTLY)


def possible_units(term: Term, written: np.ndarray) -> list[Conversion]:
    return [unit for unit in offered(term) if fits(term, written, unit, is_confirmed=True)]


def ask_unit(column: Column, units: Sequence[Conversion], *, or_none: bool = True) -> Question:
    text = f"Which unit is {quote(column.name)} in? The file does not say, nor do its values."
    return Question("unit", text, _answers(units, or_none))


def doubt_stated(column: Column, term: Term, unit: Conversion, *, or_none: bool = True) -> Question:
    text = (
        f"{quote(column.name)} is said to be in {unit.unit}, but its values are not those of "
        f"{term.name} in that unit. Which unit is it in?"
    )
    units = possible_units(term, column.values.dropna().to_numpy())
    return Question("unit", text, _answers(units, or_none))


def _answers(units: Sequence[Conversion], or_none: bool) -> dict[str, str]:
    answers = {unit.unit: f"In {unit.unit}" for unit in units if unit.unit}
    if or_none:
        answers[UNKNOWN] = "Another: use the numbers as they stand"
    return answers
