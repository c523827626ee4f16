"""The default's mean held-out risk with little entered, against each class's share."""

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from benchmarks.measuring import report
from benchmarks.panel import TABLES, cohort_of
from core.data import Cohort
from core.data.folds import assign_folds, splits
from core.learners.combined import Combined

_SPARSE = ("../questions/sparse_signs.csv", "sepsis", ())
_RARE = 0.1


def with_only(X: pd.DataFrame, known: int, random: np.random.Generator) -> pd.DataFrame:
    """Each row keeps so many of its recorded values, chosen at random."""
    turns = np.where(X.isna(), np.inf, random.random(X.shape)).argsort(axis=1).argsort(axis=1)
    return X.where(turns < known)


def mean_risks(cohort: Cohort) -> np.ndarray:
    """([1, 3, half] known, classes)."""
    X, y, random = cohort.X, cohort.y, np.random.default_rng(0)
    risks = np.empty((3, len(y), len(y.cat.categories)))
    for train, test in splits(assign_folds(y.cat.codes.to_numpy(), cohort.groups, seed=0)):
        fitted = Combined().fit(X.iloc[train], y.iloc[train], cohort.groups[train])
        for own, known in zip(risks, (1, 3, X.shape[1] // 2), strict=True):
            own[test] = fitted.predict_proba(with_only(X.iloc[test], known, random))
    return np.asarray(risks.mean(axis=1))


def main() -> None:
    for file, outcome, without in (*TABLES, _SPARSE):
        cohort = cohort_of(file, outcome, without)
        shares = cohort.y.value_counts(sort=False, normalize=True).to_numpy()
        with threadpool_limits(1):
            gaps = np.abs(mean_risks(cohort) - shares)
        each = ", ".join(f"{100 * gap:.1f}" for gap in gaps.max(axis=1))
        detail = f"with 1, 3 and half known: {each}"
        report(f"{file}, from a class's share", 100 * gaps.max(), "points", most=2.5, detail=detail)
        if len(shares) == 2 and shares.min() < _RARE:
            report(f"{file}, over the event's share", gaps.max() / shares.min(), "×", most=0.2)
