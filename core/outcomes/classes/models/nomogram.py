"""A regression as a nomogram: a scale for each predictor, and from their total to risk."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np
import plotly.graph_objects as go
from scipy.special import expit, logit

from core.analysis.models.by_hand import FOR_A_BLANK, usable_for
from core.analysis.models.coefficients import values_as_given
from core.analysis.models.splines import stretches
from core.data import Cohort
from core.data.labels import readable_levels
from core.learners.reported import Coefficient
from core.messages.ranges import round_values
from core.messages.wording import rounded
from core.outcomes.classes.naming import class_choice, class_name
from core.views import draw
from core.views.blocks import Block, Chart, Text
from core.views.plotting import ACCENT, NEUTRAL, columns_taken, label, translucent

MOST_SCALES = 30
_RISKS = (0.001, 0.01, 0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 0.8, 0.9, 0.95, 0.99, 0.999)
_FEWEST_RISKS = 5
_LONGEST_MARK = 12
_LETTER = 2.1  # the points that one letter covers, at a phone's width


@dataclass(frozen=True)
class Scale:
    title: str
    marks: dict[str, float]  # a value, as it is printed -> its place, from 0 to 100
    is_category: bool = False


@dataclass(frozen=True)
class Link:
    """Between a risk and the sum of a regression's terms."""

    score: Callable[[float], float]
    risk: Callable[[float], float]


LOGIT = Link(logit, expit)


def nomogram_blocks(
    intercept: float, coefficients: Sequence[Coefficient], cohort: Cohort, link: Link = LOGIT
) -> list[Block]:
    """``coefficients`` are for the cohort's event, in the units that the user gave."""
    predictors = {one.term.source.name for one in coefficients}
    if len(predictors) > MOST_SCALES:
        return [Text(f"A nomogram has room for {MOST_SCALES} predictors. Keep fewer to get one.")]
    if not any(one.value or one.curve for one in coefficients):
        return [Text("No predictor changes the risk, so there is no nomogram.")]
    caption = (
        "Read each value's points off the top scale, add them up, and read the risk under the "
        "total. A number's scale spans all but the outermost 2% of the patients."
    )
    if any(one.curve for one in coefficients):
        caption += " A curve that turns has a scale for each stretch: use the one with the value."
    footnote = f"{usable_for('nomogram', cohort, predictors)} {FOR_A_BLANK}"
    figure = _figure(scales(intercept, coefficients, cohort, link), footnote)
    return [Chart("Nomogram", figure, caption)]


def scales(
    intercept: float, coefficients: Sequence[Coefficient], cohort: Cohort, link: Link = LOGIT
) -> list[Scale]:
    """The points, the predictors, the total and the risk."""
    effects: dict[str, dict[str, float]] = {}
    parts: dict[str, list[list[str]]] = {}  # of a curve, the marks on each stretch
    for source, (first, *rest) in groupby(coefficients, key=lambda one: one.term.source):
        if source.levels:
            by_level = {one.term.level: one.value for one in (first, *rest)}
            levels = readable_levels(source.levels).items()
            effects[source.name] = {shown: by_level.get(level, 0) for level, shown in levels}
            continue
        ticks = _ticks(values_as_given(cohort, source.name))
        if first.curve:
            found = stretches(first.curve, ticks)
            parts[source.name] = [[rounded(at, 8) for at in stretch] for stretch in found]
            ticks = sorted({at for stretch in found for at in stretch})
        heights = first.curve.at(np.array(ticks)) if first.curve else np.array(ticks) * first.value
        effects[source.name] = dict(zip((rounded(at, 8) for at in ticks), heights, strict=True))

    spans = [max(own.values()) - min(own.values()) for own in effects.values()]
    per_point = max(spans) / 100
    of_predictors = [
        Scale(
            cohort.label(name) + (f", {marks[0]} to {marks[-1]}" if len(marks) < len(own) else ""),
            {mark: (own[mark] - min(own.values())) / per_point for mark in marks},
            is_category=cohort.X[name].dtype != float,
        )
        for name, own in effects.items()
        for marks in parts.get(name, [list(own)])
    ]
    event = class_name(cohort, class_choice(cohort).default)
    lowest = intercept + sum(min(own.values()) for own in effects.values())
    return [
        Scale("Points", {str(points): points for points in range(0, 101, 10)}),
        *of_predictors,
        *_total_and_risk(lowest, per_point, sum(spans) / per_point, event, link),
    ]


