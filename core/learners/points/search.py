"""Greedy search for a few rules whose weighted total foretells the outcome."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np

from core.learners.losses import log_losses
from core.learners.multinomial import Solution, class_scores, solve, with_intercept
from core.learners.points.rules import Turns

MOST_POINTS = 5
RIDGE = 0.5
_PRICE_OF_A_POINT = 0.3  # in log-likelihood: larger points must earn their trouble


@dataclass(frozen=True, eq=False)
class Score:
    rules: list[int]
    weights: np.ndarray


@dataclass(frozen=True, eq=False)
class ClassScore(Score):
    link: Solution  # the regression of the class on the total

    def class_scores(self, total: np.ndarray) -> np.ndarray:
        return class_scores(with_intercept(total), self.link.weights)


S = TypeVar("S", bound=Score)


@dataclass(frozen=True, eq=False)
class Search(Generic[S]):
    answers: np.ndarray  # (rows, rules), centred, with zero for a blank
    turns: Turns

    def growing(self) -> Iterator[S]:
        """The score after trying one rule, two, and so on. With none left, it stays as it is."""
        first = int((self._separations() / ((self.answers**2).sum(axis=0) + 1)).argmax())
        score = self._score([first], np.ones(1))
        is_tried = np.arange(self.answers.shape[1]) == first
        while True:
            yield score
            gains, signs = self._gains(score)
            is_turn = self.turns.are_added(score.rules, score.weights, signs)
            gains[is_tried | (is_turn & (gains < self.turns.price))] = -1
            best = int(gains.argmax())
            if gains[best] >= 0:
                is_tried[best] = True
                signs[score.rules] = np.sign(score.weights)
                score = self._true_to(signs, self._refitted(score, [*score.rules, best]))

    def in_whole_points(self, score: S, owners: np.ndarray) -> S:
        """``owners`` names each of the score's rules' predictor, whose rules make one item."""
        items = [self.answers[:, score.rules] * (owners == owner) for owner in np.unique(owners)]

        def most_points(weights: np.ndarray) -> float:
            return round(max(float(np.ptp(item @ weights)) for item in items), 9)

        def cost(whole: S) -> float:
            return self._loss(whole) + _PRICE_OF_A_POINT * most_points(whole.weights)

        unit = score.weights / (most_points(score.weights) or 1)
        roundings = np.unique(np.round(np.outer(np.arange(1, MOST_POINTS + 1, 0.5), unit)), axis=0)
        allowed = [points for points in roundings if most_points(points) <= MOST_POINTS]
        return min((self._score(score.rules, points) for points in allowed), key=cost)

    def _separations(self) -> np.ndarray:
        """How well each rule does by itself, before its spread is allowed for."""
        raise NotImplementedError

    def _score(self, rules: list[int], weights: np.ndarray) -> S:
        raise NotImplementedError

    def _loss(self, score: S) -> float:
        raise NotImplementedError

    def _slopes(self, score: S) -> tuple[np.ndarray, np.ndarray, float]:
        """The log-likelihood's slope and curvature in each row's total, and the total's unit."""
        raise NotImplementedError

    def _gains(self, score: S) -> tuple[np.ndarray, np.ndarray]:
        """Each rule's score test, given the rules so far, and the sign its weight would have."""
        slope, curvature, _ = self._slopes(score)
        design = with_intercept(self.answers[:, score.rules])
        weighted = design.T * curvature
        overlap = weighted @ self.answers
        explained = np.linalg.solve(weighted @ design + RIDGE * np.eye(len(overlap)), overlap)
        information = curvature @ self.answers**2 - (overlap * explained).sum(axis=0) + RIDGE
        pulls = slope @ self.answers
        return pulls**2 / information, np.sign(pulls)

    def _refitted(self, score: S, rules: list[int]) -> S:
        """Two of Newton's steps for the weights of ``rules``, which begin with the score's own."""
        design = with_intercept(self.answers[:, rules])
        for _ in range(2):
            slope, curvature, unit = self._slopes(score)
            weights = np.pad(unit * score.weights, (1, len(rules) - len(score.rules)))
            information = (design.T * curvature) @ design + RIDGE * np.eye(len(weights))
            weights += np.linalg.solve(information, slope @ design - RIDGE * weights)
            score = self._score(rules, weights[1:])
        return score

    def _true_to(self, signs: np.ndarray, score: S) -> S:
        """Without the cuts whose weights changed sign beside their number's other cuts."""

        def against(score: S) -> np.ndarray:
            return -score.weights * signs[score.rules] * self.turns.are_bound(score.rules)

        while against(score).max() > 0:
            # With a strong rule, Newton's first steps overshoot, and the sign may yet come back.
            score = self._refitted(score, score.rules)
            if against(score).max() > 0:
                worst = against(score).argmax()
                rules = np.delete(score.rules, worst).tolist()
                score = self._refitted(self._score(rules, np.delete(score.weights, worst)), rules)
        return score


@dataclass(frozen=True, eq=False)
class ScoreSearch(Search[ClassScore]):
    """Every class's log-odds are linear in the one total, which with more than two classes is
    Anderson's stereotype model."""

    y: np.ndarray
    n_classes: int

    def _separations(self) -> np.ndarray:
        by_class = np.eye(self.n_classes)[self.y].T @ self.answers
        sizes = np.bincount(self.y, minlength=self.n_classes).clip(1)
        return (by_class**2 / sizes[:, None]).sum(axis=0)

    def _loss(self, score: ClassScore) -> float:
        return float(log_losses(score.link.probabilities, self.y).sum())

    def _score(self, rules: list[int], weights: np.ndarray) -> ClassScore:
        design = with_intercept(self.answers[:, rules] @ weights)
        precisions = np.array([0.01, RIDGE * weights @ weights + 1e-6])
        return ClassScore(
            rules, weights, solve(design, self.y, self.n_classes, precisions=precisions)
        )

    def _slopes(self, score: ClassScore) -> tuple[np.ndarray, np.ndarray, float]:
        """One unit is one of log-odds between the outermost classes."""
        loadings = np.r_[0, score.link.weights[:, 1]]
        unit = float(np.ptp(loadings)) or 1.0
        loadings /= unit
        chances = score.link.probabilities
        expected = chances @ loadings
        return loadings[self.y] - expected, chances @ loadings**2 - expected**2, unit
