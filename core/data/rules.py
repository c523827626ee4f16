"""Rules for the rows to include or hold out. Each is a formula, and is never run as code."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import product
from typing import cast

import numpy as np

from core.data.cells.dates import holds_dates
from core.data.conditions import Relation, Rule, parse_condition, rows_meeting
from core.data.formulas.formula import Formula, as_name
from core.data.formulas.grammar import Step
from core.data.formulas.operations import RELATIONS
from core.data.labels import readable, readable_levels
from core.data.options import Kind
from core.data.table import Table
from core.data.words import fold
from core.messages.errors import InputError
from core.messages.wording import quote

_LONGEST = 2000
_LINK = re.compile(r"\s+(and|or)\s+", re.IGNORECASE)
_CONDITION = re.compile(r"(.+?) ([<>!]?=|[<>]|is (?:known|blank)$|(?:not )?in(?= .+,))(.*)")
_PRINTED = {">=": "≥", "<=": "≤", "!=": "≠", "in": "is one of", "not in": "is none of"}
_DAY = re.compile(r"\d{4}-\d\d?-\d\d?")


@dataclass(frozen=True)
class Compound:
    """Any rule that is more than one condition on one column. Without clauses, it is withheld."""

    clauses: tuple[Rule | Formula, ...] = ()
    links: tuple[str, ...] = ()  # "and" or "or", between them

    def __str__(self) -> str:
        return (
            self._linked(own.text if isinstance(own, Formula) else own for own in self.clauses)
            or "…"
        )

    @property
    def columns(self) -> tuple[str, ...]:
        each = (own.names if isinstance(own, Formula) else own.columns for own in self.clauses)
        return tuple(dict.fromkeys(name for names in each for name in names))

    def renamed(self, names: Mapping[str, str]) -> "Compound":
        return replace(self, clauses=tuple(own.renamed(names) for own in self.clauses))

    def check(self, table: Table) -> tuple[np.ndarray, np.ndarray]:
        texts = (
            own.text if isinstance(own, Formula) else own.formula(table) for own in self.clauses
        )
        return rows_meeting(Formula.parse(self._linked(f"({text})" for text in texts)), table)

    def without_identifiers(self, table: Table, patients: Collection[str] = ()) -> "Compound":
        is_private = any(may_name_a_patient(own, table, patients) for own in self.clauses)
        return Compound() if is_private else self

    def _linked(self, texts: Iterable[object]) -> str:
        links = ["", *(f" {link} " for link in self.links)]
        return "".join(f"{link}{text}" for link, text in zip(links, texts, strict=False))


def may_name_a_patient(said: Rule | Formula, table: Table, patients: Collection[str] = ()) -> bool:
    """A formula may, if a value in it would in a rule about a column that it is set against."""
    if isinstance(said, Rule):
        return said.without_identifiers(table, patients) is not said
    rules = [
        Rule(name.word, relation, (value.word,))
        for relation, steps in _comparisons(said)
        for name, value in product(steps, steps)
        if name.kind == "name" and value.kind in ("number", "text")
        if holds_dates(table[name.word]) == bool(_DAY.fullmatch(value.word))
    ]
    # A patient's day or name may reach the formula from any column.
    for text, column in product(said.texts, table.columns):
        if column.kind is Kind.DATE and _DAY.fullmatch(text):
            rules.append(Rule(column.name, Relation.AT_LEAST, (text,)))
        elif column.kind is Kind.IDENTIFIER and text in column.values.cat.categories:
            rules.append(Rule(column.name, Relation.IS, (text,)))
    return any(may_name_a_patient(rule, table, patients) for rule in dict.fromkeys(rules))


def _comparisons(formula: Formula) -> Iterator[tuple[Relation, list[Step]]]:
    """What stands on the sides of each, and last of all what is in none."""
    stack: list[list[Step]] = []
    for step in formula.steps:
        sides = [own for _ in range(step.takes) for own in stack.pop()]
        signs = set(step.word.split()) if step.kind == "call" else set()
        if signs & {*RELATIONS, "in", "blank"}:
            yield Relation.IS if signs & {"=", "!=", "in"} else Relation.AT_LEAST, sides
            stack.append([])
        else:
            stack.append(sides if step.kind == "call" else [step])
    yield Relation.AT_LEAST, stack.pop()


def in_words(rule: str, titles: Mapping[str, str]) -> str:
    """For a reader: "Age (years) ≥ 18" for "age_years >= 18". A form has no table to parse by."""

    def worded(clause: str) -> str:
        if not (parts := _CONDITION.fullmatch(clause)):
            return clause
        name, sign, values = parts.groups()
        title = titles.get(name) or (readable(name) if name.isidentifier() else name)
        return f"{title} {_PRINTED.get(sign, sign)}{readable_levels([values])[values]}"

    return " ".join(map(worded, _LINK.split(rule)))


def parse_rule(text: str, names: Sequence[str]) -> Rule | Compound:
    if len(text) > _LONGEST:
        raise InputError(f"A rule may have {_LONGEST:,} characters at most.")
    clauses, links = _clauses(text.strip(), names)
    is_short = not links and isinstance(clauses[0], Rule)
    return cast(Rule, clauses[0]) if is_short else Compound(tuple(clauses), tuple(links))


def _clauses(text: str, names: Sequence[str]) -> tuple[list[Rule | Formula], list[str]]:
    """A link counts only between two rules, since a level may be "B or other"."""
    clauses: list[Rule | Formula] = []
    links, start = [], 0
    found = [link for link in _LINK.finditer(text) if _is_closed(text[: link.start()])]
    for at, link in enumerate(found):
        ends = [*(later.start() for later in found[at + 1 :]), len(text)]
        if any(_is_a_clause(text[link.end() : end], names) for end in ends[:2]):
            with suppress(InputError):
                clauses.append(_clause(text[start : link.start()], names))
                links.append(link[1].lower())
                start = link.end()
    return [*clauses, _clause(text[start:], names)], links


def _is_closed(text: str) -> bool:
    return (
        text.count("(") == text.count(")")
        and text.count("[") == text.count("]")
        and not text.count('"') % 2
    )


def _is_a_clause(text: str, names: Sequence[str]) -> bool:
    with suppress(InputError):
        return bool(_clause(text, names))
    return False


def _clause(text: str, names: Sequence[str]) -> Rule | Formula:
    with suppress(InputError):  # a name such as "Age >= 65" or "TG/HDL" is no sum
        short = parse_condition(text, names)
        if as_name(short.column) != short.column and fold(text).startswith(fold(short.column)):
            return short
    try:
        formula = Formula.parse(text).among(names)
    except InputError as fault:
        try:
            return parse_condition(text, names)
        except InputError:
            if re.search(r"\[|\w\(", text):  # it was meant for a formula
                raise fault from None
            raise
    return parse_condition(text, names) if _is_one_condition(Formula.parse(text)) else formula


def _is_one_condition(formula: Formula) -> bool:
    """Its value may look like a sum: "seen >= 2021-03", "Gleason = 3+4"."""
    first, *rest = formula.steps
    if rest and rest[-1].word == "not" and rest[-1].span[0] > first.span[0]:
        rest.pop()
    if first.kind != "name" or not rest or rest[-1].word not in (*RELATIONS, "in"):
        return False
    *value, sign = rest
    signs = "+-/" if sign.word in ("=", "!=", "in") else "-/"
    return formula.text[first.span[1] : sign.span[0]].strip().lower() in ("", "not") and all(
        step.word in signs if step.kind == "call" else step.kind != "name" or step.may_be_text
        for step in value
    )


@dataclass(frozen=True)
class Exclusion:
    """One step from the rows read to the rows analysed."""

    requirement: str  # what the rows that go on have in common
    failed: int
    blank: int = 0  # set aside too, as nothing shows whether they meet it
    columns: tuple[str, ...] = ()  # that it is about
    is_criterion: bool = False  # a rule of the user's that says what kind of case was studied

    @property
    def rows(self) -> int:
        return self.failed + self.blank


@dataclass(frozen=True, eq=False)
class Selection:
    """The rows that meet every rule. A row is counted under the first rule that it fails."""

    kept: np.ndarray
    exclusions: tuple[Exclusion, ...] = ()

    def narrowed(
        self,
        rule: Rule | Compound,
        meets: np.ndarray,
        is_blank: np.ndarray,
        *,
        is_criterion: bool = False,
    ) -> "Selection":
        blank = int((self.kept & is_blank).sum())
        failed = int((self.kept & ~meets).sum()) - blank
        step = Exclusion(str(rule), failed, blank, rule.columns, is_criterion)
        return Selection(self.kept & meets, (*self.exclusions, step))


def select(table: Table, rules: Iterable[str], patients: Collection[str] = ()) -> Selection:
    selection = Selection(np.ones(len(table), bool))
    for text in rules:
        rule = parse_rule(text, table.names)
        shown = rule.without_identifiers(table, patients)
        selection = selection.narrowed(shown, *rule.check(table), is_criterion=shown is rule)
        if not selection.kept.any():
            raise InputError(
                f"No row is left after the rule {quote(str(rule))}. Change or drop it."
            )
    return selection
