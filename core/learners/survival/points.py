"""A points score for the risk by the horizon."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.data.follow_up import COMPETING
from core.data.quantities.units import Conversion
from core.data.records import Array
from core.learners.fitted import as_chances
from core.learners.points.card import MOST_ITEMS, Card, Item
from core.learners.points.questions import FOLDS, SHRINKAGES, Questions, band_shares, points_method
from core.learners.points.search import RIDGE, Score, Search
from core.learners.survival.base import REACH_METHOD, FollowedSample, SurvivalLearner
from core.learners.survival.fitted import Baseline, FittedRisk
from core.learners.survival.likelihood import CoxFit, Likelihood, RiskSets, fit_cox


class RiskCard(Card, FittedRisk):
    curves_by_total: Array  # (totals, times)

    def rises(self, X: pd.DataFrame) -> np.ndarray:
        return self.mean_of(self.curves_by_total, X)


@dataclass(frozen=True, eq=False)
class HazardScore(Score):
    link: CoxFit  # on the total

    @property
    def slope(self) -> float:
        """The log hazard ratio of one point, which may be zero but is never negative."""
        return abs(float(self.link.weights[0]))


@dataclass(frozen=True, eq=False)
class HazardSearch(Search[HazardScore]):
    sets: RiskSets

    def _separations(self) -> np.ndarray:
        return (Likelihood(self.sets, np.zeros(len(self.answers))).residuals @ self.answers) ** 2

    def _score(self, rules: list[int], weights: np.ndarray) -> HazardScore:
        link = _on_total(self.answers[:, rules] @ weights, weights, self.sets)
        return HazardScore(rules, -weights if link.weights[0] < 0 else weights, link)

    def _loss(self, score: HazardScore) -> float:
        return -score.link.likelihood.value

    def _slopes(self, score: HazardScore) -> tuple[np.ndarray, np.ndarray, float]:
        return score.link.likelihood.residuals, score.link.likelihood.expected, score.slope


@dataclass(kw_only=True, eq=False, repr=False)
class HazardPoints(SurvivalLearner[RiskCard]):
    """Inner folds choose how many rules it has, and how far its risks are shrunk."""

    title = "Points score"
    stored = RiskCard

    conversions: Mapping[str, Conversion] | None = None  # from the units that the user gave

    def learn(self, sample: FollowedSample) -> RiskCard:
        sample = sample.within_reach()
        questions = Questions(sample, self.never_kept, self.conversions)
        items: tuple[Item, ...] = ()
        curves = sample.incidence()[None]
        if questions.rules and sample.y.any():
            y = sample.unrivalled(self.random_state)
            size, shrinkage = self._size_and_shrinkage(questions, y, sample)
            search = HazardSearch(questions.answers, questions.turns, RiskSets(y))
            items, score, totals = questions.items(search, size)
            of_rows, sets = questions.answers[:, score.rules] @ score.weights, sample.risk_sets()
            slopes = [shrinkage * _on_total(of_rows, score.weights, of).weights[0] for of in sets]
            scores = np.outer(of_rows, slopes)
            baseline = Baseline.fit(sets, scores).levelled(scores, sample.follow_up)
            curves = baseline.curves(np.outer(totals, slopes))
        self.kept_ = [item.name for item in items] or self.kept_
        return RiskCard(
            items=items,
            # Competing events could overtake at the highest totals, but more points never reassure.
            risks=as_chances(np.maximum.accumulate(curves[:, -1])),
            shares=band_shares(items, sample.X),
            curves_by_total=curves,
        )

    def methods(self) -> list[str]:
        sentences = points_method("a proportional-hazards function", "the partial likelihood")
        if COMPETING in getattr(self, "causes_", ()):
            sentences += (
                " The rules and points were chosen on the subdistribution hazard: after a "
                "competing event, a patient stayed at risk until a censoring time drawn from the "
                "others'."
            )
        return [f"{sentences} {REACH_METHOD}", *super().methods()]

    def _size_and_shrinkage(
        self, questions: Questions, y: np.ndarray, sample: FollowedSample
    ) -> tuple[int, float]:
        answers = questions.answers
        losses = np.zeros((min(MOST_ITEMS, answers.shape[1]), len(SHRINKAGES)))
        for train, test in sample.splits(FOLDS, self.random_state):
            scores = HazardSearch(answers[train], questions.turns, RiskSets(y[train])).growing()
            sets = RiskSets(y[test])
            for of_size, score in zip(losses, scores, strict=False):
                own = score.slope * answers[:, score.rules][test] @ score.weights
                of_size -= [Likelihood(sets, shrinkage * own).value for shrinkage in SHRINKAGES]
        size, shrinkage = np.unravel_index(losses.argmin(), losses.shape)
        return int(size) + 1, float(SHRINKAGES[shrinkage])


def _on_total(totals: np.ndarray, weights: np.ndarray, sets: RiskSets) -> CoxFit:
    return fit_cox(totals[:, None], sets, RIDGE * weights @ weights + 1e-6, tolerance=1e-4)
