"""The blood result as pictures and tables."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from core.evaluation.estimate import Band, Estimate
from core.learners.polynomial.monomials import n_terms
from core.studies.blood.paper import PaperResults
from core.studies.blood.structure import DISTANCES
from core.views import draw
from core.views.plotting import ACCENT, CONTRAST, NEUTRAL, class_colour, label, translucent


def degree_figure(
    paper: PaperResults, variables: int, model: Estimate, model_label: str
) -> go.Figure:
    subset = paper.everything
    held_out, training = Band.of(paper.held_out[subset]), paper.training[subset]
    degrees = np.arange(1, len(training) + 1)
    line = partial(draw.line, degrees, hover="%{y:.0%}")
    marked = partial(line, mode="lines+markers")
    name = "Paper's method, on its training rows"
    traces = [
        marked(training, name, CONTRAST, line_dash="dash", marker_symbol="x"),
        marked(
            held_out.value,
            "Paper's method, held out",
            class_colour(0),
            error_y=draw.whiskers(held_out),
        ),
        line(np.full(len(degrees), model.value, float), f"{model_label}, held out", ACCENT),
        line(
            [paper.commonest[subset]] * len(degrees),
            "Always the largest class",
            NEUTRAL,
            line_dash="dot",
        ),
    ]
    terms = [f"{d}<br>({n_terms(variables, int(d)):,})" for d in degrees]
    x = draw.axis("Degree (terms)", tickvals=degrees, ticktext=terms, tickangle=0)
    return draw.figure(traces, x, draw.axis("Accuracy", tickformat=".0%", range=[0, 1.03]), 440)


def subsets_table(paper: PaperResults, classes: Sequence[str]) -> pd.DataFrame:
    rows = []
    for subset, training in paper.training.items():
        name = "all" if subset == paper.everything else ", ".join(classes[k] for k in subset)
        in_training = [Estimate(accuracy, None, None) for accuracy in training]
        largest = Estimate(paper.commonest[subset], None, None).cell(".0%")
        for tested, accuracies in (("training", in_training), ("held out", paper.held_out[subset])):
            by_degree = {f"Degree {d}": own.cell(".0%") for d, own in enumerate(accuracies, 1)}
            rows.append({"Classes": name, "Largest class": largest, "Rows": tested, **by_degree})
    return pd.DataFrame(rows)


def convergence_figure(paper: PaperResults) -> go.Figure:
    passes, hover = np.arange(1, len(paper.convergence) + 1), "%{x}: %{y:.4g}"
    recurrent = draw.line(passes, paper.convergence, "Recurrent procedure", hover=hover)
    exact = draw.line(
        passes[[0, -1]], [paper.exact_error] * 2, "Exact solution", CONTRAST, hover=hover
    )
    y = draw.axis("RMS error, training rows", rangemode="tozero")
    return draw.figure(
        [recurrent, exact.update(line_dash="dash")], draw.axis("Passes over the rows"), y, 340
    )


def distances_figure(paper: PaperResults, classes: Sequence[str]) -> go.Figure:
    traces, step = [], 0.7 / max(len(paper.structures), 1)
    for at, (k, structure) in enumerate(paper.structures.items()):
        low, mean, high = np.array([structure.distances[kind] for kind in DISTANCES]).T
        places, name = (
            np.arange(len(DISTANCES)) + step * (at + 0.5) - 0.35,
            label(classes[k], lines=1),
        )
        means = draw.points(places, mean, name, class_colour(k), hover="mean %{y:.3f}")
        traces.append(means.update(error_y=draw.whiskers(Band(mean, low, high))))
    x = draw.category_axis([kind.replace("–", "– ") for kind in DISTANCES], 8)
    return draw.figure(traces, x, draw.axis("Distance, values scaled to 0–1", rangemode="tozero"))


def distances_table(paper: PaperResults, classes: Sequence[str]) -> pd.DataFrame:
    rows = [
        (classes[k], kind, *np.round(found, 3))
        for k, s in paper.structures.items()
        for kind, found in s.distances.items()
    ]
    return pd.DataFrame(rows, columns=["Class", "Distance", "Minimum", "Mean", "Maximum"])


def bands_figure(paper: PaperResults, classes: Sequence[str]) -> go.Figure:
    traces = []
    for k, structure in paper.structures.items():
        middles = (structure.edges[:-1] + structure.edges[1:]) / 2
        bars = partial(draw.bars, middles, hover="%{x:.3g}: %{y}")
        own = bars(structure.own, "Own", class_colour(k))
        traces.append([own, bars(structure.other, "Other", translucent(NEUTRAL, 0.6))])
    titles = [classes[k] for k in paper.structures]
    return draw.panels(titles, traces, draw.axis("Distance"), draw.axis("Rows"), 235)
