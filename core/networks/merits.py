"""How much each sign says about the class, on the rows where it is known."""

from collections.abc import Callable, Sequence

import numpy as np

from core.data.folds import assign_folds, splits
from core.execution.deferred import scipy

MERIT_FOLDS = 10


def information_gain(observed: np.ndarray, expected: np.ndarray) -> np.ndarray:
    """Mutual information in bits: the divergence of the counts from independence."""
    return scipy.stats.entropy(observed, expected, base=2)


def chi_square(observed: np.ndarray, expected: np.ndarray) -> np.ndarray:
    """Pearson's statistic, with no continuity correction."""
    is_possible = expected > 0
    found = scipy.stats.chisquare(
        np.where(is_possible, observed, 1), np.where(is_possible, expected, 1)
    )
    return found.statistic


# Each takes two-way tables, flattened, as the columns of an array of shape (cells, signs).
MERITS: dict[str, Callable[[np.ndarray, np.ndarray], np.ndarray]] = {
    "information_gain": information_gain,
    "chi_square": chi_square,
}


def merits(codes: np.ndarray, n_states: Sequence[int], merit: str) -> np.ndarray:
    """Each sign's merit. The class is the last column of ``codes``."""
    signs = len(n_states) - 1
    shape = (max(n_states[:-1]), n_states[-1], signs)
    rows, sign = np.nonzero(codes[:, :-1] >= 0)
    cells = np.ravel_multi_index((codes[rows, sign], codes[rows, -1], sign), shape)
    observed = np.bincount(cells, minlength=np.prod(shape)).reshape(shape).astype(float)
    # A sign that is never known says nothing, as does one that was seen once.
    observed[0, 0, ~observed.any(axis=(0, 1))] = 1
    expected = (
        observed.sum(axis=1, keepdims=True) * observed.sum(axis=0) / observed.sum(axis=(0, 1))
    )
    return MERITS[merit](observed.reshape(-1, signs), expected.reshape(-1, signs))


def averaged_merits(
    codes: np.ndarray, n_states: Sequence[int], merit: str, *, seed: int
) -> np.ndarray:
    """The paper's ranking: each merit's mean over the training parts of ten stratified folds."""
    folds = assign_folds(codes[:, -1], np.arange(len(codes)), folds=MERIT_FOLDS, seed=seed)
    parts = [codes[train] for train, _ in splits(folds)] or [codes]
    return np.mean([merits(part, n_states, merit) for part in parts], axis=0)


def ranking(values: np.ndarray) -> np.ndarray:
    """Best first; ties, rounding error aside, keep their column order."""
    return np.argsort(-values.round(10), kind="stable")
