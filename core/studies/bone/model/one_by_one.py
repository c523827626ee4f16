"""The methods that other libraries fit. X and Y arrive centred, and Y scaled."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from types import ModuleType
from typing import TypeVar

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.linear_model import enet_path
from sklearn.svm import SVR
from sklearn.tree import DecisionTreeRegressor

from core.execution.imports import import_in_turn
from core.messages.errors import InputError
from core.studies.bone.model.boosting import boosted

Predict = Callable[[np.ndarray], np.ndarray]
Point = TypeVar("Point")  # of a grid of settings

LIBRARIES = {"xgboost": "XGBoost", "lightgbm": "LightGBM"}
TREES = 100
BOOSTING_DEPTH = 2
# LightGBM's defaults want 20 rows in a leaf, and so predict a constant on 34 rows.
LIGHTGBM = {
    "num_leaves": 4,
    "min_data_in_leaf": 3,
    "min_data_in_bin": 1,
    "verbosity": -1,
    "num_threads": 1,
}


def load_library(name: str) -> ModuleType:
    """Only when a method needs it, so that all else works where it cannot load."""
    try:
        return import_in_turn(name)
    except ImportError:
        remedy = f"Install it with “pip install {name}”"
    except (OSError, ValueError):  # XGBoost's own error is a ValueError
        remedy = "Install OpenMP (on macOS, “brew install libomp”)"
    raise InputError(
        f"The Paper preset, and models saved from it, need {LIBRARIES[name]}, which cannot be "
        f"loaded here. {remedy} and start Bedside again, or use the Fast preset."
    )


def elastic_net(
    X: np.ndarray, Y: np.ndarray, alphas: Sequence[float], *, l1_ratio: float
) -> Predict:
    paths = [enet_path(X, y, alphas=alphas, l1_ratio=l1_ratio, max_iter=5000)[1].T for y in Y.T]
    coefficients = np.stack(paths, axis=-1)
    return lambda new: new @ coefficients


def linear_svr(X: np.ndarray, Y: np.ndarray, costs: Sequence[float]) -> Predict:
    return _each(X, Y, lambda cost: SVR(kernel="linear", C=cost), costs)


def rbf_svr(X: np.ndarray, Y: np.ndarray, grid: Sequence[tuple[float, float]]) -> Predict:
    return _each(X, Y, lambda point: SVR(C=point[0], gamma=point[1] / X.shape[1]), grid)


def tree(X: np.ndarray, Y: np.ndarray, depths: Sequence[int]) -> Predict:
    make = partial(DecisionTreeRegressor, min_samples_leaf=2, random_state=0)
    return _each(X, Y, lambda depth: make(max_depth=depth), depths)


def boosting(X: np.ndarray, Y: np.ndarray, stages: Sequence[int]) -> Predict:
    models = [boosted(X, y, trees=max(stages), depth=BOOSTING_DEPTH) for y in Y.T]
    return lambda new: np.stack([staged(new)[list(stages)] for staged in models], axis=-1)


def forest(X: np.ndarray, Y: np.ndarray, feature_shares: Sequence[float]) -> Predict:
    """XGBoost's forest: each tree on 63% of the rows, the share that a bootstrap draws."""
    settings = {
        "num_parallel_tree": TREES,
        "eta": 1,
        "lambda": 0,
        "subsample": 0.632,
        "max_depth": 8,
    }
    forests = [_xgboost(X, Y, [1], settings | {"colsample_bynode": it}) for it in feature_shares]
    return lambda new: np.concatenate([predict(new) for predict in forests])


def xgboost(X: np.ndarray, Y: np.ndarray, stages: Sequence[int]) -> Predict:
    return _xgboost(X, Y, stages, {"eta": 0.1, "max_depth": BOOSTING_DEPTH})


def lightgbm(X: np.ndarray, Y: np.ndarray, stages: Sequence[int]) -> Predict:
    library = load_library("lightgbm")
    settings = LIGHTGBM | {
        "objective": "regression",
        "feature_pre_filter": False,
        "force_col_wise": True,
    }
    data = library.Dataset(X, Y[:, 0], params=settings).construct()  # binned once for all
    # Otherwise each model is written out as text and read back.
    train = partial(library.train, num_boost_round=max(stages), keep_training_booster=True)
    models = [train(settings, data.set_label(np.ascontiguousarray(y))) for y in Y.T]

    def predict(new: np.ndarray) -> np.ndarray:
        each = [[m.predict(new, num_iteration=it, num_threads=1) for m in models] for it in stages]
        return np.array(each).mT

    return predict


def _xgboost(
    X: np.ndarray, Y: np.ndarray, stages: Sequence[int], settings: Mapping[str, float]
) -> Predict:
    """With one output to a tree, a single call fits an independent model to each column."""
    library = load_library("xgboost")
    shared = {"multi_strategy": "one_output_per_tree", "base_score": 0, "nthread": 1, "seed": 0}
    data = library.DMatrix(X, Y, nthread=1)
    model = library.Booster({**settings, **shared}, [data])
    for stage in range(max(stages)):  # as ``train`` does, less its copy of the whole model
        model.update(data, stage)

    def predict(new: np.ndarray) -> np.ndarray:
        each = [model.inplace_predict(new, iteration_range=(0, stage)) for stage in stages]
        return np.reshape(each, (len(stages), len(new), -1))

    return predict


def _each(
    X: np.ndarray, Y: np.ndarray, make: Callable[[Point], BaseEstimator], grid: Sequence[Point]
) -> Predict:
    models = [[make(point).fit(X, y) for y in Y.T] for point in grid]
    return lambda new: np.array([[m.predict(new) for m in row] for row in models]).mT
