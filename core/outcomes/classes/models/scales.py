"""A predictor's numbers, in the unit that the user gave."""

import numpy as np

from core.data import Cohort
from core.data.quantities.units import Conversion


def conversion_of(cohort: Cohort, name: str) -> Conversion:
    conversions = cohort.measured.conversions if cohort.measured else {}
    return conversions.get(name, Conversion(""))


def values_as_given(cohort: Cohort, name: str) -> np.ndarray:
    """A number's recorded values."""
    return np.asarray(conversion_of(cohort, name).undo(cohort.X[name].dropna().to_numpy()))
