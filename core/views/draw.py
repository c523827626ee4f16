"""The few ways in which Bedside draws: traces, axes, and the figures that they make.

These are what ``stills`` can draw again for print. A trace's ``name`` and ``hover`` are Plotly's
markup, so users' text in them goes through ``label``. Further keywords go to Plotly as they are, so
``marker_size=4`` changes a trace's marker where ``marker={...}`` would replace it.
"""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go
from numpy.typing import ArrayLike
from plotly.basedatatypes import BaseTraceType as Trace
from plotly.subplots import make_subplots

from core.data.labels import readable_levels
from core.data.outcome import IN_UNIT
from core.evaluation.estimate import Band, Estimate
from core.views.plotting import ACCENT, NEUTRAL, label, symbol_of, translucent

Options = dict[str, object]  # of an axis or a legend, by Plotly's names
_FOR_TWO_LINES = 38  # pixels: in less, one row's name runs into the next
_FRAME = {
    "template": "none",
    "margin": {"l": 10, "r": 10, "t": 30, "b": 10},
    # Tied to the plot instead, it lands on the curves when a narrow window is widened.
    "legend": {"orientation": "h", "yref": "container", "yanchor": "top", "y": 1, "x": 0},
    "hoverlabel": {"namelength": -1},
}


def line(
    x: ArrayLike, y: ArrayLike, name: str = "", colour: str = ACCENT, **more: object
) -> go.Scatter:
    style = {"mode": "lines", "line": {"color": colour, "width": 2.5}, "marker": {"color": colour}}
    return go.Scatter(x=x, y=y, **_named(name, style | more))


def guide(x: ArrayLike, y: ArrayLike, name: str = "", **more: object) -> go.Scatter:
    """A line to compare with."""
    style = {"line_dash": "dot", "line_width": 1.5}
    return line(x, y, name, NEUTRAL, **style | more)


def points(
    x: ArrayLike, y: ArrayLike, name: str = "", colour: str = ACCENT, **more: object
) -> go.Scatter:
    style = {"mode": "markers", "marker": {"color": colour, "size": 10}}
    return go.Scatter(x=x, y=y, **_named(name, style | more))


def bars(
    x: ArrayLike, y: ArrayLike, name: str = "", colour: str = ACCENT, **more: object
) -> go.Bar:
    return go.Bar(x=x, y=y, marker={"color": colour}, **_named(name, more))


def _named(name: str, options: Options) -> Options:
    """Only a trace with a name is in the legend, and only one with a ``hover`` answers it."""
    options = {"name": name, "showlegend": bool(name)} | options
    if hover := options.pop("hover", ""):
        return options | {"hovertemplate": hover if name else f"{hover}<extra></extra>"}
    return options | {"hoverinfo": "skip"}


def shade(x: np.ndarray, band: Band, colour: str = ACCENT) -> go.Scatter:
    """A curve's intervals."""
    outline = line([*x, *x[::-1]], [*band.high, *band.low[::-1]])
    return outline.update(mode="none", fill="toself", fillcolor=translucent(colour, 0.18))


def whiskers(band: Band) -> Options:
    """Intervals, as a trace's ``error_x`` or ``error_y``. An unknown limit gets no line."""
    above, below = np.nan_to_num([band.high - band.value, band.value - band.low])
    return {"array": above, "arrayminus": below, "width": 0, "thickness": 2}


def axis(title: str = "", **more: object) -> Options:
    return {"title": label(title, 45), "zeroline": False, "exponentformat": "none", **more}


def category_axis(names: Sequence[str], width: int = 28, **more: object) -> Options:
    """For items plotted at 0, 1, ..., so that names that look alike stay apart."""
    return {
        "tickvals": list(range(len(names))),
        "ticktext": [label(name, width) for name in names],
        "range": [-0.5, len(names) - 0.5],
        "showgrid": False,
        "zeroline": False,
        **more,
    }


def log_axis(low: float, high: float) -> Options:
    """With each tick written in full: Plotly's own show 20 as a small 2."""
    ends = np.log10([low, high])
    decades = ends[1] - ends[0]
    digits = (1, 2, 5) if decades < 2.2 else (1,)
    powers = np.arange(np.floor(ends[0]), np.floor(ends[1]) + 1)
    ticks = [float(f"{digit}e{power:.0f}") for power in powers for digit in digits]
    return {
        "type": "log",
        "range": (ends + np.array([-0.02, 0.02]) * decades).tolist(),
        "tickvals": ticks,
        "ticktext": [f"{tick:g}" for tick in ticks],
    }


