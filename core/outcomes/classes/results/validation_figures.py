"""The ROC, calibration, threshold and decision curves."""

import numpy as np
import plotly.graph_objects as go

from core.evaluation.held_out import BOOSTING, LINEAR, MODEL, HeldOut
from core.messages.wording import count
from core.outcomes.classes.measures.by_class import has_both_sides
from core.outcomes.classes.measures.validation import THRESHOLDS, Validation
from core.outcomes.classes.naming import words_for
from core.outcomes.classes.ranking import FALSE_POSITIVE_RATES
from core.views import draw
from core.views.plotting import ACCENT, NEUTRAL, class_colour, label, translucent
from core.views.quality import model_colour

_SPREAD_BINS = 40
_HOVER = "%{x:.0%}: %{y:.3g}"
_UNIT_RANGE = [-0.01, 1.01]


def compared(held_out: HeldOut, event: int) -> list[Validation]:
    """The models whose curves are drawn, the chosen one first. They are of the same patients."""
    whole = [key for key in held_out.columns_compared if held_out.having(key) is held_out]
    models = [key for key in (MODEL, *whole, LINEAR, BOOSTING) if key in held_out.distinct]
    if LINEAR in models and held_out.difference(MODEL, LINEAR).value == 0:
        models.remove(LINEAR)  # it is the chosen model
    return [Validation.of(held_out, event, model) for model in models]


def compared_apart(held_out: HeldOut, event: int) -> dict[str, list[Validation]]:
    """Each comparator that has blanks, after the model on the patients who have it."""
    pairs = {}
    for key in held_out.columns_compared:
        part = held_out.having(key)
        if part and part is not held_out and has_both_sides(part, event):
            whom = f"among the {count(part.patients(), 'patient')} with {part.labels[key]}"
            pairs[whom] = [Validation.of(part, event, model) for model in (MODEL, key)]
    return pairs


def roc_figure(curves: list[Validation]) -> go.Figure:
    traces = [draw.shade(FALSE_POSITIVE_RATES, curves[0].roc), draw.guide([0, 1], [0, 1])]
    for curve in curves:
        auc = curve.held_out.draws[curve.model]["auc_by_class"][curve.event][0]
        rates = np.append(0, FALSE_POSITIVE_RATES), np.append(0, curve.roc.value)
        traces.append(_line(curve, *rates, suffix="" if np.isnan(auc) else f", AUC {auc:.2f}"))
    x = draw.axis("1 − specificity", range=_UNIT_RANGE, dtick=0.2)
    return draw.figure(traces, x, x | {"title": "Sensitivity"}, legend=_inside(x=1, y=0.02))


def calibration_figure(validation: Validation) -> go.Figure:
    """With the spread of the risks beneath: events upward, and the others downward."""
    grid, band = validation.reliability.curve
    predicted, observed = validation.reliability.groups
    top = min(1, 1.05 * np.nanmax([*grid, *predicted, *observed, *band.high]))
    hover = "predicted %{x:.1%}, observed %{y:.1%}"
    groups = draw.points(predicted, observed, "Groups of patients", hover=hover)
    traces = [
        draw.shade(grid, band),
        draw.guide([0, top], [0, top], "Ideal"),
        draw.line(grid, band.value, "Smoothed", hover=hover),
        groups.update(marker={"size": 8, "symbol": "circle-open", "line_width": 1.5}),
        _spread(validation, validation.events, top, class_colour(validation.event), 1),
        _spread(
            validation,
            ~validation.events & (validation.weights > 0),
            top,
            translucent(NEUTRAL, 0.7),
            -1,
        ),
    ]
    scale = {"range": [-top / 50, top * 1.02], "tickformat": ".0%" if top > 0.08 else ".1%"}
    return draw.figure(
        traces,
        draw.axis(
            f"Predicted {words_for(validation.held_out.outcome).chance}", anchor="y2", **scale
        ),
        draw.axis("Observed proportion", domain=[0.2, 1], **scale),
        yaxis2={"domain": [0, 0.17], "visible": False},
        barmode="overlay",
        legend=_inside(x=0.02, y=1),
    )


def threshold_figure(validation: Validation, threshold: float) -> go.Figure:
    traces = []
    for name, band, colour, dash in (
        ("Sensitivity", validation.sensitivity, ACCENT, "solid"),
        ("Specificity", validation.specificity, NEUTRAL, "dash"),
    ):
        line = draw.line(THRESHOLDS, band.value, name, colour, hover="%{x:.0%}: %{y:.0%}")
        traces += [draw.shade(THRESHOLDS, band, colour), line.update(line_dash=dash)]
    y = draw.axis("Sensitivity and specificity", range=_UNIT_RANGE, tickformat=".0%")
    return _by_threshold(traces, validation, threshold, y)


def decision_figure(curves: list[Validation], threshold: float) -> go.Figure:
    chosen = curves[0]
    traces = [
        draw.shade(THRESHOLDS, chosen.net_benefit),
        *(_line(curve, THRESHOLDS, curve.net_benefit.value) for curve in curves),
        draw.guide(THRESHOLDS, chosen.net_benefit_of_all, "Treat all", hover=_HOVER),
        draw.guide(
            THRESHOLDS, np.zeros_like(THRESHOLDS), "Treat none", hover=_HOVER, line_dash="solid"
        ),
    ]
    share = chosen.share
    y = draw.axis("Net benefit", range=[-0.2 * share, 1.15 * share])
    return _by_threshold(traces, chosen, threshold, y)


def _by_threshold(
    traces: list[go.Scatter], validation: Validation, threshold: float, y: draw.Options
) -> go.Figure:
    right = min(1, max(threshold, np.quantile(validation.risks, 0.99)) + 0.05)
    x = draw.axis("Threshold probability", tickformat=".0%", range=[0, right])
    return draw.with_guide(draw.figure(traces, x, y), x=threshold)


def _spread(
    validation: Validation, among: np.ndarray, top: float, colour: str, sign: int
) -> go.Bar:
    counts, edges = np.histogram(validation.risks[:, among].clip(max=top), _SPREAD_BINS, (0, top))
    middles = (edges[:-1] + edges[1:]) / 2
    return draw.bars(middles, sign * counts / max(counts.max(), 1), colour=colour, yaxis="y2")


def _line(curve: Validation, x: np.ndarray, y: np.ndarray, suffix: str = "") -> go.Scatter:
    held_out, model = curve.held_out, curve.model
    name = "The model" if model == MODEL else label(held_out.labels[model], 30, lines=1)
    return draw.line(x, y, name + suffix, model_colour(held_out, model), hover=_HOVER).update(
        line_dash={LINEAR: "dash", BOOSTING: "dashdot"}.get(model, "solid"),
        line_width=3 if model == MODEL else 1.75,
    )


def _inside(x: float, y: float) -> draw.Options:
    """A legend in the corner that the curve leaves free."""
    return {
        "orientation": "v",
        "x": x,
        "y": y,
        "yref": "paper",
        "xanchor": "right" if x > 0.5 else "left",
        "yanchor": "top" if y > 0.5 else "bottom",
        "bgcolor": "rgba(0,0,0,0)",
    }
