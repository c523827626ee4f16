"""What a column's blanks might be, given the other predictors."""

import numpy as np
from numpy.random import Generator

from core.learners.multinomial import log_probabilities, solve

_OFFERS = 8  # numbers for each blank, among which the outcome chooses
_NEAR = 0.1  # of the rows, either side of a blank's expected value, lend it their residuals
_FEWEST_NEAR = 15
_MOST_INPUTS = 40
_MOST_WEIGHTS = 60  # for a category, whose regression costs more
_ROWS_PER_INPUT = 5
_STALE = 0.25  # of the rows, drawn anew since the last fit: a few blanks barely move a regression
_PRECISION = 0.1  # of a weak prior, since a level may never occur with another
_RIDGE = 1e-3
_AT_A_LIMIT = 3  # rows with the highest or lowest value, for it to be the end of the scale
_STEPS_BEYOND = 20  # to one SD beyond the recorded values


def possible_numbers(recorded: np.ndarray) -> np.ndarray:
    """Rising: the recorded values, and some beyond an end that is no limit. None changes sign.

    Where the blanks are mostly of the highest, stopping at the highest recorded would flatten a
    close relation with another column.
    """
    values, rows = np.unique(recorded, return_counts=True)
    if len(values) <= _STEPS_BEYOND:
        return values
    step = recorded.std() / _STEPS_BEYOND
    steps = np.arange(1, _STEPS_BEYOND + 1) * step
    if (values % 1 == 0).all():
        steps = np.ceil(steps)
    for end, beyond in ((0, values[0] - steps), (-1, values[-1] + steps)):
        if rows[end] < _AT_A_LIMIT:
            values = np.union1d(values, beyond[beyond * values[end] > 0])
    return values


