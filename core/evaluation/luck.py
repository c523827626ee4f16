"""The luck of training, which resampling the held-out patients leaves out.

In cross-validation a patient is tested on what another taught, and the other on what the first
taught. A chance pattern therefore counts twice in a figure, and resampling counts it once. So the
figure's variance is multiplied by one plus the share of the predictions that is chance. That share
shows in how much the folds' models disagree about the same few rows, the probes.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from core.data.outcome import ANY, Measure, Outcome
from core.evaluation.estimate import Estimate, widened

PROBES = 60
# For the final model's own luck, and for chance that passes as signal. It was set by simulation,
# as was the limit: see benchmarks/intervals.py.
_MARGIN, _MOST_INFLATION = 1.25, 3
ALL_CHANCE = 1 + _MARGIN  # the inflation to expect of predictions that hold no signal
_FLAT = 1e-12  # a variance that is only rounding


def probe_rows(rows: int, seed: int) -> np.ndarray:
    return np.random.default_rng([seed, 2]).permutation(rows)[:PROBES]


@dataclass(frozen=True, eq=False)
class Luck:
    """Without probes there is none: one model met patients who taught it nothing."""

    outcome: Outcome
    # model -> (repeats, folds, probes, outputs)
    probed: Mapping[str, np.ndarray] = field(default_factory=dict)

    def estimate(
        self, draws: np.ndarray, measure: Measure, model: str, less: str | None = None
    ) -> Estimate:
        """From the draws of ``model``'s figure, or of its difference from that of ``less``."""
        inflation = self.inflation(model, less, of_ranks=measure.is_of_ranks)
        return Estimate.from_draws(widened(draws, inflation, ANY if less else measure.within))

    def inflation(self, model: str, less: str | None = None, *, of_ranks: bool = False) -> float:
        """The factor for the variance of a figure of ``model``, or its difference from ``less``."""
        if model not in self.probed:
            return 1
        usual = self.probed[model].mean(axis=(0, 1))
        scores = self.outcome.luck_scores(self.probed[model], usual, of_ranks)
        if less:
            scores = scores - self.outcome.luck_scores(self.probed[less], usual, of_ranks)
        total, folds = np.mean(scores**2), scores.shape[1]
        if total < _FLAT:
            return 1
        chance = (folds - 1) * scores.var(axis=1, ddof=1).mean()  # the jackknife's variance
        return float(min(1 + _MARGIN * chance / total, _MOST_INFLATION))
