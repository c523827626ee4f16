"""Penalised gamma regression, by Newton's method.

A study fits hundreds of tiny ones, where ``GammaRegressor`` spends most of its time on checks.
"""

import numpy as np

_MOST_STEPS = 50


def gamma_regression(
    X: np.ndarray, y: np.ndarray, weights: np.ndarray, penalty: float
) -> tuple[float, np.ndarray]:
    """The intercept and slopes of ln E[y], as ``GammaRegressor(alpha=penalty)`` defines them."""
    # The slopes lie in the span of the rows, which may be far fewer than the variables.
    span = np.linalg.qr(X.T)[0] if X.shape[1] > len(X) else np.eye(X.shape[1])
    design = np.column_stack([np.ones(len(X)), X @ span])
    shares = weights / weights.sum()
    penalties = np.append(0, np.full(span.shape[1], penalty))
    found = np.append(np.log(shares @ y), np.zeros(span.shape[1]))
    for _ in range(_MOST_STEPS):
        ratios = y * np.exp(-design @ found)
        gradient = design.T @ (shares * (1 - ratios)) + penalties * found
        curvature = (design.T * (shares * ratios)) @ design + np.diag(penalties)
        step = np.linalg.solve(curvature, gradient)
        # While no fitted value moves by more than a factor of e, a step cannot overshoot.
        farthest = np.abs(design @ step).max()
        found -= step / max(1, farthest)
        if farthest < 1e-4:
            break
    return float(found[0]), span @ found[1:]
