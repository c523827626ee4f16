"""Choices that name a patient: they stay in memory, and what is stored shows a gap for each."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from functools import partial

from core.data import ColumnOptions, ReadOptions, Role, Table
from core.data.conditions import Relation, Rule
from core.data.formulas.formula import GAP as GAP
from core.data.formulas.formula import Formula, has_gaps
from core.data.rules import Compound, may_name_a_patient, parse_rule
from core.messages.errors import InputError
from core.messages.wording import listing, quote
from core.studies.specification import Specification

WITHHELD = "(withheld)"  # among a column's options, where "…" may be a real missing code
_RULES = ("where", "hold_out_where")
_OPTIONS = {"missing": "missing codes", "level_names": "names of the levels"}


@dataclass(frozen=True)
class Withheld:
    """A choice that must be made again, or given up, before the study can run."""

    setting: str  # or an option of ``column``
    rule: str = ""
    column: str = ""

    @property
    def is_formula(self) -> bool:
        return self.setting == "derived"

    def __str__(self) -> str:
        if self.is_formula:
            return f"the values in the formula of {quote(self.column)}"
        if self.column:
            return f"the {_OPTIONS[self.setting]} of {quote(self.column)}"
        return f"the {'rule' if self.setting == 'where' else 'hold-out rule'} {quote(self.rule)}"


def without_identifiers(specification: Specification, table: Table) -> Specification:
    """For all that is stored or travels. ``Rule.without_identifiers`` says what is private."""
    patients = specification.settings.chosen(table, Role.PATIENT)
    rules = {
        setting: [_shown(rule, table, patients) for rule in given]
        for setting, given in _rules(specification).items()
    }
    reading = reading_without_identifiers(specification.reading, table, patients)
    return _with_rules(specification, rules).model_copy(update={"reading": reading})


def reading_without_identifiers(
    reading: ReadOptions, table: Table, patients: Collection[str] = ()
) -> ReadOptions:
    columns = {
        name: _without_cells(own, partial(_is_private, table, patients, name))
        for name, own in reading.columns.items()
    }
    derived = {
        name: _shown_formula(text, table, patients) for name, text in reading.derived.items()
    }
    return replace(reading, columns=columns, derived=derived)


def gaps_in(specification: Specification) -> list[Withheld]:
    rules = [
        Withheld(setting, rule=rule)
        for setting, given in _rules(specification).items()
        for rule in given
        if rule.endswith(GAP)
    ]
    derived = specification.reading.derived
    formulas = [Withheld("derived", column=name) for name in derived if has_gaps(derived[name])]
    return (
        formulas
        + rules
        + [
            Withheld(option, column=name)
            for name, own in specification.reading.columns.items()
            for option in _OPTIONS
            if WITHHELD in getattr(own, option)
        ]
    )


def require_no_gaps(specification: Specification) -> None:
    if gaps := gaps_in(specification):
        raise InputError(
            f"What names a patient is never saved. First give {listing(map(str, gaps))} again."
        )


def filled(specification: Specification, gap: Withheld, rule: str = "") -> Specification:
    """With ``rule`` in the place of the gap, or with nothing there."""
    if gap.column:
        own = specification.reading.columns[gap.column]
        if gap.setting == "missing":
            own = replace(own, missing=tuple(code for code in own.missing if code != WITHHELD))
        else:
            own = replace(
                own, level_names={a: b for a, b in own.level_names.items() if a != WITHHELD}
            )
        return _with_columns(specification, {gap.column: own})
    rules = _rules(specification)[gap.setting]
    rules[rules.index(gap.rule)] = rule
    return _with_rules(specification, {gap.setting: list(filter(None, rules))})


def filled_from(stored: Specification, current: Specification, table: Table) -> Specification:
    """With each gap closed by the current choice that would leave such a gap, if there is one."""
    typed = _rules(current)
    patients = stored.settings.chosen(table, Role.PATIENT)
    shown = partial(_shown, table=table, patients=patients)
    for gap in gaps_in(stored):
        if gap.is_formula:
            text = current.reading.derived.get(gap.column, GAP)
            if _shown_formula(text, table, patients) == stored.reading.derived[gap.column]:
                stored = _with_formulas(stored, {gap.column: text})
        elif gap.column:
            if given := getattr(current.reading.of(gap.column), gap.setting):
                reading = stored.reading.with_column(gap.column, **{gap.setting: given})
                stored = stored.model_copy(update={"reading": reading})
        elif alike := [rule for rule in typed[gap.setting] if shown(rule) == gap.rule]:
            typed[gap.setting].remove(alike[0])
            stored = filled(stored, gap, alike[0])
    return stored


def _shown(text: str, table: Table, patients: Collection[str]) -> str:
    if text.endswith(GAP):
        return text
    try:
        rule = parse_rule(text, table.names)
    except InputError:  # nothing tells whom it names
        return GAP
    if not _names_a_patient(rule, table, patients):
        return text
    return str(replace(rule, values=(GAP,))) if isinstance(rule, Rule) else GAP


def _shown_formula(text: str, table: Table, patients: Collection[str]) -> str:
    if has_gaps(text):
        return text
    try:
        formula = Formula.parse(text).among(table.names)
        return formula.without_values if may_name_a_patient(formula, table, patients) else text
    except InputError:  # nothing tells whom it names
        return GAP


def _names_a_patient(rule: Rule | Compound, table: Table, patients: Collection[str]) -> bool:
    try:
        return rule.without_identifiers(table, patients) != rule
    except InputError:  # such as a date that is written another way
        return True


def _is_private(table: Table, patients: Collection[str], name: str, *cells: str) -> bool:
    return WITHHELD in cells or _names_a_patient(Rule(name, Relation.IS, cells), table, patients)


def _without_cells(own: ColumnOptions, is_private: Callable[..., bool]) -> ColumnOptions:
    codes = (WITHHELD if is_private(code) else code for code in own.missing)
    names = (
        (WITHHELD, WITHHELD) if is_private(*pair) else pair for pair in own.level_names.items()
    )
    return replace(
        own,
        missing=tuple(dict.fromkeys(codes)),
        level_names=dict(names),
        levels=() if is_private(*own.levels) else own.levels,  # they only ever refuse a cell
        order=() if own.order and is_private(*own.order) else own.order,
    )


def _rules(specification: Specification) -> dict[str, list[str]]:
    given = {setting: getattr(specification.settings, setting, "") for setting in _RULES}
    return {
        setting: list(filter(None, [rules] if isinstance(rules, str) else rules))
        for setting, rules in given.items()
    }


def _with_rules(specification: Specification, rules: dict[str, list[str]]) -> Specification:
    changes = {
        setting: tuple(given) if setting == "where" else "".join(given)
        for setting, given in rules.items()
        if hasattr(specification.settings, setting)
    }
    settings = specification.settings.model_copy(update=changes)
    return specification.model_copy(update={"settings": settings})


def _with_columns(specification: Specification, columns: dict[str, ColumnOptions]) -> Specification:
    reading = replace(specification.reading, columns={**specification.reading.columns, **columns})
    return specification.model_copy(update={"reading": reading})


def _with_formulas(specification: Specification, formulas: dict[str, str]) -> Specification:
    reading = replace(specification.reading, derived={**specification.reading.derived, **formulas})
    return specification.model_copy(update={"reading": reading})
