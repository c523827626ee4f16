"""Held-out intervals against the truth, on simulated tables and with a learner that is quick."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import expit

from core.data.folds import FOLDS, assign_folds
from core.evaluation.held_out import BASE_RATE, MODEL, HeldOut, assess
from core.evaluation.luck import Luck, probe_rows
from core.execution.runner import Runner
from tests.helpers import outcome_of

SIGNALS = {"no signal": 0, "weak signal": 0.5, "strong signal": 1.5}  # SD of the true log-odds
_PREDICTORS, _TELLING, _POPULATION = 10, 3, 10_000
_PENALTY = np.diag([0] + [5] * _PREDICTORS)


def coverage(patients: int, strength: float, tables: int, repeats: int = 3) -> dict[str, float]:
    """The share of the intervals that hold the truth, and of the wins over the base rate."""
    random = np.random.default_rng([patients, repeats, round(10 * strength)])
    population, risks = _patients(_POPULATION, strength, random)
    found = []
    for seed in range(tables):
        X, own = _patients(patients, strength, random)
        y = (random.random(patients) < own).astype(int)
        held_out, final = _tested(X, y, repeats, seed), expit(population @ _ridge(X, y))
        loss = _true_loss(final, risks)
        figures = {
            "AUC": (held_out.score(MODEL, "auc"), _true_auc(final, risks)),
            "log-loss": (held_out.score(MODEL, "log_loss"), loss),
            "log-loss less the base rate's": (
                held_out.difference(MODEL, BASE_RATE),
                loss - _true_loss(y.mean(), risks),
            ),
        }
        holds = {name: it.low <= truth <= it.high for name, (it, truth) in figures.items()}
        found.append(holds | {"wins": held_out.beats(MODEL, BASE_RATE)})
    return dict(pd.DataFrame(found).mean())


def _patients(count, strength, random):
    X = np.column_stack([np.ones(count), random.normal(size=(count, _PREDICTORS))])
    return X, expit(-0.85 + strength * X[:, -_TELLING:].sum(axis=1) / np.sqrt(_TELLING))


def _ridge(X, y):
    weights = np.zeros(X.shape[1])
    for _ in range(5):
        p = expit(X @ weights)
        curvature = (X.T * (p * (1 - p))) @ X + _PENALTY
        weights += np.linalg.solve(curvature, X.T @ (y - p) - _PENALTY @ weights)
    return weights


def _tested(X, y, repeats, seed) -> HeldOut:
    rows = np.arange(len(y))
    folds = np.array([assign_folds(y, rows, seed=seed + repeat) for repeat in range(repeats)])
    risks = np.empty((2, repeats, FOLDS, len(y)))  # of every row, by each fold's two models
    for repeat, fold in np.ndindex(repeats, FOLDS):
        train = folds[repeat] != fold
        risks[0, repeat, fold] = expit(X @ _ridge(X[train], y[train]))
        risks[1, repeat, fold] = y[train].mean()
    by_model = dict(zip((MODEL, BASE_RATE), np.stack([1 - risks, risks], axis=-1), strict=True))
    own_fold = np.arange(repeats)[:, None], folds, rows
    held_out = assess(
        {model: own[own_fold] for model, own in by_model.items()},
        {model: model for model in by_model},
        outcome_of("no", "yes"),
        y,
        rows,
        folds,
        seed=0,
        runner=Runner(),
    )
    probes = probe_rows(len(y), seed)
    return replace(
        held_out,
        luck=Luck(held_out.outcome, {key: own[:, :, probes] for key, own in by_model.items()}),
    )


def _true_auc(predicted, risks):
    ill = risks[np.argsort(predicted)]
    well = 1 - ill
    return ill @ (well.cumsum() - well / 2) / (ill.sum() * well.sum())


def _true_loss(predicted, risks):
    return -np.mean(risks * np.log(predicted) + (1 - risks) * np.log(1 - predicted))
