"""The additive model as it is read: what each predictor does to the odds, with a band."""

from functools import partial

import numpy as np

from core.data import Cohort
from core.evaluation.estimate import Band
from core.learners.additive.classifier import Additive
from core.learners.additive.model import Curve
from core.learners.additive.terms import MOST_GRADES
from core.messages.wording import quote
from core.outcomes.classes.models.picking import picked_caution, picked_from
from core.views import draw
from core.views.blocks import Block, Chart, Choice, Row, Section, Text
from core.views.plotting import class_colour

_AT_ONCE = 12
_IN_A_ROW = 2
_Z = 1.96
_WIDEST = np.log(100)


def sections(learner: Additive, cohort: Cohort) -> list[Section]:
    curves = sorted(learner.model_.curves, key=lambda curve: -curve.importance)
    seen = [str(name) for name in learner.classes_[learner.model_.unseen == 0]]
    pages = [curves[start : start + _AT_ONCE] for start in range(0, len(curves), _AT_ONCE)]

    def ranks(page: int) -> str:
        return f"{page * _AT_ONCE + 1} to {page * _AT_ONCE + len(pages[page])} of {len(curves)}"

    event = cohort.outcome.event if cohort.outcome.event in seen else seen[-1]
    offered = picked_from(learner, cohort)
    choices = [
        Choice("Class", seen if len(seen) > 2 else [event], event),
        Choice("Predictors, strongest first", range(len(pages)), 0, ranks),
    ]

    def build(event: str, page: int) -> list[Block]:
        blocks = _blocks(pages[page], len(curves), cohort, seen, event, not offered)
        return [picked_caution(offered, "intervals"), *blocks] if offered else blocks

    return [Section("Curves", build, choices)]


def summary(learner: Additive, cohort: Cohort) -> dict[str, object]:
    return {}


def _blocks(
    curves: list[Curve], in_all: int, cohort: Cohort, seen: list[str], event: str, has_bands: bool
) -> list[Block]:
    effects = [_effects(curve, seen.index(event)) for curve in curves]
    reach = min(_WIDEST, max(np.log(2), *(np.abs(effect).max() for effect in effects)))
    colour = class_colour(list(cohort.outcome.classes).index(event))
    chart = partial(_chart, cohort=cohort, reach=reach, colour=colour, has_band=has_bands)
    charts = list(map(chart, curves, effects))
    what = f"the odds of {quote(event)}"
    if len(seen) > 2:
        what += " against the other classes on average"
    bands = "Bands and bars are approximate 95% intervals. " if has_bands else ""
    text = (
        f"How many times each predictor multiplies {what}, the other predictors held equal. At 1 "
        f"it does as much as in the average patient. {bands}"
        "A curve is shrunk toward flat where the data are few, and shows what goes with the "
        "outcome, not what causes it."
    )
    if len(curves) < in_all:
        text += f" These are {len(curves)} of the {in_all} predictors, in order of strength."
    rows = [Row(charts[start : start + _IN_A_ROW]) for start in range(0, len(charts), _IN_A_ROW)]
    return [Text(text), *rows]


def _effects(curve: Curve, event: int) -> np.ndarray:
    """([value, low, high], points) log-odds of one class against the mean of the others."""
    outputs = curve.log_odds.shape[1]
    if outputs == 1:
        factor, output = (1.0 if event else -1.0), 0
    else:  # the classes' log-odds add up to zero
        factor, output = outputs / (outputs - 1), event
    middle, margin = factor * curve.log_odds[:, output], abs(factor) * _Z * curve.errors[:, output]
    return np.array([middle, middle - margin, middle + margin])


def _chart(
    curve: Curve, effects: np.ndarray, *, cohort: Cohort, reach: float, colour: str, has_band: bool
) -> Chart:
    if not has_band:
        effects[1:] = np.nan
    values = np.array(curve.levels or cohort.conversion(curve.name).undo(curve.values))
    is_graded = len(values) <= MOST_GRADES
    traces, x = draw.effect(
        values, Band(*np.exp(effects)), colour, "×%{y:.2f}", is_marked=is_graded
    )
    if not curve.levels and 0 < 30 * values[0] < values[-1]:
        x = draw.log_axis(values[0], values[-1])
    y = draw.axis("Times the odds") | draw.log_axis(np.exp(-reach), np.exp(reach))
    figure = draw.figure(traces, draw.axis(cohort.label(curve.name)) | x, y, 280)
    return Chart(cohort.label(curve.name, unit=False), draw.with_guide(figure, y=1))
