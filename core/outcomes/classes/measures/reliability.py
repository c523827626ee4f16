"""Whether predicted risks come true: the calibration line, and a smooth curve."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import expit, logit

from core.data.resamples import Resamples, ratio
from core.evaluation.estimate import Band, Estimate, widened
from core.learners.recalibration import slope_and_intercept

_BINS = 100
_POINTS = 41
_EVENTS_IN_VIEW = 150  # of each point of the smooth curve
_NARROWEST_SPAN, _WIDEST_SPAN = 0.15, 2 / 3


@dataclass(frozen=True, eq=False)
class Reliability:
    """The resamples work on narrow bins of log-odds, so their cost does not grow with the rows."""

    resamples: Resamples
    risks: np.ndarray  # (repeats, rows)
    events: np.ndarray
    inflation: float = 1  # of the slope's variance, for the luck of training

    @cached_property
    def line(self) -> tuple[Estimate, Estimate]:
        """The slope, and the intercept with the slope held at one."""
        scores, events = self._scores.ravel(), np.tile(self.events, len(self.risks))
        exact = slope_and_intercept(self._weights[None], scores, events)[0]
        centres, counts = self._binned
        is_event = np.repeat([True, False], len(centres))
        draws = slope_and_intercept(np.hstack(list(counts)), np.tile(centres, 2), is_event)
        slopes, intercepts = np.vstack([exact, draws[1:] + (exact - draws[0])]).T
        return Estimate.from_draws(widened(slopes, self.inflation)), Estimate.from_draws(intercepts)

    @property
    def span(self) -> float:
        """The share of the patients that each point of the curve draws on."""
        rarer = max(1, min(self.events.sum(), (~self.events).sum()))
        return float(np.clip(_EVENTS_IN_VIEW / rarer, _NARROWEST_SPAN, _WIDEST_SPAN))

    @cached_property
    def curve(self) -> tuple[np.ndarray, Band]:
        """Risks from the 1st to the 99th percentile, and the share observed at each, by loess."""
        percentiles = np.quantile(self.risks, np.linspace(0, 1, 501))
        grid = np.linspace(percentiles[5], percentiles[-6], _POINTS)
        centres, (with_event, others) = self._binned
        distance = expit(centres)[:, None] - grid
        reach = np.quantile(np.abs(percentiles[:, None] - grid), self.span, axis=0)
        # Tied risks could otherwise leave a point with no patient in reach.
        distance /= np.maximum(reach, 1.1 * np.abs(distance).min(axis=0) + 1e-9)
        kernel = (1 - np.abs(distance) ** 3).clip(0) ** 3
        s0, s1, s2 = ((with_event + others) @ (kernel * distance**power) for power in range(3))
        t0, t1 = (with_event @ (kernel * distance**power) for power in range(2))
        s2 = s2 + 1e-4 * s0  # a flat line, where one risk alone is in reach
        return grid, Band.from_draws(ratio(s2 * t0 - s1 * t1, s0 * s2 - s1**2).clip(0, 1))

    @cached_property
    def groups(self) -> tuple[np.ndarray, np.ndarray]:
        """Mean risk and observed share, in groups of about equal size."""
        risks, events = self.risks.ravel(), np.tile(self.events, len(self.risks))
        groups = int(np.clip(len(self.events) // 40, 3, 10))
        group = _filled_bins(risks, np.quantile(risks, np.arange(1, groups) / groups))
        observed = ratio(
            np.bincount(group, self._weights * events), np.bincount(group, self._weights)
        )
        return np.bincount(group, risks) / np.bincount(group), observed

    @property
    def _weights(self) -> np.ndarray:
        return np.tile(self.resamples.weights, len(self.risks))

    @cached_property
    def _scores(self) -> np.ndarray:
        return logit(self.risks.clip(1e-6, 1 - 1e-6))

    @cached_property
    def _binned(self) -> tuple[np.ndarray, np.ndarray]:
        """Each bin's mean log-odds, and its counts."""
        scores = self._scores.ravel()
        bins = _filled_bins(scores, np.linspace(scores.min(), scores.max(), _BINS + 1)[1:-1])
        centres = np.bincount(bins, scores) / np.bincount(bins)
        return centres, self.resamples.counts(
            bins.reshape(self.risks.shape), len(centres), self.events
        )


def _filled_bins(values: np.ndarray, cuts: np.ndarray) -> np.ndarray:
    """Each value's bin, numbered among those that are not empty."""
    return np.unique(np.digitize(values, cuts), return_inverse=True)[1]
