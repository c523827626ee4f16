"""Ranges that are fit to be shown to strangers."""

import math

_FEWEST_STEPS = 5


def outward(low: float, high: float) -> tuple[float, float]:
    """The range widened to round numbers, since its exact ends are two patients' own values.

    The step is the largest of 1, 2 or 5 times a power of ten that fits five times into the range.
    """
    step = round_below((high - low or abs(high) or 1) / _FEWEST_STEPS)
    # Rounded first, or 0.3 / 0.1 would count as under three steps.
    below = math.floor(round(low / step, 9))
    above = math.ceil(round(high / step, 9))
    return float(f"{below * step:.12g}"), float(f"{above * step:.12g}")


def round_below(value: float) -> float:
    """The largest of 1, 2 or 5 times a power of ten that is no more than a positive value."""
    power = 10.0 ** math.floor(math.log10(value))
    fitting = (size for size in (5, 2) if size <= round(value / power, 9))
    return float(f"{next(fitting, 1) * power:.12g}")


def outward_text(low: float, high: float) -> str:
    """``outward_text(18, 87)`` is "10 to 90"."""
    return " to ".join(f"{end:.12g}" for end in outward(low, high))
