"""Multinomial logistic regression by Newton's method, with the covariance of its weights.

A design here has a first column of ones. Weights are (classes - 1, terms): each further class's
log-odds against the first. A covariance is of the weights in row-major order.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations_with_replacement

import numpy as np
from scipy.linalg import lapack

_MOST_STEPS = 40
_MOST_HALVINGS = 20
_CONVERGED = 1e-6
NEGLIGIBLE_GAIN = 1e-7  # in penalised log-likelihood
_JITTERS = 1e-10, 1e-7, 1e-4  # keep the information invertible while separated weights run off


@dataclass(frozen=True, eq=False)
class Solution:
    weights: np.ndarray
    root: np.ndarray  # Cholesky's lower factor of the information, the prior's included
    probabilities: np.ndarray  # (rows, classes)
    likelihood: float  # its logarithm, with the penalty
    gradient: np.ndarray  # before the last step, if it has not converged
    has_converged: bool

    @cached_property
    def covariance(self) -> np.ndarray:
        return _inverse(self.root)


def with_intercept(design: np.ndarray) -> np.ndarray:
    return np.column_stack([np.ones(len(design)), design])


def class_scores(design: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """(rows, classes), of which the softmax gives the probabilities."""
    # Stored class by class, so that a sum over the few classes is many times faster.
    return np.vstack([np.zeros(len(design)), weights @ design.T]).T


def log_probabilities(design: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """(rows, classes). SciPy's ``log_softmax`` takes longer over its arguments than over this."""
    scores = class_scores(design, weights)
    scores -= scores.max(axis=1, keepdims=True)
    return scores - np.log(np.exp(scores).sum(axis=1, keepdims=True))


