"""Wald's intervals and tests for a regression's weights, pooled over its imputations."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc, fdtrc

from core.execution.deferred import scipy


@dataclass(frozen=True)
class JointTest:
    """That several weights are all zero."""

    chi2: float
    df: int
    p: float


@dataclass(frozen=True, eq=False)
class Pooled:
    estimates: np.ndarray  # (imputations, terms)
    within: np.ndarray  # the mean of their covariances
    freedom: float = np.inf  # of the errors, if nothing were blank

    @property
    def values(self) -> np.ndarray:
        return np.asarray(self.estimates.mean(axis=0))

    def of(self, contrasts: np.ndarray) -> "Pooled":
        """Of (sums, terms) weighted sums of the terms."""
        return Pooled(
            self.estimates @ contrasts.T, contrasts @ self.within @ contrasts.T, self.freedom
        )

    def intervals(self) -> np.ndarray:
        """(terms, 3): the 95% limits and P."""
        values, variance, freedom = rubins_rules(self.estimates, np.diag(self.within).clip(1e-24))
        error, freedom = np.sqrt(variance), self._limited(freedom)
        margin = scipy.stats.t.ppf(0.975, freedom) * error
        p = 2 * scipy.stats.t.sf(np.abs(values) / error, freedom)
        return np.column_stack([values - margin, values + margin, p])

    def test(self, terms: Sequence[int]) -> JointTest | None:
        """Of imputations, the statistic D1. None if there are too few patients for the terms."""
        own, df = self.of(np.eye(len(self.within))[list(terms)]), len(terms)
        if np.linalg.matrix_rank(own.within, hermitian=True) < df:
            return None
        precision, times = np.linalg.inv(own.within), len(self.estimates)
        chi2, freedom = own.values @ precision @ own.values, np.inf
        if times > 1:
            between = (1 + 1 / times) * np.atleast_2d(np.cov(own.estimates.T))
            added, spare = max(np.trace(between @ precision) / df, 1e-12), df * (times - 1)
            chi2 /= 1 + added
            if spare > 4:
                freedom = 4 + (spare - 4) * (1 + (1 - 2 / spare) / added) ** 2
            else:
                freedom = spare * (1 + 1 / df) * (1 + 1 / added) ** 2 / 2
        freedom = float(self._limited(np.array(freedom)))
        p = chdtrc(df, chi2) if freedom > 1e9 else fdtrc(df, freedom, chi2 / df)
        return JointTest(float(chi2), df, float(p))

    def _limited(self, freedom: np.ndarray) -> np.ndarray:
        return freedom if np.isinf(self.freedom) else 1 / (1 / freedom + 1 / self.freedom)


def at_least(robust: np.ndarray, plain: np.ndarray) -> np.ndarray:
    """A separated term leaves no residuals, so its sandwich is far too thin."""
    return np.asarray(robust + np.diag(np.diag(plain - robust).clip(0)))


def rubins_rules(
    estimates: np.ndarray, within: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The estimate, its variance, and the degrees of freedom.

    ``estimates`` is (imputations, terms), and ``within`` the terms' mean variances.
    """
    times = len(estimates)
    variance, freedom = within, np.full(len(within), np.inf)
    if times > 1:
        between = (1 + 1 / times) * estimates.var(axis=0, ddof=1)
        variance = within + between
        freedom = (times - 1) * (variance / np.maximum(between, 1e-12 * variance)) ** 2
    return estimates.mean(axis=0), variance, freedom
