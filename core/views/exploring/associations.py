"""Which variables go together, which repeat each other, and which give the outcome away."""

import numpy as np
import pandas as pd

from core.data.exploring.associations import NEAR_DUPLICATE, Associations
from core.data.exploring.explored import Explored
from core.data.exploring.leaks import Leak
from core.execution.deferred import scipy
from core.messages.wording import count, listing, quote
from core.views import draw
from core.views.blocks import Block, Chart, Listing, Text
from core.views.exploring.grids import grid_figure

_MOST_DRAWN, _MOST_BARS, _MOST_PAIRS = 30, 12, 100
_SCALE = (
    "From 0, no more than chance, to 1: Spearman's correlation for two numbers, the correlation "
    "ratio of the ranks for a number and a category, and Cramér's V for two categories."
)


def leak_text(explored: Explored, leak: Leak) -> Text:
    name, outcome = (quote(explored.labels[each]) for each in (leak.name, explored.outcome))
    if leak.level is not None:
        among = "all" if leak.hits == leak.rows else f"{leak.hits:,} of"
        found = (
            f"In {among} {count(leak.rows, 'row')} where {name} is {quote(leak.level)}, {outcome} "
            f"is {quote(leak.marked)}."
        )
    elif leak.auc is not None:
        found = f"{name} alone almost gives {outcome} away (AUC {leak.auc:.2f})."
    else:
        found = f"{name} alone almost gives {outcome} away."
    return Text(f"{found} If it is known only afterwards, leave it out.", "caution")


def duplicates_text(explored: Explored, found: Associations) -> list[Text]:
    pairs = found.pairs()
    named = [
        f"{quote(explored.labels[first])} with {quote(explored.labels[second])} ({strength:.2f})"
        for (first, second), strength in pairs[pairs >= NEAR_DUPLICATE].items()
        if first in explored.predictors and second in explored.predictors
    ]
    if not named:
        return []
    advice = "A model cannot tell which of such a pair matters."
    return [
        Text(f"Predictors that nearly repeat each other: {listing(named)}. {advice}", "caution")
    ]


def association_blocks(explored: Explored, found: Associations) -> list[Block]:
    pairs = found.pairs()
    if pairs.empty:
        return [Text("Too few rows have two values known to tell what goes together.")]
    scale = _SCALE
    if found.rows < len(explored.frame):
        scale += f" Worked out on a random {count(found.rows, 'row')}."
    if len(found.strength) < explored.frame.shape[1]:
        scale += f" Only the first {len(found.strength):,} variables are compared."
    strongest = pairs.head(_MOST_PAIRS)
    frame = pd.DataFrame(
        [
            (explored.labels[first], explored.labels[second], f"{strength:.2f}")
            for (first, second), strength in strongest.items()
        ],
        columns=["Variable", "With", "Strength"],
    )
    return [
        Text(scale, "aside"),
        with_outcome_chart(explored, found),
        _matrix(explored, found, pairs),
        Listing("The strongest pairs", frame),
    ]


def with_outcome_chart(explored: Explored, found: Associations) -> Chart:
    strengths = found.strength[explored.outcome].drop(explored.outcome).nlargest(_MOST_BARS)
    names = [
        explored.labels[name] + ("" if name in explored.predictors else " (not used)")
        for name in strengths.index
    ]
    return Chart(
        f"What goes with {quote(explored.labels[explored.outcome])}",
        draw.bar_chart(names, strengths, "Strength of association", range=[0, 1]),
        "Each variable by itself, from 0 to 1. It does not show a cause. "
        f"{explored.caveat(explored.outcome)}".strip(),
    )


def _matrix(explored: Explored, found: Associations, pairs: pd.Series) -> Chart:
    in_pairs = pd.unique(np.array(pairs.index.tolist(), object).ravel())
    names = in_pairs[:_MOST_DRAWN]
    distances = scipy.spatial.distance.squareform(
        1 - found.strength.loc[names, names].fillna(0), checks=False
    )
    tree = scipy.cluster.hierarchy.linkage(distances, "average", optimal_ordering=True)
    names = names[scipy.cluster.hierarchy.leaves_list(tree)]
    strength = found.strength.loc[names, names].mask(np.eye(len(names), dtype=bool))
    labels = [explored.labels[name] for name in names]
    texts = strength.map("{:.2f}".format, na_action="ignore").fillna("").to_numpy()
    figure = grid_figure(
        strength.to_numpy(), labels, labels, texts=texts, is_written=False, tickangle=-60
    )
    caption = "Stronger links have more colour, and related variables stand together."
    if len(in_pairs) > len(names):
        caption += f" These are the {len(names)} with the strongest ties."
    return Chart("Every pair", figure, caption)
