"""The outcome's column in a file to be scored: its unit, and its values in the model's."""

from dataclasses import replace

import numpy as np
import pandas as pd

from core.data.quantities.column_units import UNKNOWN
from core.data.table import Column, Question
from core.messages.wording import amount, count, quantity_text, quote
from core.outcomes.number.outcome import LOWER, MEDIAN, UPPER
from core.scoring.new_cases import NewCases
from core.scoring.quantities import Quantity

_TIMES_THE_MEDIAN = 2  # a little under a kilogram in pounds


def with_unit_settled(quantity: Quantity, usual: np.ndarray, cases: NewCases) -> NewCases:
    """Or else with a question on the column, which holds up the validation and nothing else.

    The figures would blame the model for a wrong unit, and a recalibration would learn it.
    """
    if not (name := cases.columns.get(quantity.variable.name)):
        return cases
    cases = replace(cases, beside_outcome=(name,))
    column, unit = cases.table[name], cases.units.get(quantity.variable.name)
    if not unit or column.options.unit or not column.values.count():
        return cases
    median = unit.apply(float(column.values.median()))
    if not _is_unlike(median, usual):
        return cases
    asked = replace(column, question=_question(quantity, column, usual))
    units = {key: own for key, own in cases.units.items() if key != quantity.variable.name}
    return replace(cases, table=cases.table.with_columns(asked), units=units)


def measured(quantity: Quantity, cases: NewCases, rows: pd.Index) -> tuple[pd.Series, list[str]]:
    """In the model's unit, and notes. What nobody can have is unknown."""
    name = cases.columns[quantity.variable.name]
    cases.table.require_answers([name])
    written, unit = (
        cases.table[name].values.loc[rows].to_numpy(),
        cases.units[quantity.variable.name],
    )
    values, impossible = np.array(unit.apply(written)), list(quantity.refusals(written, unit))
    values[impossible] = np.nan
    note = (
        f"{quote(name)} counts as unknown in {count(len(impossible), 'row')}, since "
        f"{quantity.what_is_possible(unit)}."
    )
    return pd.Series(values, rows, name=name), [note] if impossible else []


def _is_unlike(median: float, usual: np.ndarray) -> bool:
    if not usual[LOWER] <= median <= usual[UPPER]:
        return True
    is_a_size = usual[LOWER] >= 0 and min(median, usual[MEDIAN]) > 0
    return bool(is_a_size and abs(np.log(median / usual[MEDIAN])) > np.log(_TIMES_THE_MEDIAN))


def _question(quantity: Quantity, column: Column, usual: np.ndarray) -> Question:
    trained = quantity_text(amount(usual[MEDIAN]), quantity.unit)
    text = (
        f"The median of {quote(column.name)} is {amount(column.values.median())} here, and was "
        f"about {trained} in training. "
    )
    if not quantity.unit:
        advice = "If it is in another unit, convert the column first."
        return Question("unit", text + advice, {UNKNOWN: "It is in the same unit"})
    answers = {unit: f"In {unit}" for unit in quantity.offered}
    return Question("unit", f"{text}Which unit is it in?", answers)
