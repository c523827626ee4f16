"""The ROC, calibration, threshold and decision curves."""

from typing import Any

import numpy as np
import plotly.graph_objects as go

from core.evaluation.held_out import BOOSTING, LINEAR, MODEL, HeldOut
from core.messages.wording import count
from core.outcomes.classes.measures.by_class import rows_by_class
from core.outcomes.classes.measures.ranking import FALSE_POSITIVE_RATES
from core.outcomes.classes.measures.validation import THRESHOLDS, Validation
from core.views.plotting import ACCENT, NEUTRAL, add_band, class_colour, framed, label, translucent
from core.views.quality import model_colour

_HEIGHT = 400
_SPREAD_BINS = 40
_GUIDE = {"color": NEUTRAL, "dash": "dot", "width": 1.5}
_UNIT_RANGE = [-0.01, 1.01]


def compared(held_out: HeldOut, event: int) -> list[Validation]:
    """The models whose curves are drawn, the chosen one first. They are of the same patients."""
    whole = [key for key in held_out.columns_compared if held_out.having(key) is held_out]
    models = [key for key in (MODEL, *whole, LINEAR, BOOSTING) if key in held_out.labels]
    if LINEAR in models and held_out.difference(MODEL, LINEAR).value == 0:
        models.remove(LINEAR)  # it is the chosen model
    return [Validation.of(held_out, event, model) for model in models]


def compared_apart(held_out: HeldOut, event: int) -> dict[str, list[Validation]]:
    """Each comparator that has blanks, after the model on the patients who have it."""
    pairs = {}
    for key in held_out.columns_compared:
        part = held_out.having(key)
        if part and part is not held_out and 0 < rows_by_class(part)[event] < len(part.y):
            whom = f"among the {count(part.patients(), 'patient')} with {part.labels[key]}"
            pairs[whom] = [Validation.of(part, event, model) for model in (MODEL, key)]
    return pairs


def roc_figure(curves: list[Validation]) -> go.Figure:
    figure, band = go.Figure(), curves[0].roc
    add_band(figure, FALSE_POSITIVE_RATES, band.low, band.high)
    figure.add_scatter(
        x=[0, 1], y=[0, 1], mode="lines", line=_GUIDE, showlegend=False, hoverinfo="skip"
    )
    for curve in curves:
        auc = curve.held_out.draws[curve.model]["auc_by_class"][curve.event][0]
        rates = np.append(0, FALSE_POSITIVE_RATES), np.append(0, curve.roc.value)
        _add_line(figure, curve, *rates, suffix="" if np.isnan(auc) else f", AUC {auc:.2f}")
    axis = {"range": _UNIT_RANGE, "zeroline": False, "dtick": 0.2}
    return framed(
        figure,
        height=_HEIGHT,
        xaxis=axis | {"title": "1 − specificity"},
        yaxis=axis | {"title": "Sensitivity"},
        legend=_inside(x=1, y=0.02),
    )


def calibration_figure(validation: Validation) -> go.Figure:
    """With the spread of the risks beneath: events upward, and the others downward."""
    grid, band = validation.reliability.curve
    predicted, observed = validation.reliability.groups
    top = min(1, 1.05 * np.nanmax([*grid, *predicted, *observed, *band.high]))
    figure, hover = go.Figure(), "predicted %{x:.1%}, observed %{y:.1%}<extra></extra>"
    add_band(figure, grid, band.low, band.high)
    figure.add_scatter(x=[0, top], y=[0, top], name="Ideal", mode="lines", line=_GUIDE)
    figure.add_scatter(
        x=grid,
        y=band.value,
        name="Smoothed",
        mode="lines",
        line={"color": ACCENT, "width": 3},
        hovertemplate=hover,
    )
    figure.add_scatter(
        x=predicted,
        y=observed,
        name="Groups of patients",
        mode="markers",
        marker={"size": 8, "color": ACCENT, "symbol": "circle-open", "line_width": 1.5},
        hovertemplate=hover,
    )
    _add_spread(figure, validation, top)
    axis = {
        "range": [-top / 50, top * 1.02],
        "tickformat": ".0%" if top > 0.08 else ".1%",
        "zeroline": False,
    }
    return framed(
        figure,
        height=_HEIGHT,
        barmode="relative",
        bargap=0.15,
        xaxis=axis | {"title": "Predicted probability", "anchor": "y2"},
        yaxis=axis | {"title": "Observed proportion", "domain": [0.2, 1]},
        yaxis2={"domain": [0, 0.17], "visible": False},
        legend=_inside(x=0.02, y=1),
    )


