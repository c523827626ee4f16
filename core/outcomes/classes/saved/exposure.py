"""What a model from before format 3 tells of a few patients, so that its form can withhold it.

Such a model learned from every level, however rare. It does not say how many patients had each,
but its counts and means do.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import TypeVar

import numpy as np
import pandas as pd

from core.data.rare import FEWEST_ALIKE
from core.data.variable import without_withheld
from core.learners.bayesian.model import NetworksModel
from core.learners.binned_networks import BinnedNetworks
from core.learners.coding import Coding
from core.learners.combined import CombinedModel
from core.learners.design_model import DesignModel
from core.learners.fitted import FittedClassifier
from core.learners.gaussian import Gaussian
from core.outcomes.classes.saved.stored import StoredClassifier

M = TypeVar("M", bound=StoredClassifier)
Withheld = dict[str, frozenset[str]]  # variable -> its rare levels; with none, all of it
Sizes = Iterator[tuple[str, str | None, float]]  # a variable, a level or None, and its rows
_FEW = FEWEST_ALIKE - 0.5  # sizes from a mean are not whole


def withheld(model: StoredClassifier, fitted: FittedClassifier) -> Withheld:
    if model.is_pooled:
        return {}
    patients = model.recalibration.trained_on if model.recalibration else model.patients
    rare: dict[str, set[str | None]] = defaultdict(set)
    for name, level, size in _sizes(model, fitted, patients):
        if size < _FEW:
            rare[name].add(level)
    found = {}
    for variable in model.variables:
        if variable.name in rare:
            levels = frozenset(level for level in variable.levels if level in rare[variable.name])
            is_whole = None in rare[variable.name] or len(variable.levels) - len(levels) < 2
            found[variable.name] = frozenset() if is_whole else levels
    return found


def fit_to_hand_out(model: M, fitted: NetworksModel) -> tuple[M, NetworksModel]:
    """For a form that carries the whole model: without what is withheld, and so without a range.

    The range also knows the predictors that a short form dropped, and not how rare they were.
    """
    rare, own = withheld(model, fitted), model.uncertainty
    if not rare and not (own and len(own.gaussian.mean) > len(own.coding.owners) + len(own.bent)):
        return model, fitted
    fitted = fitted.without(rare)
    return model.changed(
        variables=without_withheld(model.variables, rare),
        parameters=fitted.model_dump(mode="json"),
        uncertainty=None,
        is_pooled=True,
    ), fitted


def _sizes(model: StoredClassifier, fitted: FittedClassifier, patients: int) -> Sizes:
    parts = list(fitted.parts.values()) if isinstance(fitted, CombinedModel) else [fitted]
    for part in parts:
        if isinstance(part, BinnedNetworks):
            part = part.models[0]
        if isinstance(part, NetworksModel):
            yield from _counted(part)
        elif isinstance(part, DesignModel):
            yield from _from_means(model, part.coding, part.gaussian, patients)
    if model.uncertainty:
        yield from _from_means(
            model, model.uncertainty.coding, model.uncertainty.gaussian, patients
        )


def _counted(networks: NetworksModel) -> Sizes:
    for node, (name, states) in enumerate(networks.binning.states.items()):
        for state, rows in zip(states, networks.rows_by_state(node), strict=True):
            if rows:
                yield name, None if name in networks.binning.cuts else state, rows


def _from_means(
    model: StoredClassifier, coding: Coding, gaussian: Gaussian, patients: int
) -> Sizes:
    """A mean that lies a 300th of the way from one end to the other is owed to one in 300."""
    ranges = {variable.name: variable.range for variable in model.variables}
    for at, entry in enumerate(coding.inputs):
        means = gaussian.mean[np.flatnonzero(coding.owners == at)]
        if len(entry.levels) > 1:
            shares = entry.decode(means[: entry.width - entry.indicator])
            if len(entry.levels) == 2:
                shares = np.r_[1 - shares, shares]
            if entry.blank is None:  # or else the marks of blanks are in the mean
                for level, share in zip(entry.levels, shares, strict=True):
                    yield entry.name, level, share * patients
        elif (ends := ranges.get(entry.name)) and ends[0] < ends[1]:
            low, high = entry.code(pd.Series(ends))[:, 0]
            if low < 0 < high:  # it was centred on its mean
                yield entry.name, None, min(-low, high) / (high - low) * patients
