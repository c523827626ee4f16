"""What the known columns of a row say about its unknown ones, if all were jointly normal."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Self

import numpy as np

from core.data.rare import FEWEST_ALIKE
from core.data.records import Array, Record
from core.execution.deferred import sklearn

_CELLS_PER_BATCH = 2_000_000
_ROUNDS = 3
_SHARE_OF_ONE = 0.75  # of a column's variance


@dataclass(frozen=True)
class _Conditional:
    """Of some rows that have equally many blanks."""

    rows: np.ndarray  # (rows,)
    columns: np.ndarray  # (rows, blanks)
    means: np.ndarray  # (rows, blanks)
    roots: np.ndarray  # (rows, blanks, blanks): Cholesky factors of the covariances


class Gaussian(Record):
    mean: Array
    covariance: Array
    is_steady: bool = False  # whether a mostly blank row is completed from the ``typical`` points

    @cached_property
    def precision(self) -> np.ndarray:
        return np.linalg.inv(self.covariance)

    @cached_property
    def typical(self) -> np.ndarray:
        """(points, columns): the completions of a row of which nothing is known."""
        return self.completed(np.full((1, len(self.mean)), np.nan))

    @classmethod
    def fit(cls, design: np.ndarray, seed: int = 0) -> Self:
        """With blanks, by stochastic expectation-maximisation from independent columns."""
        if not np.isnan(design).any():
            return cls._of_whole(design)
        random = np.random.default_rng(seed)
        known = np.ma.masked_invalid(design)
        variances = known.var(axis=0).filled(0) + 1e-3
        gaussian = cls(mean=known.mean(axis=0).filled(0), covariance=np.diag(variances))
        for _ in range(_ROUNDS):
            gaussian = cls._of_whole(gaussian.draw(design, random))
        return gaussian

    @classmethod
    def _of_whole(cls, rows: np.ndarray) -> Self:
        """Shrunk, so that columns which add up to another leave it invertible."""
        shrunk, _ = sklearn.covariance.ledoit_wolf(_without_lone_extremes(rows))
        covariance = shrunk + 1e-3 * np.eye(rows.shape[1])
        return cls(mean=rows.mean(axis=0), covariance=covariance, is_steady=True)

    def fill(self, design: np.ndarray) -> np.ndarray:
        """NaN -> its conditional mean. To train on, for a linear model only: see ``blanks``."""
        filled = design.copy()
        for given in self._conditionals(design):
            filled[given.rows[:, None], given.columns] = given.means
        return filled

    def draw(self, design: np.ndarray, random: np.random.Generator) -> np.ndarray:
        """NaN -> a draw from its conditional distribution."""
        drawn = design.copy()
        for given in self._conditionals(design):
            noise = np.matvec(given.roots, random.normal(size=given.means.shape))
            drawn[given.rows[:, None], given.columns] = given.means + noise
        return drawn

    def average(
        self, predict: Callable[[np.ndarray], np.ndarray], design: np.ndarray
    ) -> np.ndarray:
        """``predict``, (rows, columns) -> (members, rows, outputs), averaged over the blanks.

        Their likeliest values alone would skew a risk, since it is not linear in them.
        """
        outputs = predict(np.nan_to_num(design))
        for rows, completed in self.completions(design):
            each = predict(completed.reshape(-1, design.shape[1]))
            outputs[:, rows] = each.reshape(len(each), *completed.shape[:2], -1).mean(axis=2)
        return outputs

    def completed(self, row: np.ndarray) -> np.ndarray:
        """(points, columns) for a design of one row."""
        return next((points[0] for _, points in self.completions(row)), row)

    def completions(self, design: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Batches of the rows with NaN: their numbers, and (rows, points, columns) completions.

        The points are fixed, and have exactly the conditional mean and covariance. Their number
        is a power of two. So few points err, and each set in its own way. A mostly blank row
        therefore moves those of an empty row, whose error an ``Anchor`` knows.
        """
        for given in self._conditionals(design):
            blanks = given.means.shape[1]
            points = _standard_points(blanks)
            if self.is_steady and len(self.mean) / 2 < blanks < len(self.mean):
                pulls = (self.typical - self.mean) @ self.precision
                points = pulls[:, given.columns].swapaxes(0, 1) @ given.roots
            values = given.means[:, None] + points @ given.roots.mT
            completed = np.repeat(design[given.rows, None], values.shape[1], axis=1)
            np.put_along_axis(completed, given.columns[:, None], values, axis=2)
            yield given.rows, completed

    def _conditionals(self, design: np.ndarray) -> Iterator[_Conditional]:
        is_blank = np.isnan(design)
        counts = is_blank.sum(axis=1)
        for blanks in np.unique(counts[counts > 0]).tolist():
            alike = np.flatnonzero(counts == blanks)
            step = max(1, _CELLS_PER_BATCH // (len(_standard_points(blanks)) * design.shape[1]))
            for rows in np.split(alike, range(step, len(alike), step)):
                columns = np.nonzero(is_blank[rows])[1].reshape(len(rows), blanks)
                # As bytes, since NumPy is slow to tell rows of numbers apart.
                keys = np.ascontiguousarray(columns).view(f"V{blanks * columns.itemsize}")
                _, firsts, pattern = np.unique(keys[:, 0], return_index=True, return_inverse=True)
                patterns = columns[firsts]
                covariances = np.linalg.inv(self.precision[patterns[..., None], patterns[:, None]])
                pull = np.nan_to_num(design[rows] - self.mean) @ self.precision
                shift = np.matvec(covariances[pattern], np.take_along_axis(pull, columns, axis=1))
                roots = np.linalg.cholesky(covariances)[pattern]
                yield _Conditional(rows, columns, self.mean[columns] - shift, roots)


def _without_lone_extremes(rows: np.ndarray) -> np.ndarray:
    """The covariances of a column that one row dominates would be that row. Its spread is kept."""
    squares = (rows - rows.mean(axis=0)) ** 2
    lone = np.flatnonzero(squares.max(axis=0) > _SHARE_OF_ONE * squares.sum(axis=0))
    if not len(lone) or len(rows) <= 2 * FEWEST_ALIKE:
        return rows
    rows = rows.copy()
    for at in lone:
        clipped = rows[:, at].clip(*np.sort(rows[:, at])[[FEWEST_ALIKE - 1, -FEWEST_ALIKE]])
        if np.ptp(clipped):
            rows[:, at] = clipped * rows[:, at].std() / clipped.std()
    return rows


@lru_cache(maxsize=256)
def _standard_points(dimensions: int) -> np.ndarray:
    """The axes of a random rotation, both ways: mean zero and unit covariance."""
    half = max(8, 1 << (dimensions - 1).bit_length())
    rotation = np.linalg.qr(np.random.default_rng(0).normal(size=(half, dimensions)))[0]
    return np.vstack([rotation, -rotation]) * half**0.5