def _total_and_risk(
    lowest: float, per_point: float, most: float, event: str, link: Link
) -> list[Scale]:
    """Over the totals that can occur, and at which the risk is not yet next to 0 or 1."""

    def total_at(risk: float) -> float:
        return float(link.score(risk) - lowest) / per_point

    ends = np.clip([total_at(_RISKS[0]), total_at(_RISKS[-1])], 0, most)
    totals = round_values(*ends)

    def place(total: float) -> float:
        return 100 * (total - totals[0]) / (totals[-1] - totals[0] or 1)

    risks = [risk for risk in _RISKS if totals[0] <= total_at(risk) <= totals[-1]]
    if len(risks) < _FEWEST_RISKS:
        low, high = (link.risk(lowest + per_point * total) for total in (totals[0], totals[-1]))
        risks = [risk for risk in round_values(low, high) if low <= risk <= high]
    return [
        Scale("Total points", {rounded(total): place(total) for total in totals}),
        Scale(
            f"Risk of {event}",
            {f"{rounded(100 * risk)}%": place(total_at(risk)) for risk in risks},
        ),
    ]


def _ticks(values: np.ndarray) -> list[float]:
    low, high = np.quantile(values, [0.01, 0.99])
    ticks = round_values(*((low, high) if low < high else (values.min(), values.max())))
    return [tick for tick in ticks if tick % 1 == 0] if (values % 1 == 0).all() else ticks


def _figure(scales: list[Scale], footnote: str) -> go.Figure:
    """The vertical axis is in pixels, from the top. The footnote stays with a saved image."""
    traces, notes, depths = [], [], [25]
    for row, scale in enumerate(scales):
        is_predictor = 0 < row < len(scales) - 2
        marks = sorted(scale.marks.items(), key=lambda mark: mark[1])
        shown, listed = _with_room(marks), ""
        if len(shown) < (len(marks) if scale.is_category else min(2, len(marks))):
            named = marks if scale.is_category else [marks[0], marks[-1]]
            listed = label(" · ".join(f"{mark}\xa0→\xa0{at:.0f}" for mark, at in named), 48, 30)
            notes.append(_note(listed, depths[-1] + 4, "top"))
            shown = {}
        notes.append(_note(f"<b>{label(scale.title, 44, 1)}</b>", depths[-1] - 4, "bottom"))
        rule = draw.line(
            [at for _, at in marks],
            [depths[-1]] * len(marks),
            colour=ACCENT if is_predictor else NEUTRAL,
            hover="%{customdata}: %{x:.0f} points" if is_predictor else "%{customdata}",
            mode="lines+markers+text",
            text=[label(mark, _LONGEST_MARK, 1) if mark in shown else "" for mark, _ in marks],
            textposition="bottom center",
            textfont_size=11,
            customdata=[label(mark) for mark, _ in marks],
            marker_symbol="line-ns-open",
            marker_size=7,
            cliponaxis=False,
        )
        traces.append(rule)
        depths.append(depths[-1] + 56 + 16 * listed.count("<br>"))
    lines = label(footnote, 44, 8)
    notes.append(_note(lines, depths[-1] - 20, "top"))
    bottom = depths[-1] + 18 * lines.count("<br>")
    x = draw.axis(visible=False, range=[-8, 108], fixedrange=True)
    figure = draw.figure(traces, x, x | {"range": [bottom, 0]}, bottom + 40, annotations=notes)
    for points in range(0, 101, 10):
        ends = {"x0": points, "x1": points, "y0": depths[0], "y1": depths[-4]}
        line = {"color": translucent(NEUTRAL, 0.2), "width": 1}
        figure.add_shape(type="line", line=line, layer="below", **ends)
    return figure


def _note(text: str, depth: int, anchor: str) -> draw.Options:
    place = {"x": 0, "xanchor": "left", "y": depth, "yanchor": anchor}
    return {"text": text, "showarrow": False, "align": "left", **place}


def _with_room(marks: list[tuple[str, float]]) -> dict[str, float]:
    """The marks whose names fit beside one another, from the left."""
    shown, taken = {}, -np.inf
    for mark, at in marks:
        half = _LETTER * (min(columns_taken(mark), _LONGEST_MARK) + 0.5) / 2
        if at - half >= taken:
            shown[mark], taken = at, at + half
    return shown
