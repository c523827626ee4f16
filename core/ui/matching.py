"""How a file's columns, units and levels meet a saved model's, all open to correction."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import pandas as pd
import streamlit as st

from core.data import Kind, ReadOptions
from core.data.variable import Variable
from core.data.words import fold
from core.messages.wording import quote
from core.scoring.matching import Matches, wanted_by
from core.scoring.model import SavedModel
from core.scoring.new_cases import NewCases, Spelling
from core.ui.text import escaped, say
from core.ui.widgets import bound, width_for

_ROW_HEIGHT, _MOST_ROWS = 35, 12
_COLUMN, _UNIT = "column", "unit"


@dataclass(frozen=True)
class Matching:
    model: SavedModel
    cases: NewCases
    options: ReadOptions
    matches: Matches
    rescore: Callable[[ReadOptions, Matches], None]

    def unmatched(self, variable: Variable) -> list[Spelling]:
        return [one for one in self.cases.levels.get(variable.name, ()) if one.level is None]

    def is_lacking(self, variable: Variable) -> bool:
        model, columns = self.model, self.cases.columns
        needed = [v.name for v in (*model.variables, *model.needed_beside_outcome(self.cases))]
        return variable.name in model.derivation.lacking(needed, [*columns, *model.derived])

    def needs_a_look(self, variable: Variable) -> bool:
        return self.is_lacking(variable) or bool(self.unmatched(variable))


def matching_grid(matching: Matching, key: str, given: ReadOptions | None = None) -> None:
    """``key`` is new for each reading, since a grid goes on showing what was typed.

    The options that were ``given`` with the file are no correction.
    """
    *predictors, outcome = wanted_by(matching.model)
    variables = sorted(
        [outcome, *predictors],
        key=lambda v: (not matching.unmatched(v), not matching.is_lacking(v)),
    )
    is_corrected = matching.matches.columns or (
        matching.options != given
        and any(own.level_names or own.unit for own in matching.options.columns.values())
    )
    is_plain = not (matching.cases.refusal or is_corrected or matching.needs_a_look(variables[0]))
    # Rows stay put while they are corrected, or the next click would land on another variable.
    orders, names = st.session_state.setdefault("matching_orders", {}), [v.name for v in variables]
    if not is_corrected or matching.model.id not in orders:
        orders[matching.model.id] = names
    rows = sorted(variables, key=lambda v: orders[matching.model.id].index(v.name))
    with st.expander("How the file matches the model", expanded=not is_plain):
        say("Double-click a column or a unit to change it.", "aside")
        _columns(matching, rows, key)
        if with_levels := [v for v in variables if matching.cases.levels.get(v.name)]:
            _levels(matching, with_levels, key)


def _columns(matching: Matching, variables: list[Variable], key: str) -> None:
    cases, config = matching.cases, st.column_config
    outcome = matching.model.outcome
    is_derived = outcome.name not in cases.table.names_in_file and cases.outcome_parts
    names = [name for name in cases.table.names if not (is_derived and name == outcome.name)]

    worked_out = matching.model.derivation.formulas.keys() - set(cases.table.names_in_file)
    names = [name for name in names if not (name in worked_out and cases.table[name].formula)]

    def row(variable: Variable) -> dict[str, str]:
        column, unit = cases.columns.get(variable.name, ""), cases.units.get(variable.name)
        return {
            "variable": variable.name + " (outcome)" * (variable is outcome),
            _COLUMN: column if column in names else "",
            _UNIT: unit.unit if unit else (column and cases.table[column].unit) or "",
            "read": _how_read(matching, variable),
        }

    def change() -> None:
        options, columns = matching.options, dict(matching.matches.columns)
        for at, cells in st.session_state[f"{key}.grid"]["edited_rows"].items():
            name = variables[at].name
            column = cells.get(_COLUMN, cases.columns.get(name)) or ""
            if _COLUMN in cells:
                columns = {v: own for v, own in columns.items() if not own or own != column}
                columns[name] = column
                if column:  # they were another variable's levels
                    options = options.with_column(column, level_names={})
            if _UNIT in cells and column in names:
                options = options.with_column(column, unit=(cells[_UNIT] or "").strip() or None)
        matching.rescore(options, Matches(columns))

    frame = pd.DataFrame(map(row, variables))
    st.data_editor(
        frame,
        key=f"{key}.grid",
        on_change=change,
        column_config={
            "variable": config.TextColumn(
                "In the model", disabled=True, width=width_for(frame["variable"], 150)
            ),
            _COLUMN: config.SelectboxColumn(
                "In the file", options=["", *names], width=width_for(names, 150, 300)
            ),
            _UNIT: config.TextColumn("Unit", max_chars=40, width=70),
            "read": config.TextColumn(
                "Read as", disabled=True, width=width_for(frame["read"], 400, 900)
            ),
        },
        hide_index=True,
        height=_ROW_HEIGHT * (min(len(variables), _MOST_ROWS) + 1) + 3,
        placeholder="",
        alt="The model's variables and the file's columns",
    )


def _how_read(matching: Matching, variable: Variable) -> str:
    cases, name = matching.cases, variable.name
    derivation = matching.model.derivation
    if name in derivation.derivable(cases.columns):
        return f"Worked out: {derivation.formulas[name].text}"
    if name in derivation.formulas and not (name in cases.columns or matching.is_lacking(variable)):
        return f"No column, and not all the parts of {derivation.formulas[name].text}"
    if variable is matching.model.outcome and cases.outcome_parts and matching.model.outcome_source:
        return f"Derived from {matching.model.outcome_source}"
    if name not in cases.columns and variable is matching.model.outcome:
        return "No column. Choose one to validate the model"
    if name not in cases.columns:
        return "⚠ No column" if matching.is_lacking(variable) else "No column, and none is needed"
    if cases.table[cases.columns[name]].kind is Kind.DATE:
        return "Dates"
    if unit := cases.units.get(name):
        quantity = matching.model.quantities.get(name)
        return f"Converted to {quantity.unit}" if quantity and unit.factor != 1 else "A number"

    def shown(one: Spelling) -> str:
        if one.level is None:
            return f"⚠ {one.text} → ?"
        is_same = fold(one.text) == fold(one.level)
        return one.text if is_same else f"{one.text} → {one.level or 'unknown'}"

    if name not in cases.levels:
        return "Cut into bands" if variable.levels else "⚠ Its unit is not settled"
    return ";  ".join(map(shown, cases.levels[name]))


def _levels(matching: Matching, variables: list[Variable], key: str) -> None:
    by_name = {variable.name: variable for variable in variables}
    name = st.selectbox(
        "Match the levels of",
        list(by_name),
        index=0 if matching.unmatched(variables[0]) else _last_changed(matching, list(by_name)),
        placeholder="Choose a variable",
        width=320,
        key=f"{key}.levels",
    )
    if name is None:
        return
    column = matching.cases.columns[name]

    def change(spelling: str, level: str) -> None:
        names = {**matching.options.of(column).level_names, spelling: level}
        matching.rescore(matching.options.with_column(column, level_names=names), matching.matches)

    model = matching.model
    merged = model.outcome.merged if by_name[name] is model.outcome else {}
    with st.container(horizontal=True):
        for at, one in enumerate(matching.cases.levels[name]):
            st.selectbox(
                escaped(f"{quote(one.text)} is"),
                [*by_name[name].levels, *merged, ""],
                index=None if one.level is None else 0,
                format_func=lambda level: level or "(unknown)",
                placeholder="not matched",
                width=200,
                **bound(f"{key}.{name}.{at}", one.level, partial(change, one.text)),
            )


def _last_changed(matching: Matching, names: list[str]) -> int | None:
    """So that two levels can be swapped without choosing their variable twice."""
    columns = [matching.cases.columns[name] for name in names]
    changed = [name for name, own in matching.options.columns.items() if own.level_names]
    return next((columns.index(name) for name in reversed(changed) if name in columns), None)
