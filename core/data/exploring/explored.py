"""A cohort's rows with every variable that can be described, in the units that the user gave."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from core.data.cohort import Cohort
from core.data.labels import readable_levels, titles_of
from core.data.options import Kind
from core.data.rules import Exclusion
from core.data.sizes import absurd_size
from core.data.table import Matched, Table, find_name
from core.messages.wording import quote, rounded

MOST_GROUPS = 30
_FEW_NUMBERS = 6  # up to this many different numbers are groups as they stand
_DESCRIBED_KINDS = (Kind.NUMBER, Kind.YES_NO, Kind.CATEGORY)


@dataclass(frozen=True, kw_only=True, eq=False)
class Explored:
    """``frame`` has the outcome, the predictors, and then the columns that are left out."""

    frame: pd.DataFrame
    rows: pd.Index  # the file's row number for each row of ``frame``
    patients: np.ndarray
    outcome: str
    predictors: tuple[str, ...]
    labels: Mapping[str, str]  # with units
    rows_read: int
    exclusions: tuple[Exclusion, ...]
    simulated: bool
    joins: tuple[Matched, ...] = ()
    follow_up: np.ndarray | None = None  # of each row, if the outcome is the status at its end

    @classmethod
    def of(cls, table: Table, cohort: Cohort) -> "Explored":
        predictors = [name for name in cohort.as_recorded if name in cohort.sources]
        columns = {cohort.y.name: cohort.y}
        for name in predictors:
            columns[name] = cohort.conversion(name).undo(cohort.as_recorded[name])
        labels = {name: cohort.label(name) for name in columns}
        for name in _described(table):
            if name not in columns:
                columns[name] = table[name].values.loc[cohort.X.index]
        return replace(
            cls.of_outcome(cohort),
            frame=readable_frame(columns),
            predictors=tuple(predictors),
            labels=titles_of(table.columns) | labels,
            joins=table.joins,
        )

    @classmethod
    def of_outcome(cls, cohort: Cohort) -> "Explored":
        """Without any other variable."""
        return cls(
            frame=readable_frame({cohort.y.name: cohort.y}),
            rows=cohort.X.index,
            patients=cohort.patients,
            outcome=cohort.y.name,
            predictors=(),
            labels={cohort.y.name: cohort.label(cohort.y.name)},
            rows_read=cohort.rows_read,
            exclusions=cohort.exclusions,
            simulated=cohort.simulated,
            follow_up=cohort.follow_up,
        )

    @classmethod
    def whole(cls, table: Table, outcome: str) -> "Explored | None":
        """All the rows of a table that gives no cohort yet. None if it has nothing to describe."""
        names = _described(table)
        if not names:
            return None
        outcome = find_name(outcome, names) or names[-1]
        return cls(
            frame=readable_frame({name: table[name].values for name in [outcome, *names]}),
            rows=table.index,
            patients=np.arange(len(table)),
            outcome=outcome,
            predictors=tuple(name for name in names if name != outcome),
            labels=titles_of(table.columns),
            rows_read=len(table),
            exclusions=(),
            simulated=table.simulated,
            joins=table.joins,
        )

    def caveat(self, *shown: str) -> str:
        """What to know of a view of these variables."""
        if self.follow_up is None or self.outcome not in shown:
            return ""
        return (
            f"{quote(self.labels[self.outcome])} is as it was when each patient's follow-up ended, "
            "however soon, so its shares are not risks. The curves allow for that."
        )

    def is_number(self, name: str) -> bool:
        return bool(self.frame[name].dtype == float)

    def groupings(self) -> list[str]:
        """The variables that the rows can be grouped by."""
        return [
            name
            for name, values in self.frame.items()
            if name == self.outcome
            or self.is_number(name)
            or 2 <= len(values.cat.categories) <= MOST_GROUPS
        ]

    def groups(self, name: str) -> pd.Series:
        """Its levels, or the thirds of a number."""
        values = self.frame[name]
        return as_groups(values) if self.is_number(name) else values.cat.remove_unused_categories()


def as_groups(numbers: pd.Series, most: int = _FEW_NUMBERS) -> pd.Series:
    if numbers.nunique() <= most:
        return numbers.astype("category").cat.rename_categories(lambda value: rounded(value, 12))
    below_largest = numbers[numbers < numbers.max()].max()
    ends = np.unique(
        numbers.quantile([1 / 3, 2 / 3], interpolation="lower").clip(upper=below_largest)
    )
    shown = [rounded(end, 6) for end in ends]
    names = [f"up to {shown[0]}", f"over {shown[-1]}"]
    if len(ends) == 2:
        names.insert(1, f"over {shown[0]}, up to {shown[1]}")
    return pd.cut(numbers, [-np.inf, *ends, np.inf], labels=names)


def _described(table: Table) -> list[str]:
    described = (column for column in table.columns if column.kind in _DESCRIBED_KINDS)
    return [column.name for column in described if not absurd_size(column)]


def readable_frame(columns: Mapping[str, pd.Series]) -> pd.DataFrame:
    def shown(values: pd.Series) -> pd.Series:
        if not isinstance(values.dtype, pd.CategoricalDtype):
            return values
        return values.cat.rename_categories(readable_levels(values.cat.categories))

    return pd.DataFrame({name: shown(own).array for name, own in columns.items()}, copy=False)
