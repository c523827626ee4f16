"""Predictors that all but give a class away, as those recorded after the outcome do."""

import numpy as np
import pandas as pd

from core.data.cells.names import subject_of
from core.data.doubts.doubt import Doubt
from core.data.exploring.leaks import SEPARATES, separation
from core.data.frames import cross_counts
from core.execution.deferred import scipy
from core.messages.wording import count, quote

_NEXT_TO_NONE = 0.05  # of the exceptions that the classes' shares would give
_BY_CHANCE = 1e-7
_BY_CHANCE_IF_NAMESAKES = 0.05
_OF_ITS_CLASS = 0.25  # a rarer sign, however sure, gives little away
_ROWS_FOR_A_LEVEL = 10


def giveaways(X: pd.DataFrame, y: pd.Series) -> list[Doubt]:
    findings = {name: _finding(values, y) for name, values in X.items()}
    return [Doubt.of_hindsight(name, text) for name, text in findings.items() if text]


def _finding(values: pd.Series, y: pd.Series) -> str:
    name, outcome = quote(str(values.name)), quote(str(y.name))
    is_number, levels = values.dtype == float, values.astype("category")
    counts = cross_counts(levels, y)
    # Many levels separate few rows by chance.
    can_tell = is_number or counts.sum() >= _ROWS_FOR_A_LEVEL * len(counts)
    if can_tell and (auc := separation(counts, is_ordered=is_number)) >= SEPARATES:
        return f"{name} alone almost gives {outcome} away (AUC {auc:.2f})."

    is_namesake = subject_of(str(values.name)) == subject_of(str(y.name)) != []
    chance = _BY_CHANCE_IF_NAMESAKES if is_namesake else _BY_CHANCE
    everyone = counts.sum(axis=0)
    for condition, own in _conditions(levels, counts) if len(everyone) == 2 else ():
        k, rows = own.argmax(), own.sum()
        exceptions, usual = rows - own[k], 1 - everyone[k] / everyone.sum()
        if (
            exceptions <= _NEXT_TO_NONE * rows * usual
            and (is_namesake or own[k] >= _OF_ITS_CLASS * everyone[k])
            and scipy.stats.binom.cdf(exceptions, rows, usual) < chance
        ):
            among = f"{own[k]:,} of the" if exceptions else "all"
            return (
                f"In {among} {count(rows, 'row')} where {name} is {condition}, {outcome} is "
                f"{quote(y.cat.categories[k])}."
            )
    if is_namesake:
        return f"{name} is named like another outcome of the same event as {outcome}."
    return ""


def _conditions(levels: pd.Series, counts: np.ndarray) -> list[tuple[str, np.ndarray]]:
    """Each with its rows by class. A number has two if most rows have its lowest, as 0 for none."""
    names = levels.cat.categories
    if not counts.any():
        return []
    if names.dtype != float:
        return [(quote(level), own) for level, own in zip(names, counts, strict=True)]
    if len(names) > 2 and counts[0].sum() <= counts.sum() / 2:
        return []
    return [(f"{names[0]:g}", counts[0]), (f"over {names[0]:g}", counts[1:].sum(axis=0))]
