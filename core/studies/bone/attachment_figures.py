"""Spectra and images as pictures, and their matches as a table."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from core.data.spectra.meaning import FTIR, Spectrum
from core.studies.bone.instruments.attachments import Attachment, Peak
from core.studies.bone.instruments.images import Micrograph
from core.views import draw
from core.views.plotting import NEUTRAL, class_colour, label, symbol_of


def spectrum_figure(spectrum: Spectrum, peaks: Sequence[Peak]) -> go.Figure:
    step = math.ceil(len(spectrum.x) / 5000)
    traces = [
        draw.line(spectrum.x[::step], spectrum.relative[::step], colour=NEUTRAL, line_width=1.3)
    ]
    for k, phase in enumerate(dict.fromkeys(phase for _, phase, _ in peaks)):
        positions = [
            at for technique, its, at in peaks if (technique, its) == (spectrum.technique, phase)
        ]
        marks = draw.points(
            positions, spectrum.at(positions), label(phase), class_colour(k), hover="%{x}: %{y:.3f}"
        )
        traces.append(marks.update(marker_symbol=symbol_of(k)))
    x, y = draw.axis("2θ (degrees, Cu Kα)"), draw.axis("Relative intensity")
    if spectrum.technique == FTIR:
        x = draw.axis("Wavenumber (cm⁻¹)", autorange="reversed")
        y = draw.axis("Relative absorbance")
    return draw.figure(traces, x, y, 320)


def histogram_figure(image: Micrograph) -> go.Figure:
    bars = draw.bars(np.arange(len(image.histogram)), image.histogram, hover="%{x}: %{y:.2%}")
    x, y = draw.axis("Local binary pattern"), draw.axis("Share of pixels", tickformat=".0%")
    return draw.figure([bars], x, y, 280, bargap=0)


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