def figure(
    traces: Sequence[Trace], x: Options, y: Options, height: int = 400, **layout: object
) -> go.Figure:
    axes = {"xaxis": {**x, "automargin": True}, "yaxis": {**y, "automargin": True}}
    # Plotly takes four times as long to update a layout as to make it.
    made = go.Figure(traces, {**_FRAME, **axes, "height": height})
    return made.update_layout(**layout) if layout else made


def panels(
    titles: Sequence[str], traces: Sequence[Sequence[Trace]], x: Options, y: Options, height: int
) -> go.Figure:
    """Two abreast, each ``height`` high and under its title."""
    rows = max(1, (len(traces) + 1) // 2)
    titles = [label(title, 22) for title in titles]
    grid = make_subplots(
        rows, 2, subplot_titles=titles, vertical_spacing=0.33 / rows, horizontal_spacing=0.13
    )
    for at, own in enumerate(traces):
        grid.add_traces(own, at // 2 + 1, at % 2 + 1)
    grid.update_xaxes(x, title="", automargin=True).update_xaxes(x, row=rows)
    grid.update_yaxes(y, title="", automargin=True).update_yaxes(y, col=1)
    grid.update_annotations(font_size=13)
    return grid.update_layout(_FRAME, height=80 + height * rows, showlegend=False, margin_t=50)


def with_guide(figure: go.Figure, *, x: float | None = None, y: float | None = None) -> go.Figure:
    """A line right across the figure, at a value to compare with."""
    for add, value in ((figure.add_vline, x), (figure.add_hline, y)):
        if value is not None:
            add(value, line={"color": NEUTRAL, "dash": "dot", "width": 1.5})
    return figure


def rows(traces: Sequence[Trace], names: Sequence[str], x: Options, each: int = 30) -> go.Figure:
    """A row ``each`` pixels high for each name, at 0, 1, ... from the top."""
    y = category_axis(names, 24, range=[len(names) - 0.5, -0.5])
    frame = 140 if any(trace.showlegend for trace in traces) else 110
    if any("<br>" in label(name, 24) for name in names):
        each = max(each, _FOR_TWO_LINES)
    return figure(traces, x, y, frame + each * len(names))


def bar_chart(names: Sequence[str], values: ArrayLike, title: str, **x: object) -> go.Figure:
    trace = bars(values, np.arange(len(names)), hover="%{x}", orientation="h")
    return rows([trace], names, axis(title, zeroline=None, hoverformat=".3g") | x, 28)


def forest(
    names: Sequence[str],
    series: Sequence[tuple[str, str | list[str], Sequence[Estimate]]],
    title: str,
    reference: float | None = None,
) -> go.Figure:
    """A row for each name. A series is a name, a colour or colours, and the rows' estimates."""
    traces = [
        points(
            [np.nan if estimate.value is None else estimate.value],
            [row + 0.5 * ((at + 0.5) / len(series) - 0.5)],
            label(name, lines=1) if row == 0 and len(series) > 1 else "",
            colours if isinstance(colours, str) else colours[row],
            hover=format(estimate, IN_UNIT),
            legendgroup=str(at),
            marker_symbol=symbol_of(at),
            error_x=whiskers(Band.of([estimate])),
        )
        for at, (name, colours, estimates) in enumerate(series)
        for row, estimate in enumerate(estimates)
    ]
    return with_guide(rows(traces, names, axis(title), 28 + 12 * len(series)), x=reference)


def effect(
    values: np.ndarray, band: Band, colour: str, hover: str, *, is_marked: bool = True
) -> tuple[list[Trace], Options]:
    """The traces and the horizontal axis of ``band`` over a variable's numbers or levels."""
    if isinstance(values[0], str):
        marks = points(np.arange(len(values)), band.value, "", colour, hover=hover)
        names = list(readable_levels(values).values())
        return [marks.update(error_y=whiskers(band))], category_axis(names, 15)
    curve = line(values, band.value, "", colour, hover="%{x:.4~g}: " + hover)
    curve.update(mode="lines+markers" if is_marked else "lines")
    return [curve] if np.isnan(band.low).all() else [shade(values, band, colour), curve], {}
