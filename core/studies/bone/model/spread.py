"""Where the next measurement will fall: a predicted SD, and a cross-conformal interval on it."""

import numpy as np
from scipy.stats import norm

from core.data.folds import splits
from core.data.records import Record
from core.studies.bone.model.ensemble import INNER_FOLDS
from core.studies.bone.model.gamma import gamma_regression
from core.studies.bone.model.replicates import Replicates, material_folds

Bounds = tuple[float | None, float | None]  # of the outcome; None for no bound

COVERAGE = 0.9
_LEVELS = np.linspace(0.01, 0.99, 99)
_PENALTIES = (30, 10, 3, 1, 0.3, 0.1)
_FEWEST_MATERIALS = 10
_FARTHEST = 3  # in SDs of a feature: a log-linear variance must not run away outside the data


class Variance(Record):
    """ln variance = intercept + slopes · features. With no slopes it is the pooled variance."""

    intercept: float
    slopes: tuple[float, ...] = ()

    def of(self, features: np.ndarray) -> np.ndarray:
        return np.exp(self.intercept + features[:, : len(self.slopes)] @ np.array(self.slopes))


class Spread(Record):
    bounds: Bounds
    level_knots: tuple[float, ...]  # deciles of the estimates, to rank a new one
    between: Variance | None  # between replicates; None if nothing was measured twice
    pooled: float | None
    error: Variance  # of the estimated mean
    quantiles: tuple[float, ...]  # of held-out residuals over their scale, at 1%, 2%, ... 99%

    def sd(self, X: np.ndarray, mean: np.ndarray) -> np.ndarray:
        if self.between is None:
            return np.full(len(mean), np.nan)
        return np.sqrt(self.between.of(_features(X, mean, self.level_knots)))

    def scale(self, X: np.ndarray, mean: np.ndarray, doubt: np.ndarray | float = 0) -> np.ndarray:
        """``doubt`` is the variance that filled-in values add."""
        error = self.error.of(_features(X, mean, self.level_knots))
        return np.sqrt(doubt + np.nan_to_num(self.sd(X, mean)) ** 2 + error)

    def interval(self, mean: np.ndarray, scale: np.ndarray) -> np.ndarray:
        """(2, rows): the 90% interval for one new measurement."""
        ends = np.interp([(1 - COVERAGE) / 2, (1 + COVERAGE) / 2], _LEVELS, self.quantiles)
        return within(mean + ends[:, None] * scale, self.bounds)

    def chance_above(self, target: float, mean: np.ndarray, scale: np.ndarray) -> np.ndarray:
        low, high = self.bounds
        if low is not None and target < low:
            return np.ones(len(mean))
        if high is not None and target > high:
            return np.zeros(len(mean))
        score = (target - mean) / scale
        # Normal tails beyond the residuals seen, so that safe candidates are still told apart.
        beyond = score - np.clip(score, self.quantiles[0], self.quantiles[-1])
        # With few materials the outer quantiles are tied, and only the innermost level is shown.
        distinct, place = np.unique(self.quantiles, return_inverse=True)
        levels = [min(_LEVELS[place == at], key=lambda p: abs(p - 0.5)) for at in np.unique(place)]
        return norm.sf(np.interp(score, distinct, norm.ppf(levels)) + beyond)


def within(values: np.ndarray, bounds: Bounds) -> np.ndarray:
    return np.clip(values, *bounds)


def fit_spread(
    X: np.ndarray, mean: np.ndarray, data: Replicates, bounds: Bounds, *, seed: int
) -> Spread:
    """``mean`` holds estimates made without each rectangle's material; ``X`` is standardised."""
    knots = tuple(np.quantile(mean, np.linspace(0, 1, 11)).tolist())
    features = _features(X, mean, knots)
    twice = data.counts > 1
    freedom = data.counts[twice] - 1
    variances = data.variances[twice]
    tiny = max(1e-6 * data.values.var(), 1e-24)
    between = pooled = None
    from_sampling = np.zeros(len(data))
    if twice.any():
        pooled = max(float(np.average(variances, weights=freedom)), tiny)
        floored = np.maximum(variances, pooled / 1000)  # a zero SD is rounding, not certainty
        between = _fit_variance(features[twice], floored, freedom, data.material[twice], seed)
        from_sampling = between.of(features) / data.counts

    squared = (data.means - mean) ** 2 + tiny
    total = _fit_variance(features[:, :1], squared, np.ones(len(data)), data.material, seed)
    own_share = max(1 - from_sampling.mean() / squared.mean(), 0.1)
    spread = Spread(
        bounds=bounds,
        level_knots=knots,
        between=between,
        pooled=pooled,
        error=Variance(intercept=total.intercept + np.log(own_share), slopes=total.slopes),
        quantiles=(),
    )
    scores = (data.values - mean[data.owner]) / spread.scale(X, mean)[data.owner]
    # The conformal rank k / (n + 1), with n the materials: replicates share their material's error.
    materials = len(np.unique(data.material))
    ranks = (((materials + 1) * _LEVELS - 1) / (materials - 1)).clip(0, 1)
    return spread.model_copy(update={"quantiles": tuple(np.quantile(scores, ranks).tolist())})


def variance_losses(variances: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    """Minus twice the log-likelihood of a sample variance, for each degree of freedom."""
    return variances / predicted + np.log(predicted)


def _features(X: np.ndarray, mean: np.ndarray, knots: tuple[float, ...]) -> np.ndarray:
    """The estimate's rank first, weighted up since spread so often grows with the level."""
    level = np.interp(mean, knots, np.linspace(-1, 1, len(knots)))
    return np.column_stack([5 * level, X.clip(-_FARTHEST, _FARTHEST)])


def _fit_variance(
    features: np.ndarray,
    variances: np.ndarray,
    freedom: np.ndarray,
    material: np.ndarray,
    seed: int,
) -> Variance:
    """Gamma regression, shrunk toward the pooled variance as far as inner folds say."""
    unit = np.average(variances, weights=freedom)
    inner = splits(material_folds(material, INNER_FOLDS, seed=seed))

    def fit(rows: np.ndarray | slice, width: int, penalty: float) -> Variance:
        if not width:
            return Variance(intercept=np.log(np.average(variances[rows], weights=freedom[rows])))
        intercept, slopes = gamma_regression(
            features[rows, :width], variances[rows] / unit, freedom[rows], penalty
        )
        return Variance(intercept=intercept + np.log(unit), slopes=tuple(slopes.tolist()))

    def loss(width: int, penalty: float) -> float:
        return sum(
            freedom[test]
            @ variance_losses(variances[test], fit(train, width, penalty).of(features[test]))
            for train, test in inner
        )

    best = (0, 0.0)
    if len(np.unique(material)) >= _FEWEST_MATERIALS:
        lowest = loss(*best)
        for width in sorted({1, features.shape[1]}):
            previous = np.inf
            for penalty in _PENALTIES[1::2] if width == 1 else _PENALTIES:
                current = loss(width, penalty)
                if current > previous:
                    break
                if current < lowest:
                    best = width, penalty
                    lowest = current
                previous = current
    return fit(slice(None), *best)
