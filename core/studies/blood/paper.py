"""The paper's experiments: accuracy by degree, for all classes and for each triple and pair."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import combinations

import numpy as np

from core.data.folds import assign_folds, splits
from core.data.resamples import Resamples
from core.evaluation.estimate import Estimate
from core.execution.runner import Runner
from core.learners.polynomial import least_squares
from core.learners.polynomial.classifiers import highest_expanded_degree
from core.learners.polynomial.monomials import expand
from core.learners.polynomial.scaling import Scaler
from core.studies.blood.structure import ClassStructure, class_structure

MOST_ROWS, MOST_ROWS_FOR_DISTANCES = 1200, 20_000
MOST_CLASSES_UNASKED = 5

Subset = tuple[int, ...]


@dataclass(frozen=True, kw_only=True, eq=False)
class PaperResults:
    """For one sex, or for all patients together."""

    rows: int
    rows_used: int  # for the accuracies: a large table is sampled
    training: dict[Subset, list[float]]  # accuracy at degree 1, 2, ...
    held_out: dict[Subset, list[Estimate]]
    commonest: dict[Subset, float]  # the accuracy of always naming the largest class
    degree: int  # of the convergence curve
    convergence: list[float]
    exact_error: float
    structures: dict[int, ClassStructure]

    @property
    def everything(self) -> Subset:
        return next(iter(self.training))


def run_paper(
    X: np.ndarray,
    y: np.ndarray,
    groups: np.ndarray,
    *,
    degree: int,
    all_subsets: bool,
    seed: int,
    runner: Runner,
    span: tuple[float, float],
) -> PaperResults:
    rows, for_distances = len(y), _sample(groups, MOST_ROWS_FOR_DISTANCES, seed)
    structure = partial(_structures, X[for_distances], y[for_distances])
    used = _sample(groups, MOST_ROWS, seed)
    X, y, groups = X[used], y[used], groups[used]
    classes = np.unique(y).tolist()
    sizes = (3, 2) if all_subsets or len(classes) <= MOST_CLASSES_UNASKED else ()
    subsets = list(
        dict.fromkeys([tuple(classes), *(s for size in sizes for s in combinations(classes, size))])
    )
    degrees = range(1, highest_expanded_degree(*X.shape) + 1)
    degree, everyone = min(degree, degrees[-1]), np.arange(len(y))
    plan = [
        (d, split)
        for d in degrees
        for split in [(everyone, everyone), *splits(assign_folds(y, groups, seed=seed))]
    ]

    structures, (convergence, exact_error), *outputs = runner.run(
        [
            structure,
            partial(_convergence, X, y, degree, seed),
            *(partial(_hits, X, y, *split, d, subsets) for d, split in plan),
        ],
        "Repeating the paper's experiments",
        span,
    )
    in_training, when_held_out = np.zeros((2, len(subsets), len(y), len(degrees)))
    for (d, (train, test)), found in zip(plan, outputs, strict=True):
        hits = in_training if train is test else when_held_out
        hits[:, test, d - 1] = found
    among = {subset: np.isin(y, subset) for subset in subsets}
    draws = {
        s: Resamples.of(groups[among[s]], seed).means(when_held_out[at, among[s]])
        for at, s in enumerate(subsets)
    }
    return PaperResults(
        rows=rows,
        rows_used=len(y),
        training={
            s: in_training[at, among[s]].mean(axis=0).tolist() for at, s in enumerate(subsets)
        },
        held_out={s: list(map(Estimate.from_draws, draws[s].T)) for s in subsets},
        commonest={s: float(np.bincount(y[among[s]]).max() / among[s].sum()) for s in subsets},
        degree=degree,
        convergence=convergence,
        exact_error=exact_error,
        structures=structures,
    )


def _sample(groups: np.ndarray, most_rows: int, seed: int) -> np.ndarray:
    patients = np.random.default_rng(seed).permutation(np.unique(groups))
    return np.isin(groups, patients[: max(10, len(patients) * most_rows // len(groups))])


def _hits(
    X: np.ndarray,
    y: np.ndarray,
    train: np.ndarray,
    test: np.ndarray,
    degree: int,
    subsets: Sequence[Subset],
) -> np.ndarray:
    """(subsets, test rows): whether each subset's classifier names the row's own class."""
    terms = least_squares.compressed(expand(Scaler.fit(X[train], "unit").transform(X), degree))
    hits = np.zeros((len(subsets), len(test)), bool)
    for at, subset in enumerate(subsets):
        if len(rows := train[np.isin(y[train], subset)]):
            outputs = terms[test] @ least_squares.exact(
                terms[rows], (y[rows, None] == subset).astype(float)
            )
            hits[at] = np.array(subset)[outputs.argmax(axis=1)] == y[test]
    return hits


def _convergence(X: np.ndarray, y: np.ndarray, degree: int, seed: int) -> tuple[list[float], float]:
    terms = expand(Scaler.fit(X, "unit").transform(X), degree)
    Y = (y[:, None] == np.unique(y)).astype(float)
    _, errors = least_squares.recurrent(
        terms, Y, passes=max(30, least_squares.passes_for(len(y))), seed=seed
    )
    terms = least_squares.compressed(terms)
    return errors, float(np.sqrt(np.mean((Y - terms @ least_squares.exact(terms, Y)) ** 2)))


def _structures(X: np.ndarray, y: np.ndarray) -> dict[int, ClassStructure]:
    Z = Scaler.fit(X, "unit").transform(X)
    return {
        k: class_structure(Z[y == k], Z[y != k]) for k in np.unique(y).tolist() if (y != k).any()
    }
