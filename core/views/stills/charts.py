"""A Plotly figure as a PNG or PDF file of a given width."""

import io
import threading
from collections.abc import Sequence
from itertools import combinations
from typing import Any

import matplotlib
import numpy as np
import plotly.graph_objects as go
import png
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine

from core.views.stills import styles
from core.views.stills.panels import Panels, add_legend, finish_panels, make_panels, names_of
from core.views.stills.traces import draw_traces

MM_PER_INCH = 25.4
_ONE_AT_A_TIME = threading.Lock()  # Matplotlib's settings are global
_SETTINGS: dict[Any, Any] = {
    "font.size": styles.TYPE_SIZE,
    "axes.titlesize": styles.TYPE_SIZE,
    "text.parse_math": False,  # a name with two dollar signs is no formula
    "text.usetex": False,
    "pdf.fonttype": 42,  # journals refuse the default, Type 3
    "axes.axisbelow": True,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "lines.scale_dashes": False,  # or a thin line's dashes would be too fine to print
    "lines.dotted_pattern": [1.2, 1.8],
    "lines.dashed_pattern": [5, 2.5],
    "lines.dashdot_pattern": [5, 2, 1.2, 2],
    "grid.color": styles.GRID,
    "grid.linewidth": 0.5,
    "legend.frameon": False,
    "legend.fontsize": styles.TYPE_SIZE - 1,
}


def chart_files(figure: go.Figure, width: float, formats: Sequence[str], dpi: int) -> list[bytes]:
    """One file for each of ``formats``, ``width`` millimetres wide."""
    with _ONE_AT_A_TIME, matplotlib.rc_context(_SETTINGS | {"font.family": styles.families()}):
        page = redrawn(figure, width)
        return [_png(page, dpi) if kind == "png" else _saved(page, kind) for kind in formats]


def _saved(page: Figure, kind: str) -> bytes:
    page.savefig(file := io.BytesIO(), format=kind)
    return file.getvalue()


def _png(page: Figure, dpi: int) -> bytes:
    """Matplotlib's own writer tries every filter on every row, which takes five times as long."""
    page.set_dpi(dpi)
    (canvas := FigureCanvasAgg(page)).draw()
    height, width, _ = (pixels := np.asarray(canvas.buffer_rgba())).shape
    per_metre = round(1000 * dpi / MM_PER_INCH)
    writer = png.Writer(
        width,
        height,
        greyscale=False,
        alpha=True,
        compression=3,
        x_pixels_per_unit=per_metre,
        y_pixels_per_unit=per_metre,
        unit_is_meter=True,
    )
    writer.write_packed(file := io.BytesIO(), (row.data for row in pixels.reshape(height, -1)))
    return file.getvalue()


def redrawn(figure: go.Figure, width: float) -> Figure:
    layout = figure.layout
    height = styles.points(layout.height, 450) / 72
    page = Figure((width / MM_PER_INCH, height), facecolor="white")
    FigureCanvasAgg(page)
    panels = make_panels(page, figure)
    for names, axes in panels.items():
        own = [trace for trace in figure.data if names_of(trace) == names]
        draw_traces(axes, own, layout.barmode)
    finish_panels(panels, layout)
    if layout.showlegend is not False:
        add_legend(page, layout.legend)
    if layout.title.text:
        page.supxlabel(styles.text(layout.title.text), x=0.99, ha="right", size="small")
    engine = ConstrainedLayoutEngine()  # not the page's own, or each saving would draw it twice
    engine.execute(page)
    if _turn_crowded_labels(panels):
        engine.execute(page)
    return page


def _turn_crowded_labels(panels: Panels) -> bool:
    """As Plotly does. Returns whether any were turned."""
    crowded = []
    for axes in panels.values():
        boxes = [label.get_window_extent().padded(1) for label in axes.get_xticklabels()]
        if axes.xaxis.get_visible() and any(a.overlaps(b) for a, b in combinations(boxes, 2)):
            crowded.append(axes)
    for axes in crowded:
        axes.tick_params("x", labelrotation=45, labelrotation_mode="xtick")
    return bool(crowded)
