"""The model that knows only how common each class is."""

import numpy as np
import pandas as pd
from scipy.special import softmax

from core.data.records import Array
from core.learners.classifier import Classifier, Sample
from core.learners.fitted import FittedClassifier


def class_shares(y: np.ndarray, n_classes: int) -> np.ndarray:
    """With one pseudo-count, so that an unseen class is not impossible."""
    return (np.bincount(y, minlength=n_classes) + 1) / (len(y) + n_classes)


def unseen_shares(y: np.ndarray, n_classes: int) -> np.ndarray:
    """The share of each class that has no row in ``y``, and zero for the others."""
    return np.where(np.isin(np.arange(n_classes), y), 0, class_shares(y, n_classes))


def of_scores(scores: np.ndarray, unseen: np.ndarray) -> np.ndarray:
    """(rows, seen classes) scores -> probabilities. Of two, the second's log-odds will do."""
    if scores.shape[1] < np.sum(unseen == 0):
        scores = np.hstack([np.zeros_like(scores), scores])
    if not unseen.any():
        return softmax(scores, axis=1)
    probabilities = np.tile(unseen, (len(scores), 1))
    probabilities[:, unseen == 0] = softmax(scores, axis=1) * (1 - unseen.sum())
    return probabilities


class Shares(FittedClassifier):
    shares: Array

    def members(self, X: pd.DataFrame) -> np.ndarray:
        return np.tile(self.shares, (1, len(X), 1))


class BaseRate(Classifier[Shares]):
    title = "Base rate"
    stored = Shares
    is_anchored = False

    def learn(self, sample: Sample) -> Shares:
        return Shares(shares=class_shares(sample.y, sample.n_classes))
