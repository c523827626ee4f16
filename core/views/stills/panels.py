"""A Plotly layout's panels, axes, guides and legend, on a Matplotlib figure."""

import numpy as np
import plotly.graph_objects as go
from matplotlib.axes import Axes
from matplotlib.axis import XAxis, YAxis
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, MaxNLocator, MultipleLocator, NullLocator
from matplotlib.transforms import blended_transform_factory

from core.views.stills import styles

Names = tuple[str, str]  # of a panel's axes, as in ("x", "y2")
Panels = dict[Names, Axes]


def names_of(trace: go.Scatter | go.Bar) -> Names:
    return trace.xaxis or "x", trace.yaxis or "y"


def described(layout: go.Layout, name: str) -> go.layout.XAxis:
    return layout[f"{name[0]}axis{name[1:]}"]


def domain(layout: go.Layout, name: str) -> tuple[float, float]:
    return described(layout, name).domain or (0, 1)


def is_wide(figure: go.Figure) -> bool:
    """Whether it has panels side by side, or asks for a width of its own."""
    columns = {domain(figure.layout, names_of(trace)[0]) for trace in figure.data}
    return len(columns) > 1 or bool(figure.layout.width)


def make_panels(page: Figure, figure: go.Figure) -> Panels:
    """In a grid, so that Matplotlib leaves room between them for their labels."""
    layout = figure.layout
    used = list(dict.fromkeys(map(names_of, figure.data))) or [("x", "y")]
    columns = sorted({domain(layout, x) for x, _ in used})
    rows = sorted({domain(layout, y) for _, y in used}, reverse=True)
    grid = page.add_gridspec(
        len(rows),
        len(columns),
        width_ratios=np.diff(columns).ravel(),
        height_ratios=np.diff(rows).ravel(),
    )
    panels: Panels = {}
    shared: dict[str, Axes] = {}
    for x, y in used:
        cell = grid[rows.index(domain(layout, y)), columns.index(domain(layout, x))]
        axes = panels[x, y] = page.add_subplot(cell, sharex=shared.get(x), facecolor="none")
        shared.setdefault(x, axes)
        if described(layout, x).type == "log":
            axes.set_xscale("log")
        if described(layout, y).type == "log":
            axes.set_yscale("log")
    return panels


def finish_panels(panels: Panels, layout: go.Layout) -> None:
    """Once the traces are drawn, since an axis without a range takes theirs."""
    first = next(iter(panels.values()))
    for shape in layout.shapes:
        _add_line(first, shape)
    for (x, y), axes in panels.items():
        across, up = described(layout, x), described(layout, y)
        axes.set_xlim(_limits(across, axes.get_xlim()))
        axes.set_ylim(_limits(up, axes.get_ylim()))
        _mark(axes.xaxis, across)
        _mark(axes.yaxis, up)
        if across.anchor not in (None, y):  # it is labelled under another panel
            axes.tick_params("x", labelbottom=False, length=0)
            axes.set_xlabel("")
        axes.spines["bottom"].set_visible(across.visible is not False)
        axes.spines["left"].set_visible(up.visible is not False)
        if up.scaleanchor:
            axes.set_aspect("equal")
    titled = iter(panels.values())
    for note in layout.annotations:
        if note.xref == "paper":  # that is how Plotly titles each panel in turn
            next(titled, first).set_title(styles.text(note.text))
        else:
            _add_note(first, note)


def add_legend(page: Figure, legend: go.layout.Legend) -> None:
    """Of the first panel's named traces: in a corner, or else above the figure."""
    axes = page.axes[0]
    keys = [key for key in (*axes.lines, *axes.patches) if key.get_label()]
    names = [str(key.get_label()) for key in keys]
    if keys and legend.orientation == "v":
        axes.legend(keys, names, loc="upper left" if legend.yanchor == "top" else "lower right")
        return
    for columns in range(len(keys), 0, -1):
        drawn = page.legend(keys, names, loc="outside upper center", ncols=columns)
        if columns == 1 or drawn.get_window_extent().width < 0.97 * page.bbox.width:
            return
        drawn.remove()


def _limits(axis: go.layout.XAxis, drawn: tuple[float, float]) -> tuple[float, float]:
    if axis.range is None:
        low, high = (min(drawn[0], 0), max(drawn[1], 0)) if axis.rangemode == "tozero" else drawn
        return (high, low) if axis.autorange == "reversed" else (low, high)
    given = np.array(axis.range, float)
    given = 10**given if axis.type == "log" else given
    start, end = np.where(np.isfinite(given), given, drawn)
    return start, end


def _mark(drawn: XAxis | YAxis, axis: go.layout.XAxis) -> None:
    pattern = axis.tickformat or ",.10g"

    def written(value: float, _place: int) -> str:
        return format(round(value, 12) + 0, pattern).replace("-", "−")

    drawn.set_visible(axis.visible is not False)
    drawn.set_label_text(styles.text(axis.title.text), wrap=True)
    drawn.set_major_formatter(FuncFormatter(written))
    drawn.set_minor_locator(NullLocator())
    if axis.tickvals is not None:
        low, high = sorted(drawn.get_view_interval())
        ticks = np.array(axis.tickvals, float)
        shown = np.flatnonzero((low <= ticks) & (ticks <= high))
        drawn.set_ticks(ticks[shown], [styles.text(axis.ticktext[k]) for k in shown])
    elif axis.dtick:
        drawn.set_major_locator(MultipleLocator(axis.dtick))
    else:
        # No steps of 2.5, which a format with few decimals would round to a wrong label.
        drawn.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10]))
    drawn.grid(axis.showgrid is not False)


def _add_line(axes: Axes, shape: go.layout.Shape) -> None:
    """A guide runs from side to side of the panel, which Plotly calls its domain."""
    scales = (
        axes.transAxes if "domain" in (reference or "") else axes.transData
        for reference in (shape.xref, shape.yref)
    )
    line = Line2D([shape.x0, shape.x1], [shape.y0, shape.y1], **styles.stroke(shape.line))
    line.set(transform=blended_transform_factory(*scales), zorder=1)
    axes.add_line(line).set_label("")  # or it would have a key in the legend
    axes.autoscale_view()


def _add_note(axes: Axes, note: go.layout.Annotation) -> None:
    axes.annotate(
        styles.text(note.text),
        (note.x, note.y),
        ha=note.xanchor,
        va=note.yanchor,
        color=styles.INK,
        weight="bold" if note.text.startswith("<b>") else "normal",
    )
