"""The bone result as pictures."""

import math
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from core.studies.bone.held_out import Agreement
from core.studies.bone.model.replicates import Replicates
from core.studies.bone.study import Result
from core.views.plotting import (
    ACCENT,
    CONTRAST,
    NEUTRAL,
    class_colour,
    error_bars,
    framed,
    label,
    rows_axis,
    translucent,
)

MOST_ROWS = 60


def preview_figure(data: Replicates, estimates: np.ndarray) -> go.Figure:
    """``estimates`` has gaps, while the run is still going."""
    known = np.ma.masked_invalid(estimates)
    means, sds = known.mean(axis=1).filled(np.nan), known.std(axis=1, ddof=1).filled(0)
    so_far = Agreement(data, means, sds, seed=0)
    return rectangle_figure(so_far, common_range([so_far]))


def common_range(agreements: Iterable[Agreement]) -> list[float]:
    """For both axes of every plot, so that they can be compared by eye."""
    ends = []
    for agreement in agreements:
        x, width, y, height = _extents(agreement)
        ends += [x - width, x + width, y - height, y + height]
    low, high = np.nanmin(ends), np.nanmax(ends)
    return [low - (high - low) / 30, high + (high - low) / 30]


def _extents(agreement: Agreement) -> tuple[np.ndarray, ...]:
    """Each rectangle's measured mean and SD, and its estimated ones."""
    data = agreement.data
    heights = np.zeros(len(data)) if agreement.sds is None else agreement.sds
    return data.means, np.nan_to_num(data.sds), agreement.means, np.nan_to_num(heights)


def rectangle_figure(
    agreement: Agreement,
    limits: list[float],
    names: Sequence[str] = (),
    selected: int | None = None,
    outcome: str = "",
) -> go.Figure:
    traces = _rectangles(agreement, limits, names, selected)
    axis = {"range": limits, "constrain": "domain", "zeroline": False}
    return framed(
        go.Figure(traces),
        height=520,
        xaxis=axis | {"title": label(f"Measured: {outcome}" if outcome else "Measured", 45)},
        yaxis=axis
        | {
            "title": label(f"Estimated: {outcome}" if outcome else "Estimated", 45),
            "scaleanchor": "x",
            "constraintoward": "top",
        },
    )


def _rectangles(
    agreement: Agreement, limits: list[float], names: Sequence[str], selected: int | None
) -> list[go.Scatter]:
    data = agreement.data
    x, width, y, height = _extents(agreement)
    opacity = float(np.clip(6 / len(data), 0.02, 0.15))

    def outlines(rows: np.ndarray, colour: str, dash: str, strength: float) -> go.Scatter:
        return go.Scatter(
            x=(x[rows, None] + width[rows, None] * [-1, 1, 1, -1, -1, np.nan]).ravel(),
            y=(y[rows, None] + height[rows, None] * [-1, -1, 1, 1, -1, np.nan]).ravel(),
            mode="lines",
            fill="toself",
            fillcolor=translucent(colour, strength),
            line={
                "color": translucent(colour, min(1, 0.25 + 5 * strength)),
                "width": 1.2,
                "dash": dash,
            },
            hoverinfo="skip",
            showlegend=False,
        )

    traces = [
        go.Scatter(
            x=limits,
            y=limits,
            mode="lines",
            line={"color": NEUTRAL, "width": 1},
            hoverinfo="skip",
            showlegend=False,
        )
    ]
    kinds = [
        (True, "SD borrowed from other materials", class_colour(1), "dot", "diamond"),
        (False, "SD measured", class_colour(0), "solid", "circle"),
    ]
    points = []
    for borrows, name, colour, dash, symbol in kinds:
        rows = np.flatnonzero((data.borrows_sd == borrows) & np.isfinite(y))
        traces.append(outlines(rows, colour, dash, opacity))
        points.append(
            go.Scatter(
                x=x[rows],
                y=y[rows],
                name=name if data.counts.max() > 1 else "Measured once: no SD",
                mode="markers",
                marker={"color": colour, "symbol": symbol, "size": 8 if len(data) < 100 else 5},
                unselected={"marker": {"opacity": 1}},
                customdata=rows.tolist(),
                text=[label(names[row]) for row in rows.tolist()] if names else None,
                hovertemplate="%{text}<br>measured %{x:.3g}, estimated %{y:.3g}<extra></extra>",
            )
        )
    if selected is not None:
        traces.append(outlines(np.array([selected]), CONTRAST, "solid", 0.4))
    return traces + points


