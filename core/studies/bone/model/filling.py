"""Missing values, filled by iterative Gaussian mixture regression."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np
from scipy.linalg import solve_triangular
from scipy.special import softmax
from sklearn import config_context
from sklearn.covariance import ledoit_wolf_shrinkage
from sklearn.decomposition import PCA
from sklearn.exceptions import ConvergenceWarning
from sklearn.mixture import GaussianMixture

_ROUNDS = 3
_MOST_COMPONENTS, _ROWS_PER_COMPONENT = 3, 15
_BORROWED = 0.05  # the weight that a component gives to the other components' rows
_CELLS_PER_BATCH = 500_000
# Each row's conditional mean under each component, and the logarithm of that one's weight.
_Conditionals = tuple[np.ndarray, np.ndarray]


@dataclass(eq=False)
class MixtureFiller:
    """Standardise, and fill each blank with its conditional mean under a Gaussian mixture.

    There may be far more variables than rows. So the components are found in a few principal
    components, their covariances are shrunk (Ledoit–Wolf), and a training row is filled from the
    other rows only: left in, it would predict its own earlier fill and never move.
    """

    random_state: int = 0

    def fit(self, X: np.ndarray) -> Self:
        known = np.ma.masked_invalid(X)
        self.mean_, spread = known.mean(axis=0).filled(0), known.std(axis=0).filled(0)
        # A column that does not vary here says nothing, whatever a new row holds.
        self.scale_ = np.where(spread > 1e-12 * np.abs(self.mean_), spread, np.inf)
        scaled = (X - self.mean_) / self.scale_
        self.rows_ = np.nan_to_num(scaled)
        incomplete = np.flatnonzero(np.isnan(scaled).any(axis=1))
        for _ in range(_ROUNDS if len(incomplete) and len(X) > 2 else 0):
            self._fit_mixture()
            self.rows_[incomplete] = self._fill(scaled[incomplete], own=incomplete)
        self.membership_: np.ndarray | None = None  # fitted when a new row needs it
        return self

    def fit_transform(self, X: np.ndarray) -> np.ndarray:
        return self.fit(X).rows_

    def transform(self, X: np.ndarray) -> np.ndarray:
        scaled = (X - self.mean_) / self.scale_
        incomplete = np.isnan(scaled).any(axis=1)
        scaled[incomplete] = self._fill(scaled[incomplete])
        return scaled

    @config_context(assume_finite=True, skip_parameter_validation=True)  # on few rows, checks cost
    def _fit_mixture(self) -> None:
        rows = self.rows_
        self.shrinkage_ = float(np.clip(ledoit_wolf_shrinkage(rows), 0.02, 0.98))
        self.membership_ = np.ones((len(rows), 1))
        most = min(_MOST_COMPONENTS, len(rows) // _ROWS_PER_COMPONENT)
        if most > 1 and rows.any():
            scores = PCA(min(3, rows.shape[1]), svd_solver="full").fit_transform(rows)
            mixture = partial(GaussianMixture, reg_covar=0.05, random_state=self.random_state)
            with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # tied rows
                mixtures = [mixture(size).fit(scores) for size in range(1, most + 1)]
            self.membership_ = min(mixtures, key=lambda m: m.bic(scores)).predict_proba(scores)

    def components(
        self, without: int | None = None
    ) -> Iterator[tuple[float, np.ndarray, np.ndarray]]:
        """Weight, centre and factor of each. A covariance is factorᵀ factor + shrinkage · I."""
        for weights in self._weights:
            if without is not None:
                weights[without] = 0
            shares = weights / weights.sum()
            centre = shares @ self.rows_
            factor = np.sqrt((1 - self.shrinkage_) * shares)[:, None] * (self.rows_ - centre)
            yield weights.sum(), centre, factor

    def _fill(self, rows: np.ndarray, own: np.ndarray | None = None) -> np.ndarray:
        """``own`` gives their numbers if they are training rows, each of which is then left out."""
        is_wide = rows.shape[1] > len(self.rows_)
        conditionals = self._through_rows if is_wide else self._through_covariances
        filled = rows.copy()
        step = max(1, _CELLS_PER_BATCH // rows.shape[1] ** 2)
        for start in range(0, len(rows), step):
            at = slice(start, start + step)
            means, log_weights = conditionals(rows[at], None if own is None else own[at])
            expected = np.vecmat(softmax(log_weights, axis=1), means)
            filled[at] = np.where(np.isnan(rows[at]), expected, rows[at])
        return filled

    def _through_covariances(self, rows: np.ndarray, own: np.ndarray | None) -> _Conditionals:
        seen = ~np.isnan(rows)
        identity = np.eye(rows.shape[1])
        means, log_weights = [], []
        for at, (total, centre, factor) in enumerate(self.components()):
            covariance, weight = factor.T @ factor, np.full(len(rows), total)
            if own is not None:  # taking one row out changes a covariance by a term of rank one
                weight -= self._weights[at, own]
                ratio = (self._weights[at, own] / weight)[:, None]
                away = self.rows_[own] - centre
                centre = centre - ratio * away
                removed = ((1 - self.shrinkage_) * ratio * away)[:, :, None] * away[:, None]
                covariance = (1 + ratio[:, :, None]) * (covariance - removed)
            among_seen = np.where(
                seen[:, None] & seen[:, :, None], covariance + self.shrinkage_ * identity, identity
            )
            offset = np.nan_to_num(rows - centre)
            pull = np.linalg.solve(among_seen, offset[..., None])[..., 0]
            surprise = np.vecdot(offset, pull) + np.linalg.slogdet(among_seen)[1]
            means.append(centre + np.matvec(covariance, pull))
            log_weights.append(np.log(weight) - surprise / 2)
        return np.stack(means, axis=1), np.stack(log_weights, axis=1)

    def _through_rows(self, rows: np.ndarray, own: np.ndarray | None) -> _Conditionals:
        """The same from smaller systems, by Woodbury's identity, if variables outnumber rows."""
        means, log_weights = [], []
        of_all_rows = list(self.components())
        for at, row in enumerate(rows):
            seen = ~np.isnan(row)
            for weight, centre, factor in of_all_rows if own is None else self.components(own[at]):
                known, offset = factor[:, seen], (row - centre)[seen]
                gram = known @ known.T + self.shrinkage_ * np.eye(len(known))
                along = np.linalg.solve(gram, known @ offset)
                distance = offset @ (offset - along @ known) / self.shrinkage_
                means.append(centre + along @ factor)
                log_weights.append(np.log(weight) - (distance + np.linalg.slogdet(gram)[1]) / 2)
        by_row = len(rows), -1
        return np.reshape(means, (*by_row, rows.shape[1])), np.reshape(log_weights, by_row)

    @property
    def _weights(self) -> np.ndarray:
        """(components, training rows)."""
        if self.membership_ is None:
            self._fit_mixture()
        assert self.membership_ is not None
        return self.membership_.T + _BORROWED


