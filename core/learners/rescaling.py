"""A few weights that turn the classes' scores into probabilities, by a softmax.

It recalibrates a saved model, weighs the combined model's members and sets intercepts.
A regression on the predictors themselves is in ``multinomial``.
"""

import numpy as np
from scipy.special import log_softmax

from core.execution.deferred import scipy


def softmax_weights(
    terms: np.ndarray,
    weight_of: np.ndarray,
    truth: np.ndarray,
    *,
    centre: np.ndarray,
    precision: np.ndarray,
    offset: np.ndarray | float = 0,
    non_negative: np.ndarray | None = None,
    tolerance: float | None = None,
) -> np.ndarray:
    """The most probable weights, where the classes' scores are ``offset`` + the weighted terms.

    Parameters
    ----------
    terms : (terms, rows, classes).
    weight_of : (terms, classes), each one's weight by its number. Classes may share a weight.
    truth : (rows, classes), how much each row counts for each class.
    centre, precision : of the weights' normal prior. The search starts at the centre.
    non_negative : for each weight, whether it must be.
    """
    counts = truth.sum(axis=1, keepdims=True)

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        logs = log_softmax(offset + np.einsum("tc,trc->rc", weights[weight_of], terms), axis=1)
        slopes = np.einsum("rc,trc->tc", counts * np.exp(logs) - truth, terms)
        pull = precision @ (weights - centre)
        gradient = np.bincount(weight_of.ravel(), slopes.ravel()) + pull
        return pull @ (weights - centre) / 2 - np.vdot(truth, logs), gradient

    bounds = None if non_negative is None else [(0 if it else None, None) for it in non_negative]
    return scipy.optimize.minimize(loss, centre, jac=True, bounds=bounds, tol=tolerance).x


def matching_intercepts(scores: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """What to add to (rows, classes) scores for the mean probabilities to be ``shares``."""
    rows, classes = scores.shape
    found = softmax_weights(
        np.broadcast_to(1.0, (1, rows, classes)),
        np.arange(classes)[None],
        np.broadcast_to(shares / rows, scores.shape),
        centre=np.zeros(classes),
        precision=np.zeros((classes, classes)),
        offset=scores,
        tolerance=1e-8,
    )
    return found - found[0]
