"""Plotly's colours, lines, markers and text, in Matplotlib's terms."""

import html
import re
from functools import cache
from typing import Any

import plotly.graph_objects as go
from matplotlib.colors import to_rgba
from matplotlib.font_manager import fontManager

POINTS_PER_PIXEL = 0.6  # so that a chart 400 pixels square fills a journal's single column
TYPE_SIZE = 8
INK = "#1d2730"
GRID = "#e3e7ea"
_FAMILIES = (
    *("Arial", "Liberation Sans", "DejaVu Sans"),  # the last comes with Matplotlib
    *("Microsoft YaHei", "Malgun Gothic", "Arial Unicode MS", "Hiragino Sans GB"),
    *("Noto Sans CJK SC", "Noto Sans CJK JP", "WenQuanYi Zen Hei"),
)
_DASHES = {"dot": ":", "dash": "--", "dashdot": "-."}
_SYMBOLS = {"square": "s", "diamond": "D", "x": "X", "triangle-up": "^", "line-ns": "|"}
_RGB = re.compile(r"rgba\((.*)\)")

Colour = tuple[float, float, float, float]


@cache
def families() -> list[str]:
    """Those on this machine. Each letter is taken from the first that has it."""
    installed = set(fontManager.get_font_names())
    return [family for family in _FAMILIES if family in installed]


def colour(css: str, opacity: float | None = None) -> Colour:
    if found := _RGB.fullmatch(css):
        red, green, blue, alpha = map(float, found[1].split(","))
        red, green, blue = red / 255, green / 255, blue / 255
    else:
        red, green, blue, alpha = to_rgba(css)
    return red, green, blue, alpha if opacity is None else alpha * opacity


def points(pixels: float | None, default: float = 0) -> float:
    return POINTS_PER_PIXEL * (default if pixels is None else pixels)


def stroke(line: go.scatter.Line, default: str = INK) -> dict[str, Any]:
    return {
        "color": colour(line.color or default),
        "linewidth": points(line.width, 2),
        "linestyle": _DASHES.get(line.dash, "-"),
    }


def symbol(name: str | None) -> str:
    return _SYMBOLS.get((name or "").removesuffix("-open"), "o")


def printable(words: str) -> str:
    """Without the control characters that XML does not allow."""
    return re.sub(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]", " ", str(words))


def text(markup: object) -> str:
    """Undoes ``plotting.label``."""
    lines = str("" if markup is None else markup).split("<br>")
    return "\n".join(html.unescape(re.sub(r"<[^>]*>", "", line)) for line in lines)
