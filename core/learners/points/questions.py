"""All that a score could ask of the training rows, and the items that a search makes of it."""

from collections.abc import Mapping
from itertools import combinations, islice

import numpy as np
import pandas as pd

from core.data.quantities.units import Conversion
from core.learners.classifier import Sample
from core.learners.points.card import MOST_ITEMS, Item
from core.learners.points.rules import CardRule, Turns, rules_for
from core.learners.points.search import MOST_POINTS, S, Search

FOLDS = 5
SHRINKAGES = np.linspace(0.1, 1, 10)
_SWEEPS = 10


def points_method(link: str, loss: str) -> str:
    return (
        f"The points score took up to {MOST_ITEMS} rules, one at a time, from the categories' "
        "levels and round cut-points near each number's deciles. A number's points could "
        "only rise or only fall, unless a score test showed a turn at P < 0.005. The weights "
        f"were rounded to at most {MOST_POINTS} points an item, and the risk is {link} of the "
        f"total. The number of rules and a shrinkage of that function were chosen by {loss} in "
        f"{FOLDS} inner folds. A blank item earned its mean points in training. In "
        "prediction the risk is averaged over it, given the other items."
    )


class Questions:
    """``answers`` is (rows, rules), centred, with zero for a blank."""

    def __init__(
        self,
        sample: Sample,
        never_kept: tuple[str, ...],
        conversions: Mapping[str, Conversion] | None,
    ) -> None:
        asked: dict[CardRule, np.ndarray] = {}
        for name, column in sample.X.items():
            if name not in never_kept:
                unit = (conversions or {}).get(name, Conversion(""))
                asked |= rules_for(column, unit, sample.patients)
        raw = np.column_stack([np.empty((len(sample.X), 0)), *asked.values()])
        self.X = sample.X
        self.rules = list(asked)
        self.means = np.nanmean(raw, axis=0)
        self.answers = np.nan_to_num(raw - self.means)
        self.turns = Turns.of(self.rules, sample.patients)

    def items(self, search: Search[S], size: int) -> tuple[tuple[Item, ...], S, np.ndarray]:
        """After ``size`` rules: the items, their score, and its total at each of the card's."""
        *_, score = islice(search.growing(), size)
        owners = np.array([self.rules[at].name for at in score.rules])
        score = search.in_whole_points(score, owners)
        weights = zip(score.rules, score.weights, strict=True)
        points = {self.rules[at]: int(weight) for at, weight in weights if weight}
        named = {rule.name for rule in points}
        banded = [_item(column, points) for name, column in self.X.items() if name in named]
        items = tuple(item for item, _ in banded)
        # The search's totals are centred, and the card's start at zero.
        zero = sum(lowest for _, lowest in banded) - self.means[score.rules] @ score.weights
        return items, score, zero + np.arange(sum(max(item.points) for item in items) + 1)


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


def band_shares(items: tuple[Item, ...], X: pd.DataFrame) -> np.ndarray:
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
