"""One patient's distribution, as a form shows it."""

import math

import numpy as np
import pandas as pd

from core.data.frames import known_in
from core.data.quantities.units import Conversion
from core.messages.ranges import round_step
from core.messages.wording import percent, quantity_text, rounded
from core.outcomes.number.outcome import LOWER, MEAN, MEDIAN, UPPER
from core.outcomes.number.saved.model import SavedRegression
from core.outcomes.number.saved.placed import Placed
from core.scoring.new_cases import RowNotes
from core.views.forms.answer import Answer, Details, Distribution, Entries, Met
from core.views.forms.background import background_of, findings_of
from core.views.forms.reasons import waterfall, without_stand_ins
from core.views.forms.values_form import (
    given_units,
    read_entries,
    sentence,
    typed_number,
)

PASSING = "passing"  # the key of the value whose chance of being passed is asked for
_LINES = ("Median", "90% interval", "Mean")
_TITLE = "Where the value may lie"
_CAPTION = "Taller bars are likelier. The line beneath is the 90% interval, with the median on it."
PHRASES = (*_LINES, _TITLE, _CAPTION)
_TICKS, _BARS_TO_A_TICK = 5, 4


def respond(model: SavedRegression, entries: Entries) -> Answer:
    X, answer = read_entries(model, entries)
    if X is None:
        return answer
    quantity, X = model.quantity, model.complete(X)
    unit = quantity.offered.get(str(entries.get(f"{PASSING}.unit")), quantity.as_trained)
    placed, [predicted] = Placed.of(model.fitted, X), model.fitted.predict(X)
    mean, lower, median, upper = unit.undo(predicted[[MEAN, LOWER, MEDIAN, UPPER]])
    decimals = _decimals(lower, median, upper)

    def shown(*values: float) -> str:
        figures = (f"{value:z.{decimals}f}".replace("-", "−") for value in values)
        return quantity_text(" to ".join(figures), unit.unit)

    answer["lines"] = list(
        zip(_LINES, (shown(median), shown(lower, upper), shown(mean)), strict=True)
    )
    answer["notes"] += _notes_on_blanks(model, X)
    value = _passing(model, entries, unit, answer)
    answer["distribution"] = _distribution(placed, predicted, unit, value)
    answer["conditions"] = _conditions(model, X, placed, entries)
    answer["details"] = _reasons(model, X, entries, unit, decimals)
    return answer


def _decimals(lower: float, median: float, upper: float) -> int:
    """Enough to tell the median from the interval's nearer end, and one more for a lone digit."""
    nearer = min(median - lower, upper - median)
    if nearer <= (upper - lower) / 20:  # at a bound, or nearly: the width alone sets the digits
        nearer, median = (upper - lower) or 1, max(abs(lower), abs(upper))
    decimals = int(np.clip(math.ceil(-math.log10(nearer / 3)), 0, 12))
    return decimals + int(abs(median) * 10**decimals < 10)


def _notes_on_blanks(model: SavedRegression, X: pd.DataFrame) -> list[str]:
    asked = [v.name for v in model.variables if v.name not in model.derived]
    if not (blank := int(X[asked].isna().sum(axis=None))):
        return []
    verb, them = ("is", "it") if blank == 1 else ("are", "them")
    return [f"{blank} of {len(asked)} values {verb} blank. The interval is widened for {them}."]


def _passing(model: SavedRegression, entries: Entries, unit: Conversion, answer: Answer) -> float:
    """In the model's unit, or NaN. A slip here is noted, and leaves the estimate standing."""
    if not (text := str(entries.get(PASSING, "")).strip()):
        return np.nan
    rows = RowNotes()
    written = np.array([typed_number(text, rows)])
    [value] = model.convert(model.outcome.name, written, unit, pd.RangeIndex(1), rows)
    if rows.refused:
        answer["wrong"] = [PASSING]
        answer["notes"].insert(0, sentence(rows.reasons[0][0]))
    return float(value)


def _distribution(
    placed: Placed, predicted: np.ndarray, unit: Conversion, value: float
) -> Distribution:
    """Bars from a little below the interval to a little above it, between round ticks."""
    spread, (lower, upper) = placed.spread, predicted[[LOWER, UPPER]]
    margin = (upper - lower) / 4 or 1
    low, high = unit.undo(spread.bounded(np.array([lower - margin, upper + margin])))
    recorded = (spread.step or 0) / unit.factor
    tick = round_step(max((high - low) / _TICKS, recorded))
    ticks = tick * np.arange(math.floor(low / tick), math.ceil(high / tick) + 1)
    # A bar holds a whole number of the steps in which values are recorded, or bars would jump.
    width = recorded * math.ceil(tick / _BARS_TO_A_TICK / recorded) if recorded else 0
    width = width or tick / _BARS_TO_A_TICK
    first = recorded * (math.floor(ticks[0] / recorded + 1e-9) - 0.5) if recorded else ticks[0]
    edges = first + width * np.arange(math.ceil((ticks[-1] - first) / width - 1e-9) + 1)
    # Each is nudged outward, so that what is heaped on a bound is in a bar.
    nudged = edges + width * np.linspace(-1e-3, 1e-3, len(edges))
    shares = -np.diff(placed.chances_above(unit.apply(nudged))[:, 0])

    def place(at: float) -> float:
        return round(float((at - edges[0]) / (edges[-1] - edges[0])), 4)

    distribution = Distribution(
        title=_TITLE,
        caption=_CAPTION,
        unit=unit.unit,
        ticks=[(place(at), rounded(at, 8).replace("-", "−")) for at in ticks],
        bars=(shares / (shares.max() or 1)).round(3).tolist(),
        marks=list(map(place, unit.undo(predicted[[LOWER, MEDIAN, UPPER]]))),
    )
    if not np.isnan(value):
        distribution["passing"] = {
            "value": unit.show(value, 6),
            "chance": percent(placed.chances_above([value]).item()),
            "place": place(unit.undo(value)),
        }
    return distribution


def _conditions(
    model: SavedRegression, X: pd.DataFrame, placed: Placed, entries: Entries
) -> list[Met]:
    """The chances of those that the form has actions for."""
    keys = set(str(entries.get("conditions", "")).split())
    if not (wanted := [own for key, own in model.conditions.items() if key in keys]):
        return []
    row = model.complete(model.blank_row({name: X[name].values for name in background_of(model)}))
    values, findings = [own.value for own in wanted], findings_of(model)
    above = np.hstack([of.chances_above(values) for of in (placed, Placed.of(model.fitted, row))])
    chances = np.where([[own.is_above] for own in wanted], above, 1 - above).tolist()
    counts = {"entered": int(X[findings].notna().sum(axis=None)), "asked": len(findings)}
    return [
        Met(when=own.key, chance=chance, grounds={"before": before, **counts})
        for own, (chance, before) in zip(wanted, chances, strict=True)
    ]


def _reasons(
    model: SavedRegression, X: pd.DataFrame, entries: Entries, unit: Conversion, decimals: int
) -> Details:
    explanation = without_stand_ins(model.fitted.explain(X), model, X)
    units = given_units(model, entries)
    in_unit = f"In {unit.unit}. " if unit.unit else ""
    return {
        "title": "What raised and lowered the mean",
        "caption": f"{in_unit}The steps add up to this patient's mean.",
        "rows": waterfall(
            model, known_in(X), explanation, units, as_shown=unit.undo, decimals=decimals
        ),
    }
