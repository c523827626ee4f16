"""What the inner folds teach a flexible model of hazards: its scale, and its held-out risks."""

from collections.abc import Sequence

import numpy as np

from core.learners.additive.fitting import best_sharpness
from core.learners.completed import CompletedSample
from core.learners.fitted import as_chances
from core.learners.survival.base import FollowedSample
from core.learners.survival.fitted import Baseline
from core.learners.survival.likelihood import Likelihood, RiskSets


class InnerFolds:
    def __init__(self, sample: FollowedSample, seed: int) -> None:
        self.sample = sample.within_reach()
        self.design = CompletedSample.of(sample, seed)
        self.sets = self.sample.risk_sets()
        self.training_sets = [self.sample.risk_sets(train) for train, _ in self.design.splits]

    def sharpness(self, scores: Sequence[np.ndarray]) -> np.ndarray:
        """A factor for each cause's scores, from each fold's (all rows, causes) scores."""
        tested = [
            (self.sample.risk_sets(test), of_fold[test])
            for of_fold, (_, test) in zip(scores, self.design.splits, strict=True)
        ]
        causes = range(len(self.sets))
        return np.array([_sharpness([(s[at], of[:, at]) for s, of in tested]) for at in causes])

    def baseline(self, scores: np.ndarray) -> Baseline:
        """For the (all rows, causes) scores of the final model."""
        return Baseline.fit(self.sets, scores).levelled(scores, self.sample.follow_up)

    def chances(self, scores: Sequence[np.ndarray]) -> np.ndarray:
        """(tested rows, 2), from each fold's scores."""
        folds = zip(scores, self.training_sets, self.design.splits, strict=True)
        risks = [Baseline.fit(sets, of[train]).risks(of[test]) for of, sets, (train, test) in folds]
        return as_chances(np.concatenate(risks))


def _sharpness(tested: list[tuple[RiskSets, np.ndarray]]) -> float:
    return best_sharpness(lambda by: -sum(Likelihood(sets, by * own).value for sets, own in tested))
