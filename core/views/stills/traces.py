"""One Plotly trace, drawn on Matplotlib's axes."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go
from matplotlib.axes import Axes

from core.views.stills import styles
from core.views.stills.styles import colour, points

_BARS_FILL = 0.8  # of the room between two places


def draw_traces(axes: Axes, traces: Sequence[go.Scatter | go.Bar], barmode: str | None) -> None:
    """All of one panel, since its bars may stand beside each other."""
    for at, trace in enumerate(traces):
        if trace.type not in ("scatter", "bar"):
            raise NotImplementedError(f"A {trace.type} trace cannot be drawn for print.")
        x, y = np.array(trace.x, float), np.array(trace.y, float)
        if trace.type == "bar":
            _bars(axes, trace, x, y, *((0, 1) if barmode == "overlay" else (at, len(traces))))
        elif len(x):
            _scatter(axes, trace, x, y)
        _whiskers(axes, trace, x, y)


def _scatter(axes: Axes, trace: go.Scatter, x: np.ndarray, y: np.ndarray) -> None:
    if trace.fill:
        is_known = np.isfinite(x) & np.isfinite(y)
        outlines = np.cumsum(~is_known)  # a gap starts another
        for outline in np.unique(outlines[is_known]):
            corners = is_known & (outlines == outline)
            axes.fill(x[corners], y[corners], color=colour(trace.fillcolor), linewidth=0)
    if trace.mode == "none":
        return
    marker = trace.marker
    [drawn] = axes.plot(x, y, **styles.stroke(trace.line, marker.color))
    drawn.set_label(_name(trace))
    if "lines" not in trace.mode:
        drawn.set_linestyle("none")
    if "markers" in trace.mode:
        shade, is_open = colour(marker.color, marker.opacity), "-open" in (marker.symbol or "")
        drawn.set(
            marker=styles.symbol(marker.symbol),
            markersize=points(marker.size, 6),
            markerfacecolor="none" if is_open else shade,
            markeredgecolor=shade,
            markeredgewidth=points(marker.line.width, 1) if is_open else 0,
        )
    if "text" in trace.mode:  # under each point
        for place, words in zip(zip(x, y, strict=True), map(styles.text, trace.text), strict=True):
            axes.annotate(words, place, (0, -3), textcoords="offset points", ha="center", va="top")


def _bars(axes: Axes, trace: go.Bar, x: np.ndarray, y: np.ndarray, at: int, beside: int) -> None:
    """The trace is number ``at`` of those that stand ``beside`` each other."""
    places, lengths, draw = (y, x, axes.barh) if trace.orientation == "h" else (x, y, axes.bar)
    room = _BARS_FILL * min(np.diff(np.unique(places)), default=1) / beside
    fills = list(map(colour, np.atleast_1d(trace.marker.color)))
    drawn = draw(places + room * (at - (beside - 1) / 2), lengths, room, color=fills, linewidth=0)
    for bar in drawn:
        bar.set_label(_name(trace) if bar is drawn[0] else "")  # one key in the legend


def _whiskers(axes: Axes, trace: go.Scatter | go.Bar, x: np.ndarray, y: np.ndarray) -> None:
    for errors, middles, places, draw in (
        (trace.error_x, x, y, axes.hlines),
        (trace.error_y, y, x, axes.vlines),
    ):
        if errors.array is not None:
            ends = middles - errors.arrayminus, middles + errors.array
            shade = colour(errors.color or trace.marker.color)
            draw(places, *ends, colors=[shade], linewidth=points(errors.thickness))


def _name(trace: go.Scatter | go.Bar) -> str:
    return styles.text(trace.name) if trace.showlegend else ""
