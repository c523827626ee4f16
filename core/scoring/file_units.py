"""Which unit a column of a file to be scored is in."""

import shlex

import numpy as np
import pandas as pd

from core.data.cells.spellings import Spellings
from core.data.quantities.column_units import UNKNOWN, ask_unit, doubt_stated, stated_unit
from core.data.quantities.guessing import (
    beyond_doubt,
    fits,
    middle,
    plausible_units,
    possible_units,
)
from core.data.quantities.terms import Term
from core.data.quantities.unit_names import readings, same_unit, split_unit
from core.data.quantities.units import Conversion, conversion, offered, strangeness
from core.data.quantities.vocabulary import analytes
from core.data.table import Column, Question
from core.data.variable import LARGEST_FRACTION
from core.data.words import loose
from core.messages.errors import InputError
from core.messages.notes import Topic
from core.messages.wording import quote
from core.scoring.quantities import Quantity

_ENOUGH_TO_TELL_BY_SIZE = 20
_NEAR = 2  # times
_LIKE_THE_TRAINING_MEDIAN = np.log(1.5)


def file_unit(quantity: Quantity, column: Column, own_term: Term | None) -> Conversion | Question:
    """What is stated; else what the size of the values says; else as in training.

    ``own_term`` is the column's, which may be urea where the model has urea nitrogen.
    """
    variable, stated = quantity.variable, stated_unit(column)
    is_namesake = loose(column.name) == loose(variable.name) and variable.range is not None
    is_namesake &= not quantity.is_entered  # a paper's heading says nothing of a file's unit
    # The same heading means what it meant in training, where it may not have been read as a unit.
    is_only_in_name = stated == split_unit(column.name)[1] and not column.options.unit
    if variable.may_be_a_fraction and stated == "%" and column.values.median() > LARGEST_FRACTION:
        return Conversion("%", 0.01)
    # Earlier versions read a duration as its bare ticks, so a model of theirs may be in those.
    bare_top = variable.range[1] if variable.range and variable.stated_unit is None else 0
    if stated and column.ticks and bare_top > column.values.max() * np.sqrt(column.ticks) > 0:
        return Conversion(stated, column.ticks)
    if is_namesake and is_only_in_name and variable.stated_unit is None:
        stated = None
    if column.options.unit == UNKNOWN:
        return quantity.as_trained
    if not (quantity.unit or quantity.papers_term):
        return _ask_if_as_trained(quantity, column, stated) if stated else quantity.as_trained
    term = quantity.term
    if quantity.papers_term and own_term and own_term.name != variable.term and not is_namesake:
        term = own_term
    written = column.values.dropna().to_numpy()

    if stated:
        unit = conversion(stated, quantity.unit, term) if term else quantity.conversion(stated)
        if unit is None and not (term or quantity.named):  # the file's name may tell the molar mass
            named = next(iter(analytes(column.name, stated)), None)
            unit = conversion(stated, quantity.unit, named)
        if unit is None:
            raise InputError(
                f"The unit of {quote(column.name)}, {quote(stated)}, cannot be converted to the "
                f"model's {quantity.unit or 'plain number'}. Convert the column first, set its "
                "unit, or leave it out.",
                f"Give --unit COLUMN=UNIT or --ignore {shlex.quote(column.name)}.",
            )
        if term and not column.options.unit and _belies(term, written, unit):
            return doubt_stated(column, term, unit, or_none=False)
        return unit
    if not len(written):
        return quantity.as_trained
    if quantity.is_entered and (rivals := _rivals_of_published(quantity, written)):
        return ask_unit(column, [quantity.as_trained, *rivals], or_none=False)
    if term is None:
        if is_namesake or quantity.is_entered:
            return quantity.as_trained
        return ask_unit(column, [quantity.as_trained], or_none=False)
    if variable.takes_bare_numbers and fits(term, written, quantity.as_trained, is_confirmed=True):
        return quantity.as_trained
    if not (is_namesake or quantity.papers_term or term.typical) and term.rare_units:
        # Nothing but the usual range tells such a measurement's units apart.
        likely = [u for u in offered(term) if not strangeness(term, u.apply(middle(written)))]
        if likely and likely != [quantity.as_trained]:
            return ask_unit(column, possible_units(term, written), or_none=False)
    return _unstated(quantity, column, term, quantity.as_trained if is_namesake else None)


