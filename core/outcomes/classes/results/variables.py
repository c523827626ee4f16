"""Which variables matter to a model, and how its probabilities move with each."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from core.data import Cohort
from core.evaluation.estimate import Band
from core.outcomes.classes.measures.influence import Influence
from core.outcomes.classes.naming import class_name, words_for
from core.views import draw
from core.views.blocks import Block, Chart, Listing, Row
from core.views.plotting import ACCENT, NEUTRAL

_MOST_VARIABLES = 12
_RISE = "Rise in held-out log-loss"


def influence_row(found: Influence, cohort: Cohort, event: int, name: str = "") -> Row:
    """The variables that matter most, beside the effect of one: by default the first."""
    top = list(found.importance)[:_MOST_VARIABLES]
    rises = Band.of(found.importance[each] for each in top)
    bars = draw.bar_chart([cohort.label(each, unit=False) for each in top], rises.value, _RISE)
    importance = Chart(
        "Which variables matter",
        bars.update_traces(error_x=draw.whiskers(rises) | {"color": NEUTRAL}),
        "How much worse the model does on held-out patients when one variable is shuffled, with "
        "95% intervals. Variables that go together share their importance.",
    )
    return Row([importance, effect_chart(found, cohort, event, name or top[0])])


def effect_chart(found: Influence, cohort: Cohort, event: int, name: str) -> Chart:
    chance = words_for(cohort.outcome).chance
    caption = (
        f"The mean {chance} of {class_name(cohort, event)} if every patient had this value and "
        "all else stayed as it is. It describes the model, not a cause."
    )
    if len(found.effects[name].members) > 1:
        caption += " The band spans the models that it is made of."
    return Chart(
        f"Effect of {cohort.label(name)}", effect_figure(found, cohort, event, name), caption
    )


def importance_listing(found: Influence, cohort: Cohort) -> Block:
    rows = [(cohort.label(name), rise.cell(".4f")) for name, rise in found.importance.items()]
    return Listing("Importance of every variable", pd.DataFrame(rows, columns=["Variable", _RISE]))


def effect_figure(found: Influence, cohort: Cohort, event: int, name: str) -> go.Figure:
    curve = found.effects[name]
    mean, values = curve.probabilities[:, event], np.array(curve.values)
    risks = np.vstack([mean, curve.members[..., event]])
    if not isinstance(values[0], str):
        values = cohort.conversion(name).undo(values)
    traces, x = draw.effect(
        values, Band(mean, risks.min(axis=0), risks.max(axis=0)), ACCENT, "%{y:.1%}"
    )
    # One scale for all variables, so that a weak effect looks weak.
    curves = found.effects.values()
    top = max(own[..., event].max() for of in curves for own in (of.probabilities, of.members))
    chance = words_for(cohort.outcome).chance
    y = draw.axis(f"Mean predicted {chance}", tickformat=".0%", range=[0, 1.05 * top])
    height = max(320, 110 + 28 * min(len(found.effects), _MOST_VARIABLES))
    return draw.figure(traces, draw.axis(cohort.label(name)) | x, y, height)
