"""A model's calibration, and what it says of materials that it never saw."""

import numpy as np
import pandas as pd

from core.studies.bone.model.blend import Blend
from core.studies.bone.model.replicates import as_design
from core.studies.bone.model.spread import Bounds, Spread, fit_spread, within


def calibrate(blend: Blend, inner_of_ensemble: np.ndarray, bounds: Bounds) -> Spread:
    means = within(blend.inner_means(inner_of_ensemble), bounds)
    return fit_spread(blend.filler.rows_, means, blend.data, bounds, seed=blend.seed)


def forecast(
    blend: Blend, spread: Spread, X: pd.DataFrame, target: float | None = None
) -> pd.DataFrame:
    """What a saved model answers, and so what is assessed on held-out materials."""
    rows, mean, doubt = blend.estimate(as_design(X))
    mean = within(mean, spread.bounds)
    scale = spread.scale(rows, mean, doubt)
    lower, upper = spread.interval(mean, scale)
    columns = {"mean": mean, "sd": spread.sd(rows, mean), "lower": lower, "upper": upper}
    if target is not None:
        columns["chance"] = spread.chance_above(target, mean, scale)
    return pd.DataFrame(columns, X.index)
