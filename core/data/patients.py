"""Which columns tell whose row it is. Rows of one patient agree in age, sex and much else."""

import re
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd
from scipy.special import bdtr

from core.data.cells.names import (
    names_a_patient,
    names_an_age,
    names_an_identifier,
    names_something_shared,
)
from core.data.options import Kind
from core.data.quantities.terms import PERSON
from core.data.quantities.vocabulary import analytes, recognise
from core.data.sizes import absurd_size
from core.data.table import Column, Table

FEWEST_PATIENTS = 10
_MOST_ROWS_EACH = 50  # on average, unless the age too shows that they are one patient's
_MOST_PAIRS, _MOST_WITNESSES = 1000, 60
_BY_CHANCE, _CLEAR = 1e-5, 5  # a probability, and standard errors
_NOBODY = re.compile(r"0+|-\d+|9{2,}")


@dataclass(frozen=True)
class PatientColumns:
    found: dict[str, str]  # column -> why
    doubtful: tuple[str, ...]
    families: tuple[str, ...]  # identifiers of a few patients together

    def __contains__(self, name: str) -> bool:
        return name in self.found or name in self.doubtful


class _Verdict(Enum):
    PATIENT = auto()
    DOUBTFUL = auto()
    SHARED = auto()  # by people of other ages or sexes
    NO_SIGN = auto()


_KNOWN: WeakKeyDictionary[Table, PatientColumns] = WeakKeyDictionary()


def patient_columns(table: Table) -> PatientColumns:
    """The outcome is a column like any other here, so the answer holds for every study."""
    if table not in _KNOWN:
        _KNOWN[table] = _search(table)
    return _KNOWN[table]


def links(values: pd.Series) -> np.ndarray:
    """A number for each value, and -1 where a row is blank or has a placeholder for nobody."""
    codes, distinct = values.factorize()
    sizes = np.bincount(codes[codes >= 0])
    if len(sizes) < 3 or sizes.max() <= 10 * (usual := np.median(sizes)):
        return codes
    commonest = distinct[sizes.argmax()]
    written = f"{commonest:.0f}" if isinstance(commonest, float) else str(commonest)
    is_of_most = sizes.max() > sizes.sum() / 2 and usual <= 5
    if is_of_most or _NOBODY.fullmatch(written):
        return np.where(codes == sizes.argmax(), -1, codes)
    return codes


def _search(table: Table) -> PatientColumns:
    witnesses = _Witnesses(table)
    labels = [_Labels(column) for column in table.columns if _may_label(column)]
    labels = [each for each in labels if FEWEST_PATIENTS <= each.distinct < each.rows]
    # All that repeat: were only one chosen, a doubled sample number could displace the patient's.
    identifiers = {each.column.name: each.distinct for each in labels if each.is_identifier}
    found, doubtful, families = {}, [], []
    for each in labels:
        name = each.column.name
        verdict = _judge(each, witnesses, identifiers)
        is_declared = names_a_patient(name) or each.column.options.kind is Kind.IDENTIFIER
        is_shared = verdict is _Verdict.SHARED and not is_declared
        if name in identifiers and (not is_shared or names_an_identifier(name)):
            found[name] = "an identifier that repeats"
            families += [name] * is_shared
        elif verdict is _Verdict.PATIENT:
            found[name] = "rows that share it agree in other columns"
        elif verdict is _Verdict.DOUBTFUL and not each.column.options.kind:
            doubtful.append(name)
    if families == list(found) and any(map(_tells_rows_apart, table.columns)):
        return PatientColumns({}, tuple(doubtful), tuple(families))
    return PatientColumns(found, tuple(doubtful), ())


def _tells_rows_apart(column: Column) -> bool:
    return column.kind is Kind.IDENTIFIER and column.values.is_unique


