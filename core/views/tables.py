"""A table as HTML, for pages and reports."""

import re

import pandas as pd
from markupsafe import Markup

from core.messages.wording import rounded
from core.views.templates import render

_MOST_ROWS = 300


def cell_text(cell: object, decimals: int | None = None) -> str:
    if pd.isna(cell):
        return ""
    if not isinstance(cell, float):
        return str(cell)
    return rounded(cell) if decimals is None else f"{cell:.{decimals}f}"


def table_html(frame: pd.DataFrame, title: str, *, decimals: int | None = None) -> Markup:
    return render(
        "page/table.html",
        title=title,
        columns=list(frame.columns),
        numeric=[pd.api.types.is_numeric_dtype(dtype) for dtype in frame.dtypes],
        rows=[
            [cell_text(cell, decimals) for cell in row]
            for row in frame.head(_MOST_ROWS).itertuples(index=False)
        ],
        hidden=max(0, len(frame) - _MOST_ROWS),
    )


def file_stem(title: str, *, simulated: bool = False) -> str:
    stem = "-".join(re.findall(r"\w+", title.lower()))[:60] or "bedside"
    return f"simulated-{stem}" if simulated and "simulated" not in stem else stem


def marked(frame: pd.DataFrame, *, simulated: bool) -> pd.DataFrame:
    """A download outlives its file name, so a simulated one says so inside."""
    return frame.assign(**{"data source": "simulated"}) if simulated else frame
