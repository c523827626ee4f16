"""Polynomial outputs -> probabilities."""

import numpy as np
from scipy.special import log_softmax, softmax

from core.data.records import Record
from core.execution.deferred import scipy
from core.learners.base_rate import class_shares

_LIMITS = (-0.5, 1.5)  # an output far outside 0 to 1 is the polynomial's fault, and no evidence
_SLOPE_PENALTY, _SPREAD_PENALTY = 0.01, 0.1


class Calibration(Record):
    """softmax(slopes · outputs + intercepts)."""

    slopes: tuple[float, ...]
    intercepts: tuple[float, ...]

    @classmethod
    def fit(cls, outputs: np.ndarray, y: np.ndarray) -> "Calibration":
        """``outputs`` are held-out. No slope may be negative: leaving a row out lowers its own
        class's output, and in pure noise a negative slope would learn that.
        """
        outputs = outputs.clip(*_LIMITS)
        classes = outputs.shape[1]
        # One more row for each class, at the mean output, keeps an unseen class possible.
        outputs = np.vstack([outputs, np.tile(outputs.mean(axis=0), (classes, 1))])
        truth = np.eye(classes)[np.append(y, np.arange(classes))]

        def loss(point: np.ndarray) -> tuple[float, np.ndarray]:
            slopes, intercepts = point.reshape(2, -1)
            log_p = log_softmax(slopes * outputs + intercepts, axis=1)
            spread = slopes - slopes.mean()
            error = np.exp(log_p) - truth
            penalty = _SLOPE_PENALTY * slopes @ slopes + _SPREAD_PENALTY * spread @ spread
            by_slope = (
                (error * outputs).sum(axis=0) + _SLOPE_PENALTY * slopes + _SPREAD_PENALTY * spread
            )
            return penalty / 2 - (truth * log_p).sum(), np.append(by_slope, error.sum(axis=0))

        start = np.append(np.zeros(classes), np.log(class_shares(y, classes)))
        bounds = [(0, None)] * classes + [(None, None)] * classes
        found = scipy.optimize.minimize(loss, start, jac=True, bounds=bounds).x
        slopes, intercepts = found.reshape(2, -1).tolist()
        return cls(slopes=slopes, intercepts=intercepts)

    def probabilities(self, outputs: np.ndarray) -> np.ndarray:
        return softmax(np.array(self.slopes) * outputs.clip(*_LIMITS) + self.intercepts, axis=1)
