"""Columns that are repeated measurements of one thing, known by another column being their mean."""

import numpy as np
import pandas as pd

from core.data.options import Kind
from core.data.sizes import absurd_size
from core.data.table import Table

_ROWS, _MOST_COLUMNS = 200, 60
_FEWEST_ROWS = 5


def averaged_in(table: Table, name: str) -> list[str]:
    """The columns whose mean is this one, but for blanks, rounding and a few slips."""
    if table[name].kind is not Kind.NUMBER or absurd_size(table[name]):
        return []
    rows = np.flatnonzero(table[name].values.notna())[:_ROWS]
    mean = table[name].values.to_numpy()[rows]
    if len(np.unique(mean)) < _FEWEST_ROWS:
        return []
    near = {}
    for column in table.columns:
        may_be_numbers = column.values.dtype == float or column.kind is Kind.CONSTANT
        if may_be_numbers and not absurd_size(column):
            values = pd.to_numeric(np.asarray(column.values.iloc[rows]), errors="coerce")
            gaps = np.abs(values - mean)[~np.isnan(values)]
            if len(gaps) and np.median(gaps) <= 2 * mean.std() + abs(mean.mean()) / 4:
                near[column.name] = values
    names = [other for other in near if other != table[name].name][-_MOST_COLUMNS:]
    values = np.array([near[other] for other in names])

    # They stand side by side, once the columns of another size are gone.
    best, found = 0.0, []
    for first in range(len(names) - 1):
        counts = np.cumsum(~np.isnan(values[first:]), axis=0)
        means = np.nancumsum(values[first:], axis=0) / np.where(counts, counts, np.nan)
        fits = is_rounded_from(mean, means).sum(axis=1)
        several = (counts > 1).sum(axis=1)
        fits[(several < _FEWEST_ROWS) | (fits < 0.9 * (counts > 0).sum(axis=1))] = 0
        if fits.max() > best:
            best, found = fits.max(), names[first : first + fits.argmax() + 1]
    # A copy of the column fits as well by itself, and is no set of measurements.
    alone = (is_rounded_from(mean, near[other]).sum() for other in found)
    return found if best > max(alone, default=0) + 2 else []


def is_rounded_from(written: np.ndarray, exact: np.ndarray) -> np.ndarray:
    known = written[np.isfinite(written)]
    decimals = next((at for at in range(6) if np.allclose(known, known.round(at), 0, 1e-9)), 6)
    return np.isclose(written, exact, 1e-3, min(0.51 * 10.0**-decimals, known.std() / 4))
