"""The loss by which learners choose their settings, and by which they are judged."""

import numpy as np
from numpy.typing import ArrayLike

SMALLEST_PROBABILITY = 1e-15


def floored_logs(probabilities: ArrayLike, smallest: float = SMALLEST_PROBABILITY) -> np.ndarray:
    return np.log(np.maximum(probabilities, smallest))


def log_losses(probabilities: np.ndarray, y: np.ndarray) -> np.ndarray:
    """-ln p(true class) for each row. ``probabilities`` is (..., rows, classes)."""
    return -floored_logs(probabilities[..., np.arange(len(y)), y])
