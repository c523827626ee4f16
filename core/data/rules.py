"""Rules such as "Age >= 5". They are parsed, and never evaluated as code."""

import csv
import operator
import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np
import pandas as pd

from core.data.cells.dates import possible_days
from core.data.options import Kind
from core.data.patients import patient_columns
from core.data.table import Column, Table, find_name
from core.data.words import NO, YES, fold, plain
from core.messages.errors import InputError
from core.messages.wording import listing, quote

_LONGEST = 2000
_CODE_DIGITS = 4  # as in 9999. A longer number may be a record's, or a date as Excel counts them


class Relation(StrEnum):
    AT_LEAST = ">="
    OVER = ">"
    AT_MOST = "<="
    UNDER = "<"
    IS = "="
    IS_NOT = "!="
    AMONG = "in"
    NOT_AMONG = "not in"
    KNOWN = "is known"
    BLANK = "is blank"


ORDERINGS = {
    Relation.AT_LEAST: operator.ge,
    Relation.OVER: operator.gt,
    Relation.AT_MOST: operator.le,
    Relation.UNDER: operator.lt,
}
WITHOUT_VALUE = (Relation.KNOWN, Relation.BLANK)
WITH_LIST = (Relation.AMONG, Relation.NOT_AMONG)
_NEGATIONS = (Relation.IS_NOT, Relation.NOT_AMONG)

_SPELLINGS = {relation.value: relation for relation in Relation} | {
    "≥": Relation.AT_LEAST,
    "≤": Relation.AT_MOST,
    "==": Relation.IS,
    "is": Relation.IS,
    "≠": Relation.IS_NOT,
    "<>": Relation.IS_NOT,
    "is not": Relation.IS_NOT,
    "is missing": Relation.BLANK,
    "is unknown": Relation.BLANK,
    "is not missing": Relation.KNOWN,
    "is not blank": Relation.KNOWN,
}
_RELATION = re.compile(
    r">=|<=|==|!=|<>|[≥≤≠<>=]"
    r"|(?<=\s)(?:is (?:known|unknown|(?:not )?(?:blank|missing))$|(?:is not|is|not in|in)(?=\s))",
    re.IGNORECASE,
)
_QUOTED = re.compile(r"\"(.*)\"|'(.*)'|“(.*)”|`(.*)`")
_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?"


@dataclass(frozen=True)
class Rule:
    """``str(rule)`` is parsed back to the same rule."""

    column: str
    relation: Relation
    values: tuple[str, ...] = ()

    def __str__(self) -> str:
        return f"{self.column} {self.relation} {', '.join(map(_written, self.values))}".rstrip()

    def without_identifiers(self, table: Table, patients: Collection[str] = ()) -> "Rule":
        """For a report, a model or a saved study, which travel.

        ``patients`` are the columns that the user chose as the patient, besides those found.
        """
        column = table[self.column]
        is_patient = column.name in patients or column.name in patient_columns(table)
        if (self.values and is_patient) or any(
            self._may_name_a_patient(column.as_read or column, v) for v in self.values
        ):
            return replace(self, values=("…",))
        return self

    def _may_name_a_patient(self, column: Column, value: str) -> bool:
        """A level, a limit, a month or a year describes a kind of patient. All else may be one."""
        is_limit = self.relation in ORDERINGS
        if column.kind in (Kind.YES_NO, Kind.CATEGORY, Kind.CONSTANT):
            return False
        if column.kind is Kind.NUMBER:
            is_distinctive = column.values.nunique() > column.values.count() / 2
            return not is_limit and is_distinctive and len(re.sub(r"\D", "", value)) > _CODE_DIGITS
        if column.kind is not Kind.DATE:
            return True
        period = self._period(value)
        if period.freqstr != "D":
            return False
        day = period.start_time
        is_someones = any((days == day).any() for days in possible_days(column.values))
        return not is_limit or (is_someones and not (day.is_month_start or day.is_month_end))

    def check(self, table: Table) -> tuple[np.ndarray, np.ndarray]:
        """For each row: whether it meets the rule, and whether it fails for being blank."""
        column = table[self.column]
        table.require_answers([column.name])
        if column.as_read and not self._names_levels_of(column):
            column = column.as_read
        is_blank = column.values.isna().to_numpy()
        if self.relation is Relation.BLANK:
            return is_blank, np.zeros_like(is_blank)
        if self.relation is Relation.KNOWN:
            return ~is_blank, is_blank
        if column.kind is Kind.DATE:
            matches, is_blank = self._match_days(column)
        elif column.kind is Kind.NUMBER or self.relation in ORDERINGS:
            matches = self._match_numbers(column)
        else:
            matches = column.values.isin([_level(column, v) for v in self.values]).to_numpy()
        if self.relation in _NEGATIONS:
            matches = ~matches
        return matches & ~is_blank, is_blank

    def _names_levels_of(self, column: Column) -> bool:
        """If not, it is about the numbers or levels from before they were cut or named."""
        if column.kind is Kind.NUMBER or self.relation in ORDERINGS:
            return False
        return set(map(fold, self.values)) <= set(map(fold, column.values.cat.categories))

    def _match_numbers(self, column: Column) -> np.ndarray:
        numbers = numbers_of(column)
        if numbers is None:
            raise InputError(
                f"{quote(column.name)} does not hold numbers, so {quote(str(self))} has no "
                f"meaning. Name the levels to keep, as in “{column.name} in a, b”."
            )
        for value in self.values:
            if not re.fullmatch(_NUMBER, plain(value)):
                raise InputError(
                    f"In the rule {quote(str(self))}, {quote(value)} is no number. Write one "
                    "such as 2.5, in the column's own unit, and give each rule by itself."
                )
        wanted = [float(plain(value)) for value in self.values]
        if self.relation in ORDERINGS:
            return ORDERINGS[self.relation](numbers, wanted[0]).to_numpy()
        return numbers.isin(wanted).to_numpy()

    def _match_days(self, column: Column) -> tuple[np.ndarray, np.ndarray]:
        """A year or a month stands for all its days: "<= 2020" takes in December."""
        periods = [self._period(value) for value in self.values]
        compare = ORDERINGS.get(self.relation, operator.eq)
        readings = possible_days(column.values)
        matches = [
            np.any([compare(days.dt.to_period(p.freq), p) for p in periods], axis=0)
            for days in readings
        ]
        if not np.array_equal(matches[0], matches[-1]):
            raise InputError(
                f"Nothing shows whether {quote(column.name)} gives the day or the month first, "
                f"and {quote(str(self))} depends on it. Save the dates as in 2021-03-31."
            )
        return matches[0], readings[0].isna().to_numpy()

    def _period(self, value: str) -> pd.Period:
        try:
            if re.fullmatch(r"[12]\d{3}(-\d\d?){0,2}", value):
                return pd.Period(value)
        except ValueError:
            pass
        raise InputError(
            f"In the rule {quote(str(self))}, write the date with the year first: 2021-03-31, "
            "2021-03 or 2021."
        )


