"""A grid of cells, shaded from 0 to 1."""

import numpy as np
import plotly.graph_objects as go

from core.views import draw
from core.views.plotting import ACCENT, label, translucent

_MOST_WRITTEN = 16  # columns: in more, the cells are too narrow for text
_ON_A_PHONE, _FOR_ROW_NAMES = 360, 180  # pixels


def grid_figure(
    shades: np.ndarray,
    rows: list[str],
    columns: list[str],
    *,
    texts: np.ndarray,
    colour: str = ACCENT,
    is_written: bool = True,
    **xaxis: object,
) -> go.Figure:
    """``texts`` show on hover, and in the cells too if ``is_written`` and there is room."""
    is_written = is_written and len(columns) <= _MOST_WRITTEN
    shades_from_to = [translucent(colour, 0.04), translucent(colour, 0.95)]
    if is_written:  # dark text needs light cells, in the dark theme too
        shades_from_to = [_on_white(colour, 0.06), _on_white(colour, 0.7)]
    row_names, column_names = ([label(name, 50, 1) for name in each] for each in (rows, columns))
    cells = go.Heatmap(
        z=shades,
        zmin=0,
        zmax=1,
        text=texts,
        texttemplate="%{text}" if is_written else None,
        textfont={"color": "#1d2730"},
        hovertext=[[f"{row}<br>{column}" for column in column_names] for row in row_names],
        hovertemplate="%{hovertext}<br>%{text}<extra></extra>",
        hoverongaps=False,
        colorscale=list(enumerate(shades_from_to)),
        showscale=False,
        xgap=2,
        ygap=2,
    )
    x = draw.category_axis(columns, 18, side="top")
    if not is_written:  # the columns may be only one line wide
        x["ticktext"] = [label(name, 24, 1) for name in columns]
    figure = draw.rows([cells], rows, x | xaxis)
    if (width := _FOR_ROW_NAMES + (44 if is_written else 24) * len(columns)) > _ON_A_PHONE:
        figure.update_layout(meta={"least_width": width})
    return figure.update_layout(height=(120 if len(columns) <= 5 else 190) + 30 * len(rows))


def _on_white(colour: str, opacity: float) -> str:
    return "#" + bytes(round(255 - opacity * (255 - c)) for c in bytes.fromhex(colour[1:])).hex()
