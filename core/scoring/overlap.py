"""Whether a file holds patients whom a model has seen, told from aggregates alone.

Nothing is kept of any one patient, so each test asks whether the file as a whole is more like the
training table than a fresh sample of the very same population could be. ``y`` numbers the rows'
classes; without classes, all rows are of one.
"""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd
from pydantic import PositiveInt
from scipy.special import chdtr, pdtrc

from core.data.rare import FEWEST_ALIKE
from core.data.records import Record
from core.data.variable import Variable
from core.evaluation.estimate import Estimate, Z

_BY_CHANCE = 1e-3
_FEWEST_FOR_A_MEAN = 15  # patients
_MOST_MEANS = 200
_ROUNDING = 0.25  # of a mean's standard error, at the least
_LEAST_SPREAD = 0.05  # of a direction among standardised columns; a thinner one is mostly rounding
_NEIGHBOURS = 4
_LEAST_COINCIDENCE = 0.02  # since a ratio's values recur more often than their digits suggest
_FAR = 2.5  # standard errors
_MUCH_LESS = 0.8  # of what the held-out figure lacked of 1

Means = dict[str, tuple[tuple[float | None, ...], ...]]  # by variable, class and term


class Aggregates(Record):
    """Of a table that a model learned from, or was recalibrated to."""

    class_counts: tuple[PositiveInt, ...]
    means: Means


def class_means(X: pd.DataFrame, y: pd.Series, patients: np.ndarray) -> Means:
    """By variable, class and term. They are rounded more coarsely than a patient moves them."""

    def mean(values: np.ndarray, rows: np.ndarray) -> float | None:
        rows = rows & ~np.isnan(values)
        own, whose = values[rows], patients[rows]
        size = len(pd.unique(whose))
        if size < _FEWEST_FOR_A_MEAN or len(pd.unique(whose[own != np.median(own)])) < FEWEST_ALIKE:
            return None
        step = 2 ** np.ceil(np.log2(_ROUNDING * own.std() / np.sqrt(size)))
        return float(np.round(own.mean() / step) * step)

    classes = [(y == name).to_numpy() for name in y.cat.categories]
    terms = {str(name): _terms(values) for name, values in X.iloc[:, :_MOST_MEANS].items()}
    return {
        name: tuple(tuple(mean(term, rows) for term in own) for rows in classes)
        for name, own in terms.items()
    }


def is_seen_table(
    variables: Sequence[Variable], tables: Sequence[Aggregates], X: pd.DataFrame, y: np.ndarray
) -> bool:
    """The same number of rows in each class, and the same extremes or means."""
    counts = tuple(np.bincount(y, minlength=len(tables[0].class_counts)))
    ends = [np.allclose(X[v.name].agg(["min", "max"]), v.range) for v in variables if v.range]
    return any(
        counts == seen.class_counts
        and (all(ends) if ends else _chance_of_means(seen, X, y) < _BY_CHANCE**2)
        for seen in tables
    )


def sign_of_overlap(
    variables: Sequence[Variable], tables: Sequence[Aggregates], X: pd.DataFrame, y: np.ndarray
) -> str:
    """Why the file seems to hold such patients; empty if it does not."""
    trained = sum(tables[0].class_counts)
    chances = {
        "its averages are closer to theirs than those of other patients would be": min(
            _chance_of_means(seen, X, y) for seen in tables
        ),
        "it holds their highest and lowest values": _chance_of_extremes(variables, X),
        "none of its values lies outside their range": _chance_of_staying_within(
            variables, trained, X
        ),
    }
    # The product is no p-value, but the last two are nearly always 1 for other patients.
    is_unlikely = math.prod(chances.values()) < _BY_CHANCE
    return min(chances, key=chances.__getitem__) if is_unlikely else ""


def sign_of_flattery(
    name: str, here: Estimate, own: Estimate, seen: Aggregates, y: np.ndarray, by_chance: float
) -> str:
    """The same, from a figure that is 1 at best. ``own`` was held out in the table ``seen``.

    The file's own interval would not do: a few patients, all ranked rightly, have none.
    """
    if here.value is None or own.value is None or own.low is None or own.high is None:
        return ""
    counts = np.bincount(y)
    variances = (1 / counts[counts > 0]).mean() / (1 / np.array(seen.class_counts)).mean()
    error = (own.high - own.low) / (2 * Z) * np.sqrt(1 + variances)
    expected = max(own.value, by_chance)
    if here.value - expected <= _FAR * error or 1 - here.value >= _MUCH_LESS * (1 - expected):
        return ""
    return (
        f"the {name} here, {here.value:.2f}, is far above the model's own held-out {own.value:.2f}"
    )


