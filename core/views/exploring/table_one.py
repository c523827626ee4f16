"""Table 1, for a page or a report."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from core.data.exploring.explored import Explored
from core.data.exploring.table_one import Characteristic, table_one
from core.messages.wording import count, quote
from core.views.blocks import Listing


def table_one_listing(explored: Explored, by: str, names: Sequence[str], unit: str) -> Listing:
    groups = explored.groups(by).dropna()
    # The tests need independent rows.
    groups = groups[~pd.Series(explored.patients[groups.index]).duplicated().to_numpy()]
    groups = groups.cat.remove_unused_categories()
    variables = explored.frame.loc[groups.index, [name for name in names if name != by]]
    lines = table_one(variables, groups) if len(groups) else []

    sizes = groups.value_counts(sort=False)
    headings = [f"{level} (n = {size:,})" for level, size in sizes.items()]
    headings.append(f"All {unit}s (n = {len(groups):,})")
    # The p-value comes second, so that it stays in sight however many groups there are.
    frame = pd.DataFrame(
        [
            [
                _variable(explored, line),
                _p_value(line.p),
                *line.summaries,
                round(line.difference, 2) + 0,
                " / ".join(f"{n:,}" for n in line.missing) if any(line.missing) else "",
                line.test,
            ]
            for line in lines
        ],
        columns=["Variable", "p", *headings, "Standardised difference", "Blank", "Test"],
    )
    if not any(any(line.missing) for line in lines):
        frame = frame.drop(columns="Blank")
    title = f"Table 1: by {quote(explored.labels[by])}"
    return Listing(title, frame, _caption(explored, by, list(sizes.index), unit))


def _variable(explored: Explored, line: Characteristic) -> str:
    label = explored.labels[line.variable]
    return f"{label}: {line.level}" if line.level else label


def _p_value(p: float) -> str:
    if np.isnan(p):
        return ""
    return "<0.001" if p < 0.001 else f"{p:.3f}"


def _caption(explored: Explored, by: str, levels: list[str], unit: str) -> str:
    compared = "the largest between two groups"
    if len(levels) == 2:
        compared = " less ".join(map(quote, reversed(levels)))
    sentences = [
        "Median (P25, P75) or n (%), among those in whom the value is known.",
        f"The standardised difference is {compared}; beyond ±0.1 is usually taken as notable.",
        "The p-values are not corrected for their number.",
    ]
    if len(np.unique(explored.patients)) < len(explored.patients):
        sentences.append(f"A {unit} with several rows counts once, with the first.")
    if unknown := explored.frame[by].isna().sum():
        sentences.append(f"Not shown: {count(unknown, 'row')} whose group is blank.")
    return " ".join([*sentences, explored.caveat(by)]).strip()