@dataclass(frozen=True)
class Exclusion:
    """One step from the rows read to the rows analysed."""

    requirement: str  # what the rows that go on have in common
    failed: int
    blank: int = 0  # set aside too, as nothing shows whether they meet it
    column: str = ""  # that ``requirement`` begins with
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
        self, rule: Rule, meets: np.ndarray, is_blank: np.ndarray, *, is_criterion: bool = False
    ) -> "Selection":
        blank = int((self.kept & is_blank).sum())
        failed = int((self.kept & ~meets).sum()) - blank
        step = Exclusion(str(rule), failed, blank, rule.column, is_criterion)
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


def parse_rule(text: str, names: Sequence[str]) -> Rule:
    """``names`` are the table's columns: they tell where a name such as "Age >= 65" ends."""
    if len(text) > _LONGEST:
        raise InputError(f"A rule may have {_LONGEST:,} characters at most.")
    text = text.strip()
    splits = [(text[: sign.start()].strip(), sign) for sign in _RELATION.finditer(text)]
    if not splits:
        raise InputError(
            f"{quote(text)} is no rule. Write one such as “Age >= 5”, “sex = female”, "
            "“site in A, B” or “CRP is known”."
        )
    exact = {fold(name) for name in names}
    named = [split for split in splits if exact & {fold(split[0]), fold(_unquoted(split[0]))}]
    for written, sign in [*reversed(named), *splits]:
        if name := find_name(written, names) or find_name(_unquoted(written), names):
            relation = _SPELLINGS[sign[0].lower()]
            return Rule(name, relation, _values(text, relation, text[sign.end() :].strip()))
    raise InputError(
        f"The rule {quote(text)} names no column. The table has "
        f"{listing(map(quote, names), most=25)}."
    )


def numbers_of(column: Column) -> pd.Series | None:
    """Also of grades and identifiers that are written as numbers."""
    if column.kind is Kind.NUMBER:
        return column.values
    levels = column.values.cat.categories
    if not levels.astype("str").str.fullmatch(_NUMBER).all():
        return None
    numbers = np.append(levels.astype(float), np.nan)
    return pd.Series(numbers[column.values.cat.codes], column.values.index)


def _values(rule: str, relation: Relation, text: str) -> tuple[str, ...]:
    if relation in WITHOUT_VALUE:
        return ()
    if not text:
        raise InputError(f"The rule {quote(rule)} lacks a value after “{relation}”.")
    if relation not in WITH_LIST:
        return (_unquoted(text),)
    if re.fullmatch(r"\([^()]*\)|\[[^\[\]]*\]", text):
        text = text[1:-1]
    mark = "'" if text.startswith("'") else '"'
    cells = next(csv.reader([" ".join(text.split())], quotechar=mark, skipinitialspace=True))
    return tuple(cell.strip() for cell in cells) or ("",)


def _unquoted(text: str) -> str:
    quoted = _QUOTED.fullmatch(text)
    return quoted[quoted.lastindex or 0].replace('""', '"') if quoted else text


def _written(value: str) -> str:
    if re.search(r"[,\"'“`()\[\]]", value):
        return '"' + value.replace('"', '""') + '"'
    return value


def _level(column: Column, wanted: str) -> str:
    levels = column.values.cat.categories
    if wanted in levels:
        return wanted
    if column.kind is Kind.YES_NO and fold(wanted) in YES | NO:
        return "yes" if fold(wanted) in YES else "no"
    # Not ``find_name``, which would take "<65" for ">65".
    if level := next((level for level in levels if fold(level) == fold(wanted)), None):
        return str(level)
    message = f"{quote(column.name)} is never {quote(wanted)}."
    if column.kind in (Kind.YES_NO, Kind.CATEGORY):
        message += f" Its levels are {listing(map(quote, levels), most=25)}."
    raise InputError(message)
