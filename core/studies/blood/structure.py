"""The structure of the training set: distances within and between classes (the paper's figures)."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist

BANDS = 10
DISTANCES = ("own–own", "own–other", "centre–own", "centre–other")


@dataclass(frozen=True, eq=False)
class ClassStructure:
    distances: dict[str, tuple[float, float, float]]  # by kind: minimum, mean, maximum
    edges: np.ndarray  # of ten equal bands of distance from the centre
    own: np.ndarray  # rows in each band
    other: np.ndarray


def class_structure(own: np.ndarray, other: np.ndarray) -> ClassStructure:
    """Rows are scaled to 0-1. A band includes its upper edge, and the first its lower too."""
    centre = own.mean(axis=0, keepdims=True)
    to_own, to_other = cdist(centre, own)[0], cdist(centre, other)[0]
    edges = np.linspace(
        min(to_own.min(), to_other.min()), max(to_own.max(), to_other.max()), BANDS + 1
    )
    summaries = [_pairs(own, None), _pairs(own, other), _pairs(centre, own), _pairs(centre, other)]
    counts = (
        np.bincount(np.digitize(d, edges[1:-1], right=True), minlength=BANDS)
        for d in (to_own, to_other)
    )
    return ClassStructure(dict(zip(DISTANCES, summaries, strict=True)), edges, *counts)


def _pairs(rows: np.ndarray, others: np.ndarray | None) -> tuple[float, float, float]:
    """Over all pairs; with no ``others``, over pairs of different rows."""
    low, total, high, pairs = np.inf, 0.0, 0.0, 0
    for start in range(0, len(rows), 500):
        distances = cdist(rows[start : start + 500], rows[start:] if others is None else others)
        if others is None:
            distances = distances[np.triu(np.ones(distances.shape, bool), 1)]
        low, high = distances.min(initial=low), distances.max(initial=high)
        total, pairs = total + distances.sum(), pairs + distances.size
    return (float(low), float(total / pairs), float(high)) if pairs else (np.nan,) * 3
