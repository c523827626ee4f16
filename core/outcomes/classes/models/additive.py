"""The additive model as it is read: what each predictor does to the odds, with a band."""

from functools import partial
from typing import Any

import numpy as np
import plotly.graph_objects as go

from core.data import Cohort
from core.learners.additive.classifier import MOST_GRADES, Additive
from core.learners.additive.model import Curve
from core.messages.wording import quote
from core.outcomes.classes.models.picking import picked_caution, picked_from
from core.views.blocks import Block, Chart, Choice, Row, Section, Text
from core.views.plotting import (
    NEUTRAL,
    add_band,
    category_axis,
    class_colour,
    error_bars,
    framed,
    label,
)

_AT_ONCE = 12
_IN_A_ROW = 2
_Z = 1.96
_WIDEST = np.log(100)


def curve_sections(learner: Additive, cohort: Cohort) -> list[Section]:
    curves = sorted(learner.model_.curves, key=lambda curve: -curve.importance)
    seen = [str(name) for name in learner.classes_[learner.model_.unseen == 0]]
    pages = [curves[start : start + _AT_ONCE] for start in range(0, len(curves), _AT_ONCE)]

    def ranks(page: int) -> str:
        return f"{page * _AT_ONCE + 1} to {page * _AT_ONCE + len(pages[page])} of {len(curves)}"

    event = cohort.outcome.event if cohort.outcome.event in seen else seen[-1]
    offered = picked_from(learner, cohort)
    choices = {}
    if len(seen) > 2:
        choices["event"] = Choice("Class", seen, event)
    if len(pages) > 1:
        choices["page"] = Choice("Predictors, strongest first", range(len(pages)), 0, ranks)

    def build(*answers: Any) -> list[Block]:
        chosen = dict(zip(choices, answers, strict=True))
        page = pages[chosen.get("page", 0)]
        blocks = _blocks(page, len(curves), cohort, seen, chosen.get("event", event), not offered)
        return [picked_caution(offered, "intervals"), *blocks] if offered else blocks

    return [Section("Curves", build, list(choices.values()))]


def _blocks(
    curves: list[Curve], in_all: int, cohort: Cohort, seen: list[str], event: str, has_bands: bool
) -> list[Block]:
    effects = [_effects(curve, seen.index(event)) for curve in curves]
    reach = min(_WIDEST, max(np.log(2), *(np.abs(effect).max() for effect in effects)))
    colour = class_colour(list(cohort.y.cat.categories).index(event))
    draw = partial(_chart, cohort=cohort, reach=reach, colour=colour, has_band=has_bands)
    charts = list(map(draw, curves, effects))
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
    title, as_given = cohort.label(curve.name), cohort.conversion(curve.name).undo
    odds, low, high = np.exp(effects).tolist()
    figure = go.Figure()
    if curve.levels:
        figure.add_scatter(
            x=curve.values,
            y=odds,
            mode="markers",
            marker={"size": 10, "color": colour},
            error_y=error_bars(odds, low, high) | {"color": colour} if has_band else None,
            hovertemplate="×%{y:.2f}<extra></extra>",
        )
        xaxis = category_axis(list(curve.levels), 16) | {"range": [-0.5, len(odds) - 0.5]}
    else:
        x = np.asarray(as_given(curve.values))
        if has_band:
            add_band(figure, x, low, high, colour)
        figure.add_scatter(
            x=x,
            y=odds,
            mode="lines+markers" if len(x) <= MOST_GRADES else "lines",
            line={"color": colour, "width": 2.5},
            hovertemplate="%{x:.4~g}: ×%{y:.2f}<extra></extra>",
        )
        xaxis = {"zeroline": False}
        if 0 < 30 * x[0] < x[-1]:
            xaxis |= _log_axis(x[0], x[-1])
    figure.add_hline(1, line={"color": NEUTRAL, "dash": "dot", "width": 1.5})
    yaxis = _log_axis(np.exp(-reach), np.exp(reach)) | {"title": "Times the odds"}
    xaxis |= {"title": label(title, 44)}
    return Chart(
        cohort.label(curve.name, unit=False),
        framed(figure, height=280, showlegend=False, xaxis=xaxis, yaxis=yaxis),
    )


def _log_axis(low: float, high: float) -> dict[str, Any]:
    """With each tick written in full: Plotly's own show 20 as a small 2."""
    ends = np.log10([low, high])
    decades = ends[1] - ends[0]
    digits = [digit for digit, widest in ((1, np.inf), (2, 2.2), (5, 2.2)) if decades < widest]
    powers = np.arange(np.floor(ends[0]), np.floor(ends[1]) + 1)
    ticks = [float(f"{digit}e{power:.0f}") for power in powers for digit in digits]
    return {
        "type": "log",
        "range": (ends + np.array([-0.02, 0.02]) * decades).tolist(),
        "tickvals": ticks,
        "ticktext": [f"{tick:g}" for tick in ticks],
    }
