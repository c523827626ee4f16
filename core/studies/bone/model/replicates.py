"""Measurements grouped into rectangles: one material under one set of conditions."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from core.learners.coding import Input

ENOUGH_FOR_SD = 3
MOST_RECTANGLES = 2000


@dataclass(frozen=True, kw_only=True, eq=False)
class Replicates:
    X: pd.DataFrame  # one row for each rectangle
    material: np.ndarray  # of each rectangle: these stay in one fold
    values: np.ndarray  # every measurement
    owner: np.ndarray  # each measurement's rectangle

    def __len__(self) -> int:
        return len(self.X)

    @cached_property
    def counts(self) -> np.ndarray:
        return np.bincount(self.owner)

    @cached_property
    def means(self) -> np.ndarray:
        return np.bincount(self.owner, self.values) / self.counts

    @cached_property
    def variances(self) -> np.ndarray:
        """NaN for a single measurement."""
        squares = np.bincount(self.owner, (self.values - self.means[self.owner]) ** 2)
        return squares / np.where(self.counts > 1, self.counts - 1, np.nan)

    @property
    def replicates_differ(self) -> bool:
        return len(np.unique(np.column_stack([self.owner, self.values]), axis=0)) > len(self)

    @property
    def borrows_sd(self) -> np.ndarray:
        return self.counts < min(ENOUGH_FOR_SD, max(2, self.counts.max()))

    @property
    def sds(self) -> np.ndarray:
        """The paper's rule: with one or two measurements, the mean SD of those with three or more.

        If none has three, pairs stand in for them. If none has two, there is no SD.
        """
        own = np.sqrt(self.variances)
        lenders = own[~self.borrows_sd]
        return np.where(self.borrows_sd, lenders.mean() if len(lenders) else np.nan, own)

    @cached_property
    def design(self) -> np.ndarray:
        return as_design(self.X)

    def draw(self, sub_datasets: int, *, seed: int) -> np.ndarray:
        """(rectangles, sub-datasets): in each column, one measurement of every rectangle."""
        uniform = np.random.default_rng(seed).random((len(self), sub_datasets))
        first = np.cumsum(self.counts) - self.counts
        by_owner = self.values[np.argsort(self.owner, kind="stable")]
        return by_owner[first[:, None] + (uniform * self.counts[:, None]).astype(int)]

    def take(self, rectangles: np.ndarray) -> "Replicates":
        kept = np.isin(self.owner, rectangles)
        return Replicates(
            X=self.X.iloc[rectangles],
            material=self.material[rectangles],
            values=self.values[kept],
            owner=np.searchsorted(rectangles, self.owner[kept]),
        )


def as_design(X: pd.DataFrame) -> np.ndarray:
    """Numbers as they are and a column for each level (one for two levels), NaN where unknown."""
    return np.hstack([_coded(column) for _, column in X.items()])


def variable_of(X: pd.DataFrame) -> np.ndarray:
    """For each column of the design, the position of its variable."""
    return np.repeat(np.arange(X.shape[1]), [_coded(column).shape[1] for _, column in X.items()])


def _coded(column: pd.Series) -> np.ndarray:
    if column.dtype == float:
        return column.to_numpy()[:, None]
    return Input(name=str(column.name), levels=tuple(column.cat.categories)).code(column)


def material_folds(material: np.ndarray, folds: int, *, seed: int) -> np.ndarray:
    """Each rectangle's fold. The split looks at nothing but the materials."""
    distinct, position = np.unique(material, return_inverse=True)
    return (np.random.default_rng(seed).permutation(len(distinct)) % folds)[position]