def _may_label(column: Column) -> bool:
    if column.kind is not Kind.NUMBER:
        return column.kind in (Kind.IDENTIFIER, Kind.CATEGORY, Kind.TEXT) and not column.part_of
    if (
        column.unit
        or absurd_size(column)
        or (np.nan_to_num(column.values.to_numpy()[:1000]) % 1).any()
    ):
        return False
    return not (names_an_age(column.name) or analytes(column.name))


class _Labels:
    """A column's values, taken as the names of sets of rows."""

    def __init__(self, column: Column) -> None:
        self.column, self.codes = column, links(column.values)
        self.sizes = np.bincount(self.codes[self.codes >= 0])
        self.rows, self.distinct = int(self.sizes.sum()), len(self.sizes.nonzero()[0])

    @property
    def has_few_rows_each(self) -> bool:
        return bool(self.rows <= _MOST_ROWS_EACH * self.distinct)

    @property
    def is_identifier(self) -> bool:
        """A hospital's identifier repeats too, but is named so or has too few values."""
        is_shared = names_something_shared(self.column.name)
        return self.column.kind is Kind.IDENTIFIER and self.has_few_rows_each and not is_shared

    @property
    def is_in_runs(self) -> bool:
        """Whether each value's rows stand together, and most have company."""
        runs = np.count_nonzero(np.diff(self.codes[self.codes >= 0])) + 1
        return bool(runs == self.distinct and self.rows >= 2 * runs)

    @property
    def may_be_amounts(self) -> bool:
        """Numbers that are handed out leave few gaps, rise down the table, or are long."""
        if self.column.kind is not Kind.NUMBER:
            return False
        numbers = pd.unique(self.column.values.to_numpy()[self.codes >= 0])
        if (numbers % 5 == 0).mean() > 0.6:
            return True
        is_dense = np.ptp(numbers) < 1.25 * len(numbers)
        is_long = numbers.min() >= 10_000 and numbers.max() < 10 * numbers.min()
        return not (is_dense or is_long or (np.diff(numbers) > 0).all())

    def pairs(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Pairs of rows, as (2, pairs): with one value, with any two, and with the next value."""
        random = np.random.default_rng(0)
        repeated = random.permutation(np.flatnonzero(self.sizes > 1))
        enough = np.searchsorted(np.cumsum(self.sizes[repeated] - 1), 20 * _MOST_PAIRS) + 1
        is_taken = np.isin(self.codes, repeated[: min(enough, _MOST_PAIRS)], kind="table")
        rows = random.permutation(np.flatnonzero(is_taken))
        rows = rows[np.argsort(_numbers(self.column)[rows], kind="stable")]
        adjacent = np.array([rows[:-1], rows[1:]])
        is_same = self.codes[adjacent[0]] == self.codes[adjacent[1]]
        same = random.permutation(adjacent[:, is_same], axis=1)[:, :_MOST_PAIRS]
        any_two = random.choice(np.flatnonzero(self.codes >= 0), (2, _MOST_PAIRS))
        is_apart = self.codes[any_two[0]] != self.codes[any_two[1]]
        return same, any_two[:, is_apart], adjacent[:, ~is_same]


class _Witnesses:
    """The columns in which rows are compared, with age and sex first."""

    def __init__(self, table: Table) -> None:
        usable = [c for c in table.columns if c.kind not in (Kind.EMPTY, Kind.CONSTANT)]
        usable = [column for column in usable if not absurd_size(column)]
        terms = recognise(PERSON, [column.name for column in usable])
        ages = [c.name for c in usable if names_an_age(c.name) or terms.get(c.name) == "age"]
        personal = {*ages, *terms}
        self.columns = sorted(usable, key=lambda c: c.name not in personal)[:_MOST_WITNESSES]
        self.names = pd.Index([column.name for column in self.columns])
        self.is_age, self.is_personal = self.names.isin(ages), self.names.isin(personal)
        self.is_number = np.array([column.kind is Kind.NUMBER for column in self.columns])

    @cached_property
    def values(self) -> np.ndarray:
        return np.array([_numbers(column) for column in self.columns])

    def gaps(self, pairs: np.ndarray) -> np.ma.MaskedArray:
        """(columns, pairs): how far apart the two rows are. Two levels are 1 apart."""
        gaps = np.abs(self.values[:, pairs[0]] - self.values[:, pairs[1]])
        return np.ma.masked_invalid(np.where(self.is_number[:, None], gaps, np.sign(gaps)))


def _numbers(column: Column) -> np.ndarray:
    if column.values.dtype == float:
        return column.values.to_numpy()
    codes = column.values.cat.codes.to_numpy()
    return np.where(codes < 0, np.nan, codes)


def _judge(labels: _Labels, witnesses: _Witnesses, identifiers: dict[str, int]) -> _Verdict:
    name, may_be_amounts = labels.column.name, labels.may_be_amounts
    is_seldom = may_be_amounts and labels.rows < 1.5 * labels.distinct
    if is_seldom or np.count_nonzero(labels.sizes > 1) < 2:
        return _Verdict.NO_SIGN
    same, any_two, next_value = map(witnesses.gaps, labels.pairs())
    pairs, usual = same.count(axis=1), any_two.mean(axis=1)
    likeness = (1 - same.mean(axis=1) / usual).filled(np.nan)  # 0 by chance, and 1 if all agree
    if (witnesses.is_personal & (pairs >= FEWEST_PATIENTS) & (likeness < 0.5)).any():
        return _Verdict.SHARED

    # What merely rises or falls with a number, as age does with a birth year, shows nothing.
    follows = (next_value.mean(axis=1) < usual / 2).filled(False)
    follows &= labels.column.kind is Kind.NUMBER
    counts = (witnesses.names != name) & ~np.isnan(likeness) & ~follows
    differ, chance = (same > 0).sum(axis=1).filled(0), (any_two > 0).mean(axis=1).filled(0)
    agrees = counts & (differ <= 0.1 * chance * pairs)
    agrees[agrees] = bdtr(differ[agrees], pairs[agrees], chance[agrees]) < _BY_CHANCE

    is_usual = labels.has_few_rows_each and not names_something_shared(name)
    is_twin = any(
        labels.distinct <= 1.1 * identifiers.get(other, 0) for other in witnesses.names[agrees]
    )
    is_most = agrees.sum() >= max(3, (len(agrees) - 1) / 2)
    by_age = (agrees & witnesses.is_age & witnesses.is_number).any()
    is_plain = by_age or (is_usual and (is_twin or is_most or agrees[witnesses.is_personal].any()))
    if may_be_amounts:
        are_copies = (differ <= 0.1 * pairs).all()
        is_hinted = is_plain or (is_usual and agrees.sum() + labels.is_in_runs >= 2)
        return _Verdict.DOUBTFUL if is_hinted and not are_copies else _Verdict.NO_SIGN
    if is_plain or not is_usual:
        return _Verdict.PATIENT if is_plain else _Verdict.NO_SIGN

    errors = (likeness * usual * np.sqrt(pairs) / any_two.std(axis=1)).filled(0)
    alike = np.flatnonzero(agrees | (counts & (likeness > 0.3) & (errors > _CLEAR)))
    is_of_age = (follows & witnesses.is_age).any() and not agrees.any()
    if is_of_age or any(_is_cut_from(labels, witnesses.columns[at]) for at in alike):
        return _Verdict.NO_SIGN
    hints = len(alike) > 0, labels.is_in_runs, labels.distinct >= 2 * FEWEST_PATIENTS
    return _Verdict.DOUBTFUL if hints.count(True) >= 2 else _Verdict.NO_SIGN


def _is_cut_from(labels: _Labels, witness: Column) -> bool:
    """Whether the values are bands of the witness, as age groups are of age."""
    if witness.kind is not Kind.NUMBER:
        return False
    bands = witness.values.groupby(labels.codes).agg(["min", "max"]).sort_values("min")
    are_apart = (bands["max"] < bands["min"].shift(-1)).mean() > 0.8
    return bool(are_apart and (bands["min"] < bands["max"]).mean() > 0.5)
