"""Which rows are held out when. It never depends on the predictors or on the model."""

from dataclasses import dataclass, field, replace
from enum import Enum, auto
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from core.data import Cohort
from core.data.cohort import FEWEST_PATIENTS
from core.data.folds import FOLDS, assign_folds, check_enough, repeats_for
from core.messages.errors import InputError
from core.messages.wording import quote

NEVER = -1  # the fold of a row that is only learned from
MOST_LEVELS = 30
NOT_KNOWN = "not known"


class Way(Enum):
    FOLDS = auto()
    LEVELS = auto()  # each level of a column in turn
    RULE = auto()  # the rows that meet a rule
    EXTERNAL = auto()  # another file


@dataclass(frozen=True)
class Scheme:
    way: Way = Way.FOLDS
    by: str = ""  # the column's label, or the rule
    levels: tuple[str, ...] = ()  # one for each fold
    is_against_training: bool = False  # the base rate is not that of these patients
    is_shifted: bool = False  # and is the one that a form was shifted to


@dataclass(frozen=True, eq=False)
class Splits:
    folds: np.ndarray  # (repeats, rows): the fold in which each row is held out
    groups: np.ndarray  # no row is learned from while another of its group is held out
    seed: int
    scheme: Scheme = field(default_factory=Scheme)

    @classmethod
    def stratified(cls, cohort: Cohort, seed: int) -> Self:
        check_enough(cohort.outcome, cohort.response, cohort.groups)
        strata = cohort.outcome.strata(cohort.response)
        repeats = range(repeats_for(len(strata)))
        folds = np.array([assign_folds(strata, cohort.groups, seed=seed + r) for r in repeats])
        return cls(folds, cohort.groups, seed)

    @classmethod
    def by_level(cls, cohort: Cohort, values: pd.Series, seed: int) -> Self:
        """``values`` has one for each of the cohort's rows. Its blanks are a level of their own."""
        label = cohort.label(values.name, unit=False)
        if not 2 <= values.nunique() <= MOST_LEVELS:
            raise InputError(
                f"To be held out in turn, {quote(values.name)} needs from 2 to {MOST_LEVELS} "
                f"levels among the rows used, and it has {values.nunique():,}. Choose another "
                "column, or hold out by a rule."
            )
        folds, levels = pd.factorize(values, sort=True)
        names = [f"{level:.12g}" if values.dtype == float else str(level) for level in levels]
        if values.isna().any():
            folds[values.isna()] = len(names)
            names.append(NOT_KNOWN)
        splits = cls(folds[None], cohort.groups, seed, Scheme(Way.LEVELS, label, tuple(names)))
        for name, (_, train, _) in zip(names, splits.plan, strict=True):
            _check_training(cohort, train, f"With {quote(values.name)} {quote(name)} held out")
        return splits

    @classmethod
    def by_rule(cls, cohort: Cohort, meets: np.ndarray, rule: str, seed: int) -> Self:
        if (tested := len(np.unique(cohort.patients[meets]))) < FEWEST_PATIENTS:
            raise InputError(
                f"The rule {quote(rule)} holds out too few patients ({tested}) to test on. It "
                f"takes {FEWEST_PATIENTS}."
            )
        if _are_alike(cohort, np.flatnonzero(meets)):
            raise InputError(
                f"The patients that the rule {quote(rule)} holds out are {cohort.outcome.alike}. "
                "Choose another rule."
            )
        if why := _why_not_judged(cohort, np.flatnonzero(meets)):
            raise InputError(
                f"The patients that the rule {quote(rule)} holds out cannot be judged, as {why}. "
                "Choose another rule."
            )
        splits = cls(np.where(meets, 0, NEVER)[None], cohort.groups, seed, Scheme(Way.RULE, rule))
        _check_training(
            cohort, splits.plan[0][1], f"With the rows that meet {quote(rule)} held out"
        )
        return splits

    @cached_property
    def plan(self) -> list[tuple[int, np.ndarray, np.ndarray]]:
        """For each fit: its repeat, its training rows and its held-out rows."""
        plan = []
        for repeat, assigned in enumerate(self.folds):
            for fold in np.unique(assigned[assigned != NEVER]):
                test = np.flatnonzero(assigned == fold)
                plan.append(
                    (repeat, np.flatnonzero(~np.isin(self.groups, self.groups[test])), test)
                )
        return plan

    @property
    def tested(self) -> np.ndarray:
        return np.flatnonzero(self.folds[0] != NEVER)

    @property
    def first_repeat(self) -> Self:
        return replace(self, folds=self.folds[:1])

    @property
    def straddling(self) -> int:
        """The groups with rows on both sides of a split, whose other rows are not learned from."""
        return int((pd.Series(self.folds[0]).groupby(self.groups).nunique() > 1).sum())


def _check_training(cohort: Cohort, train: np.ndarray, when: str) -> None:
    patients, outcome = len(np.unique(cohort.groups[train])), cohort.outcome
    if (
        patients < FEWEST_PATIENTS
        or np.bincount(outcome.strata(cohort.response.take(train))).max() < FOLDS
    ):
        raise InputError(
            f"{when}, too few patients ({patients}) are left to learn from. It takes at least "
            f"{FEWEST_PATIENTS}{outcome.enough}."
        )
    if _are_alike(cohort, train):
        raise InputError(f"{when}, the patients left to learn from are {outcome.alike}.")
    if why := _why_not_judged(cohort, train):
        raise InputError(f"{when}, the risk cannot be learned from the others, as {why}.")


def _are_alike(cohort: Cohort, rows: np.ndarray) -> bool:
    observed = cohort.outcome.observed(cohort.targets)
    return len(np.unique(observed[rows])) < 2


def _why_not_judged(cohort: Cohort, rows: np.ndarray) -> str:
    return cohort.outcome.why_not_judged(cohort.targets[rows])
