"""Which few predictors to keep: forward selection, the same for every learner."""

from collections.abc import Callable, Collection

import numpy as np
import pandas as pd

from core.learners.coding import Coding
from core.learners.multinomial import solve, with_intercept

GRADES = 5  # a number with more distinct values may bend
_BEND_SIZE = 0.5  # beside a slope's 1, so that the penalty holds a bend back more
_PRECISION = 1.0

# A log-likelihood's slope and curvature in each row's score, each (scores, rows).
Slopes = tuple[np.ndarray, np.ndarray]
# Of a design with an intercept, and the precisions of its weights.
Regression = Callable[[np.ndarray, np.ndarray], Slopes]


def forward_selection(
    X: pd.DataFrame, y: np.ndarray, n_classes: int, most: int, *, first: Collection[str] = ()
) -> list[str]:
    """``picked_in_turn`` for a ridge logistic regression."""
    weights = np.zeros((n_classes - 1, 0))

    def regression(design: np.ndarray, precisions: np.ndarray) -> Slopes:
        nonlocal weights
        start = np.pad(weights, [(0, 0), (0, design.shape[1] - weights.shape[1])])
        fit = solve(design, y, n_classes, precisions=precisions, start=start)
        weights = fit.weights
        return _class_slopes(fit.probabilities, y)

    return picked_in_turn(X, regression, most, first=first)


def picked_in_turn(
    X: pd.DataFrame, regression: Regression, most: int, *, first: Collection[str] = ()
) -> list[str]:
    """Up to ``most`` columns, in the order in which they were picked.

    After ``first``, each step takes the column that a score test expects to add most to the
    regression on those before it.
    """
    terms = _terms(X)
    picked = [name for name in X if name in first]
    while len(picked) < min(most, len(terms)):
        design = with_intercept(np.hstack([np.empty((len(X), 0)), *(terms[n] for n in picked)]))
        precisions = np.r_[0.01, np.full(design.shape[1] - 1, _PRECISION)]
        candidates = [name for name in terms if name not in picked]
        slopes = regression(design, precisions)
        gains = _gains(design, precisions, slopes, [terms[n] for n in candidates])
        picked.append(candidates[int(gains.argmax())])
    return picked


def strongest_alone(X: pd.DataFrame, y: np.ndarray, n_classes: int) -> list[str]:
    """All the columns, ranked by what each says by itself."""
    terms = _terms(X)
    shares = np.tile(np.bincount(y, minlength=n_classes) / len(y), (len(y), 1))
    gains = _gains(np.ones((len(y), 1)), np.ones(1), _class_slopes(shares, y), list(terms.values()))
    return [X.columns[at] for at in np.argsort(-gains, kind="stable")]


def centred(columns: np.ndarray) -> np.ndarray:
    """Less the mean of each column's known values, and with zero for a blank."""
    means = np.nansum(columns, axis=0) / np.isfinite(columns).sum(axis=0).clip(1)
    return np.where(np.isnan(columns), 0, columns - means)


def _terms(X: pd.DataFrame) -> dict[str, np.ndarray]:
    """Centred, so that a blank says nothing, and a column that is rarely known says little."""
    terms = {}
    for entry in Coding.fit(X, "robust").inputs:
        coded = entry.code(X[entry.name]).clip(-4, 4)
        if not entry.levels and X[entry.name].nunique() > GRADES:
            coded = np.hstack([coded, _BEND_SIZE * np.abs(coded)])
        terms[entry.name] = centred(coded)
    return terms


def _class_slopes(p: np.ndarray, y: np.ndarray) -> Slopes:
    """Of each class against the rest. Of two, the second's says it all."""
    classes = np.arange(p.shape[1] == 2, p.shape[1])
    chances = p.T[classes]
    return (y == classes[:, None]) - chances, chances * (1 - chances)


def _gains(
    design: np.ndarray, precisions: np.ndarray, slopes: Slopes, candidates: list[np.ndarray]
) -> np.ndarray:
    """Each candidate's gain in log-evidence, summed over the scores."""
    widths = np.array([candidate.shape[1] for candidate in candidates])
    gains = np.zeros(len(candidates))
    for width in np.unique(widths):
        alike = np.flatnonzero(widths == width)
        columns = np.array([candidates[at].T for at in alike])  # (candidates, width, rows)
        for slope, curvature in zip(*slopes, strict=True):
            covariance = np.linalg.inv((design.T * curvature) @ design + np.diag(precisions))
            weighted = columns * curvature
            overlap = weighted @ design
            new = weighted @ columns.mT - overlap @ covariance @ overlap.mT
            new += _PRECISION * np.eye(width)
            scores = columns @ slope
            fit = np.vecdot(scores, np.matvec(np.linalg.inv(new), scores))
            gains[alike] += fit - np.linalg.slogdet(new / _PRECISION)[1]
    return gains
