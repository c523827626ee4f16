"""A regression's fits to each imputation, and the intervals that they give when asked."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from core.execution.deferred import scipy
from core.learners.multinomial import (
    NEGLIGIBLE_GAIN,
    Solution,
    class_scores,
    clustered_covariance,
    solve,
    with_intercept,
)
from core.learners.profile import ProfileLikelihood
from core.learners.rescaling import matching_intercepts
from core.learners.wald import Pooled, at_least, rubins_rules

# Rows times weights cubed. Profiling each weight takes up to a minute at this size.
_MOST_PROFILED = 1e9
_ROUGH_GAIN = 1e-5  # for each weight: it leaves them within about 1% of a standard error

Completion = tuple[np.ndarray, np.ndarray | None]  # the terms, and weights that nearly fit them


@dataclass(eq=False)
class Fits:
    """``design`` is NaN where blank, and each fit has its ``fills`` for those cells."""

    design: np.ndarray
    y: np.ndarray
    patients: np.ndarray
    is_firth: bool
    is_rough: bool = False  # which will do if it only predicts
    solutions: list[Solution] = field(default_factory=list)
    fills: list[np.ndarray] = field(default_factory=list)
    _intervals: dict[bytes, np.ndarray] = field(default_factory=dict)

    def add(self, completions: Iterable[Completion]) -> bool:
        """False if it is unpenalised and has no maximum."""
        classes = self.y.max() + 1
        weights = (classes - 1) * self.design.shape[1]
        gain = _ROUGH_GAIN * weights if self.is_rough else NEGLIGIBLE_GAIN
        for terms, guess in completions:
            design = with_intercept(terms)
            start = self.solutions[-1].weights if self.solutions else guess
            fit = solve(
                design, self.y, classes, firth=self.is_firth, start=start, negligible_gain=gain
            )
            if not (fit.has_converged or self.is_firth):
                return False
            self.solutions.append(fit)
            self.fills.append(design[np.isnan(self.design)])
        return True

    @property
    def is_clustered(self) -> bool:
        return len(np.unique(self.patients)) < len(self.y)

    @property
    def is_profiled(self) -> bool:
        return self.is_firth and len(self.y) * self.solutions[0].weights.size ** 3 <= _MOST_PROFILED

    def weights(self) -> np.ndarray:
        """(classes - 1, terms), pooled."""
        weights = np.mean([fit.weights for fit in self.solutions], axis=0)
        if self.is_firth:  # the penalty draws the mean risk toward one half
            each = [class_scores(self._completed(at), weights) for at in range(len(self.fills))]
            shares = np.bincount(self.y) / len(self.y)
            weights[:, 0] += matching_intercepts(np.vstack(each), shares)[1:]
        return weights

    def intervals(self, classes: np.ndarray) -> np.ndarray:
        """(terms after the intercept, 3): the 95% limits and P, of a contrast of the classes."""
        if (key := classes.tobytes()) not in self._intervals:
            self._intervals[key] = self._work_out(classes)
        return self._intervals[key]

    def pooled(self, classes: np.ndarray) -> Pooled:
        """The terms after the intercept, of a contrast of the classes."""
        contrasts = self._contrasts(classes)
        estimates = np.array([fit.weights.ravel() for fit in self.solutions])
        found = Pooled(estimates, self._within).of(contrasts)
        if not self.is_firth:
            return found
        return replace(found, within=at_least(found.within, contrasts @ self._plain @ contrasts.T))

    @cached_property
    def _plain(self) -> np.ndarray:
        return np.asarray(np.mean([fit.covariance for fit in self.solutions], axis=0))

    @cached_property
    def _within(self) -> np.ndarray:
        if not self.is_clustered:
            return self._plain
        each = [
            clustered_covariance(self._completed(at), self.y, self.patients, fit)
            for at, fit in enumerate(self.solutions)
        ]
        return np.asarray(np.mean(each, axis=0))

    def _contrasts(self, classes: np.ndarray) -> np.ndarray:
        return np.kron(classes, np.eye(self.design.shape[1])[1:])

    def _work_out(self, classes: np.ndarray) -> np.ndarray:
        contrasts, pooled = self._contrasts(classes), self.pooled(classes)
        plain, estimates = np.vecdot(contrasts @ self._plain, contrasts), pooled.estimates
        values, variance, freedom = rubins_rules(estimates, np.diag(pooled.within))
        critical, error = scipy.stats.t.ppf(0.975, freedom), np.sqrt(variance)
        below, above, z = -critical * error, critical * error, np.abs(values) / error
        for term in range(len(values)) if self.is_profiled else ():
            # The most typical imputation gives the shape. The likelihood ratio is scaled down by
            # the variance that the blanks and a patient's rows add, as Rao and Scott do.
            at = int(np.abs(estimates[:, term] - values[term]).argmin())
            profile = ProfileLikelihood(
                self._completed(at), self.y, self.solutions[at], contrasts[term]
            )
            widening = np.sqrt(variance[term] / plain[term])
            below[term] = profile.shift(-critical[term] * widening)
            above[term] = profile.shift(critical[term] * widening)
            z[term] = profile.z(-values[term]) / widening
        return np.column_stack([values + below, values + above, 2 * scipy.stats.t.sf(z, freedom)])

    def _completed(self, at: int) -> np.ndarray:
        completed = self.design.copy()
        completed[np.isnan(completed)] = self.fills[at]
        return completed