def threshold_figure(validation: Validation, threshold: float) -> go.Figure:
    figure = go.Figure()
    for name, band, colour, dash in (
        ("Sensitivity", validation.sensitivity, ACCENT, "solid"),
        ("Specificity", validation.specificity, NEUTRAL, "dash"),
    ):
        add_band(figure, THRESHOLDS, band.low, band.high, colour)
        figure.add_scatter(
            x=THRESHOLDS,
            y=band.value,
            name=name,
            mode="lines",
            line={"color": colour, "dash": dash, "width": 2.5},
            hovertemplate="%{x:.0%}: %{y:.0%}",
        )
    yaxis = {"title": "Sensitivity and specificity", "range": _UNIT_RANGE, "tickformat": ".0%"}
    return _by_threshold(figure, validation, threshold, yaxis)


def decision_figure(curves: list[Validation], threshold: float) -> go.Figure:
    figure, chosen = go.Figure(), curves[0]
    add_band(figure, THRESHOLDS, chosen.net_benefit.low, chosen.net_benefit.high)
    for curve in curves:
        _add_line(figure, curve, THRESHOLDS, curve.net_benefit.value)
    for name, values, line in (
        ("Treat all", chosen.net_benefit_of_all, _GUIDE),
        ("Treat none", np.zeros_like(THRESHOLDS), _GUIDE | {"dash": "solid"}),
    ):
        figure.add_scatter(x=THRESHOLDS, y=values, name=name, mode="lines", line=line)
    share = chosen.events.mean()
    yaxis = {"title": "Net benefit", "range": [-0.2 * share, 1.15 * share]}
    return _by_threshold(figure, chosen, threshold, yaxis)


def _by_threshold(
    figure: go.Figure, validation: Validation, threshold: float, yaxis: dict[str, Any]
) -> go.Figure:
    figure.add_vline(threshold, line={"color": NEUTRAL, "width": 1})
    right = min(1, max(threshold, np.quantile(validation.risks, 0.99)) + 0.05)
    return framed(
        figure,
        height=_HEIGHT,
        xaxis={"title": "Threshold probability", "tickformat": ".0%", "range": [0, right]},
        yaxis=yaxis | {"zeroline": False},
    )


def _add_spread(figure: go.Figure, validation: Validation, top: float) -> None:
    edges = np.linspace(0, top, _SPREAD_BINS + 1)
    for among, colour, direction in (
        (validation.events, class_colour(validation.event), 1),
        (~validation.events, translucent(NEUTRAL, 0.7), -1),
    ):
        counts = np.histogram(validation.risks[:, among].clip(max=top), edges)[0]
        figure.add_bar(
            x=(edges[:-1] + edges[1:]) / 2,
            y=direction * counts / max(counts.max(), 1),
            yaxis="y2",
            marker_color=colour,
            showlegend=False,
            hoverinfo="skip",
        )


def _add_line(
    figure: go.Figure, curve: Validation, x: np.ndarray, y: np.ndarray, suffix: str = ""
) -> None:
    held_out, model = curve.held_out, curve.model
    line = {
        "color": model_colour(held_out, model),
        "dash": {LINEAR: "dash", BOOSTING: "dashdot"}.get(model, "solid"),
        "width": 3 if model == MODEL else 1.75,
    }
    name = "The model" if model == MODEL else label(held_out.labels[model], 30, lines=1)
    figure.add_scatter(
        x=x, y=y, name=name + suffix, mode="lines", line=line, hovertemplate="%{x:.0%}: %{y:.3g}"
    )


def _inside(x: float, y: float) -> dict[str, Any]:
    """A legend in the corner that the curve leaves free."""
    return {
        "orientation": "v",
        "x": x,
        "y": y,
        "xanchor": "right" if x > 0.5 else "left",
        "yanchor": "top" if y > 0.5 else "bottom",
        "bgcolor": "rgba(0,0,0,0)",
    }
