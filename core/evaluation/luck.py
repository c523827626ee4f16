"""The luck of training, which resampling the held-out patients leaves out.

In cross-validation a patient is tested on what another taught, and the other on what the first
taught. A chance pattern therefore counts twice in a figure, and resampling counts it once. So the
figure's variance is multiplied by one plus the share of the predictions that is chance. That share
shows in how much the folds' models disagree about the same few rows, the probes.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from core.evaluation.estimate import ANY, POSITIVE, SHARE, Estimate, widened

PROBES = 60
# For the final model's own luck, and for chance that passes as signal. It was set by simulation,
# as was the limit: see benchmarks/intervals.py.
_MARGIN, _MOST_INFLATION = 1.25, 3
ALL_CHANCE = 1 + _MARGIN  # the inflation to expect of predictions that hold no signal
_RANGES = {"auc": SHARE, "accuracy": SHARE, "brier": SHARE, "log_loss": POSITIVE}
_FLOOR = 1e-6  # of a probability
_FLAT = 1e-12  # a variance of log-odds that is only rounding


def probe_rows(rows: int, seed: int) -> np.ndarray:
    return np.random.default_rng([seed, 2]).permutation(rows)[:PROBES]


@dataclass(frozen=True, eq=False)
class Luck:
    """Without probes there is none: one model met patients who taught it nothing."""

    # model -> (repeats, folds, probes, classes) probabilities
    probed: Mapping[str, np.ndarray] = field(default_factory=dict)

    def estimate(
        self, draws: np.ndarray, metric: str, model: str, less: str | None = None
    ) -> Estimate:
        """From the draws of ``model``'s figure, or of its difference from that of ``less``."""
        inflation = self.inflation(model, less, of_ranks=metric == "auc")
        return Estimate.from_draws(widened(draws, inflation, ANY if less else _RANGES[metric]))

    def inflation(self, model: str, less: str | None = None, *, of_ranks: bool = False) -> float:
        """The factor for the variance of a figure of ``model``, or of its difference from ``less``.

        A figure ``of_ranks``, such as the AUC, is blind to the level and spread of the log-odds.
        """
        if model not in self.probed:
            return 1
        weights = self.probed[model].mean(axis=(0, 1))
        scores = _scores(self.probed[model], weights, of_ranks)
        if less:
            scores = scores - _scores(self.probed[less], weights, of_ranks)
        total, folds = np.mean(scores**2), scores.shape[1]
        if total < _FLAT:
            return 1
        chance = (folds - 1) * scores.var(axis=1, ddof=1).mean()  # the jackknife's variance
        return float(min(1 + _MARGIN * chance / total, _MOST_INFLATION))


def _scores(probabilities: np.ndarray, weights: np.ndarray, of_ranks: bool) -> np.ndarray:
    """Log-odds, scaled so that their square is what a probe adds to the variance of the loss."""
    logs = np.log(probabilities.clip(_FLOOR))
    if of_ranks:
        logs = logs - logs.mean(axis=-2, keepdims=True)
    scores = (logs - (weights * logs).sum(axis=-1, keepdims=True)) * np.sqrt(weights)
    if of_ranks:
        scores /= np.sqrt(np.mean(scores**2, axis=(-2, -1), keepdims=True).clip(_FLAT))
    return np.asarray(scores)
