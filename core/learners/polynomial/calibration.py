"""Polynomial outputs -> probabilities."""

import numpy as np
from scipy.linalg import block_diag
from scipy.special import softmax

from core.data.records import Record
from core.learners.base_rate import class_shares
from core.learners.rescaling import softmax_weights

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
        same = np.eye(classes)
        of_slopes = _SLOPE_PENALTY * same + _SPREAD_PENALTY * (same - 1 / classes)
        found = softmax_weights(
            np.array([outputs, np.ones_like(outputs)]),
            np.arange(2 * classes).reshape(2, classes),
            same[np.append(y, np.arange(classes))],
            centre=np.zeros(2 * classes),
            precision=block_diag(of_slopes, np.zeros_like(same)),
            start=np.append(np.zeros(classes), np.log(class_shares(y, classes))),
            non_negative=np.repeat([True, False], classes),
        )
        slopes, intercepts = found.reshape(2, classes).tolist()
        return cls(slopes=slopes, intercepts=intercepts)

    def probabilities(self, outputs: np.ndarray) -> np.ndarray:
        return softmax(np.array(self.slopes) * outputs.clip(*_LIMITS) + self.intercepts, axis=1)
