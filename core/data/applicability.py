"""Blanks that mean "does not apply", as the diameter of an appendix that was not seen does.

There is nothing to guess, so all such rows get one fixed value. The column that explains the
blanks then carries the difference between them and the rest, whatever the learner.
"""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from core.data.records import Record


class Inapplicable(Record):
    """A predictor does not apply where ``column`` has one of ``levels``."""

    column: str
    levels: tuple[str, ...]
    stand_in: float | str
    likeliest: str | None = None  # of the other levels, for a new patient who has only the value

    def rows(self, X: pd.DataFrame) -> np.ndarray:
        return X[self.column].isin(self.levels).to_numpy()


def with_stand_ins(X: pd.DataFrame, rules: Mapping[str, Inapplicable]) -> pd.DataFrame:
    """In turn, since one that does not apply may explain the blanks of a later one."""
    X = with_implied_levels(X, rules)
    for name, rule in rules.items():
        X = X.assign(**{name: X[name].mask(rule.rows(X), rule.stand_in)})
    return X


def with_implied_levels(X: pd.DataFrame, rules: Mapping[str, Inapplicable]) -> pd.DataFrame:
    """An appendix that has a diameter was seen. A zero may be someone's way to say it was not."""
    for name, rule in reversed(list(rules.items())):
        telling = X[rule.column]
        others = telling.cat.categories.difference(rule.levels)
        if level := (others[0] if len(others) == 1 else rule.likeliest):
            is_implied = telling.isna() & X[name].notna() & X[name].ne(0)
            X = X.assign(**{rule.column: telling.mask(is_implied, level)})
    return X
