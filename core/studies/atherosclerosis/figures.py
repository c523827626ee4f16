"""The paper's comparison of depths, as a picture and a table."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from core.learners.neural.classifiers import depth_label
from core.studies.atherosclerosis.depths import Curves, DepthComparison
from core.views import draw
from core.views.plotting import class_colour
from core.views.quality import scores_table


def curves_figure(curves: Curves) -> go.Figure:
    traces = []
    for depth, (training, validation) in curves.items():
        epochs, name = np.arange(1, len(training) + 1), depth_label(depth)
        line = draw.line(
            epochs, validation, name, class_colour(depth), hover="epoch %{x}: %{y:.3f}"
        )
        line.update(legendgroup=name, line_width=2)
        dotted = go.Scatter(line, y=training, showlegend=False, line_dash="dot", line_width=1)
        traces += [dotted, line]
    return draw.figure(traces, draw.axis("Epoch"), draw.axis("Log-loss"))


def depths_table(comparison: DepthComparison) -> pd.DataFrame:
    table = scores_table(comparison.test)
    validation = [losses for _, losses in comparison.curves.values()]
    table.insert(1, "Stopped at epoch", pd.Series(str(own.argmin() + 1) for own in validation))
    table.insert(2, "Validation log-loss", pd.Series(f"{own.min():.3f}" for own in validation))
    return table.rename(
        columns={"Log-loss": "Test log-loss", "Accuracy": "Test accuracy", "AUC": "Test AUC"}
    )
