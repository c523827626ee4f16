"""Held-out quality against the number of predictors, and which ones the folds pick."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np
import pandas as pd

from core.data import Cohort
from core.data.words import find_name
from core.evaluation.estimate import Z
from core.evaluation.evaluate import Entry, evaluate
from core.evaluation.held_out import BASE_RATE, MODEL, HeldOut
from core.evaluation.splits import Splits
from core.execution.runner import Runner
from core.learners.base import Learner
from core.messages.errors import InputError
from core.messages.wording import listing, quote

_SIZES = (1, 2, 3, 4, 5, 6, 8, 10, 15, 20)


def sizes_to_try(learner: Learner, cohort: Cohort) -> list[int]:
    fewest = max(len(learner.kept_first), 1)
    sizes = {*_SIZES, fewest, learner.keep}
    return sorted(size for size in sizes if fewest <= size < cohort.X.shape[1])


def always_kept(wanted: Iterable[str], cohort: Cohort) -> tuple[str, ...]:
    """The predictors that the user named, as the cohort spells them."""
    found = {name: find_name(name, list(cohort.X)) or "" for name in wanted}
    if unknown := [name for name, own in found.items() if not own]:
        raise InputError(
            f"A short form cannot always keep {listing(map(quote, unknown))}: only a predictor can "
            "be kept. Check the name, and the column's role."
        )
    return tuple(dict.fromkeys(found.values()))


@dataclass(frozen=True, eq=False)
class SizeCurve:
    """In ``held_out`` each short form goes by its size, and ``MODEL`` has all the predictors."""

    held_out: HeldOut
    sizes: list[int]

    @classmethod
    def of(
        cls, learner: Learner, cohort: Cohort, splits: Splits, runner: Runner, base_rate: Entry
    ) -> Self:
        sizes = sizes_to_try(learner, cohort)
        entries = {str(size): Entry(str(size), learner.given(keep=size)) for size in sizes}
        entries[MODEL] = Entry("All", learner.given(keep=0), is_optional=True)
        entries[BASE_RATE] = base_rate
        return cls(evaluate(entries, cohort, splits.first_repeat, runner), sizes)

    @property
    def enough(self) -> int | None:
        """The smallest size that beats the base rate, within one standard error of the best."""
        held_out = self.held_out
        best = min(
            held_out.labels, key=lambda key: held_out.score(key, held_out.outcome.loss).value or 0
        )
        for size in self.sizes:
            gap = held_out.difference(str(size), best)
            error = ((gap.high or 0) - (gap.low or 0)) / (2 * Z)
            if (gap.value or 0) <= error and held_out.beats(str(size), BASE_RATE):
                return size
        return None


@dataclass(frozen=True, eq=False)
class Picks:
    """The order in which predictors are picked. A smaller form takes the first few."""

    on_all_rows: list[str]
    by_fold: list[list[str]]

    @classmethod
    def of(cls, learner: Learner, cohort: Cohort, splits: Splits, runner: Runner) -> Self:
        most = max(sizes_to_try(learner, cohort))
        rows = [np.arange(len(cohort.y)), *(train for _, train, _ in splits.plan)]
        X, y, groups, pick = cohort.X, cohort.response, cohort.groups, learner.given().pick
        tasks = [partial(pick, X.iloc[own], y.take(own), groups[own], most) for own in rows]
        on_all_rows, *by_fold = runner.run(tasks, "Picking predictors in each fold")
        return cls(on_all_rows, by_fold)

    def shares(self, size: int) -> pd.Series:
        """The share of the folds that picked each: first those that all rows pick, in order."""
        times = pd.Series([name for order in self.by_fold for name in order[:size]]).value_counts()
        names = list(dict.fromkeys([*self.on_all_rows[:size], *times.index]))
        return times.reindex(names, fill_value=0) / len(self.by_fold)
