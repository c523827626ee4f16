"""A rule about one column, such as "Age (years) >= 5": a short way to write a formula."""

import csv
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np
import pandas as pd

from core.data.cells.dates import possible_days
from core.data.deriving import parts_of, worked_out
from core.data.formulas.formula import Formula, as_name, as_text
from core.data.options import Kind
from core.data.patients import patient_columns
from core.data.table import Column, Table, find_name
from core.data.words import NO, YES, fold, plain
from core.messages.errors import InputError
from core.messages.wording import listing, quote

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


ORDERINGS = Relation.AT_LEAST, Relation.OVER, Relation.AT_MOST, Relation.UNDER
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

    @property
    def columns(self) -> tuple[str, ...]:
        return (self.column,)

    def renamed(self, names: Mapping[str, str]) -> "Rule":
        return replace(self, column=names.get(self.column, self.column))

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
        meets, is_blank = rows_meeting(Formula.parse(self.formula(table)), table)
        return meets, ~meets if self.relation is Relation.KNOWN else is_blank

    def formula(self, table: Table) -> str:
        column = table[self.column]
        table.require_answers([column.name])
        name = as_name(column.name)
        if column.as_read and not self._names_levels_of(column):
            column = column.as_read
        if self.relation in WITHOUT_VALUE:
            return "not " * (self.relation is Relation.KNOWN) + f"blank({name})"
        if column.kind is Kind.DATE:
            among = " or ".join(self._of_days(name, self._period(value)) for value in self.values)
        elif self.relation in ORDERINGS:
            among = f"{name} {self.relation} {self._numbers(column)[0]}"
        elif column.kind is Kind.NUMBER:
            among = f"{name} in ({', '.join(self._numbers(column))})"
        else:
            among = f"{name} in ({', '.join(as_text(_level(column, v)) for v in self.values)})"
        return f"not ({among})" if self.relation in _NEGATIONS else among

    def _numbers(self, column: Column) -> list[str]:
        if numbers_of(column) is None:
            raise InputError(
                f"{quote(column.name)} does not hold numbers, so {quote(str(self))} has no "
                f"meaning. Name the levels to keep, as in “{column.name} in a, b”."
            )
        for value in self.values:
            if not re.fullmatch(_NUMBER, plain(value), re.ASCII):
                raise InputError(
                    f"In the rule {quote(str(self))}, {quote(value)} is not a number. Write one "
                    "such as 2.5, in the column's own unit."
                )
        return list(map(plain, self.values))

    def _of_days(self, name: str, period: pd.Period) -> str:
        """A year or a month stands for all its days: "<= 2020" takes in December."""
        first, last = period.start_time.date(), period.end_time.date()
        if self.relation not in ORDERINGS:
            return f"{first} <= {name} <= {last}"
        is_of_first = self.relation in (Relation.AT_LEAST, Relation.UNDER)
        return f"{name} {self.relation} {first if is_of_first else last}"

    def _names_levels_of(self, column: Column) -> bool:
        """If not, it is about the numbers or levels from before they were cut or named."""
        if column.kind is Kind.NUMBER or self.relation in ORDERINGS:
            return False
        return set(map(fold, self.values)) <= set(map(fold, column.values.cat.categories))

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


def parse_condition(text: str, names: Sequence[str]) -> Rule:
    """``names`` are the table's columns: they tell where a name such as "Age >= 65" ends."""
    text = text.strip()
    splits = [(text[: sign.start()].strip(), sign) for sign in _RELATION.finditer(text)]
    if not splits:
        raise InputError(
            f"{quote(text)} is not a rule. Write one such as “Age >= 5”, “sex = female”, "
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


def rows_meeting(formula: Formula, table: Table) -> tuple[np.ndarray, np.ndarray]:
    """For each row: whether the formula is true, and whether it is blank."""
    table.require_answers(formula.names)
    result = worked_out(formula, parts_of(table, formula), table)
    if result.kind is not Kind.YES_NO:
        raise InputError(f"{quote(formula.text)} is not a rule, since it is not yes or no.")
    codes = pd.Categorical(result.values).codes
    return codes == 1, codes < 0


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
