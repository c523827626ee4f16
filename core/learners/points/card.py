"""A fitted points score: its items, and the table from total to risk."""

from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from pydantic import Field, NonNegativeInt

from core.data.records import Array, Record
from core.learners.coding import bin_codes, level_codes
from core.learners.fitted import FittedClassifier

MOST_ITEMS = 8


class Item(Record):
    """A predictor in bands. A number has ``cuts``, and a category has ``levels``."""

    name: str
    cuts: tuple[float, ...] = ()  # where each band but the first begins
    levels: tuple[tuple[str, ...], ...] = ()  # of each band
    points: tuple[NonNegativeInt, ...]  # of each band

    def bands(self, X: pd.DataFrame) -> np.ndarray:
        """Each row's band, or -1 if it is unknown."""
        if self.cuts:
            return bin_codes(X[self.name], self.cuts)
        band_of = {level: band for band, levels in enumerate(self.levels) for level in levels}
        return np.array([*band_of.values(), -1])[level_codes(X[self.name], list(band_of))]


class Card(FittedClassifier):
    """With an item unknown, the risk is the mean over its bands, given the other items."""

    items: tuple[Item, ...] = Field(max_length=MOST_ITEMS)
    risks: Array  # (totals, classes), from a total of zero
    shares: Array  # an axis for each item: how common each combination of bands is

    @cached_property
    def totals(self) -> np.ndarray:
        """Of each combination of bands."""
        return np.asarray(sum(np.ix_(*(np.array(item.points) for item in self.items))))

    def members(self, X: pd.DataFrame) -> np.ndarray:
        return self.mean_of(self.risks, X)[None]

    def mean_of(self, by_total: np.ndarray, X: pd.DataFrame) -> np.ndarray:
        """Each row's line of a table, averaged over the totals that it could have."""
        patterns, pattern = np.unique(self.bands(X), axis=0, return_inverse=True)
        weights = np.tile(self.shares.ravel(), (len(patterns), 1))
        cells = np.indices(self.shares.shape).reshape(len(self.items), self.shares.size)
        for given, of_cell in zip(patterns.T, cells, strict=True):
            weights *= (given[:, None] == of_cell) | (given[:, None] < 0)
        weights /= weights.sum(axis=1, keepdims=True)
        return (weights @ by_total[self.totals.ravel()])[pattern]

    def bands(self, X: pd.DataFrame) -> np.ndarray:
        """(rows, items)."""
        return np.array([item.bands(X) for item in self.items], int).reshape(-1, len(X)).T

    def towards(self, event: int) -> Self:
        """The same model, with its points counted so that more of them make ``event`` likelier."""
        if self.risks[-1, event] >= self.risks[0, event]:
            return self
        items = tuple(
            item.model_copy(update={"points": tuple(max(item.points) - p for p in item.points)})
            for item in self.items
        )
        return type(self)(
            items=items, risks=self.risks[::-1], shares=self.shares, anchor=self.anchor
        )

    def check(self) -> None:
        bands = tuple(len(item.levels) or len(item.cuts) + 1 for item in self.items)
        if not bands == self.shares.shape == self.totals.shape:
            raise ValueError("the points do not fit the bands")
