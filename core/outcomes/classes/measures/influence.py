"""Which variables matter to a model, and how its probabilities move with each."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from core.evaluation.estimate import Estimate, widened
from core.evaluation.held_out import BASE_RATE, MODEL, HeldOut
from core.execution.runner import Runner
from core.learners.fitted import FittedClassifier
from core.learners.losses import log_losses
from core.outcomes.classes.ranking import each_fold

_MOST_SHUFFLED = 2000  # rows of a fold
_SAMPLE = 200
_POINTS = 11


@dataclass(frozen=True, eq=False)
class EffectCurve:
    values: list[float] | list[str]
    probabilities: np.ndarray  # (values, classes)
    members: np.ndarray  # (members, values, classes)


@dataclass(frozen=True, eq=False)
class Influence:
    importance: dict[str, Estimate]  # the rise in held-out log-loss if shuffled, greatest first
    effects: dict[str, EffectCurve]


def influence(
    held_out: HeldOut,
    model: FittedClassifier,
    X: pd.DataFrame,
    runner: Runner,
    span: tuple[float, float] = (0, 1),
) -> Influence:
    """``model`` was fitted to all of X, and ``held_out`` has kept the folds' models."""
    tested, random = X.loc[held_out.rows], np.random.default_rng(held_out.seed)
    samples = [random.permutation(rows)[:_MOST_SHUFFLED] for _, rows in each_fold(held_out.folds)]
    y = held_out.outcome.learned_outputs[held_out.y]
    shuffles = [
        partial(_rises, of_fold, tested.iloc[rows], y[rows])
        for of_fold, rows in zip(held_out.models[MODEL], samples, strict=True)
        if isinstance(of_fold, FittedClassifier)
    ]
    effects, *rises = runner.run(
        [partial(effect_curves, model, X, seed=held_out.seed), *shuffles],
        "Finding which variables matter",
        span,
    )
    draws = held_out.resamples.among(np.concatenate(samples)).means(np.vstack(rises))
    draws = widened(draws, held_out.luck.inflation(MODEL, BASE_RATE))
    order = np.argsort(-draws[0], kind="stable")
    return Influence({X.columns[at]: Estimate.from_draws(draws[:, at]) for at in order}, effects)


def _rises(model: FittedClassifier, X: pd.DataFrame, y: np.ndarray) -> np.ndarray:
    """(rows, variables). The rows are in random order, so each borrows from the one before."""
    donors = X.iloc[np.roll(np.arange(len(X)), 1)]
    as_they_are, *shuffled = (
        log_losses(model.joined(members), y) for members in model.swapped(X, donors)
    )
    return np.transpose(shuffled - as_they_are)


def effect_curves(model: FittedClassifier, X: pd.DataFrame, *, seed: int) -> dict[str, EffectCurve]:
    """Partial dependence: the mean probability if every patient had this value, all else equal."""
    patients = X.sample(min(_SAMPLE, len(X)), random_state=seed)
    grids = {name: _grid(column.dropna()) for name, column in X.items()}
    means = []  # (points, 1 + variables, 1 + members, classes)
    for point in range(max(map(len, grids.values()))):
        donors = pd.DataFrame(
            {name: grid.array[[point % len(grid)] * len(patients)] for name, grid in grids.items()}
        )
        each = model.swapped(patients, donors)
        means.append([np.mean([model.joined(members), *members], axis=1) for members in each])
    by_variable = np.transpose(means, (1, 2, 0, 3))[1:]
    return {
        name: EffectCurve(grid.tolist(), curve[0, : len(grid)], curve[1:, : len(grid)])
        for (name, grid), curve in zip(grids.items(), by_variable, strict=True)
    }


def _grid(known: pd.Series) -> pd.Series:
    if known.dtype != float:
        return pd.Series(known.cat.categories, dtype=known.dtype)
    grid = known.quantile(np.linspace(0.025, 0.975, _POINTS), interpolation="nearest")
    return (grid if grid.nunique() > 1 else known.quantile([0, 1])).drop_duplicates()
