"""One palette and one frame for every figure."""

import html
import unicodedata
from collections.abc import Sequence
from typing import Any

import plotly.graph_objects as go

from core.evaluation.estimate import Estimate

# Okabe and Ito's colours, then Paul Tol's, less those that vanish on white or on black.
_CLASS_COLOURS = (
    "#0072B2",
    "#E69F00",
    "#D55E00",  # third, so that Tile type C is not a reassuring green
    "#009E73",
    "#56B4E9",
    "#CC79A7",
    "#999933",
    "#7F6FD0",
    "#44AA99",
    "#AA4499",
    "#A6761D",
    "#6699CC",
)
ACCENT = "#1B8A8F"
CONTRAST = "#D55E00"
NEUTRAL = "#8A9199"
_SYMBOLS = ("circle", "diamond", "square", "triangle-up")


def class_colour(index: int) -> str:
    """A class's place in the outcome's levels fixes its colour everywhere."""
    return _CLASS_COLOURS[index % len(_CLASS_COLOURS)]


def translucent(colour: str, opacity: float) -> str:
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red},{green},{blue},{opacity})"


def label(text: object, width: int = 28, lines: int = 2) -> str:
    """Users' text for Plotly, which would render its HTML, TeX and template fields."""
    escaped = (html.escape(line, quote=False) for line in wrap(str(text), width, lines))
    return "<br>".join(escaped).replace("$", "&#36;").replace("%{", "%&#123;")


def columns_taken(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(letter) in "WF" else 1 for letter in text)


def wrap(text: str, width: int, lines: int) -> list[str]:
    """Break at spaces, hyphens and underscores. Unlike textwrap, count Chinese at double width."""
    wrapped: list[str] = []
    while columns_taken(text[: width + 1]) > width:
        fits = max(n for n in range(width + 1) if columns_taken(text[:n]) <= width)
        if len(wrapped) == lines - 1:
            return [*wrapped, text[: fits - 1] + "…"]
        at = max(text.rfind(" ", 0, fits + 1), *(text.rfind(mark, 0, fits) for mark in "-_")) + 1
        at = at if at > width // 3 else fits
        wrapped.append(text[:at].rstrip())
        text = text[at:]
    return [*wrapped, text]


def category_axis(names: list[str], width: int = 28) -> dict[str, Any]:
    """An axis for items plotted at 0, 1, ..., so that names that look alike stay apart."""
    return {
        "tickmode": "array",
        "tickvals": list(range(len(names))),
        "ticktext": [label(name, width) for name in names],
        "showgrid": False,
        "zeroline": False,
    }


def rows_axis(names: list[str]) -> dict[str, Any]:
    """A vertical category axis that reads from the top."""
    return category_axis(names, 24) | {"range": [len(names) - 0.5, -0.5]}


def framed(figure: go.Figure, *, height: int = 380, **layout: Any) -> go.Figure:
    figure.update_layout(
        template="none",
        height=height,
        margin={"l": 10, "r": 10, "t": 30, "b": 10},
        legend={"orientation": "h", "yanchor": "bottom", "y": 1.0, "x": 0, "title": None},
        hoverlabel={"namelength": -1},
    )
    figure.update_xaxes(automargin=True).update_yaxes(automargin=True)
    return figure.update_layout(**layout)


def bars_figure(names: list[str], values: Any, title: str, **axis: Any) -> go.Figure:
    bars = go.Bar(
        x=list(values), orientation="h", marker_color=ACCENT, hovertemplate="%{x}<extra></extra>"
    )
    xaxis = {"title": title, "hoverformat": ".3g", **axis}
    return framed(
        go.Figure(bars), height=110 + 28 * len(names), xaxis=xaxis, yaxis=rows_axis(names)
    )


def forest_figure(
    names: list[str],
    series: Sequence[tuple[str, str | list[str], Sequence[Estimate]]],
    title: str,
    reference: float | None,
) -> go.Figure:
    """A row for each name. A series is a name, a colour or colours, and the rows' estimates."""
    figure = go.Figure()
    for at, (name, colours, estimates) in enumerate(series):
        shift = 0.5 * ((at + 0.5) / len(series) - 0.5)
        for row, estimate in enumerate(estimates):
            colour = colours if isinstance(colours, str) else colours[row]
            figure.add_scatter(
                x=[estimate.value],
                y=[row + shift],
                name=label(name, lines=1),
                legendgroup=str(at),
                showlegend=row == 0 and len(series) > 1,
                mode="markers",
                marker={"size": 11, "color": colour, "symbol": _SYMBOLS[at % len(_SYMBOLS)]},
                error_x=error_bars([estimate.value], [estimate.low], [estimate.high])
                | {"color": colour},
                hovertemplate=f"{estimate:.3f}<extra></extra>",
            )
    if reference is not None:
        figure.add_vline(reference, line={"color": NEUTRAL, "dash": "dot", "width": 1.5})
    return framed(
        figure,
        height=100 + (28 + 12 * len(series)) * len(names),
        xaxis={"title": title, "zeroline": False},
        yaxis=rows_axis(names),
    )


def error_bars(values: Any, lows: Any, highs: Any) -> dict[str, Any]:
    """A limit that is None gets no bar."""

    def lengths(starts: Any, ends: Any) -> list[float]:
        pairs = zip(starts, ends, strict=True)
        return [0 if start is None or end is None else end - start for start, end in pairs]

    return {
        "array": lengths(values, highs),
        "arrayminus": lengths(lows, values),
        "width": 0,
        "thickness": 2,
    }


def stamp_simulated(figure: go.Figure) -> go.Figure:
    """Inside the figure, so that the mark stays with a saved image."""
    corner = {
        "x": 1,
        "xanchor": "right",
        "y": 0,
        "yanchor": "bottom",
        "yref": "container",
        "automargin": True,
    }
    return figure.update_layout(
        title={"text": "Simulated data", "font": {"size": 11}, "pad": {"b": 4, "r": 4}, **corner}
    )


def add_band(figure: go.Figure, x: Any, low: Any, high: Any, colour: str = ACCENT) -> None:
    figure.add_scatter(
        x=[*x, *x[::-1]],
        y=[*high, *low[::-1]],
        mode="none",
        fill="toself",
        fillcolor=translucent(colour, 0.18),
        hoverinfo="skip",
        showlegend=False,
    )
