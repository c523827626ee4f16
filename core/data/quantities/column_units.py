"""Which unit a column of a paper's variable is in: as stated, by its size, or by asking."""

from collections.abc import Sequence

from core.data.quantities.guessing import (
    beyond_doubt,
    fits,
    middle,
    plausible_units,
    possible_units,
)
from core.data.quantities.terms import Term
from core.data.quantities.units import Conversion, conversion
from core.data.table import Column, Question
from core.messages.wording import quote

UNKNOWN = "unknown"  # the answer that leaves a column's numbers as they stand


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
    if not plausible:
        return None
    return beyond_doubt(term, plausible) or ask_unit(column, possible_units(term, written))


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
