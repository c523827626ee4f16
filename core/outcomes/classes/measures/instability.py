"""How much each patient's risk changes when the model is refitted on resamples."""

from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np
import pandas as pd

from core.data import Cohort
from core.data.outcome import Response
from core.execution.deferred import sklearn
from core.execution.runner import Runner
from core.learners.base import Learner
from core.learners.fitted import FittedClassifier

REFITS = 100
_MOST_FOLLOWED = 500  # rows


@dataclass(frozen=True, eq=False)
class Instability:
    original: np.ndarray  # (followed rows, classes)
    refitted: np.ndarray  # (refits, followed rows, classes)

    @classmethod
    def of(
        cls,
        learner: Learner[FittedClassifier],
        cohort: Cohort,
        runner: Runner,
        *,
        refits: int = REFITS,
    ) -> Self:
        """``learner`` is fitted to the cohort. Each refit repeats all its tuning and choosing."""
        seed = learner.random_state
        followed = cohort.X.sample(min(len(cohort.X), _MOST_FOLLOWED), random_state=seed)
        refit = partial(
            _refit, sklearn.base.clone(learner), cohort.X, cohort.response, cohort.groups, followed
        )
        tasks = [partial(refit, seed + number) for number in range(refits)]
        refitted = runner.run(tasks, "Refitting on resampled patients")
        return cls(learner.model_.predict(followed), np.array(refitted))

    def mean_changes(self, event: int) -> np.ndarray:
        """For each row, the mean absolute difference between a refit's risk and the model's."""
        return np.asarray(np.abs(self.refitted - self.original)[..., event].mean(axis=0))


def _refit(
    learner: Learner[FittedClassifier],
    X: pd.DataFrame,
    y: Response,
    groups: np.ndarray,
    followed: pd.DataFrame,
    seed: int,
) -> np.ndarray:
    """A patient's copies keep one group, or inner folds would test on what they learned from."""
    patient = np.unique(groups, return_inverse=True)[1]
    patients = patient.max() + 1
    drawn = np.random.default_rng(seed).integers(patients, size=patients)
    rows = np.repeat(np.arange(len(y)), np.bincount(drawn, minlength=patients)[patient])
    refitted = learner.given(random_state=seed).fit(X.iloc[rows], y.take(rows), groups[rows])
    return refitted.model_.predict(followed)
