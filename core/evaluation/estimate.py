"""A figure with its 95% interval, from resampling patients."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from core.data.outcome import ANY, IN_UNIT
from core.messages.wording import decimals_for

_MOST_DECIMALS = 12
Z = float(ndtri(0.975))  # standard errors to each side of a 95% interval


@dataclass(frozen=True)
class Estimate:
    """Any of the three is None where the data cannot give it."""

    value: float | None
    low: float | None
    high: float | None

    @classmethod
    def from_draws(cls, draws: np.ndarray) -> "Estimate":
        """``draws[0]`` is the statistic on the patients as they are; the rest are resamples."""
        if not np.isfinite(draws[0]):
            return UNKNOWN
        resampled = draws[1:][np.isfinite(draws[1:])]
        if not len(resampled):
            return cls(float(draws[0]), None, None)
        low, high = np.percentile(resampled, [2.5, 97.5])
        return cls(float(draws[0]), float(low), float(high))

    @classmethod
    def of_share(cls, share: float, patients: int) -> "Estimate":
        """Wilson's interval. Resampling would call 9 of 9 a certain 100%."""
        if not patients:
            return UNKNOWN
        found = round(share * patients)
        reach = Z * (found * (1 - found / patients) + Z**2 / 4) ** 0.5
        low, high = ((found + Z**2 / 2 + way * reach) / (patients + Z**2) for way in (-1, 1))
        low, high = low if found else 0.0, high if found < patients else 1.0
        return cls(share, min(low, share), max(high, share))

    @property
    def is_below_zero(self) -> bool:
        return self.high is not None and self.high < 0

    @property
    def is_above_zero(self) -> bool:
        return self.low is not None and self.low > 0

    def is_off_one(self, times: float) -> bool:
        """Of a ratio: its interval leaves 1 out, and it is more than ``times`` to either side."""
        if self.value is None or self.low is None or self.high is None:
            return False
        return (self.low > 1 and self.value > times) or (self.high < 1 and self.value < 1 / times)

    def __format__(self, spec: str) -> str:
        if self.value is None:
            return "not available"
        if spec.endswith(IN_UNIT):
            size = max(abs(own or 0) for own in (self.value, self.low, self.high))
            spec = f"{spec.removesuffix(IN_UNIT)},.{min(decimals_for(size), _MOST_DECIMALS)}f"
        if not spec.startswith("+"):  # only a difference keeps the sign of a rounded zero
            spec = f"z{spec}"
        text = f"{self.value:{spec}}"
        if self.low != self.high:  # resamples that all agree are no proof of certainty
            text += f" ({self.low:{spec}} to {self.high:{spec}})"
        return text.replace("-", "−")

    def cell(self, spec: str) -> "Cell":
        """For a table, which shows it in this format and downloads it as three numbers."""
        return Cell(self, spec)


UNKNOWN = Estimate(None, None, None)


@dataclass(frozen=True)
class Cell:
    estimate: Estimate
    spec: str

    def __str__(self) -> str:
        return format(self.estimate, self.spec)


@dataclass(frozen=True, eq=False)
class Band:
    """A curve and its pointwise intervals, NaN where the data cannot give them."""

    value: np.ndarray
    low: np.ndarray
    high: np.ndarray

    @classmethod
    def of(cls, points: Iterable[Estimate]) -> "Band":
        return cls(*np.array([[point.value, point.low, point.high] for point in points], float).T)

    @classmethod
    def from_draws(cls, draws: np.ndarray) -> "Band":
        """``draws`` is (1 + resamples, points)."""
        return cls.of(map(Estimate.from_draws, draws.T))


def widened(draws: np.ndarray, inflation: float, within: tuple[float, float] = ANY) -> np.ndarray:
    """The draws, with ``inflation`` times their variance about the first."""
    if inflation == 1:
        return draws
    return np.asarray((draws[0] + np.sqrt(inflation) * (draws - draws[0])).clip(*within))


def summarise(scores: Mapping[str, Mapping[str, Estimate]]) -> dict[str, dict[str, object]]:
    """For JSON: each model's figures, and their intervals apart."""
    return {
        model: {
            **{metric: score.value for metric, score in own.items()},
            "intervals": {metric: [score.low, score.high] for metric, score in own.items()},
        }
        for model, own in scores.items()
    }
