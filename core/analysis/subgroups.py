"""Parts of a cohort, in each of which a result is looked at."""

import numpy as np

from core.data import Cohort
from core.data.labels import readable_levels
from core.data.sexes import sexes_behind
from core.data.words import loose
from core.evaluation.held_out import HeldOut
from core.evaluation.splits import NOT_KNOWN
from core.messages.wording import rounded
from core.views.blocks import Choice

_FIRST_SUBGROUPS = ("sex", "gender", "female", "male", "age")
_MOST_NUMBERS_AS_LEVELS = 5


def subgroup_choice(cohort: Cohort) -> Choice:
    return Choice("Split by", list(cohort.X), first_subgroup(cohort), cohort.label)


def first_subgroup(cohort: Cohort) -> str:
    """One that a reader expects, if it varies."""
    usual = (name for wanted in _FIRST_SUBGROUPS for name in cohort.X if loose(name) == wanted)
    varying = (name for name in [*usual, *cohort.X] if cohort.X[name].nunique() > 1)
    return str(next(varying, cohort.X.columns[0]))


def subgroups(held_out: HeldOut, cohort: Cohort, name: str) -> dict[str, np.ndarray]:
    """Title -> rows: a column's levels, or its thirds."""
    values = cohort.conversion(name).undo(cohort.X[name].loc[held_out.rows])
    groups, is_known = {}, values.notna().to_numpy()
    if values.dtype == float and values.nunique() > _MOST_NUMBERS_AS_LEVELS:
        third = np.digitize(values, np.unique(values.quantile([1 / 3, 2 / 3])), right=True)
        for at in np.unique(third[is_known]):
            rows = (third == at) & is_known
            groups[f"{rounded(values[rows].min())} to {rounded(values[rows].max())}"] = rows
    else:
        levels = values.dropna().sort_values().unique()
        titles = {} if values.dtype == float else readable_levels(levels) | sexes_behind(name)
        for level in levels:
            title = titles.get(level) or rounded(level)
            groups[title] = (values == level).to_numpy()
    if not is_known.all():
        groups[f"({NOT_KNOWN})"] = ~is_known
    return groups