class Donors:
    """A regression of one column on the others, in a design whose first input is 1.

    Attributes
    ----------
    inputs : the column's places in the design.
    blanks : the rows to fill.
    values : each row's present value, by its place among the ``possible``.
    """

    def __init__(
        self,
        design: np.ndarray,
        inputs: np.ndarray,
        possible: np.ndarray,
        values: np.ndarray,
        applies: np.ndarray,
    ) -> None:
        """``possible`` is (values, inputs). A blank is 0 in ``design``, and -1 in ``values``."""
        self.inputs, self.possible, self.values = inputs, possible, values
        self.blanks = np.flatnonzero(applies & (values < 0))
        self._recorded = np.flatnonzero(applies & (values >= 0))
        self._all = np.flatnonzero(applies)
        self._weights: np.ndarray | None = None
        self._drawn = 0
        self._others = self._most_telling(design, possible[values[self._recorded]])

    def at_random(self, random: Generator) -> np.ndarray:
        return self.values[random.choice(self._recorded, len(self.blanks))]

    def offers(self, design: np.ndarray, random: Generator) -> tuple[np.ndarray, np.ndarray]:
        """(blanks, offers) values, and their log-probabilities up to a constant."""
        is_first = self._weights is None
        if is_first or self._drawn > _STALE * len(self._all):
            self._drawn = 0
            rows = self._recorded if is_first else self._all
            self._draw_regression(design, rows, random)
        self._drawn += len(self.blanks)
        return self._offers(design[self.blanks][:, self._others], random)

    def _most_telling(self, design: np.ndarray, own: np.ndarray) -> np.ndarray:
        """The intercept, and as many other inputs as the recorded rows can bear."""
        others = np.setdiff1d(np.arange(1, design.shape[1]), self.inputs)
        # Of one that is the same in all recorded rows nothing can be learned, and draws run wild.
        others = others[np.ptp(design[self._recorded], axis=0)[others] > 0]
        most = min(self._most_inputs(), len(own) // _ROWS_PER_INPUT)
        if len(others) > most:
            spread = np.zeros((len(design), own.shape[1]))
            spread[self._recorded] = own - own.mean(axis=0)
            strengths = np.square(spread.T @ design).sum(axis=0)
            strengths /= np.einsum("ij,ij->j", design, design) + _RIDGE
            others = others[np.argsort(-strengths[others])[:most]]
        return np.concatenate([[0], others])

    def _most_inputs(self) -> int:
        return _MOST_INPUTS

    def _draw_regression(self, design: np.ndarray, rows: np.ndarray, random: Generator) -> None:
        raise NotImplementedError

    def _offers(self, others: np.ndarray, random: Generator) -> tuple[np.ndarray, np.ndarray]:
        raise NotImplementedError


class NumberDonors(Donors):
    """The expected value plus a similar row's residual, matched to the nearest possible value.

    Taking that row's value itself would flatten a close relation wherever such rows are scarce.
    """

    def _draw_regression(self, design: np.ndarray, rows: np.ndarray, random: Generator) -> None:
        others, column = design[rows][:, self._others], design[rows, self.inputs[0]]
        inverse = np.linalg.inv(others.T @ others + _RIDGE * np.eye(others.shape[1]))
        weights = inverse @ (column @ others)
        expected = others @ weights
        residuals = column - expected
        variance = residuals @ residuals / random.chisquare(max(len(rows) - len(weights), 1))
        self._weights = weights + normal_noise(variance * inverse, random)
        order = np.argsort(expected)
        self._expected = expected[order]
        self._residuals = residuals[order] * np.sqrt(variance / max(residuals.var(), 1e-12))
        self._midpoints = (self.possible[1:, 0] + self.possible[:-1, 0]) / 2

    def _offers(self, others: np.ndarray, random: Generator) -> tuple[np.ndarray, np.ndarray]:
        expected, rows = others @ self._weights, len(self._expected)
        reach = max(_FEWEST_NEAR, int(_NEAR * rows))
        place = np.searchsorted(self._expected, expected)[:, None]
        low, high = np.maximum(place - reach, 0), np.minimum(place + reach, rows)
        near = (low + random.random((len(others), _OFFERS)) * (high - low)).astype(int)
        offers = np.searchsorted(self._midpoints, expected[:, None] + self._residuals[near])
        # With the present value among them, choosing from so few is still an exact Gibbs step.
        offers[:, 0] = self.values[self.blanks]
        return offers, np.zeros(offers.shape)


class LevelDonors(Donors):
    """Every recorded level, with its probability by a multinomial regression."""

    def _most_inputs(self) -> int:
        return max(1, min(_MOST_INPUTS, _MOST_WEIGHTS // len(self.possible)))

    def _draw_regression(self, design: np.ndarray, rows: np.ndarray, random: Generator) -> None:
        others, is_first = design[rows][:, self._others], self._weights is None
        if is_first:
            counts = np.bincount(self.values[rows])
            self._mode = np.zeros((len(counts) - 1, others.shape[1]))
            self._mode[:, 0] = np.log(counts[1:] / counts[0])
        fit = solve(
            others,
            self.values[rows],
            len(self.possible),
            precisions=np.r_[0, np.full(others.shape[1] - 1, _PRECISION)],
            start=self._mode,
            most_steps=4 if is_first else 1,  # it moves little from one round to the next
        )
        self._mode = fit.weights
        self._weights = fit.weights + normal_noise(fit.covariance, random).reshape(self._mode.shape)

    def _offers(self, others: np.ndarray, random: Generator) -> tuple[np.ndarray, np.ndarray]:
        assert self._weights is not None
        chances = log_probabilities(others, self._weights)
        return np.broadcast_to(np.arange(len(self.possible)), chances.shape), chances


def normal_noise(covariance: np.ndarray, random: Generator) -> np.ndarray:
    """A draw with mean zero, also where rounding has left the covariance not quite positive."""
    try:
        root = np.linalg.cholesky(covariance)
    except np.linalg.LinAlgError:
        variances, axes = np.linalg.eigh(covariance)
        root = axes * np.sqrt(variances.clip(0))
    return root @ random.normal(size=len(root))
