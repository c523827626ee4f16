"""Values heaped at a bound, such as no blood loss, read as values that would lie beyond it."""

import numpy as np
from scipy.special import log_ndtr, ndtri_exp

from core.execution.deferred import scipy

_LARGE_HEAP = 0.1  # of the rows: from here on, errors of one shape misjudge who lies in it
HEAP_METHOD = "If a bound held a tenth of the values or more, it was treated as censoring them."
_GOLDEN = (5**0.5 - 1) / 2  # its multiples spread evenly over 0 to 1
_SD_OF_A_STEP = 1  # in the shift from knot to knot, in the outcome's SDs


def heaped(measured: np.ndarray, least: float | None, most: float | None) -> np.ndarray | None:
    """-1 for a row at the lower bound, 1 at the upper, and else 0. None without a large heap."""
    sides = np.asarray(1 * (measured == most) - (measured == least))
    return sides if _LARGE_HEAP <= np.mean(sides != 0) < 1 else None


def shares_of(centres: np.ndarray, knots: np.ndarray) -> np.ndarray:
    """(rows, knots): the weights by which a row interpolates between the knots."""
    return np.column_stack([np.interp(centres, knots, at) for at in np.eye(len(knots))])


def beyond_heaps(
    errors: np.ndarray, sides: np.ndarray, shares: np.ndarray, worth: float = 1
) -> tuple[np.ndarray, np.ndarray]:
    """By Tobit's model: how far the centre shifts at each knot, and the errors about that."""
    is_heaped = sides != 0

    def loss(own: np.ndarray) -> float:
        z = (errors - shares @ own[1:]) / np.exp(own[0])
        by_row = np.where(is_heaped, -log_ndtr(-sides * z), z**2 / 2 + own[0])
        return float(worth * by_row.sum() + np.sum((np.diff(own[1:]) / _SD_OF_A_STEP) ** 2) / 2)

    knots = shares.shape[1]
    start = np.r_[np.log(errors.std() + 1e-3), np.zeros(knots)]
    found = scipy.optimize.minimize(loss, start, bounds=[(-7, 3)] + [(-10, 10)] * knots).x
    sd, left = np.exp(found[0]), errors - shares @ found[1:]
    # In the order of the centres, so that the draws are even in every part of the range.
    ranks = np.argsort(np.lexsort((errors, sides)))
    drawn = ndtri_exp(np.log((ranks + 1) * _GOLDEN % 1) + log_ndtr(-sides * left / sd))
    return found[1:], np.where(is_heaped, -sides * sd * drawn, left)
