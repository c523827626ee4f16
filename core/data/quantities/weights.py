"""Kilograms or pounds? A heavy cohort's weights in one are a lean cohort's in the other."""

import numpy as np

from core.data.quantities.terms import Term
from core.data.quantities.units import Conversion, middle, offered, plausible_units
from core.data.table import Column

_HEAVIEST = 175  # kg, as a cohort's median
_BUILDS = (16, 65)  # the median BMI of a cohort, from the leanest to one before bariatric surgery
_AGREES = np.log(1.2)


def weight_units(
    term: Term, weight: Column, height: Column | None, bmi: Column | None
) -> list[Conversion]:
    """The units that bare weights may be in. The values of ``height`` are already in cm."""
    written = weight.values.to_numpy()
    median = middle(written)
    by_size = plausible_units(term, median)
    usual = offered(term, usual_only=True)
    units = [u for u in usual if u in by_size or term.usual[1] < u.apply(median) <= _HEAVIEST]
    if len(units) < 2:
        return by_size
    if height is None:
        return units
    builds = {unit: unit.apply(written) / (height.values.to_numpy() / 100) ** 2 for unit in units}
    stated = bmi.values.to_numpy() if bmi else np.nan
    agreeing = [unit for unit in units if abs(np.log(middle(builds[unit] / stated))) < _AGREES]
    possible = [u for u in units if _BUILDS[0] <= middle(builds[u]) <= _BUILDS[1]]
    imperial = [unit for unit in possible if (height.unit, unit.unit) == ("in", "lb")]
    return agreeing or imperial or possible or units
