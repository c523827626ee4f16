"""Limits and tests by Firth's penalised likelihood itself, which a rare finding makes lopsided."""

import numpy as np

from core.learners.multinomial import Solution, solve

_MOST_STEPS = 30
_CLOSE = 0.04  # in standard errors: the Newton step that follows leaves far less
_NEGLIGIBLE_GAIN = 2e-4


class ProfileLikelihood:
    """The likelihood along one contrast of the weights, with all else at its best."""

    def __init__(self, design: np.ndarray, y: np.ndarray, fit: Solution, contrast: np.ndarray):
        self._design, self._y, self._fit, self._contrast = design, y, fit, contrast
        pull = fit.covariance @ contrast
        self._error = float(np.sqrt(contrast @ pull))
        self._direction = pull.reshape(fit.weights.shape) / self._error**2

    def z(self, shift: float) -> float:
        """The root of the likelihood-ratio statistic, this far from the estimate."""
        return self._at(shift, self._direction)[0]

    def shift(self, z: float) -> float:
        """How far from the estimate that root is ``z``; below it, if that is negative."""
        side, target = np.sign(z), abs(z)
        inside, outside = 0.0, np.inf
        distance, direction = target * self._error, self._direction
        for _ in range(_MOST_STEPS):
            root, found = self._at(side * distance, direction)
            direction = (found.weights - self._fit.weights) / (side * distance)
            pull = found.covariance @ self._contrast
            fall = -side * (pull @ found.gradient) / (pull @ self._contrast)
            newton = distance + (target - root) * root / fall if fall > 0 else np.inf
            if abs(root - target) < _CLOSE and fall > 0:
                return float(side * newton)
            inside, outside = (distance, outside) if root < target else (inside, distance)
            if inside < newton < min(outside, 3 * distance):
                distance = newton
            else:
                distance = min((inside + outside) / 2, 3 * distance)
        return float(side * distance)

    def _at(self, shift: float, direction: np.ndarray) -> tuple[float, Solution]:
        found = solve(
            self._design,
            self._y,
            len(direction) + 1,
            firth=True,
            start=self._fit.weights + shift * direction,
            held=self._contrast,
            negligible_gain=_NEGLIGIBLE_GAIN,
        )
        return float(np.sqrt(2 * max(self._fit.likelihood - found.likelihood, 0))), found
