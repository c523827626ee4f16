"""The depth comparison beside MLPClassifier, on one thread and for a fixed number of epochs."""

import warnings
from dataclasses import replace
from functools import partial

import numpy as np
from sklearn.neural_network import MLPClassifier
from threadpoolctl import threadpool_limits

from benchmarks.measuring import in_a_new_process, peak_megabytes, report, seconds
from core.learners.neural.classifiers import PAPER_DEPTHS, paper_recipe
from core.learners.neural.training import train

EPOCHS, ROWS, INPUTS = 20, 3627, 49
RECIPES = [replace(paper_recipe(depth), epochs=EPOCHS, patience=EPOCHS) for depth in PAPER_DEPTHS]


def problem(rows: int) -> tuple[np.ndarray, np.ndarray, list[tuple[np.ndarray, np.ndarray]]]:
    random = np.random.default_rng(0)
    X, kept = random.random((rows, INPUTS), np.float32), rows * 3027 // 3627
    y = (4 * (X[:, 0] - X[:, 1]) + random.logistic(size=rows) > 0).astype(int)
    return X, y, [(np.arange(kept * 4 // 5), np.arange(kept * 4 // 5, kept))]


def ours(rows: int) -> float:
    X, y, split = problem(rows)
    for recipe in RECIPES:
        train(recipe, X, y, split, seed=0)
    return peak_megabytes()


def theirs() -> None:
    """A plain layer stands in for the residual one. It is spared the validation loss."""
    X, y, [(rows, _)] = problem(ROWS)
    for recipe in RECIPES:
        sizes = recipe.hidden + recipe.hidden[-1:]
        with warnings.catch_warnings(action="ignore"):
            MLPClassifier(
                sizes, batch_size=recipe.batch, max_iter=EPOCHS, n_iter_no_change=EPOCHS
            ).fit(X[rows], y[rows])


def main() -> None:
    ours(100)  # loads PyTorch
    with threadpool_limits(1):
        own, peer, tenfold = seconds(
            partial(ours, ROWS), theirs, partial(ours, 10 * ROWS), repeats=3
        )
    report(
        "3,627 × 49, time over MLPClassifier",
        own / peer,
        "×",
        most=1.5,
        detail=f"{own:.2f} s, {peer:.2f} s",
    )
    report("Time for ten times the rows", tenfold / own, "×", most=12)
    report("Peak memory for ten times the rows", in_a_new_process(ours, 10 * ROWS), "MB", most=2048)
