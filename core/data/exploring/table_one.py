"""Table 1: each variable in each group, with a test and a standardised difference."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.special import gammaln

from core.data.frames import cross_counts
from core.execution.deferred import scipy
from core.messages.wording import decimals_for

FEWEST_FOR_QUARTILES = 5  # with fewer, they would be the patients' own values
_MOST_VALUES = 0.95  # a few odd ones do not set the decimals of a row
_SMALLEST_EXPECTED = 5
_SAMPLED_TABLES = 4999


@dataclass(frozen=True, kw_only=True)
class Characteristic:
    """A category has a line for each level, and its test stands on the first."""

    variable: str
    level: str = ""
    summaries: tuple[str, ...]  # of each group, and then of all
    missing: tuple[int, ...] = ()  # in each group
    difference: float  # standardised: the second group less the first; of more, the largest
    test: str = ""
    p: float = np.nan


def table_one(variables: pd.DataFrame, groups: pd.Series) -> list[Characteristic]:
    """``groups`` is categorical, and known in every row."""
    lines = []
    for _, values in variables.items():
        lines += [_number(values, groups)] if values.dtype == float else _category(values, groups)
    return lines


def _number(values: pd.Series, groups: pd.Series) -> Characteristic:
    numbers, codes = values.to_numpy(), groups.cat.codes.to_numpy()
    parts = [numbers[codes == code] for code in range(len(groups.cat.categories))]
    known = [part[~np.isnan(part)] for part in parts]
    pooled = np.concatenate(known)
    compared = [part for part in known if len(part)]
    if len(compared) < 2 or pooled.min() == pooled.max():
        test, p = "", np.nan
    elif len(compared) == 2:
        test, p = "Mann–Whitney", scipy.stats.mannwhitneyu(*compared).pvalue
    else:
        test, p = "Kruskal–Wallis", scipy.stats.kruskal(*compared).pvalue
    varied = [part for part in known if len(part) > 1]
    return Characteristic(
        variable=values.name,
        summaries=_quartiles([*known, pooled], _decimals(pooled)),
        missing=tuple(len(part) - len(rest) for part, rest in zip(parts, known, strict=True)),
        difference=_standardised(
            [part.mean() for part in varied], [part.var(ddof=1) for part in varied]
        ),
        test=test,
        p=p,
    )


def _decimals(numbers: np.ndarray) -> int:
    """As most were recorded, but no more than show their size to 3 digits and their spread to 2."""
    if not numbers.any():
        return 0
    spread = np.ptp(np.percentile(numbers, [25, 75]))
    most = max(decimals_for(np.median(np.abs(numbers[numbers != 0]))), decimals_for(10 * spread))
    for decimals in range(most):
        is_exact = np.isclose(numbers, numbers.round(decimals), rtol=1e-6, atol=0)
        if is_exact[numbers != 0].mean() >= _MOST_VALUES:
            return decimals
    return most


def _quartiles(groups: list[np.ndarray], decimals: int) -> tuple[str, ...]:
    """Written alike in every group."""
    dash = " to " if any((numbers < 0).any() for numbers in groups) else "–"

    def written(numbers: np.ndarray) -> str:
        if len(numbers) < FEWEST_FOR_QUARTILES:
            return f"{len(numbers) or 'none'} known"
        # A half rounds away from zero, as it does by hand.
        quartiles = np.percentile(numbers, [25, 50, 75]) * (1 + 1e-12)
        low, median, high = (f"{value:z,.{decimals}f}".replace("-", "−") for value in quartiles)
        return f"{median} ({low}{dash}{high})"

    return tuple(map(written, groups))


def _category(values: pd.Series, groups: pd.Series) -> list[Characteristic]:
    levels = list(values.cat.categories)
    counts = cross_counts(values, groups)
    totals = counts.sum(axis=0)
    test, p = independence_test(counts)
    missing = tuple((groups.value_counts(sort=False).to_numpy() - totals).tolist())
    shown = ["yes"] if levels == ["no", "yes"] else levels
    lines = []
    for level in shown:
        own = counts[levels.index(level)]
        shares = own[totals > 0] / totals[totals > 0]
        is_first = level == shown[0]
        lines.append(
            Characteristic(
                variable=values.name,
                level=level,
                summaries=(*map(_share, own, totals), _share(own.sum(), totals.sum())),
                missing=missing if is_first else (),
                difference=_standardised(list(shares), list(shares * (1 - shares))),
                test=test if is_first else "",
                p=p if is_first else np.nan,
            )
        )
    return lines


def _share(number: int, total: int) -> str:
    return f"{number:,} ({number / total:.1%})" if total else "none known"


def independence_test(counts: np.ndarray) -> tuple[str, float]:
    counts = counts[counts.any(axis=1)][:, counts.any(axis=0)]
    if min(counts.shape) < 2:
        return "", np.nan
    if scipy.stats.contingency.expected_freq(counts).min() >= _SMALLEST_EXPECTED:
        return "chi-square", scipy.stats.chi2_contingency(counts, correction=False).pvalue
    if counts.shape == (2, 2):
        return "Fisher", scipy.stats.fisher_exact(counts).pvalue
    # In logarithms, as the probability of any one large table is below the smallest float.
    margins = scipy.stats.random_table(counts.sum(axis=1), counts.sum(axis=0))
    sampled = margins.rvs(_SAMPLED_TABLES, random_state=np.random.default_rng(0))
    as_rare = gammaln(sampled + 1).sum(axis=(1, 2)) >= gammaln(counts + 1).sum() - 1e-7
    return "Fisher (sampled)", (as_rare.sum() + 1) / (_SAMPLED_TABLES + 1)


def _standardised(means: list[float], variances: list[float]) -> float:
    differences = [
        (means[second] - means[first]) / spread
        for first, second in combinations(range(len(means)), 2)
        if (spread := np.sqrt((variances[first] + variances[second]) / 2)) > 0
    ]
    if not differences:
        return np.nan
    return float(differences[0] if len(means) == 2 else max(map(abs, differences)))
