"""Extremely randomised trees, which may also split on a ridge regression's estimate."""

import numpy as np
from sklearn import config_context
from sklearn.linear_model import RidgeCV
from sklearn.tree import ExtraTreeRegressor

from core.studies.bone.model.ensemble import Estimator
from core.studies.bone.model.methods import RIDGE_PENALTIES

_MOST_TREES, _FEWEST_TREES = 100, 20
_CELLS = 6_000  # rows × trees: with many rows, the trees agree sooner
_MOST_TRIED = 16  # variables at one split


@config_context(assume_finite=True, skip_parameter_validation=True)
def extra_trees(X: np.ndarray, y: np.ndarray, *, seed: int, share: float = 1) -> Estimator:
    """``share`` of the usual number of trees. They are grown one by one, since on a few dozen
    rows ``ExtraTreesRegressor`` spends most of its time on checking and copying them.
    """
    ridge = RidgeCV(RIDGE_PENALTIES).fit(X, y)

    def with_trend(rows: np.ndarray) -> np.ndarray:
        """Trees follow a slope across several variables only in coarse steps."""
        return np.column_stack([rows, rows @ ridge.coef_]).astype(np.float32, order="C")

    number = round(share * np.clip(_CELLS / len(X), _FEWEST_TREES, _MOST_TREES))
    inputs = with_trend(X)
    tried = min(inputs.shape[1], max(_MOST_TRIED, inputs.shape[1] // 3))
    random = np.random.RandomState(seed)
    grown = (ExtraTreeRegressor(max_features=tried, random_state=random) for _ in range(number))
    trees = [tree.fit(inputs, y, check_input=False).tree_ for tree in grown]

    def predict(new: np.ndarray) -> np.ndarray:
        rows = with_trend(new.clip(-1e6, 1e6))
        return np.mean([tree.predict(rows).ravel() for tree in trees], axis=0)

    return predict
