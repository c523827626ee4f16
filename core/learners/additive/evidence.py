"""Logistic regression in which the data set how far each group of terms is shrunk.

Each group's weights have a normal prior. Its variance is re-estimated by MacKay's rule (Neural
Computation 1992;4:720), and drawn toward the variance common to the groups of its kind. So a few
strong predictors keep their full effect, and many weak ones are shrunk together.
"""

from dataclasses import dataclass

import numpy as np

from core.execution.deferred import scipy
from core.learners.base_rate import class_shares, unseen_shares
from core.learners.multinomial import log_probabilities

_FIRST_VARIANCES = np.array([0.3, 0.03])  # of a line's weight, and of a bend's
_POOLING = 3  # the common variance counts for this many well-determined weights
ROUNDS = 5
LOOSENING = 4
_CONSTANT_PRECISION = 0.01
_MOST_ROWS = 20_000  # for the curvature, which need not be exact


@dataclass(frozen=True, eq=False)
class Prior:
    """Of the terms that follow the constant."""

    groups: np.ndarray  # (terms,): each one's group
    kinds: np.ndarray  # (groups,): 0 for a line, 1 for a bend
    worth: float = 1  # of each row, as evidence against the prior

    def first_precisions(self) -> np.ndarray:
        return 1 / _FIRST_VARIANCES[self.kinds][self.groups]

    def next_precisions(self, squares: np.ndarray, determined: np.ndarray) -> np.ndarray:
        """From each term's squared weights, and how many of them the data determine."""
        squares, counts = np.bincount(self.groups, squares), np.bincount(self.groups, determined)
        common = np.bincount(self.kinds, squares, 2) + _FIRST_VARIANCES / 30
        common /= np.bincount(self.kinds, counts, 2) + 0.1
        variances = (squares + _POOLING * common[self.kinds]) / (counts + _POOLING)
        return 1 / variances[self.groups]


class Shrunk:
    """``terms`` is (rows, terms): the constant, and then terms of mean zero."""

    def __init__(self, terms: np.ndarray, y: np.ndarray, n_classes: int, prior: Prior) -> None:
        self.terms = terms
        self.prior = prior
        self.unseen = unseen_shares(y, n_classes)
        seen, self.y = np.unique(y, return_inverse=True)
        self.n_seen = len(seen)
        self.outputs = 1 if self.n_seen == 2 else self.n_seen

        shares = class_shares(self.y, self.n_seen)
        self.weights = np.zeros((terms.shape[1], self.outputs))
        self.weights[0] = np.log(shares / shares[0])[-self.outputs :]
        self.precisions = np.r_[_CONSTANT_PRECISION, prior.first_precisions()]
        if self.n_seen > 1:
            self._descend()
            for _ in range(ROUNDS):
                determined = self._descend()[1:]
                squares = (self.weights[1:] ** 2).sum(axis=1)
                self.precisions[1:] = prior.next_precisions(squares, determined)
            self._descend()

    def covariance(self, output: int) -> np.ndarray:
        """(terms, terms), of one output's weights: Laplace's approximation.

        The prior is loosened, as its variances are only estimates. Taken as known, they give
        bands that miss a strong curve's ends.
        """
        rows, spreads = self._spreads()
        prior = np.diag(self.precisions / LOOSENING)
        return np.linalg.inv((rows.T * spreads[:, output]) @ rows + prior)

    def _log_probabilities(self, terms: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """(rows, seen classes)."""
        against_first = weights if self.outputs == 1 else weights[:, 1:] - weights[:, :1]
        return log_probabilities(terms, against_first.T)

    def _spreads(self) -> tuple[np.ndarray, np.ndarray]:
        """Some rows, and the (rows, outputs) weight of each in the curvature."""
        every = -(-len(self.terms) // _MOST_ROWS)
        rows = self.terms[::every]
        chances = np.exp(self._log_probabilities(rows, self.weights))[:, -self.outputs :]
        return rows, every * self.prior.worth * chances * (1 - chances)

    def _descend(self) -> np.ndarray:
        """Move toward the most probable weights. Returns how many the data determine, by term.

        The classes are taken to share one curvature, up to a factor. One eigendecomposition then
        serves them all, and makes the problem so round that a few steps solve it.
        """
        rows, spreads = self._spreads()
        deviations = self.precisions[:, None] ** -0.5
        scaled = rows * np.sqrt(spreads.sum(axis=1, keepdims=True)) * deviations.T
        strengths, axes = _principal_axes(scaled)
        curvatures = 1 + np.outer(strengths, spreads.sum(axis=0) / (spreads.sum() + 1e-12))
        start, shrinks = self.weights, curvatures**-0.5 - 1
        events = np.asfortranarray(np.eye(self.n_seen)[self.y])  # as the probabilities are

        def rounded(step: np.ndarray) -> np.ndarray:
            return step + axes @ (shrinks * (axes.T @ step))

        def moved(step: np.ndarray) -> np.ndarray:
            return start + deviations * rounded(step.reshape(start.shape))

        def loss(step: np.ndarray) -> tuple[float, np.ndarray]:
            weights = moved(step)
            logs = self._log_probabilities(self.terms, weights)
            pull = self.precisions[:, None] * weights
            misses = (np.exp(logs) - events)[:, -self.outputs :]
            gradient = self.prior.worth * (self.terms.T @ misses) + pull
            value = np.vdot(pull, weights) / 2 - self.prior.worth * np.vdot(events.T, logs.T)
            return value, rounded(deviations * gradient).ravel()

        options = {"maxiter": 10, "ftol": 1e-5}
        found = scipy.optimize.minimize(
            loss, np.zeros(start.size), jac=True, method="L-BFGS-B", options=options
        )
        self.weights = moved(found.x)
        # Adding the same to every class's weight changes nothing, so one of them is not free.
        free = (self.n_seen - 1) / self.outputs
        return free * axes**2 @ (1 - 1 / curvatures).sum(axis=1)


def _principal_axes(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The eigenvalues of rows'rows that matter, and their (columns, values) eigenvectors."""
    is_wide = len(rows) < rows.shape[1]
    values, vectors = np.linalg.eigh(rows @ rows.T if is_wide else rows.T @ rows)
    matters = values > 1e-6
    values, vectors = values[matters], vectors[:, matters]
    return values, rows.T @ vectors / np.sqrt(values) if is_wide else vectors