def _terms(values: pd.Series) -> list[np.ndarray]:
    """A number, or whether it is each level after the first."""
    if values.dtype == float:
        return [values.to_numpy()]
    codes = values.cat.codes.to_numpy()
    levels = range(1, len(values.cat.categories))
    return [np.where(codes < 0, np.nan, codes == level) for level in levels]


def _chance_of_means(seen: Aggregates, X: pd.DataFrame, y: np.ndarray) -> float:
    """That other patients' means lie as close: the lower tail of the Mahalanobis distance."""
    terms = {name: _terms(X[name]) for name in seen.means if name in X}
    distance, freedom = 0.0, 0
    for k, trained in enumerate(seen.class_counts):
        rows = y == k
        pairs = [
            (term[rows], mean)
            for name, own in terms.items()
            for term, mean in zip(own, seen.means[name][k], strict=False)
            if mean is not None and _varies(term[rows])
        ][: rows.sum() // 3]  # with more, their covariance is too uncertain
        if not pairs:
            continue
        values, means = map(np.array, zip(*pairs, strict=True))
        own_means = np.nanmean(values, axis=1)
        known = np.isfinite(values).mean(axis=1, keepdims=True)
        influences = np.nan_to_num(values - own_means[:, None]) / known
        errors = influences.std(axis=1) * np.sqrt(1 / rows.sum() + 1 / trained)
        spreads, axes = np.linalg.eigh(np.atleast_2d(np.corrcoef(influences)))
        is_wide = spreads > _LEAST_SPREAD
        gaps = ((own_means - means) / errors) @ axes[:, is_wide]
        distance += float((gaps**2 / spreads[is_wide]).sum())
        freedom += int(is_wide.sum())
    # Counts can agree exactly by luck, so no distance is taken for less than the rounding.
    return float(chdtr(freedom, max(distance, freedom * _ROUNDING**2 / 12))) if freedom else 1


def _varies(values: np.ndarray) -> bool:
    known = values[~np.isnan(values)]
    return len(known) >= 2 * FEWEST_ALIKE and (known != np.median(known)).sum() >= FEWEST_ALIKE


def _chance_of_extremes(variables: Sequence[Variable], X: pd.DataFrame) -> float:
    """That other patients have as many of the training table's extremes, to the last digit."""
    holders, expected = set(), 0.0
    for variable in variables:
        values = X[variable.name].dropna().round(9) if variable.range else pd.Series()
        distinct = np.unique(values)
        if not variable.range or len(distinct) <= 2 * _NEIGHBOURS:
            continue
        step = np.diff(distinct).min()
        for end in variable.range:
            is_end = np.isclose(values, end, rtol=1e-7, atol=0)
            # What several rows share is a limit of the scale, as zero is.
            if end == 0 or is_end.sum() > 1:
                continue
            gaps = np.sort(np.abs(distinct - end))[int(is_end.any()) :]
            coincidence = _NEIGHBOURS * step / gaps[_NEIGHBOURS - 1]
            if coincidence < 0.5:
                expected += max(coincidence, _LEAST_COINCIDENCE)
                holders |= set(values.index[is_end])  # related columns peak in one patient
    return float(pdtrc(len(holders) - 1, expected)) if holders else 1


def _chance_of_staying_within(
    variables: Sequence[Variable], trained: int, X: pd.DataFrame
) -> float:
    """Of two samples, each holds an extreme with a chance that is its share of the rows."""
    holders = set()
    for variable in (v for v in variables if v.range and X[v.name].count()):
        values, (low, high) = X[variable.name], variable.range or (0, 0)
        slack = 1e-7 * (high - low)
        if values.min() < low - slack or values.max() > high + slack:
            return 1
        if values.nunique() > 2 * _NEIGHBOURS:
            ends = (values.index[values == end] for end in (values.min(), values.max()))
            holders |= {rows[0] for rows in ends if len(rows) == 1}
    return float((trained / (trained + len(X))) ** len(holders))
