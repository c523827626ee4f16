"""Whether a value was recorded: kept from the models, unless the researcher says otherwise."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from core.data.cohort import AnyCohort, Cohort
from core.data.exploring.explored import as_groups
from core.data.table import find_name
from core.execution.deferred import scipy
from core.messages.errors import InputError
from core.messages.notes import Note, Topic
from core.messages.wording import listing, percent, quote

_NOTABLE_GAP = 0.15
_FALSE_ALARMS = 0.01  # in a table whose blanks are all chance


def was_recorded(values: pd.Series) -> pd.Series:
    """A yes-no predictor that says whether each value is there."""
    flags = pd.Categorical.from_codes(values.notna().astype(int), pd.Index(["no", "yes"]))
    return pd.Series(flags, values.index, name=f"{values.name} recorded")


def with_informative_blanks(cohort: AnyCohort, names: Iterable[str]) -> AnyCohort:
    """Add ``was_recorded`` for each of these columns."""
    X, flags = cohort.X, {}
    for wanted in names:
        name = find_name(wanted, cohort.X)
        if name is None:
            raise InputError(f"The blanks of {quote(wanted)} cannot count: it is not a predictor.")
        flag = was_recorded(cohort.X[name])
        if flag.name in cohort.X:
            raise InputError(f"The table already has a column {quote(flag.name)}.")
        if flag.nunique() > 1:
            X = X.assign(**{flag.name: flag})
            flags[flag.name] = name
    if not flags:
        return cohort
    note = (
        f"As chosen, the models may use whether {listing(map(quote, flags.values()))} was "
        "recorded. That holds only where tests are ordered as they were here."
    )
    return replace(
        cohort, X=X, recorded_flags=flags, notes=(*cohort.notes, Note(Topic.MISSING, note))
    )


def notes_on_blanks(cohort: Cohort) -> list[Note]:
    """On the predictors whose blanks go with the outcome."""
    is_number = cohort.y.dtype == float
    groups = as_groups(cohort.y) if is_number else cohort.y
    classes = pd.get_dummies(groups.cat.remove_unused_categories(), dtype=np.float32)
    blanks = classes.to_numpy().T @ cohort.X.isna().to_numpy(np.float32)
    sizes = classes.sum().astype(float)
    by_class = pd.DataFrame(blanks, classes.columns, cohort.X.columns, float).div(sizes, axis=0)
    notes = []
    for name in by_class.columns[by_class.max() - by_class.min() >= _NOTABLE_GAP]:
        shares = by_class[name]
        chance = scipy.stats.chi2_contingency([shares * sizes, (1 - shares) * sizes]).pvalue
        is_telling = chance < _FALSE_ALARMS / by_class.any().sum()
        if is_telling and name not in cohort.recorded_flags.values():
            most, least = shares.idxmax(), shares.idxmin()
            if is_number:
                most, least = f"rows where {quote(cohort.y.name)} is {most}", f"those {least}"
            else:
                most, least = f"class {quote(most)}", quote(least)
            text = (
                f"{quote(name)} is blank in {percent(shares.max())} of the {most}, but in "
                f"{percent(shares.min())} of {least}. The default models do not use that, "
                "since another clinic may order it differently."
            )
            notes.append(Note(Topic.MISSING, text))
    return notes
