"""Held-out errors -> how measurements scatter about a model's centres."""

from dataclasses import dataclass, replace

import numpy as np

from core.data.rare import FEWEST_ALIKE
from core.execution.deferred import scipy
from core.learners.additive.evidence import Prior
from core.learners.coding import Input
from core.learners.regression.fitted import FARTHEST, GRID, Spread
from core.learners.regression.heaps import beyond_heaps, heaped, shares_of
from core.learners.regression.shrunk import ShrunkLine
from core.messages.ranges import outward

_NARROWEST = 1e-6  # in the outcome's SDs
_KNOTS = 0.02, 0.15, 0.35, 0.5, 0.65, 0.85, 0.98  # quantiles of the centres
_SD_OF_A_STEP, _SD_OF_A_BEND = 0.3, 0.15  # in the width's logarithm, from knot to knot
_SD_IN_MEAN_ERRORS = 1.3  # between the normal's 1.25 and Laplace's 1.41
_FULL_MARKS = 1, 10, 100
_STEPS = 100, 50, 10, 5, 1, 0.5, 0.1, 0.01, 0.001

Limits = dict[str, float | None]  # those of a ``Spread``


@dataclass(frozen=True, eq=False)
class Errors:
    """Of rows that the model had not learned from, on the scale that ``target`` codes."""

    target: Input
    measured: np.ndarray  # in the outcome's unit
    centres: np.ndarray
    unknown: np.ndarray | float = 0  # the variance that a row's blanks add
    worth: float = 1  # of a row, in independent patients
    unbounded: np.ndarray | None = None  # the errors as they would be without a heap

    @property
    def values(self) -> np.ndarray:
        if self.unbounded is not None:
            return self.unbounded
        return np.asarray(self.target.code(self.measured)[:, 0] - self.centres)

    def even(self, limits: Limits) -> Spread:
        """One width for every patient whose values are all known."""
        width = np.sqrt(max(np.mean(self.values**2 - self.unknown), self.values.var() / 4))
        return self._spread(np.zeros(1), np.array([max(width, _NARROWEST)]), limits)

    def varying(self, limits: Limits, deviations: np.ndarray | None = None) -> Spread:
        """The width follows the centre, and any input on which the errors clearly depend."""
        knots = np.unique(np.quantile(self.centres, _KNOTS).round(6))
        sides = heaped(self.measured, limits.get("least"), limits.get("most"))
        if sides is None:
            return self._varying(knots, limits, deviations)
        # A count is 0 up to half a step, where ``chance_above`` draws its line.
        edges = replace(self, measured=self.measured - sides * (limits.get("step") or 0) / 2)
        shares = shares_of(self.centres, knots)
        shifts, errors = beyond_heaps(edges.values, sides, shares, self.worth)
        spread = replace(self, unbounded=errors)._varying(knots, limits, deviations)
        return spread.model_copy(update={"shifts": shifts})

    def _varying(self, knots: np.ndarray, limits: Limits, deviations: np.ndarray | None) -> Spread:
        spread = self._spread(knots, self._widths_at(knots), limits)
        if deviations is None:
            return spread
        sizes = np.sqrt(np.abs(self._in_widths(spread)))
        tilts = _tilts(deviations.clip(-FARTHEST, FARTHEST), sizes, self.worth)
        spread = spread.model_copy(update={"tilts": tilts})
        return spread.model_copy(update={"shape": _shape(self._in_widths(spread, deviations))})

    def _widths_at(self, knots: np.ndarray) -> np.ndarray:
        """By Laplace's likelihood, which one wild error cannot sway as it would a variance."""
        shares = shares_of(self.centres, knots)
        sizes = (_SD_IN_MEAN_ERRORS * np.abs(self.values)).clip(_NARROWEST)
        steps, bends = (np.diff(np.eye(len(knots)), n, axis=0) for n in (1, 2))
        roughness = steps.T @ steps / _SD_OF_A_STEP**2 + bends.T @ bends / _SD_OF_A_BEND**2

        def loss(logs: np.ndarray) -> tuple[float, np.ndarray]:
            own = shares @ np.exp(logs)
            widths = np.sqrt(own**2 + self.unknown)
            fit = self.worth * np.sum(np.log(widths) + sizes / widths)
            slopes = self.worth * ((1 - sizes / widths) * own / widths**2) @ shares * np.exp(logs)
            return fit + logs @ roughness @ logs / 2, slopes + roughness @ logs

        start = np.full(len(knots), np.log(sizes.mean()))
        bounds = [(at - 5, at + 5) for at in start]
        return np.exp(scipy.optimize.minimize(loss, start, jac=True, bounds=bounds, tol=1e-6).x)

    def _spread(self, knots: np.ndarray, widths: np.ndarray, limits: Limits) -> Spread:
        parts = {"target": self.target, "shape": GRID, "centres": knots, "widths": widths}
        spread = Spread.model_validate(parts | limits)
        return spread.model_copy(update={"shape": _shape(self._in_widths(spread))})

    def _in_widths(self, spread: Spread, deviations: np.ndarray | None = None) -> np.ndarray:
        widths = np.sqrt(spread.width(self.centres, deviations) ** 2 + self.unknown)
        return np.asarray(self.values / widths)


def limits_of(measured: np.ndarray, ceiling: float | None = None) -> Limits:
    """What the values show of their bounds: no negative one, or a heap at an end."""
    values, counts = np.unique(measured, return_counts=True)
    step = next(
        (at for at in _STEPS if np.allclose(values / at, (values / at).round(), 0, 1e-3)), None
    )
    is_heap = counts >= max(FEWEST_ALIKE, 0.02 * len(measured))
    is_heap[-1] |= values[-1] in _FULL_MARKS and counts[-1] > 1
    least = values[0] if is_heap[0] else 0 if values[0] >= 0 else None
    most = values[-1] if is_heap[-1] else ceiling if ceiling and values[-1] <= ceiling else None
    return {
        "least": least,
        "most": most,
        "highest": outward(values[0], values[-1])[1],
        "step": step,
    }


def _shape(errors: np.ndarray) -> np.ndarray:
    """Weibull's positions, at which a new error falls below each with just that chance."""
    return np.quantile(errors, GRID, method="weibull").round(3)


def _tilts(deviations: np.ndarray, roots: np.ndarray, worth: float) -> np.ndarray:
    """From the square roots of the errors' sizes, which are nearly normal."""
    inputs = deviations.shape[1]
    if roots.std() < _NARROWEST:
        return np.zeros(inputs)
    terms = np.column_stack([np.ones(len(roots)), deviations - deviations.mean(axis=0)])
    prior = Prior(np.arange(inputs), np.ones(inputs, int), worth)
    line = ShrunkLine(terms, roots / roots.std(), prior)
    return 2 * line.weights[1:] * roots.std() / roots.mean()
