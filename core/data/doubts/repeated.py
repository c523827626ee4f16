"""Rows that may be one patient's, and columns that may be the outcome measured again."""

import numpy as np
import pandas as pd

from core.data.cohort import Cohort
from core.data.doubts.doubt import Answer, Doubt
from core.data.options import Kind
from core.data.patients import links, patient_columns
from core.data.table import Table
from core.messages.wording import quote

_FEWEST_ROWS = 8
_AGREES = 0.5  # Lin's concordance, which takes the same scale as well as correlation


def possible_patients(table: Table, cohort: Cohort) -> list[Doubt]:
    """Also of columns that are left out, since the folds depend on the answer."""
    patients = pd.Series(cohort.patients, cohort.y.index)
    doubts = []
    for name in patient_columns(table).doubtful:
        values = table[name].values
        codes = pd.Series(links(values), values.index).loc[patients.index].to_numpy()
        rows, distinct = int((codes >= 0).sum()), len(np.unique(codes[codes >= 0]))
        already_joined = rows - patients[codes >= 0].nunique()
        if name != cohort.y.name and already_joined < (rows - distinct) / 2:
            text = (
                f"{quote(name)} has {distinct:,} values in {rows:,} rows. Are the rows with the "
                "same value one patient's?"
            )
            yes = Answer.of_kind("yes, one patient's", name, Kind.IDENTIFIER)
            doubts.append(Doubt(name, text, (yes, Answer.of_kind("no", name, table[name].kind))))
    return doubts


def possible_replicates(X: pd.DataFrame, y: pd.Series) -> list[Doubt]:
    """Of an outcome that is a number."""
    doubts = []
    for name, values in X.select_dtypes(float).items():
        is_known = values.notna().to_numpy()
        own, outcome = values.to_numpy()[is_known], y.to_numpy()[is_known]
        if len(own) < _FEWEST_ROWS:
            continue
        by_chance = own.var() + outcome.var() + (own.mean() - outcome.mean()) ** 2
        is_level = abs(own.mean() - outcome.mean()) < outcome.std() / 2
        if is_level and np.mean((own - outcome) ** 2) < (1 - _AGREES) * by_chance:
            text = (
                f"{quote(name)} is so close to {quote(str(y.name))} that it may be another "
                "measurement of it."
            )
            doubts.append(Doubt.of_hindsight(name, text, "before the result"))
    return doubts
