"""For a form: where a patient's values lie against each class."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from core.data.quantities.units import Conversion
from core.messages.ranges import outward_text
from core.outcomes.classes.saved.model import SavedClassifier
from core.outcomes.classes.saved.stored import Profile
from core.views.forms.answer import Band, Detail, Details
from core.views.forms.values_form import field_label
from core.views.plotting import class_colour, translucent


def profile_of(model: SavedClassifier, X: pd.DataFrame) -> Profile | None:
    """That of the patient's level, such as their sex."""
    if model.profiles is None:
        return None
    by, by_level = model.profiles.by, model.profiles.by_level
    if by is None or len(by_level) == 1:
        return next(iter(by_level.values()))
    return by_level.get(X[by].iloc[0])


def values_by_class(
    model: SavedClassifier,
    own: Profile,
    X: pd.DataFrame,
    classes: list[int],
    units: Mapping[str, Conversion],
) -> Details:
    rows: list[Detail] = []
    for variable in (v for v in model.variables if v.name in own.percentiles):
        value, unit = X[variable.name].iloc[0], units[variable.name]
        known = {
            k: np.array(own.percentiles[variable.name][k])
            for k in classes
            if own.percentiles[variable.name][k]
        }
        if np.isnan(value) or not known:
            continue
        everything = np.concatenate([[value], *known.values()])
        low, width = everything.min(), np.ptp(everything) or 1
        label = field_label(model, variable)
        rows.append(Detail(name=label, text=unit.show(value), isHeading=True))
        for k, percentiles in known.items():
            p10, p25, _, p75, p90 = ((percentiles - low) / width).tolist()
            colour = class_colour(k)
            bands: list[Band] = [
                {"from": p10, "to": p90, "colour": translucent(colour, 0.4)},
                {"from": p25, "to": p75, "colour": colour},
            ]
            text = outward_text(*unit.undo(percentiles[[0, -1]]))
            pointer = float((value - low) / width)
            name = model.outcome.class_labels[model.classes[k]]
            rows.append(Detail(name=name, text=text, bands=bands, pointer=pointer))
    return {
        "title": "This patient's values against each class",
        "caption": (
            "The mark is this patient. A band runs from a class's 10th to its 90th percentile, "
            "darker from the 25th to the 75th. Classes of under 10 patients are not shown."
        ),
        "rows": rows,
    }