def combinations_figure(result: Result) -> go.Figure:
    rows = math.ceil(len(result.combinations) / 2)
    titles = [label(name, 22) for name in result.combinations]
    figure = make_subplots(
        rows, 2, subplot_titles=titles, vertical_spacing=0.3 / rows, horizontal_spacing=0.14
    )
    limits = common_range(result.combinations.values())
    for at, agreement in enumerate(result.combinations.values()):
        traces = _rectangles(agreement, limits, result.cohort.names, None)
        row, column = at // 2 + 1, at % 2 + 1
        figure.add_traces([trace.update(marker_size=4) for trace in traces], row, column)
        axis = {
            "range": limits,
            "constrain": "domain",
            "zeroline": False,
            "row": row,
            "col": column,
        }
        figure.update_xaxes(title="Measured" if row == rows else "", **axis)
        figure.update_yaxes(
            title="" if column > 1 else "Estimated", scaleanchor=f"x{at + 1}" if at else "x", **axis
        )
    figure.update_annotations(font_size=13)
    return framed(figure, height=60 + 300 * rows, width=680, showlegend=False, margin_t=50)


def values_figure(result: Result, rows: Sequence[int]) -> go.Figure:
    """Each rectangle's measurements beside its estimates."""
    data, estimates = result.data, result.held_out.estimates
    place = {row: at for at, row in enumerate(rows)}
    shown = np.isin(data.owner, rows)
    measured = go.Scatter(
        x=data.values[shown],
        y=[place[row] - 0.17 for row in data.owner[shown]],
        name="Measured",
        mode="markers",
        marker={"color": CONTRAST, "size": 8},
        hovertemplate="%{x:.4g}",
    )
    estimated = go.Scatter(
        x=estimates[list(rows)].ravel(),
        y=np.repeat(np.arange(len(rows)) + 0.17, estimates.shape[1]),
        name="Estimated, by each sub-dataset",
        mode="markers",
        marker={
            "symbol": "line-ns",
            "size": 9,
            "line": {"color": translucent(ACCENT, 0.5), "width": 1},
        },
        hovertemplate="%{x:.4g}",
    )
    return framed(
        go.Figure([measured, estimated]),
        height=150 + 32 * len(rows),
        xaxis={"title": label(result.cohort.label(result.cohort.y.name), 45), "zeroline": False},
        yaxis=rows_axis([result.cohort.names[row] for row in rows]) | {"showgrid": True},
    )


def ranking_figure(ranked: pd.DataFrame, target: float, outcome: str) -> go.Figure:
    top = ranked.dropna(subset="mean").head(MOST_ROWS)
    figure = go.Figure()
    for outside, name, colour, symbol in (
        (False, "Within the training range", ACCENT, "circle"),
        (True, "Outside it", CONTRAST, "x"),
    ):
        part = top[top["outside the training range"] == outside]
        figure.add_scatter(
            x=part["mean"],
            y=part.index,
            name=name,
            mode="markers",
            marker={"color": colour, "size": 10, "symbol": symbol},
            error_x=error_bars(part["mean"], part["lower"], part["upper"]),
            hovertemplate="%{x:.3g}<extra></extra>",
        )
    figure.add_vline(target, line={"color": NEUTRAL, "dash": "dot"})
    return framed(
        figure,
        height=150 + 32 * len(top),
        showlegend=True,
        xaxis_title=label(outcome, 45),
        yaxis=rows_axis(list(top["candidate"])),
    )
