"""One model for each sub-dataset, its method and settings chosen on inner folds."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from sklearn import config_context

from core.data.folds import splits
from core.studies.bone.model.filling import MixtureFiller
from core.studies.bone.model.methods import METHODS
from core.studies.bone.model.one_by_one import Predict
from core.studies.bone.model.replicates import material_folds

OUTER_FOLDS, INNER_FOLDS = 10, 5
Winner = tuple[str, int]  # a method, and a point of its grid
Estimator = Callable[[np.ndarray], np.ndarray]  # (rows, variables) -> (rows,)
_Fit = tuple[Predict, np.ndarray, float]  # with its sub-datasets' grid points, and its weight


@dataclass(frozen=True, eq=False)
class Trials:
    """Every method at its best grid point. The first axis is methods, the last sub-datasets."""

    errors: np.ndarray  # mean squared, on the inner folds
    points: np.ndarray
    inner: np.ndarray  # (methods, training rows, sub-datasets): inner held-out estimates
    outer: np.ndarray  # (methods, new rows, sub-datasets)
    filler: MixtureFiller  # fitted to the training rows

    @classmethod
    def joined(cls, parts: Sequence["Trials"]) -> "Trials":
        fields = zip(*((p.errors, p.points, p.inner, p.outer) for p in parts), strict=True)
        errors, points, inner, outer = (np.concatenate(field, axis=-1) for field in fields)
        return cls(errors, points, inner, outer, parts[0].filler)

    @property
    def winners(self) -> np.ndarray:
        return self.errors.argmin(axis=0)


def of_winners(by_method: np.ndarray, winners: np.ndarray) -> np.ndarray:
    """(methods, rows, sub-datasets) -> (rows, sub-datasets)."""
    return by_method[winners, :, np.arange(len(winners))].T


@config_context(assume_finite=True, skip_parameter_validation=True)
def try_methods(
    design: np.ndarray,
    Y: np.ndarray,
    material: np.ndarray,
    new: np.ndarray,
    methods: Sequence[str],
    seed: int,
) -> Trials:
    """The inner cross-validation of one training fold, and its estimates for the ``new`` rows."""
    filler = MixtureFiller(random_state=seed)
    X = filler.fit_transform(design)
    new = filler.transform(new)
    inner_splits = splits(material_folds(material, INNER_FOLDS, seed=seed))
    found = []
    for name in methods:
        method = METHODS[name]
        inner = np.empty((len(method.grid), *Y.shape))
        for train, test in inner_splits:
            inner[:, test] = method.fit(X[train], Y[train])(X[test])
        errors = ((inner - Y) ** 2).mean(axis=1)
        best = errors.argmin(axis=0)
        outer = of_winners(method.fit(X, Y)(new), best) if len(new) else Y[:0]
        found.append((errors.min(axis=0), best, of_winners(inner, best), outer))
    errors, points, inner, outer = map(np.array, zip(*found, strict=True))
    return Trials(errors, points, inner, outer, filler)


def mean_of_ensemble(X: np.ndarray, Y: np.ndarray, choices: Sequence[Winner]) -> Estimator:
    """Each sub-dataset's chosen model, fitted to all rows, and their estimates averaged."""
    names, points = map(np.array, zip(*choices, strict=True))
    flat: list[_Fit] = []
    bent: list[_Fit] = []
    for name, method in METHODS.items():
        chosen, fits = names == name, flat if method.is_flat else bent
        if method.is_linear:
            for point in np.unique(points[chosen]):
                alike = chosen & (points == point)
                one = replace(method, grid=[method.grid[point]])
                predict = one.fit(X, Y[:, alike].mean(axis=1, keepdims=True))
                fits.append((predict, np.zeros(1, int), alike.mean()))
        elif chosen.any():
            fits.append((method.fit(X, Y[:, chosen]), points[chosen], chosen.mean()))

    # The flat models add up to one plane, which is read off at the origin and along each axis.
    [level] = _weighted_sum(flat, np.zeros((1, X.shape[1])))
    slopes = _weighted_sum(flat, np.eye(X.shape[1])) - level
    return lambda new: level + new @ slopes + _weighted_sum(bent, new)


def _weighted_sum(fits: list[_Fit], new: np.ndarray) -> np.ndarray:
    parts = (weight * of_winners(fit(new), at).mean(axis=1) for fit, at, weight in fits)
    return sum(parts, np.zeros(len(new)))
