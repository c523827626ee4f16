"""A points score as a card to print, and a patient's points for a form."""

from collections.abc import Mapping
from functools import partial
from itertools import pairwise

import pandas as pd

from core.analysis.models.by_hand import usable_for
from core.data import Cohort
from core.data.labels import readable_levels
from core.data.outcome import Outcome
from core.data.quantities.units import Conversion
from core.learners.points.card import Card, Item
from core.learners.points.classifier import PointsScore
from core.messages.wording import percent, rounded
from core.outcomes.classes.naming import class_choice, class_name, words_for
from core.outcomes.classes.saved.model import SavedClassifier
from core.views.blocks import Block, Drawing, Listing, Section, Text
from core.views.forms.answer import Detail, Details
from core.views.forms.values_form import field_label
from core.views.plotting import CONTRAST, wrap
from core.views.templates import render

_MOST_LEVELS_NAMED = 4
_UNKNOWN = (
    "An unknown item is not zero. Count its fewest and its most points, and read every total from "
    "the one to the other, or use the form."
)


def sections(learner: PointsScore, cohort: Cohort) -> list[Section]:
    return [
        Section(
            "Points card", partial(_blocks, _towards_event(learner.model_, cohort.outcome), cohort)
        )
    ]


def summary(learner: PointsScore, cohort: Cohort) -> dict[str, object]:
    """Cuts are in the units that the user gave, and belong to the band above."""
    card = _towards_event(learner.model_, cohort.outcome)

    def bands(item: Item) -> list[dict[str, object]]:
        if item.levels:
            return [{"levels": list(levels)} for levels in item.levels]
        cuts = _cuts_as_given(item, cohort.conversion(item.name))
        return [{"from": low, "below": high} for low, high in pairwise([None, *cuts, None])]

    items = {
        item.name: [band | {"points": p} for band, p in zip(bands(item), item.points, strict=True)]
        for item in card.items
    }
    by_total = dict(zip(cohort.outcome.classes, card.risks.T.tolist(), strict=True))
    return {"points": {"items": items, "risk_by_total": by_total}}


def patients_points(
    model: SavedClassifier, X: pd.DataFrame, units: Mapping[str, Conversion]
) -> Details:
    """For a form: the card, filled in for one patient."""
    assert isinstance(model.learned, Card)
    card = _towards_event(model.learned, model.outcome)
    variables = {variable.name: variable for variable in model.variables}
    most = max((max(item.points) for item in card.items), default=1)
    rows: list[Detail] = []
    lowest = highest = 0
    for item, band in zip(card.items, card.bands(X)[0], strict=True):
        unit = units.get(item.name, Conversion(""))
        finding, low, high = "unknown", 0, max(item.points)
        if band >= 0:
            finding = _band_names(item, unit, f" {unit.unit}".rstrip())[band]
            low = high = item.points[band]
        rows.append(
            {
                "name": f"{field_label(model, variables[item.name])}: {finding}",
                "text": _span(low, high),
                "bands": [{"from": 0, "to": low / most, "colour": CONTRAST}],
            }
        )
        lowest += low
        highest += high
    caption = "As on the points card."
    if lowest < highest:
        caption = "With an item unknown, the figure is an average over its possible answers."
    return {
        "title": "This patient's points",
        "caption": caption,
        "rows": [*rows, {"name": "Total", "text": _span(lowest, highest), "isHeading": True}],
    }


def _span(low: int, high: int) -> str:
    return str(low) if low == high else f"{low} to {high}"


def _towards_event(card: Card, outcome: Outcome) -> Card:
    """More points make the event likelier, or the last class if there is none."""
    return card.towards(-1 if outcome.event_class is None else outcome.event_class)


def _band_names(item: Item, unit: Conversion, suffix: str = "") -> list[str]:
    if item.levels:
        shown = readable_levels(level for levels in item.levels for level in levels)
        names = [", ".join(shown[level] for level in levels) for levels in item.levels]
        fullest = max(item.levels, key=len)
        if len(fullest) > _MOST_LEVELS_NAMED:
            names[item.levels.index(fullest)] = "any other"
        return names
    cuts = [rounded(cut, 7) for cut in _cuts_as_given(item, unit)]
    inner = (f"{low} to under {high}{suffix}" for low, high in pairwise(cuts))
    return [f"under {cuts[0]}{suffix}", *inner, f"{cuts[-1]}{suffix} or more"]


def _cuts_as_given(item: Item, unit: Conversion) -> list[float]:
    """They are round in the table's unit. In another, four digits are more than is measured."""
    exact = [float(rounded(unit.undo(cut), 7)) for cut in item.cuts]
    return [cut if cut == float(rounded(cut, 6)) else float(rounded(cut, 4)) for cut in exact]


def _blocks(card: Card, cohort: Cohort) -> list[Block]:
    if not card.items:
        return [Text("No predictor earned a point.")]
    classes = list(cohort.outcome.classes)
    shown = [classes[class_choice(cohort).default]] if len(classes) == 2 else classes
    risks = {str(name): list(map(percent, card.risks[:, classes.index(name)])) for name in shown}
    titles = [class_name(cohort, classes.index(name)) for name in shown]
    items = [
        (cohort.label(item.name), _band_names(item, cohort.conversion(item.name)), item.points)
        for item in card.items
    ]
    usable = usable_for("card", cohort, (item.name for item in card.items))
    subject = words_for(cohort.outcome).subject or cohort.label(str(cohort.y.name))
    svg = render(
        "page/card.svg",
        title=wrap(f"{subject}: points score", 44, 2),
        items=[
            (wrap(name, 26, 3), [wrap(band, 22, 20) for band in bands], points)
            for name, bands, points in items
        ],
        risk_title=wrap(f"Risk of {titles[0]}" if len(shown) == 1 else "Each class's risk", 50, 2),
        risks=[(wrap(name, 12, 1)[0], own) for name, own in risks.items()],
        notes=wrap(f"{usable} {_UNKNOWN} {_source(cohort)}", 72, 8),
        simulated=cohort.simulated,
    )
    rows = [(name, *band) for name, *own in items for band in zip(*own, strict=True)]
    by_total = {f"Risk of {title}": own for title, own in zip(titles, risks.values(), strict=True)}
    return [
        Drawing(
            "Points card",
            svg,
            "Added by hand, it gives the form's risk. Save it to print it on one page.",
        ),
        Listing(
            "Points",
            pd.DataFrame(rows, columns=["Item", "Finding", "Points"]),
            f"{usable} {_UNKNOWN}",
        ),
        Listing("From total to risk", pd.DataFrame({"Total": range(len(card.risks))} | by_total)),
    ]


def _source(cohort: Cohort) -> str:
    return (
        f"Learned from {cohort.n_patients:,} patients, and only for patients like them. "
        "A research tool, not a certified medical device."
    )
