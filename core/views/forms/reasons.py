"""For a form: what raised and lowered a patient's figure."""

from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from core.data.labels import readable_levels
from core.data.quantities.units import Conversion
from core.learners.fitted import Explanation
from core.scoring.model import SavedModel
from core.views.forms.answer import Band, Detail
from core.views.forms.values_form import field_label
from core.views.plotting import CONTRAST, NEUTRAL, class_colour

_REASONS_SHOWN = 10
REASONS_ARE_NO_CAUSES = (
    "The reasons show what the model reacts to, not what would happen if a value were treated."
)


def without_stand_ins(explanation: Explanation, model: SavedModel, X: pd.DataFrame) -> Explanation:
    """Nobody entered a stand-in, so its effect goes to the answer that called for it."""
    effects = dict(explanation.effects)
    for name, rule in reversed(model.inapplicable.items()):
        if name in effects and rule.rows(X).all():
            effects[rule.column] = effects.get(rule.column, 0) + effects.pop(name)
    return replace(explanation, effects=effects)


def waterfall(
    model: SavedModel,
    values: Mapping[str, float | str],
    explanation: Explanation,
    units: Mapping[str, Conversion],
    *,
    as_shown: Callable[[np.ndarray], np.ndarray],
    decimals: int,
    suffix: str = "",
    origin: float | None = None,
) -> list[Detail]:
    """Steps that add up as they are shown. Bars start at ``origin``, or just under the least."""
    variables = {variable.name: variable for variable in model.variables}

    def named(name: str) -> str:
        value, label = values[name], field_label(model, variables[name])
        if name in units:
            return f"{label} {units[name].show(float(value))}"
        return f"{label}: {readable_levels(variables[name].levels).get(str(value), value)}"

    ranked = sorted(explanation.effects.items(), key=lambda item: -abs(item[1]))
    steps = [(named(name), effect) for name, effect in ranked[:_REASONS_SHOWN]]
    if rest := ranked[_REASONS_SHOWN:]:
        steps.append((f"The other {len(rest)} entered", sum(effect for _, effect in rest)))
    if explanation.unknown:
        steps.append(("Blanks, as guessed", explanation.unknown))
    levels = np.cumsum([explanation.start, *(effect for _, effect in steps)])
    levels = np.round(as_shown(levels), decimals)
    heights = levels - (levels.min() - np.ptp(levels) / 5 if origin is None else origin)
    places = (heights / max(heights.max(), 10.0**-decimals)).tolist()

    def total(name: str, at: int) -> Detail:
        band: Band = {"from": 0, "to": places[at], "colour": NEUTRAL}
        text = f"{levels[at]:z.{decimals}f}{suffix}".replace("-", "−")
        return Detail(name=name, text=text, bands=[band], isHeading=True)

    rows = []
    for at, (name, _) in enumerate(steps):
        start, end = places[at : at + 2]
        colour = CONTRAST if end > start else class_colour(0)
        band: Band = {"from": min(start, end), "to": max(start, end), "colour": colour}
        change = f"{levels[at + 1] - levels[at]:+.{decimals}f}".replace("-", "−")
        rows.append(Detail(name=name, text=change, bands=[band]))
    return [total("With nothing known", 0), *rows, total("This patient", -1)]
