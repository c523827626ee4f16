"""The estimate for a new material: the mean of the paper's ensemble, a process and trees."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core.data.folds import splits
from core.learners.blanks import borrowed
from core.learners.gaussian import Gaussian
from core.studies.bone.model.ensemble import INNER_FOLDS, Estimator, Winner, mean_of_ensemble
from core.studies.bone.model.filling import MixtureFiller, Probes
from core.studies.bone.model.matern import Matern
from core.studies.bone.model.replicates import Replicates, material_folds
from core.studies.bone.model.trees import extra_trees

_PROBES = 40  # training rows on which the cost of a blank is measured
_MISSES = 8  # of those, whose misses stand for what a blank may hide
_ROWS_PER_BATCH, _PATTERNS_PER_BATCH = 2000, 50
_FEW_ROWS = 100  # with more, lengths that saw a fold hardly flatter its estimates
_INNER_SHARE_OF_TREES = 0.2


@dataclass(frozen=True, kw_only=True, eq=False)
class Blend:
    """Fitted when first used. Unless ``is_blended``, it is the paper's ensemble alone."""

    data: Replicates
    variable_of: np.ndarray  # each column of the design
    Y: np.ndarray  # (rectangles, sub-datasets)
    choices: Sequence[Winner]
    filler: MixtureFiller  # fitted to ``data``
    is_blended: bool
    seed: int

    def estimate(self, design: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The rows as scaled and filled, their estimates, and the variance that blanks add.

        That doubt is how far hiding the same columns moves the training rows' estimates: the
        interval was calibrated on rows that mostly had them.
        """
        X = self.filler.transform(design)
        means, doubt = self._means(X), np.zeros(len(X))
        patterns, which = np.unique(np.isnan(design), axis=0, return_inverse=True)
        gapped = np.flatnonzero(patterns.any(axis=1))
        for start in range(0, len(gapped), _PATTERNS_PER_BATCH):
            batch = gapped[start : start + _PATTERNS_PER_BATCH]
            refilled = np.array([self._probes.refilled(hidden) for hidden in patterns[batch]])
            rows = np.flatnonzero(np.isin(which, batch))
            place = np.searchsorted(batch, which[rows])
            doubt[rows] = ((self._means(refilled) - self._probe_means) ** 2).mean(axis=1)[place]
            if self.is_blended:
                means[rows] = self._over_blanks(X[rows], self._probes.rows - refilled, place)
        return X, means, doubt

    def _over_blanks(self, X: np.ndarray, misses: np.ndarray, pattern: np.ndarray) -> np.ndarray:
        """Averaged over values as far from the fill as real ones lie, since trees are rough at
        any one point. ``misses`` is (patterns, probes, variables): real values less their fills.
        """
        some = misses[:, np.linspace(0, misses.shape[1] - 1, _MISSES).astype(int)]
        both_ways = np.concatenate([some, -some], axis=1)
        batches = np.array_split(np.arange(len(X)), 1 + len(X) * _MISSES // _ROWS_PER_BATCH)
        each = [self._means(X[at, None] + both_ways[pattern[at]]) for at in batches]
        return np.concatenate(each).mean(axis=1)

    def _means(self, X: np.ndarray) -> np.ndarray:
        """(..., variables) -> (...)."""
        rows = X.reshape(-1, X.shape[-1])
        means = np.empty(len(rows))
        for start in range(0, len(rows), _ROWS_PER_BATCH):
            at = slice(start, start + _ROWS_PER_BATCH)
            means[at] = np.mean([member(rows[at]) for member in self._members], axis=0)
        return means.reshape(X.shape[:-1])

    def inner_means(self, of_ensemble: np.ndarray) -> np.ndarray:
        """Each training row's estimate without its material, given the ensemble's."""
        if not self.is_blended:
            return of_ensemble
        X, y = self._training, self.data.means
        process, trees = np.empty((2, len(y)))
        shared = None if len(y) <= _FEW_ROWS else self._matern.covariance(X, X)
        for train, test in splits(material_folds(self.data.material, INNER_FOLDS, seed=self.seed)):
            if shared is None:
                matern = Matern.tuned(X[train], y[train], seed=self.seed)
                process[test] = matern.fit(X[train], y[train])(X[test])
            else:
                weights = self._matern.weights(shared[np.ix_(train, train)], y[train])
                process[test] = y[train].mean() + shared[np.ix_(test, train)] @ weights
            forest = extra_trees(X[train], y[train], seed=self.seed, share=_INNER_SHARE_OF_TREES)
            trees[test] = forest(X[test])
        return (of_ensemble + process + trees) / 3

    @cached_property
    def _training(self) -> np.ndarray:
        """The paper's fills are expected values, which a flexible model can tell from measured."""
        is_blank = np.isnan(self.data.design)
        if not (self.is_blended and is_blank.any()):
            return self.filler.rows_
        scaled = np.where(is_blank, np.nan, self.filler.rows_)
        return borrowed(scaled, self.variable_of, Gaussian.fit(scaled, self.seed), self.seed)

    @cached_property
    def _matern(self) -> Matern:
        return Matern.tuned(self._training, self.data.means, seed=self.seed)

    @cached_property
    def _members(self) -> list[Estimator]:
        X, y = self._training, self.data.means
        members = [mean_of_ensemble(X, self.Y, self.choices)]
        if self.is_blended:
            members += [self._matern.fit(X, y), extra_trees(X, y, seed=self.seed)]
        return members

    @cached_property
    def _probes(self) -> Probes:
        rows = np.unique(np.linspace(0, len(self.data) - 1, _PROBES).astype(int))
        return Probes(self.filler, rows)

    @cached_property
    def _probe_means(self) -> np.ndarray:
        return self._means(self._probes.rows)
