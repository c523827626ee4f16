"""The 13 regression methods. Each fits its whole grid to many sub-datasets that share one X.

A method takes standardised X (rows, variables) and Y (rows, sub-datasets), and returns a
function from new rows to estimates of shape (grid points, new rows, sub-datasets).
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product
from typing import Generic

import numpy as np
from scipy.linalg import eigh, solve

from core.studies.bone.model import one_by_one
from core.studies.bone.model.one_by_one import Point, Predict

RIDGE_PENALTIES = np.logspace(-2, 4, 13)  # for ridge regressions outside the paper's ensemble
_MOST_EXACT_ROWS, _LANDMARKS = 550, 200


@dataclass(frozen=True)
class Regression(Generic[Point]):
    label: str
    grid: Sequence[Point]
    solve: Callable[[np.ndarray, np.ndarray, Sequence[Point]], Predict]
    is_linear: bool = False  # in Y, so that the mean of its fits is its fit to the mean
    is_flat: bool = False  # its estimate is a weighted sum of the variables

    def fit(self, X: np.ndarray, Y: np.ndarray) -> Predict:
        """Centres X and standardises each column of Y, so that one grid suits any outcome."""
        x_mean, y_mean, y_scale = X.mean(axis=0), Y.mean(axis=0), Y.std(axis=0)
        y_scale[y_scale == 0] = 1
        predict = self.solve(X - x_mean, (Y - y_mean) / y_scale, self.grid)
        return lambda new: y_mean + y_scale * predict(new - x_mean)


def _ridge(X: np.ndarray, Y: np.ndarray, penalties: Sequence[float]) -> Predict:
    """One SVD serves every penalty. With none, it gives the least-squares fit of least norm."""
    left, singular, right = np.linalg.svd(X, full_matrices=False)
    # Shares that sum to one leave a direction of rounding error.
    kept = singular > singular[0] * 1e-7
    projected = left[:, kept].T @ Y
    singular, right = singular[kept], right[kept]
    factors = singular / (singular**2 + np.array(penalties)[:, None])
    return lambda new: (new @ right.T * factors[:, None, :]) @ projected


def _pls(X: np.ndarray, Y: np.ndarray, components: Sequence[int]) -> Predict:
    """PLS1 for every column at once: each step adds the orthogonal part of X Xᵀ residual."""
    residual = Y
    coefficients = np.zeros((X.shape[1], Y.shape[1]))
    earlier: list[tuple[np.ndarray, np.ndarray]] = []
    path = []
    for _ in range(max(components)):
        weights = X.T @ residual
        scores = X @ weights
        for old_weights, old_scores in earlier:
            overlap = (old_scores * scores).sum(axis=0)
            weights = weights - old_weights * overlap
            scores = scores - old_scores * overlap
        norm = np.linalg.norm(scores, axis=0)
        norm[norm < 1e-7] = np.inf  # X has no direction left to give
        weights, scores = weights / norm, scores / norm
        earlier.append((weights, scores))
        loading = (scores * residual).sum(axis=0)
        coefficients = coefficients + weights * loading
        residual = residual - scores * loading
        path.append(coefficients)
    stacked = np.array([path[number - 1] for number in components])
    return lambda new: new @ stacked


def squared_distances(A: np.ndarray, B: np.ndarray) -> np.ndarray:
    """By one matrix product, which with many variables is several times faster than ``cdist``."""
    squared = np.vecdot(A, A)[:, None] + np.vecdot(B, B) - A @ (2 * B.T)
    return np.maximum(squared, 0, out=squared)


def _rbf(distances: np.ndarray, length: float, variables: int) -> np.ndarray:
    return np.exp(distances / (-2 * length**2 * variables))


def _gaussian_process(X: np.ndarray, Y: np.ndarray, grid: Sequence[tuple[float, float]]) -> Predict:
    """An RBF kernel of unit variance. A grid point is (length / √variables, noise variance).

    A whole grid on many rows is solved through a sample of them (Nyström's approximation).
    """
    is_sampled = len(grid) > 1 and len(X) > _MOST_EXACT_ROWS
    basis = X[np.random.default_rng(0).permutation(len(X))[:_LANDMARKS]] if is_sampled else X
    distances = squared_distances(X, basis)
    among_basis = squared_distances(basis, basis) if is_sampled else distances
    solved = {}  # by length: the kernel's directions, and each noise's weights on them
    for length in dict(grid):
        noises = np.array([noise for its, noise in grid if its == length])[:, None, None]
        kernel = _rbf(distances, length, X.shape[1])
        if is_sampled:
            penalty = _rbf(among_basis, length, X.shape[1]) + 1e-6 * np.eye(len(basis))
            values, vectors = eigh(kernel.T @ kernel, penalty, check_finite=False)
            solved[length] = vectors, vectors.T @ (kernel.T @ Y) / (values[:, None] + noises)
        elif len(grid) == 1:
            weights = solve(kernel + noises.item() * np.eye(len(X)), Y, assume_a="pos")
            solved[length] = weights, np.eye(Y.shape[1])[None]
        else:
            values, vectors = np.linalg.eigh(kernel)
            solved[length] = vectors, vectors.T @ Y / (values[:, None] + noises)

    def predict(new: np.ndarray) -> np.ndarray:
        to_basis = squared_distances(new, basis)
        estimates = []
        for length, (directions, weights) in solved.items():
            estimates.append(_rbf(to_basis, length, X.shape[1]) @ directions @ weights)
        return np.concatenate(estimates)

    return predict


_STAGES = (25, 50, 100)
METHODS: dict[str, Regression] = {
    "ols": Regression("OLS", [0.0], _ridge, is_linear=True, is_flat=True),
    "pls": Regression("PLS", range(1, 7), _pls, is_flat=True),
    "ridge": Regression(
        "Ridge", [0.1, 0.3, 1, 3, 10, 30, 100, 300, 1000], _ridge, is_linear=True, is_flat=True
    ),
    "gaussian_process": Regression(
        "Gaussian process",
        list(product([0.25, 0.5, 1, 2], [0.01, 0.03, 0.1, 0.3, 1])),
        _gaussian_process,
        is_linear=True,
    ),
    "lasso": Regression(
        "LASSO", [0.3, 0.1, 0.03], partial(one_by_one.elastic_net, l1_ratio=1), is_flat=True
    ),
    "elastic_net": Regression(
        "Elastic net", [0.6, 0.2, 0.06], partial(one_by_one.elastic_net, l1_ratio=0.5), is_flat=True
    ),
    "linear_svr": Regression("Linear SVR", [0.003, 0.03, 0.3], one_by_one.linear_svr, is_flat=True),
    "rbf_svr": Regression("RBF SVR", list(product([1, 10], [0.25, 1])), one_by_one.rbf_svr),
    "tree": Regression("Decision tree", [2, 4], one_by_one.tree),
    "forest": Regression("Random forest", [1 / 3], one_by_one.forest),
    "boosting": Regression("Gradient boosting", _STAGES, one_by_one.boosting),
    "xgboost": Regression("XGBoost", _STAGES, one_by_one.xgboost),
    "lightgbm": Regression("LightGBM", _STAGES, one_by_one.lightgbm),
}
PRESETS = {"fast": tuple(METHODS)[:4], "paper": tuple(METHODS)}
