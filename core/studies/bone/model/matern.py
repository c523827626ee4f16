"""A Gaussian process with a Matérn 5/2 kernel, and a length for each variable.

A study fits it some seventy times. scikit-learn's keeps a gradient of rows × rows × variables,
which an image's 256 variables make far too slow.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.optimize import minimize

from core.studies.bone.model.ensemble import Estimator
from core.studies.bone.model.methods import squared_distances

_MOST_ROWS_TO_TUNE = 150
_MOST_STEPS = 40
# Normal priors on logarithms. Without them, a few dozen rows would be fitted by chance variables.
_PRIOR_SD = 2.0
_USUAL_NOISE = 0.1
_LEVEL = 1.0  # the variance of the overall level, since clustered recipes bias a plain mean


@dataclass(frozen=True, eq=False)
class Matern:
    """For standardised variables and outcome. ``signal`` and ``noise`` are variances."""

    lengths: np.ndarray
    signal: float
    noise: float

    @classmethod
    def tuned(cls, X: np.ndarray, y: np.ndarray, *, seed: int) -> Self:
        """The most probable settings, given these rows or a sample of them."""
        rows = np.random.default_rng(seed).permutation(len(X))[:_MOST_ROWS_TO_TUNE]
        usual = np.log([*np.full(X.shape[1], np.sqrt(X.shape[1])), 1, _USUAL_NOISE])
        standardised = (y - y.mean()) / (y.std() or 1)
        found = minimize(
            _loss,
            usual,
            args=(usual, X[rows], standardised[rows]),
            method="L-BFGS-B",
            jac=True,
            bounds=np.column_stack([usual - 6, usual + 6]),
            options={"maxiter": _MOST_STEPS, "ftol": 1e-4},
        )
        *lengths, signal, noise = np.exp(found.x)
        return cls(np.array(lengths), signal, noise)

    def fit(self, X: np.ndarray, y: np.ndarray) -> Estimator:
        weights = self.weights(self.covariance(X, X), y)
        return lambda new: y.mean() + self.covariance(new, X) @ weights

    def weights(self, covariance: np.ndarray, y: np.ndarray) -> np.ndarray:
        noisy = covariance + self.noise * np.eye(len(y))
        factor = cho_factor(noisy, overwrite_a=True, check_finite=False)
        return cho_solve(factor, y - y.mean(), check_finite=False)

    def covariance(self, A: np.ndarray, B: np.ndarray) -> np.ndarray:
        distances = _distances(A / self.lengths, B / self.lengths)
        shape = (1 + distances + distances**2 / 3) * np.exp(-distances)
        return _LEVEL + self.signal * shape


def _distances(A: np.ndarray, B: np.ndarray) -> np.ndarray:
    """Times √5, as the kernel wants them."""
    return np.sqrt(5 * squared_distances(A, B))


def _loss(
    logs: np.ndarray, usual: np.ndarray, X: np.ndarray, y: np.ndarray
) -> tuple[float, np.ndarray]:
    """Minus the log posterior of the logarithms of the settings, and its gradient."""
    scaled = X / np.exp(logs[:-2])
    signal, noise = np.exp(logs[-2:])
    distances = _distances(scaled, scaled)
    decay = signal * np.exp(-distances)
    covariance = (1 + distances + distances**2 / 3) * decay
    identity = np.eye(len(y))
    factor = cho_factor(_LEVEL + covariance + noise * identity, check_finite=False)
    inverse = cho_solve(factor, identity, check_finite=False)
    weights = inverse @ y
    loss = y @ weights / 2 + np.log(np.diag(factor[0])).sum()

    by_covariance = (inverse - np.outer(weights, weights)) / 2
    by_pair = by_covariance * (1 + distances) * decay * 5 / 3
    by_length = 2 * (by_pair.sum(axis=1) @ scaled**2 - (scaled * (by_pair @ scaled)).sum(axis=0))
    by_variances = (by_covariance * covariance).sum(), noise * np.trace(by_covariance)
    gradient = np.append(by_length, by_variances)
    departure = (logs - usual) / _PRIOR_SD
    return float(loss + departure @ departure / 2), gradient + departure / _PRIOR_SD