def solve(
    design: np.ndarray,
    y: np.ndarray,
    n_classes: int,
    *,
    precisions: np.ndarray | None = None,
    firth: bool = False,
    start: np.ndarray | None = None,
    held: np.ndarray | None = None,
    most_steps: int = _MOST_STEPS,
    negligible_gain: float = NEGLIGIBLE_GAIN,
) -> Solution:
    """Maximum likelihood, unless it is penalised in one of two ways.

    Parameters
    ----------
    precisions : (terms,), of a normal prior that treats all classes alike.
    firth : whether to add half the log-determinant of the information, as Firth does.
    held : a contrast of the weights, in row-major order, that keeps the value it has at ``start``.
    """
    shape = n_classes - 1, design.shape[1]
    truth = (np.arange(n_classes)[:, None] == y).T
    by_term = np.zeros(shape[1]) if precisions is None else precisions
    coupling = class_coupling(n_classes)
    prior = 0 if precisions is None else np.kron(coupling, np.diag(by_term))

    def assess(weights: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
        log_p = log_probabilities(design, weights)
        value = (truth * log_p).sum() - weights.ravel() @ pull_of(weights) / 2
        p = np.exp(log_p)
        root = _root(information(design, p) + prior)
        return value + firth * np.log(root.diagonal()).sum(), p, root

    def pull_of(weights: np.ndarray) -> np.ndarray:
        return (coupling @ weights * by_term).ravel()

    design = np.asfortranarray(design)  # as the scores are
    weights = np.zeros(shape) if start is None else start
    value, p, root = assess(weights)
    for _ in range(most_steps):
        residuals, curvature = truth - p, root
        if firth:
            adjustment, leverages = _firth_adjustment(design, p, _inverse(root))
            residuals += adjustment
            # The penalty acts as extra rows. Without their curvature the steps would overshoot.
            curvature = _root(information(design * np.sqrt(1 + leverages)[:, None], p))
        gradient = (residuals[:, 1:].T @ design).ravel() - pull_of(weights)
        step = lapack.dpotrs(curvature, gradient, lower=True)[0]
        if held is not None:
            pull = lapack.dpotrs(curvature, held, lower=True)[0]
            step -= pull * (held @ step) / (held @ pull)
        # Without a penalty, a small gain is no sign of an end: separated weights go on growing.
        if np.abs(step).max() < _CONVERGED or (firth and gradient @ step < negligible_gain):
            return Solution(weights, root, p, value, gradient, has_converged=True)
        step = step.reshape(shape)
        for _ in range(_MOST_HALVINGS):
            new_value, p, root = assess(weights + step)
            if new_value >= value - 1e-9:
                break
            step /= 2
        weights = weights + step
        value = new_value
    return Solution(weights, root, p, value, gradient, has_converged=False)


def _root(precision: np.ndarray) -> np.ndarray:
    """Cholesky's lower factor. Where rounding has eaten the jitter, it is given more."""
    diagonal = precision.diagonal().copy()
    for jitter in _JITTERS:
        np.fill_diagonal(precision, diagonal + jitter)
        root, has_failed = lapack.dpotrf(precision.T, lower=True)
        if not has_failed:
            break
    return np.asarray(root)


def _inverse(root: np.ndarray) -> np.ndarray:
    lower = lapack.dpotri(root, lower=True)[0]
    whole = lower + lower.T
    np.fill_diagonal(whole, lower.diagonal())
    return np.asarray(whole)


def information(design: np.ndarray, p: np.ndarray) -> np.ndarray:
    """Fisher's, from the rows' (rows, classes) probabilities."""
    others, terms = p.shape[1] - 1, design.shape[1]
    blocks = np.empty((others, terms, others, terms))
    for j, k in combinations_with_replacement(range(others), 2):
        curvature = -p[:, j + 1] * p[:, k + 1]
        if j == k:
            curvature += p[:, j + 1]
        blocks[j, :, k] = blocks[k, :, j] = (design.T * curvature) @ design
    return blocks.reshape(others * terms, -1)


def influences(
    design: np.ndarray, y: np.ndarray, patients: np.ndarray, solution: Solution
) -> np.ndarray:
    """(patients, weights): how far each patient's rows moved the weights, to first order."""
    residuals = (np.eye(solution.probabilities.shape[1])[y] - solution.probabilities)[:, 1:]
    patient = np.unique(patients, return_inverse=True)[1]
    scores = np.zeros((patient.max() + 1, *solution.weights.shape))
    for k, of_class in enumerate(residuals.T):
        np.add.at(scores[:, k], patient, design * of_class[:, None])
    return scores.reshape(len(scores), -1) @ solution.covariance


def clustered_covariance(
    design: np.ndarray, y: np.ndarray, patients: np.ndarray, solution: Solution
) -> np.ndarray:
    """The sandwich over patients, with the small-sample factor that statsmodels applies."""
    moves = influences(design, y, patients, solution)
    clusters, weights = moves.shape
    factor = clusters / max(clusters - 1, 1) * (len(y) - 1) / max(len(y) - weights, 1)
    return factor * moves.T @ moves


def class_coupling(n_classes: int) -> np.ndarray:
    """A term's prior precision over the classes, such that any two differ with variance one."""
    return 2 * (np.eye(n_classes - 1) - 1 / n_classes)


def _firth_adjustment(
    design: np.ndarray, p: np.ndarray, covariance: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """(rows, classes) to add to the residuals, and the rows' leverages.

    With two classes the first is leverage · (½ − p).
    """
    others, terms = p.shape[1] - 1, design.shape[1]
    blocks = covariance.reshape(others, terms, others, terms)
    of_scores = np.zeros((others + 1, others + 1, len(design)))  # each row's scores' covariance
    for j, k in combinations_with_replacement(range(others), 2):
        both = np.einsum("ti,ti->i", blocks[j, :, k] @ design.T, design.T)
        of_scores[j + 1, k + 1] = of_scores[k + 1, j + 1] = both
    pull = (of_scores * p.T).sum(axis=1).T
    distances = np.diagonal(of_scores) - 2 * pull + (p * pull).sum(axis=1, keepdims=True)
    mean_distance = (p * distances).sum(axis=1)
    return p * (distances - mean_distance[:, None]) / 2, mean_distance / others
