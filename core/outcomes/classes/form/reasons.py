"""For a form: what raised and lowered a patient's probability."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from core.data.quantities.units import Conversion
from core.learners.fitted import Explanation
from core.messages.wording import quote
from core.outcomes.classes.saved.model import SavedClassifier
from core.views.forms.answer import Band, Detail, Details
from core.views.forms.values_form import field_label
from core.views.plotting import CONTRAST, NEUTRAL, class_colour

_REASONS_SHOWN = 10


def without_stand_ins(
    explanation: Explanation, model: SavedClassifier, X: pd.DataFrame
) -> Explanation:
    """Nobody entered a stand-in, so its effect goes to the answer that called for it."""
    effects = dict(explanation.effects)
    for name, rule in reversed(model.inapplicable.items()):
        if name in effects and rule.rows(X).all():
            effects[rule.column] = effects.get(rule.column, 0) + effects.pop(name)
    return replace(explanation, effects=effects)


def reasons(
    model: SavedClassifier,
    values: Mapping[str, float | str],
    explanation: Explanation,
    event: int,
    units: Mapping[str, Conversion],
) -> Details:
    """A waterfall, in tenths of a percentage point that add up as they are shown."""
    variables = {variable.name: variable for variable in model.variables}

    def named(name: str) -> str:
        shown = units[name].show(float(values[name])) if name in units else values[name]
        return f"{field_label(model, variables[name])} {shown}"

    ranked = sorted(explanation.effects.items(), key=lambda item: -abs(item[1]))
    steps = [(named(name), effect) for name, effect in ranked[:_REASONS_SHOWN]]
    if rest := ranked[_REASONS_SHOWN:]:
        steps.append((f"The other {len(rest)} entered", sum(effect for _, effect in rest)))
    if explanation.unknown:
        steps.append(("Blanks, as guessed", explanation.unknown))
    levels = np.cumsum([explanation.start, *(effect for _, effect in steps)])
    levels = np.round(100 * levels, 1)
    places = (levels / max(levels.max(), 0.1)).tolist()

    def total(name: str, at: int) -> Detail:
        band: Band = {"from": 0, "to": places[at], "colour": NEUTRAL}
        return Detail(name=name, text=f"{levels[at]:.1f}%", bands=[band], isHeading=True)

    rows = []
    for at, (name, _) in enumerate(steps):
        start, end = places[at : at + 2]
        colour = CONTRAST if end > start else class_colour(0)
        band: Band = {"from": min(start, end), "to": max(start, end), "colour": colour}
        change = f"{levels[at + 1] - levels[at]:+.1f}".replace("-", "−")
        rows.append(Detail(name=name, text=change, bands=[band]))
    is_risk = event == model.outcome.event_class
    what = "risk" if is_risk else f"probability of {quote(model.classes[event])}"
    return {
        "title": f"What raised and lowered the {what}",
        "caption": f"In percentage points. The steps add up to this patient's {what}.",
        "rows": [total("With nothing known", 0), *rows, total("This patient", -1)],
    }
