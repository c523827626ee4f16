"""Riley's criteria for developing a model of an event's risk (Stat Med 2019;38:1276)."""

import numpy as np

_SHRINKAGE, _OPTIMISM, MARGIN = 0.9, 0.05, 0.05


def largest_r2(share: float) -> float:
    """The Cox–Snell R² of a perfect model."""
    return float(1 - (share**share * (1 - share) ** (1 - share)) ** 2)


def patients_needed(parameters: int, share: float, r2: float) -> dict[str, int]:
    """By criterion. ``share`` is the events' share, and ``r2`` the expected Cox–Snell R²."""
    return by_criterion(
        parameters, r2, largest_r2(share), (1.96 / MARGIN) ** 2 * share * (1 - share)
    )


def by_criterion(parameters: int, r2: float, largest: float, for_risk: float) -> dict[str, int]:
    """``for_risk`` is the number of patients that give the overall risk within ``MARGIN``."""

    def for_shrinkage(shrinkage: float) -> float:
        return float(parameters / ((shrinkage - 1) * np.log(1 - r2 / shrinkage)))

    needed = {
        "Coefficients shrink by 10% at most": for_shrinkage(_SHRINKAGE),
        "Apparent R² is at most 0.05 too high": for_shrinkage(r2 / (r2 + _OPTIMISM * largest)),
        "The overall risk is known to ±5 points": for_risk,
    }
    return {criterion: int(np.ceil(patients)) for criterion, patients in needed.items()}
