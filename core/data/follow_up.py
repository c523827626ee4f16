"""Follow-up: how long each patient was watched, and what ended it.

A follow-up is an array with a ``time`` and a ``cause`` for each row. For learners and scores, time
is counted in horizons, so that the risk that is wanted is always the one by time 1.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

CENSORED, EVENT, COMPETING = 0, 1, 2


def follow_up(time: ArrayLike, cause: ArrayLike) -> np.ndarray:
    rows = np.empty(np.shape(time), [("time", float), ("cause", np.intp)])
    rows["time"], rows["cause"] = time, cause
    return rows


def had_event(y: np.ndarray) -> np.ndarray:
    """By the horizon."""
    return (y["cause"] == EVENT) & (y["time"] <= 1)


def censoring_weights(y: np.ndarray) -> np.ndarray:
    """One over each row's chance of still being watched when its state at the horizon was settled.

    It is zero for a row that was censored before then. The weights add up to the number of rows,
    and the weighted share of ``had_event`` is the cumulative incidence.
    """
    table = LifeTable.of(y)
    # Of those who leave at one time, the censored leave last.
    staying = 1 - table.ended[CENSORED] / (table.at_risk - table.ended[1:].sum(axis=0)).clip(1)
    watched = np.r_[1, staying.cumprod()][np.searchsorted(table.times, y["time"].clip(max=1))]
    is_settled = (y["cause"] != CENSORED) | (y["time"] >= 1)
    return is_settled / watched


@dataclass(frozen=True, eq=False)
class LifeTable:
    times: np.ndarray  # each one at which a follow-up ended, rising
    ended: np.ndarray  # (causes, times)

    @classmethod
    def of(cls, y: np.ndarray) -> Self:
        times, at = np.unique(y["time"], return_inverse=True)
        ended = np.bincount(y["cause"] * len(times) + at, minlength=3 * len(times))
        return cls(times, ended.reshape(3, -1))

    @cached_property
    def at_risk(self) -> np.ndarray:
        return self.ended.sum(axis=0)[::-1].cumsum()[::-1]

    @cached_property
    def survival(self) -> np.ndarray:
        """Kaplan–Meier's share that is free of every event, just after each time."""
        return np.cumprod(1 - self.ended[1:].sum(axis=0) / self.at_risk)

    @cached_property
    def incidence(self) -> np.ndarray:
        """Aalen–Johansen's risk of the event. Without competing ones, one less ``survival``."""
        return np.cumsum(np.r_[1, self.survival[:-1]] * self.ended[EVENT] / self.at_risk)

    def risk_by(self, times: ArrayLike) -> np.ndarray:
        return np.r_[0, self.incidence][np.searchsorted(self.times, times, side="right")]