def _belies(term: Term, written: np.ndarray, stated: Conversion) -> bool:
    """Whether a column is in another unit than it says. A few wrong values only lose their rows."""
    if len(written) <= 2 or fits(term, written, stated) or not possible_units(term, written):
        return False
    return bool(term.other_units) or not fits(term, np.median(written, keepdims=True), stated)


def check_cells_agree(quantity: Quantity, column: Column, cells: pd.Series) -> None:
    """The cells' unit is passed over only where it cannot be right, for one that is set."""
    chosen = column.options.unit
    may_have_one = any(note.topic is Topic.UNITS for note in column.notes)
    if chosen == UNKNOWN or not may_have_one or not (own := Spellings(cells).unit):
        return
    name, unit, term = quote(column.name), quantity.conversion(own), quantity.term
    if not chosen and quantity.unit and unit is None:
        raise InputError(
            f"The cells of {name} say {quote(own)}, which cannot be converted to the model's "
            f"{quantity.unit}. Convert the column first, or set its unit."
        )
    is_wrong = term and unit and not fits(term, column.values.dropna().to_numpy(), unit)
    if chosen and readings(own) and not (same_unit(own, chosen) or is_wrong):
        raise InputError(f"{name} is set to {chosen}, but its cells say {own}. Correct either.")


def _ask_if_as_trained(quantity: Quantity, column: Column, stated: str) -> Conversion | Question:
    if quantity.is_entered:
        if any(same_unit(stated, term.unit) and not term.other_units for term in quantity.named):
            return quantity.as_trained  # papers give an age in years, and in little else
        text = (
            f"{quote(column.name)} is in {stated}, and the model was entered without a unit for "
            "it. If its source has another, convert the column first, or enter it with that unit."
        )
        return Question("unit", text, {UNKNOWN: f"Its source has {stated} too"})
    text = (
        f"{quote(column.name)} is in {stated}, which cannot be converted, as the training table "
        "did not state its unit. If that was another, convert the column first, or train again "
        "with the unit stated."
    )
    return Question("unit", text, {UNKNOWN: f"Training was in {stated} too"})


def _rivals_of_published(quantity: Quantity, written: np.ndarray) -> list[Conversion]:
    """The units that bare numbers suggest, where that is too little to go by."""
    own, *others = quantity.offered.values()
    median = middle(written)
    if term := quantity.term:
        # A few patients of 160 kg look like many of 160 lb.
        is_told = len(written) >= _ENOUGH_TO_TELL_BY_SIZE or strangeness(term, median) > np.log(
            _NEAR
        )
        return [] if is_told else [u for u in others if u in plausible_units(term, median)]
    marks = [*(quantity.variable.range or ()), *quantity.cuts]

    def is_near(unit: Conversion) -> bool:
        return bool(marks) and min(marks) / _NEAR <= unit.apply(median) <= max(marks) * _NEAR

    return [] if is_near(own) else list(filter(is_near, others))


def _unstated(
    quantity: Quantity, column: Column, term: Term, trained: Conversion | None
) -> Conversion | Question:
    written = column.values.dropna().to_numpy()
    median, usual = middle(written), offered(term, usual_only=True)
    plausible = plausible_units(term, median)
    by_size = beyond_doubt(term, plausible)
    if trained:
        shift = np.log(trained.apply(median) / (quantity.variable.median or np.nan))
        is_told = by_size and len(written) >= _ENOUGH_TO_TELL_BY_SIZE
        if abs(shift) < _LIKE_THE_TRAINING_MEDIAN or (not is_told and fits(term, written, trained)):
            return trained
    fitting = [unit for unit in usual if fits(term, written, unit)]
    if by_size:
        return by_size
    if len(fitting) > 1 or plausible:
        return ask_unit(column, possible_units(term, written) or plausible, or_none=False)
    return fitting[0] if fitting else trained or usual[0]
