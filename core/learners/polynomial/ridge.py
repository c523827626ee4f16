"""Polynomial ridge regression for every penalty at once, with leave-one-out in closed form."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from core.learners.polynomial.monomials import expand, n_terms, row_chunks

MAX_DEGREE = 6
_MOST_TERMS = 100_000  # to save and to evaluate
_LARGEST_SYSTEM = 3100
_MOST_CELLS = 65_000_000


def highest_degree(rows: int, variables: int) -> int:
    """The highest degree whose matrices fit in well under 2 GB."""

    def fits(degree: int) -> bool:
        terms = n_terms(variables, degree)
        side = min(rows, terms)
        return terms <= _MOST_TERMS and side <= _LARGEST_SYSTEM and rows * side <= _MOST_CELLS

    return max(filter(fits, range(2, MAX_DEGREE + 1)), default=1)


class RidgePath:
    """With a free intercept, the hat matrix is 1/n + U diag(s / (s + penalty)) Uᵀ.

    U and s come from the centred kernel if one is given, and else from the expansion.
    """

    def __init__(
        self, Z: np.ndarray, Y: np.ndarray, degree: int, kernel: np.ndarray | None = None
    ) -> None:
        self.Z, self.degree = Z, degree
        self.intercept = Y.mean(axis=0)
        self.centred = Y - self.intercept
        self.chunks = row_chunks(len(Z), n_terms(Z.shape[1], degree))
        if kernel is None:
            mean = self._term_means
            gram = np.zeros((len(mean), len(mean)))
            for rows in self.chunks:
                block = expand(Z[rows], degree) - mean
                gram += block.T @ block
            self.s, axes = _spectrum(gram)
            axes /= np.sqrt(self.s)
            self.U = np.empty((len(Z), len(self.s)))
            for rows in self.chunks:
                self.U[rows] = (expand(Z[rows], degree) - mean) @ axes
        else:
            means = kernel.mean(axis=0)
            self.s, self.U = _spectrum(kernel - means - means[:, None] + means.mean())
        self.projected = self.U.T @ self.centred

    def held_out_residuals(
        self, penalties: Sequence[float] | np.ndarray, patients: Sequence[np.ndarray] = ()
    ) -> np.ndarray:
        """(penalties, rows, outputs): each row's residual had it been left out of the fit.

        ``patients`` holds (patients, rows of each) indices of rows that are left out together.
        """
        n = len(self.Z)
        kept = self.s / (self.s + np.asarray(penalties)[:, None])
        residuals = self.centred - self.U @ (kept[:, :, None] * self.projected)
        leverages = 1 / n + np.hstack([kept @ (self.U[rows] ** 2).T for rows in self.chunks])
        held_out = residuals / np.maximum(1 - leverages, 1e-12)[:, :, None]
        for members in patients:
            U = self.U[members]
            for at, shares in enumerate(kept):
                hat = 1 / n + (U * shares) @ U.transpose(0, 2, 1)
                held_out[at, members] = np.linalg.solve(
                    np.eye(members.shape[1]) - hat, residuals[at, members]
                )
        return held_out

    def coefficients(self, penalty: float) -> np.ndarray:
        """(terms, outputs), so that the patients' rows are not needed again."""
        dual, mean = self.U @ (self.projected / (self.s + penalty)[:, None]), self._term_means
        parts = [(expand(self.Z[rows], self.degree) - mean).T @ dual[rows] for rows in self.chunks]
        weights = np.sum(parts, axis=0)
        weights[0] = self.intercept - mean @ weights
        return weights

    @cached_property
    def _term_means(self) -> np.ndarray:
        sums = [expand(self.Z[rows], self.degree).sum(axis=0) for rows in self.chunks]
        return np.sum(sums, axis=0) / len(self.Z)


def rows_by_patient(groups: np.ndarray) -> list[np.ndarray]:
    """For each number of rows above one, the rows of the patients who have that many."""
    _, patient, counts = np.unique(groups, return_inverse=True, return_counts=True)
    order = np.argsort(patient, kind="stable")
    return [
        order[counts[patient[order]] == size].reshape(-1, size)
        for size in np.unique(counts[counts > 1])
    ]


def _spectrum(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    values, vectors = np.linalg.eigh(matrix)
    real = values > max(values[-1] * 1e-14, 1e-12)
    return values[real], vectors[:, real]
