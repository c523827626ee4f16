"""Spectra and images as pictures, and their matches as a table."""

import math
from collections.abc import Sequence

import pandas as pd
import plotly.graph_objects as go

from core.data.spectra.meaning import FTIR, Spectrum
from core.studies.bone.instruments.attachments import Attachment, Peak
from core.studies.bone.instruments.images import Micrograph
from core.views.plotting import (
    ACCENT,
    NEUTRAL,
    class_colour,
    framed,
    label,
)


def spectrum_figure(spectrum: Spectrum, peaks: Sequence[Peak]) -> go.Figure:
    step = math.ceil(len(spectrum.x) / 5000)
    figure = go.Figure(
        go.Scatter(
            x=spectrum.x[::step],
            y=spectrum.relative[::step],
            mode="lines",
            line={"color": NEUTRAL, "width": 1.3},
            showlegend=False,
            hoverinfo="skip",
        )
    )
    for k, phase in enumerate(dict.fromkeys(phase for _, phase, _ in peaks)):
        positions = [
            at for technique, its, at in peaks if (technique, its) == (spectrum.technique, phase)
        ]
        marker = {"color": class_colour(k), "size": 9, "symbol": ("circle", "diamond")[k % 2]}
        figure.add_scatter(
            x=positions,
            y=spectrum.at(positions),
            name=label(phase),
            mode="markers",
            marker=marker,
            hovertemplate="%{x}: %{y:.3f}",
        )
    is_infrared = spectrum.technique == FTIR
    return framed(
        figure,
        height=320,
        xaxis={
            "title": "Wavenumber (cm⁻¹)" if is_infrared else "2θ (degrees, Cu Kα)",
            "autorange": "reversed" if is_infrared else True,
        },
        yaxis_title=f"Relative {'absorbance' if is_infrared else 'intensity'}",
    )


def histogram_figure(image: Micrograph) -> go.Figure:
    bars = go.Bar(
        y=image.histogram, marker_color=ACCENT, hovertemplate="%{x}: %{y:.2%}<extra></extra>"
    )
    return framed(
        go.Figure(bars),
        height=280,
        bargap=0,
        xaxis_title="Local binary pattern",
        yaxis={"title": "Share of pixels", "tickformat": ".0%"},
    )


def matches_table(attachments: Sequence[Attachment]) -> pd.DataFrame:
    def how(content: Spectrum | Micrograph | None) -> str:
        if isinstance(content, Micrograph):
            rows = content.cropped_rows
            return f"bar of {rows} rows cropped" if rows else "no bar found"
        return content.how if content else ""

    rows = [
        (a.label, a.material or "not used", a.block, a.problem or how(a.content))
        for a in sorted(attachments, key=lambda a: not a.problem)
    ]
    return pd.DataFrame(rows, columns=["File", "Material", "Kind", "How it was read"])
