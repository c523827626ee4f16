"""Round numbers for a predictor's scale, in the unit that the user gave."""

import math

import numpy as np

from core.data import Cohort
from core.data.quantities.units import Conversion


def conversion_of(cohort: Cohort, name: str) -> Conversion:
    conversions = cohort.measured.conversions if cohort.measured else {}
    return conversions.get(name, Conversion(""))


def values_as_given(cohort: Cohort, name: str) -> np.ndarray:
    """A number's recorded values."""
    return np.asarray(conversion_of(cohort, name).undo(cohort.X[name].dropna().to_numpy()))


def round_step(size: float) -> float:
    """The nearest of 1, 2 or 5 times a power of ten."""
    power = 10.0 ** math.floor(math.log10(size))
    return min((n * power for n in (1, 2, 5, 10)), key=lambda step: abs(math.log(step / size)))


def round_values(low: float, high: float) -> list[float]:
    """About eight evenly spaced round numbers that span the range."""
    step = round_step((high - low or 1) / 7)
    steps = range(math.floor(round(low / step, 9)), math.ceil(round(high / step, 9)) + 1)
    return [float(f"{n * step:.12g}") for n in steps]
