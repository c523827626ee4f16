"""Invented tables of any size."""

import numpy as np
import pandas as pd


def clinical_table(rows: int, columns: int) -> pd.DataFrame:
    """Two thirds are skewed numbers and the rest yes or no. Every fifth is a tenth blank."""
    random = np.random.default_rng(0)
    hidden = random.normal(size=(rows, 4))
    values = hidden @ random.normal(0, 0.5, (4, columns)) + random.normal(size=(rows, columns))
    table = {}
    for at, column in enumerate(values.T):
        written = (
            np.where(column > 0.5, "yes", "no") if at % 3 == 2 else np.exp(column / 3).round(2)
        )
        is_blank = random.random(rows) < (0.1 if at % 5 == 0 else 0)
        table[f"finding {at + 1}"] = pd.Series(written).mask(is_blank)
    log_odds = hidden[:, 0] + values[:, 0] * values[:, 1] / 2 + random.logistic(size=rows)
    return pd.DataFrame(table).assign(outcome=np.where(log_odds > 1, "ill", "well"))


def materials(number: int, variables: int) -> pd.DataFrame:
    """Three measurements of each."""
    random = np.random.default_rng(0)
    X = random.normal(size=(number, variables)).round(4).repeat(3, axis=0)
    rate = 40 + 6 * X[:, :3].sum(axis=1) + random.normal(0, 5, len(X))
    return pd.DataFrame(X).add_prefix("x").assign(rate=rate.round(2))
