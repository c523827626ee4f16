"""The learner of a points score."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from core.data.quantities.units import Conversion
from core.learners.base_rate import class_shares
from core.learners.classifier import Classifier, Sample
from core.learners.losses import log_losses
from core.learners.points.card import MOST_ITEMS, Card
from core.learners.points.questions import FOLDS, SHRINKAGES, Questions, band_shares, points_method
from core.learners.points.rules import Turns
from core.learners.points.search import ScoreSearch
from core.learners.rescaling import matching_intercepts


@dataclass(kw_only=True, eq=False, repr=False)
class PointsScore(Classifier[Card]):
    """Inner folds choose how many rules it has, and how far its risks are shrunk."""

    title = "Points score"
    stored = Card

    conversions: Mapping[str, Conversion] | None = None  # from the units that the user gave

    def learn(self, sample: Sample) -> Card:
        y, n_classes = sample.y, sample.n_classes
        questions = Questions(sample, self.never_kept, self.conversions)
        if not questions.rules:
            return Card(items=(), risks=class_shares(y, n_classes)[None], shares=np.ones(()))
        answers, turns = questions.answers, questions.turns
        size, shrinkage = self._size_and_shrinkage(answers, turns, sample)
        items, score, totals = questions.items(ScoreSearch(answers, turns, y, n_classes), size)
        of_rows = shrinkage * score.class_scores(answers[:, score.rules] @ score.weights)
        intercepts = matching_intercepts(of_rows, class_shares(y, n_classes))
        risks = softmax(shrinkage * score.class_scores(totals) + intercepts, axis=1)
        self.kept_ = [item.name for item in items] or self.kept_
        return Card(items=items, risks=risks, shares=band_shares(items, sample.X))

    def methods(self) -> list[str]:
        return [points_method("a logistic function", "log-loss")]

    def _size_and_shrinkage(
        self, answers: np.ndarray, turns: Turns, sample: Sample
    ) -> tuple[int, float]:
        y = sample.y
        losses = np.zeros((min(MOST_ITEMS, answers.shape[1]), len(SHRINKAGES)))
        for train, test in sample.splits(FOLDS, self.random_state):
            base = np.log(class_shares(y[train], sample.n_classes))
            scores = ScoreSearch(answers[train], turns, y[train], sample.n_classes).growing()
            for of_size, score in zip(losses, scores, strict=False):
                own = score.class_scores(answers[:, score.rules][test] @ score.weights)
                shrunk = base + SHRINKAGES[:, None, None] * (own - base)
                of_size += log_losses(softmax(shrunk, axis=-1), y[test]).sum(axis=1)
        size, shrinkage = np.unravel_index(losses.argmin(), losses.shape)
        return int(size) + 1, float(SHRINKAGES[shrinkage])
