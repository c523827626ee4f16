"""The instability plot: each patient's risk against their risk in refitted models."""

from functools import partial

import numpy as np
import plotly.graph_objects as go

from core.data import Cohort
from core.execution.memo import Memo
from core.learners.base import Learner
from core.learners.fitted import FittedClassifier
from core.outcomes.classes.measures.instability import REFITS, Instability
from core.outcomes.classes.naming import class_choice, class_name, words_for
from core.views import draw
from core.views.blocks import Block, Chart, Later, Row, Section, Text
from core.views.plotting import NEUTRAL, class_colour, translucent

_KEY = "instability"
_MOST_DOTS = 4000
_BANDS = 12
_RISK = draw.axis("The model's risk", range=[-0.02, 1.02], tickformat=".0%", dtick=0.2)


def instability_section(learner: Learner[FittedClassifier], cohort: Cohort, memo: Memo) -> Section:
    """A report has it only if it has been worked out, since it takes many fits."""
    chance = words_for(cohort.outcome).chance

    def build(event: int) -> list[Block]:
        return [
            Text(
                "Would another sample of this size give each patient the same risk? To see, the "
                f"model is refitted on {REFITS} resamples of the patients.",
                "aside",
            ),
            Later(
                memo,
                _KEY,
                partial(Instability.of, learner, cohort),
                partial(_blocks, event, f"{chance} of {class_name(cohort, event)}"),
                button=f"Refit {REFITS} times",
            ),
        ]

    return Section("Stability", build, [class_choice(cohort)], is_in_report=_KEY in memo)


def _blocks(k: int, what: str, found: Instability) -> list[Block]:
    risks, changes = found.original[:, k], 100 * found.mean_changes(k)
    text = (
        f"A refit moves a patient's {what} by {changes.mean():.1f} "
        f"percentage points on average, and by {np.quantile(changes, 0.9):.1f} or more for "
        "the least stable tenth of them."
    )
    refits = Chart(
        "Instability plot",
        _refits_figure(risks, found.refitted[..., k], class_colour(k)),
        "A dot is one patient in one refit. The dashed lines hold 95% of the refits' "
        "risks. A stable model stays near the diagonal.",
    )
    colour = translucent(class_colour(k), 0.6)
    dots = draw.points(risks.round(3), changes.round(1), colour=colour, marker_size=5)
    by_patient = Chart(
        "Mean change for each patient",
        draw.figure([dots], _RISK, draw.axis("Percentage points", rangemode="tozero")),
        f"For {len(changes):,} of the rows that the model learned from.",
    )
    return [Text(text), Row([refits, by_patient])]


def _refits_figure(original: np.ndarray, refitted: np.ndarray, colour: str) -> go.Figure:
    drawn = refitted[: _MOST_DOTS // len(original)]
    dots = np.tile(original, len(drawn)).round(3), drawn.ravel().round(3)
    traces = [
        draw.points(*dots, colour=translucent(colour, 0.3), marker_size=3),
        draw.guide([0, 1], [0, 1], line_dash="solid"),
    ]
    band = (original * _BANDS).astype(int)
    bands = [band == own for own in np.unique(band)]
    middles = [original[rows].mean() for rows in bands]
    for level in (0.025, 0.975):
        ends = [np.quantile(refitted[:, rows], level) for rows in bands]
        traces.append(draw.line(middles, ends, colour=NEUTRAL, line_dash="dash"))
    return draw.figure(traces, _RISK, _RISK | {"title": "Risk after a refit"})
