"""The learner of a points score."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations, islice

import numpy as np
import pandas as pd
from scipy.special import softmax

from core.data.quantities.units import Conversion
from core.learners.base_rate import class_shares
from core.learners.classifier import Classifier, Sample
from core.learners.losses import log_losses
from core.learners.points.card import MOST_ITEMS, Card, Item
from core.learners.points.rules import CardRule, Turns, rules_for
from core.learners.points.search import MOST_POINTS, ScoreSearch
from core.learners.rescaling import matching_intercepts

_FOLDS = 5
_SHRINKAGES = np.linspace(0.1, 1, 10)
_SWEEPS = 10


@dataclass(kw_only=True, eq=False, repr=False)
class PointsScore(Classifier[Card]):
    """Inner folds choose how many rules it has, and how far its risks are shrunk."""

    title = "Points score"
    stored = Card

    conversions: Mapping[str, Conversion] | None = None  # from the units that the user gave

    def learn(self, sample: Sample) -> Card:
        y, n_classes = sample.y, sample.n_classes
        asked: dict[CardRule, np.ndarray] = {}
        for name, column in sample.X.items():
            if name not in self.never_kept:
                unit = (self.conversions or {}).get(name, Conversion(""))
                asked |= rules_for(column, unit, sample.patients)
        if not asked:
            return Card(items=(), risks=class_shares(y, n_classes)[None], shares=np.ones(()))
        raw = np.column_stack(list(asked.values()))
        means = np.nanmean(raw, axis=0)
        answers = np.nan_to_num(raw - means)

        rules = list(asked)
        turns = Turns.of(rules, sample.patients)
        size, shrinkage = self._size_and_shrinkage(answers, turns, sample)
        search = ScoreSearch(answers, y, n_classes, turns)
        *_, score = islice(search.growing(), size)
        owners = np.array([rules[at].name for at in score.rules])
        score = search.in_whole_points(score, owners)
        points = {rules[at]: int(p) for at, p in zip(score.rules, score.weights, strict=True) if p}
        named = {rule.name for rule in points}
        banded = [_item(column, points) for name, column in sample.X.items() if name in named]
        items = tuple(item for item, _ in banded)

        # The search's totals are centred, and the card's start at zero.
        zero = sum(lowest for _, lowest in banded) - means[score.rules] @ score.weights
        totals = zero + np.arange(sum(max(item.points) for item in items) + 1)
        of_rows = shrinkage * score.class_scores(answers[:, score.rules] @ score.weights)
        intercepts = matching_intercepts(of_rows, class_shares(y, n_classes))
        risks = softmax(shrinkage * score.class_scores(totals) + intercepts, axis=1)
        self.kept_ = [item.name for item in items] or self.kept_
        return Card(items=items, risks=risks, shares=_shares(items, sample.X))

    def methods(self) -> list[str]:
        return [
            f"The points score took up to {MOST_ITEMS} rules, one at a time, from the categories' "
            "levels and round cut-points near each number's deciles. A number's points could "
            "only rise or only fall, unless a score test showed a turn at P < 0.005. The weights "
            f"were rounded to at most {MOST_POINTS} points an item, and the risk is a logistic "
            "function of the total. The "
            "number of rules and a shrinkage of that function were chosen by log-loss in "
            f"{_FOLDS} inner folds. A blank item earned its mean points in training. In "
            "prediction the risk is averaged over it, given the other items."
        ]

    def _size_and_shrinkage(
        self, answers: np.ndarray, turns: Turns, sample: Sample
    ) -> tuple[int, float]:
        y = sample.y
        losses = np.zeros((min(MOST_ITEMS, answers.shape[1]), len(_SHRINKAGES)))
        for train, test in sample.splits(_FOLDS, self.random_state):
            base = np.log(class_shares(y[train], sample.n_classes))
            scores = ScoreSearch(answers[train], y[train], sample.n_classes, turns).growing()
            for of_size, score in zip(losses, scores, strict=False):
                own = score.class_scores(answers[:, score.rules][test] @ score.weights)
                shrunk = base + _SHRINKAGES[:, None, None] * (own - base)
                of_size += log_losses(softmax(shrunk, axis=-1), y[test]).sum(axis=1)
        size, shrinkage = np.unravel_index(losses.argmin(), losses.shape)
        return int(size) + 1, float(_SHRINKAGES[shrinkage])


def _item(column: pd.Series, points: Mapping[CardRule, int]) -> tuple[Item, int]:
    """A predictor's rules as bands of which the lowest earns nothing, and what that one had."""
    own = {rule: earned for rule, earned in points.items() if rule.name == column.name}
    by_cut = dict(sorted((rule.cut, p) for rule, p in own.items() if rule.cut is not None))
    by_points: dict[int, tuple[str, ...]] = {}
    if by_cut:
        by_band = np.cumsum([0, *by_cut.values()]).tolist()
    else:
        for level in column.cat.categories:
            earned = own.get(CardRule(column.name, level=level), 0)
            by_points[earned] = (*by_points.get(earned, ()), level)
        by_band = list(by_points)
    item = Item(
        name=column.name,
        cuts=tuple(by_cut),
        levels=tuple(by_points.values()),
        points=tuple(earned - min(by_band) for earned in by_band),
    )
    return item, min(by_band)


def _shares(items: tuple[Item, ...], X: pd.DataFrame) -> np.ndarray:
    """Iterative proportional fitting to the items' counts in pairs, so no row's pattern is kept."""
    bands = np.array([item.bands(X) for item in items])
    sizes = np.array([len(item.points) for item in items], int)
    axes = range(len(items))
    margins = {}
    for own in [*combinations(axes, 2), *combinations(axes, 1)]:
        known = bands[list(own)][:, (bands[list(own)] >= 0).all(axis=0)]
        counts = np.full(sizes[list(own)], 1 / sizes[list(own)].prod())
        np.add.at(counts, tuple(known), 1)
        others = tuple(axis for axis in axes if axis not in own)
        margins[others] = np.expand_dims(counts / counts.sum(), others)
    shares = np.ones(sizes)
    for _ in range(_SWEEPS):
        for others, margin in margins.items():
            shares *= margin / shares.sum(axis=others, keepdims=True)
    return shares
