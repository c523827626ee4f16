"""The paper's comparison of depths, as a picture and a table."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from core.learners.neural.classifiers import depth_label
from core.studies.atherosclerosis.depths import Curves, DepthComparison
from core.views.plotting import (
    class_colour,
    framed,
)
from core.views.quality import scores_table


def curves_figure(curves: Curves) -> go.Figure:
    figure = go.Figure()
    for depth, (training, validation) in curves.items():
        epochs, colour = np.arange(1, len(training) + 1), class_colour(depth)
        shared = {
            "x": epochs,
            "mode": "lines",
            "legendgroup": str(depth),
            "name": depth_label(depth),
            "hovertemplate": "epoch %{x}: %{y:.3f}",
        }
        figure.add_scatter(
            y=training,
            line={"color": colour, "dash": "dot", "width": 1},
            showlegend=False,
            **shared,
        )
        figure.add_scatter(y=validation, line={"color": colour, "width": 2}, **shared)
    return framed(figure, height=420, xaxis_title="Epoch", yaxis_title="Log-loss")


def depths_table(comparison: DepthComparison) -> pd.DataFrame:
    table = scores_table(comparison.test)
    validation = [losses for _, losses in comparison.curves.values()]
    table.insert(
        1, "Stopped at epoch", pd.Series([str(losses.argmin() + 1) for losses in validation])
    )
    table.insert(
        2, "Validation log-loss", pd.Series([f"{losses.min():.3f}" for losses in validation])
    )
    return table.rename(
        columns={"Log-loss": "Test log-loss", "Accuracy": "Test accuracy", "AUC": "Test AUC"}
    )
