"""Round numbers: for scales, for cut-points, and for ranges that strangers may see."""

import math

_FEWEST_STEPS = 5


def outward(low: float, high: float) -> tuple[float, float]:
    """The range widened to round numbers, since its exact ends are two patients' own values.

    The step is the largest of 1, 2 or 5 times a power of ten that fits five times into the range.
    """
    step = round_below((high - low or abs(high) or 1) / _FEWEST_STEPS)
    spanning = _multiples(low, high, step)
    return spanning[0], spanning[-1]


def round_values(low: float, high: float) -> list[float]:
    """About eight evenly spaced round numbers that span the range."""
    return _multiples(low, high, round_step((high - low or 1) / 7))


def roundest(low: float, high: float) -> float:
    """The multiple of the largest of 1 or 5 times a power of ten that lies in (low, high]."""
    if low < 0 <= high:
        return 0.0
    power = math.ceil(math.log10(max(abs(low), abs(high))))
    for step in (size * 10.0**p for p in range(power, power - 12, -1) for size in (1, 0.5)):
        multiple = _multiples(high, high, step)[0]
        if low < multiple <= high:
            return multiple
    return high


def round_step(size: float) -> float:
    """The nearest of 1, 2 or 5 times a power of ten."""
    power = 10.0 ** math.floor(math.log10(size))
    return min((n * power for n in (1, 2, 5, 10)), key=lambda step: abs(math.log(step / size)))


def round_below(value: float) -> float:
    """The largest of 1, 2 or 5 times a power of ten that is no more than a positive value."""
    power = 10.0 ** math.floor(math.log10(value))
    fitting = (size for size in (5, 2) if size <= round(value / power, 9))
    return float(f"{next(fitting, 1) * power:.12g}")


def outward_text(low: float, high: float) -> str:
    """``outward_text(18, 87)`` is "10 to 90"."""
    return " to ".join(f"{end:.12g}" for end in outward(low, high))


def _multiples(low: float, high: float, step: float) -> list[float]:
    """From the last that is not above ``low`` to the first that is not below ``high``."""
    # Rounded first, or 0.3 / 0.1 would count as under three steps.
    steps = range(math.floor(round(low / step, 9)), math.ceil(round(high / step, 9)) + 1)
    return [float(f"{n * step:.12g}") for n in steps]
