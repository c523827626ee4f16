"""One palette for every figure, and users' text made fit for it."""

import html
import unicodedata

import plotly.graph_objects as go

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
_SYMBOLS = ("circle", "diamond", "square", "triangle-up", "x")


def class_colour(index: int) -> str:
    """A class's place in the outcome's levels fixes its colour everywhere."""
    return _CLASS_COLOURS[index % len(_CLASS_COLOURS)]


def symbol_of(index: int) -> str:
    return _SYMBOLS[index % len(_SYMBOLS)]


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
