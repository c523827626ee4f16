"""A Plotly figure as a PNG or PDF file of a given width."""

import io
import threading
from collections.abc import Sequence
from itertools import combinations
from typing import Any

import matplotlib
import plotly.graph_objects as go
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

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
        files = [io.BytesIO() for _ in formats]
        for file, kind in zip(files, formats, strict=True):
            page.savefig(file, format=kind, dpi=dpi, facecolor="white")
    return [file.getvalue() for file in files]


def redrawn(figure: go.Figure, width: float) -> Figure:
    layout = figure.layout
    height = styles.points(layout.height, 450) / 72
    page = Figure((width / MM_PER_INCH, height), layout="constrained")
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
    page.draw_without_rendering()
    if _turn_crowded_labels(panels):
        page.draw_without_rendering()
    page.set_layout_engine("none")  # settled, so that saving does not lay it out again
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
