"""Greedy search for a few rules whose weighted total tells the classes apart.

``answers`` is (rows, rules), centred, with zero for a blank. Every class's log-odds are linear in
the one total, which with more than two classes is Anderson's stereotype model.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from core.learners.losses import log_losses
from core.learners.multinomial import Solution, class_scores, solve, with_intercept
from core.learners.points.turns import Turns

MOST_POINTS = 5
_RIDGE = 0.5
_PRICE_OF_A_POINT = 0.3  # in log-likelihood: larger points must earn their trouble


@dataclass(frozen=True, eq=False)
class Score:
    rules: list[int]
    weights: np.ndarray
    link: Solution  # the regression of the class on the total

    @classmethod
    def fit(
        cls,
        rules: list[int],
        weights: np.ndarray,
        answers: np.ndarray,
        y: np.ndarray,
        n_classes: int,
    ) -> "Score":
        total = answers[:, rules] @ weights
        precisions = np.array([0.01, _RIDGE * weights @ weights + 1e-6])
        return cls(
            rules, weights, solve(with_intercept(total), y, n_classes, precisions=precisions)
        )

    def class_scores(self, total: np.ndarray) -> np.ndarray:
        return class_scores(with_intercept(total), self.link.weights)


def growing_scores(
    answers: np.ndarray, y: np.ndarray, n_classes: int, turns: Turns
) -> Iterator[Score]:
    """The score after trying one rule, two, and so on. With none left to try, it stays as it is."""
    by_class = np.eye(n_classes)[y].T @ answers
    separation = (by_class**2 / np.bincount(y, minlength=n_classes).clip(1)[:, None]).sum(axis=0)
    first = int((separation / ((answers**2).sum(axis=0) + 1)).argmax())
    score = Score.fit([first], np.ones(1), answers, y, n_classes)
    is_tried = np.arange(answers.shape[1]) == first
    while True:
        yield score
        gains, signs = _gains(score, answers, y)
        is_unclear = turns.are_added(score.rules, score.weights, signs) & (gains < turns.price)
        gains[is_tried | is_unclear] = -1
        best = int(gains.argmax())
        if gains[best] >= 0:
            is_tried[best] = True
            signs[score.rules] = np.sign(score.weights)
            score = _refitted(score, [*score.rules, best], answers, y, n_classes)
            score = _true_to(signs, score, turns, answers, y, n_classes)


def in_whole_points(
    score: Score, owners: np.ndarray, answers: np.ndarray, y: np.ndarray, n_classes: int
) -> Score:
    """``owners`` names each of the score's rules' predictor, whose rules make one item."""
    items = [answers[:, score.rules] * (owners == owner) for owner in np.unique(owners)]

    def most_points(weights: np.ndarray) -> float:
        return round(max(float(np.ptp(item @ weights)) for item in items), 9)

    def cost(whole: Score) -> float:
        loss = log_losses(whole.link.probabilities, y).sum()
        return float(loss + _PRICE_OF_A_POINT * most_points(whole.weights))

    unit = score.weights / (most_points(score.weights) or 1)
    roundings = np.unique(np.round(np.outer(np.arange(1, MOST_POINTS + 1, 0.5), unit)), axis=0)
    allowed = [points for points in roundings if most_points(points) <= MOST_POINTS]
    return min((Score.fit(score.rules, p, answers, y, n_classes) for p in allowed), key=cost)


def _slopes(score: Score, y: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
    """The log-likelihood's slope and curvature in each row's total, and the total's unit.

    The total is rescaled so that one unit of it is one of log-odds between the outermost classes.
    """
    loadings = np.r_[0, score.link.weights[:, 1]]
    unit = float(np.ptp(loadings)) or 1.0
    loadings /= unit
    expected = score.link.probabilities @ loadings
    return loadings[y] - expected, score.link.probabilities @ loadings**2 - expected**2, unit


def _gains(score: Score, answers: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each rule's score test, given the rules so far, and the sign that its weight would have."""
    slope, curvature, _ = _slopes(score, y)
    design = with_intercept(answers[:, score.rules])
    weighted = design.T * curvature
    overlap = weighted @ answers
    explained = np.linalg.solve(weighted @ design + _RIDGE * np.eye(len(overlap)), overlap)
    information = curvature @ answers**2 - (overlap * explained).sum(axis=0) + _RIDGE
    pulls = slope @ answers
    return pulls**2 / information, np.sign(pulls)


def _refitted(
    score: Score, rules: list[int], answers: np.ndarray, y: np.ndarray, n_classes: int
) -> Score:
    for _ in range(2):
        score = Score.fit(rules, _newton_step(score, rules, answers, y), answers, y, n_classes)
    return score


def _true_to(
    signs: np.ndarray,
    score: Score,
    turns: Turns,
    answers: np.ndarray,
    y: np.ndarray,
    n_classes: int,
) -> Score:
    """Without the cuts whose weights changed sign beside their number's other cuts."""

    def against(score: Score) -> np.ndarray:
        return np.asarray(-score.weights * signs[score.rules] * turns.are_bound(score.rules))

    while against(score).max() > 0:
        # With a strong rule, Newton's first steps overshoot, and the sign may yet come back.
        score = _refitted(score, score.rules, answers, y, n_classes)
        if against(score).max() > 0:
            worst = against(score).argmax()
            rules = np.delete(score.rules, worst).tolist()
            score = Score.fit(rules, np.delete(score.weights, worst), answers, y, n_classes)
            score = _refitted(score, rules, answers, y, n_classes)
    return score


def _newton_step(score: Score, rules: list[int], answers: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Better weights for ``rules``, which begin with the score's own."""
    slope, curvature, unit = _slopes(score, y)
    design = with_intercept(answers[:, rules])
    weights = np.pad(unit * score.weights, (1, len(rules) - len(score.rules)))
    information = (design.T * curvature) @ design + _RIDGE * np.eye(len(weights))
    return np.asarray(weights + np.linalg.solve(information, slope @ design - _RIDGE * weights))[1:]