class Probes:
    """Some training rows, ready to be filled again with any of their columns hidden.

    It gives what the filler would give without each row, but works from the precision matrices,
    (I - rootᵀ root) / shrinkage, so that a pattern costs only as much as it hides.
    """

    def __init__(self, filler: MixtureFiller, numbers: np.ndarray) -> None:
        self.rows = filler.rows_[numbers]
        by_row = [list(filler.components(without=number)) for number in numbers]
        self.noise = filler.shrinkage_
        roots, offsets, log_weights = [], [], []
        for row, components in zip(self.rows, by_row, strict=True):
            for weight, centre, factor in components:
                if len(factor) > len(row):
                    factor = np.asarray(np.linalg.qr(factor, mode="r"))
                lower = np.linalg.cholesky(factor @ factor.T + self.noise * np.eye(len(factor)))
                roots.append(solve_triangular(lower, factor, lower=True, check_finite=False).T)
                offsets.append(row - centre)
                log_weights.append(np.log(weight) - np.log(np.diag(lower)).sum())
        # The first axis runs over the rows, and within each over the components.
        self.roots, offset = np.array(roots), np.array(offsets)
        self.pulls = (offset - np.matvec(self.roots, np.vecmat(offset, self.roots))) / self.noise
        self.log_weights = log_weights - np.vecdot(offset, self.pulls) / 2

    def refilled(self, hidden: np.ndarray) -> np.ndarray:
        roots, pulls = self.roots[:, hidden], self.pulls[:, hidden]
        if roots.shape[1] <= roots.shape[2]:
            gram = np.eye(roots.shape[1]) - roots @ roots.mT
            shifts = self.noise * np.linalg.solve(gram, pulls[..., None])[..., 0]
        else:  # a whole image: Woodbury's identity keeps the systems small
            gram = np.eye(roots.shape[2]) - roots.mT @ roots
            along = np.linalg.solve(gram, np.vecmat(pulls, roots)[..., None])[..., 0]
            shifts = self.noise * (pulls + np.matvec(roots, along))
        log_weights = self.log_weights + (np.vecdot(pulls, shifts) - np.linalg.slogdet(gram)[1]) / 2
        weights = softmax(log_weights.reshape(len(self.rows), -1), axis=1)
        refilled = self.rows.copy()
        refilled[:, hidden] -= np.vecmat(weights, shifts.reshape(*weights.shape, -1))
        return refilled
