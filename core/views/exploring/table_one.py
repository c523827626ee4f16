"""Table 1, for a page or a report."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from core.data.exploring.explored import Explored, as_groups
from core.data.exploring.table_one import Characteristic, table_one
from core.data.follow_up import CENSORED, COMPETING, EVENT
from core.messages.wording import count, decimals_for, p_text, quote
from core.views.blocks import Listing

_AT_HORIZON = {
    EVENT: "Event by the horizon",
    COMPETING: "Competing event by the horizon",
    -1: "Event-free at the horizon",
    CENSORED: "Censored before the horizon",
}
_UNTESTED = (
    "Whether the censored would have had the event is not known, so the groups' sizes are not "
    "risks, and no test compares them."
)


def table_one_listing(explored: Explored, by: str, names: Sequence[str], unit: str) -> Listing:
    follow_up = explored.follow_up if by == explored.outcome else None
    names = [name for name in names if name != by]
    rows = _one_row_each(explored, by, names)
    if follow_up is not None:
        groups = _at_horizon(follow_up)[rows.index]
    else:
        groups = as_groups(rows[by]) if explored.is_number(by) else rows[by]
    groups = groups.cat.remove_unused_categories()
    lines = table_one(rows[names], groups) if len(groups) else []

    sizes = groups.value_counts(sort=False)
    of = f"{explored.labels[by]}: " if set(sizes.index) == {"no", "yes"} else ""
    headings = [f"{of}{level} (n = {size:,})" for level, size in sizes.items()]
    headings.append(f"All {unit}s (n = {len(groups):,})")
    frame = pd.DataFrame(
        [
            [
                _variable(explored, line),
                *line.summaries,
                " / ".join(f"{n:,}" for n in line.missing) if any(line.missing) else "",
                "" if np.isnan(line.difference) else f"{line.difference:z.2f}".replace("-", "−"),
                _p_value(line.p) + "†" * line.test.startswith("Fisher"),
            ]
            for line in lines
        ],
        columns=["Variable", *headings, "Missing", "SMD", "P"],
    )
    sentences = ["Median (P25–P75) or n (%), among those in whom the value is known."]
    if any(any(line.missing) for line in lines):
        sentences.append("Missing values are counted for each group in turn.")
    else:
        frame = frame.drop(columns="Missing")
    if follow_up is None:
        sentences.insert(0, f"Grouped by {quote(explored.labels[by])}.")
        sentences += _comparisons(lines, list(sizes.index))
    else:
        frame = frame.drop(columns=["SMD", "P"])
        sentences.append(_UNTESTED)
    caption = " ".join([*sentences, *_who_counts(explored, by, unit)])
    return Listing(f"The {unit}s, by {quote(explored.labels[by])}", frame, caption)


def _one_row_each(explored: Explored, by: str, names: list[str]) -> pd.DataFrame:
    """The tests need independent rows: each patient's first, with their mean of ``by``."""
    rows = explored.frame[[by, *names]].dropna(subset=by)
    patients = pd.Series(explored.patients[rows.index], rows.index)
    if explored.is_number(by) and patients.duplicated().any():
        means = rows[by].groupby(patients).transform("mean")
        rows[by] = means.round(decimals_for(means.std()))  # as they end up in headings
    return rows[~patients.duplicated()]


def _at_horizon(follow_up: np.ndarray) -> pd.Series:
    """The last status would put those followed for a day with those followed for years."""
    time, cause = follow_up["time"], follow_up["cause"]
    is_free = np.where(cause == CENSORED, time >= 1, time > 1)
    states = pd.Categorical(np.where(is_free, -1, cause), list(_AT_HORIZON))
    return pd.Series(states.rename_categories(_AT_HORIZON))


def _variable(explored: Explored, line: Characteristic) -> str:
    label = explored.labels[line.variable]
    return f"{label}: {line.level}" if line.level else label


def _p_value(p: float) -> str:
    return "" if np.isnan(p) else p_text(p)


def _comparisons(lines: list[Characteristic], levels: list[str]) -> list[str]:
    compared = "the largest between two groups"
    if len(levels) == 2:
        compared = " minus ".join(map(quote, reversed(levels)))
    tests = {line.test for line in lines if line.test and not line.test.startswith("Fisher")}
    if any(line.test.startswith("Fisher") for line in lines):
        tests.add("†Fisher's")
    sentences = [
        f"SMD is the standardised difference, {compared}; beyond ±0.1 is usually taken as notable."
    ]
    if tests:
        named = " or ".join(sorted(tests))
        sentences.append(f"P is from the {named} test, and is not corrected for multiple testing.")
    return sentences


def _who_counts(explored: Explored, by: str, unit: str) -> list[str]:
    sentences = []
    if len(np.unique(explored.patients)) < len(explored.patients):
        grouped = ", in the group of their mean" if explored.is_number(by) else ""
        sentences.append(f"A {unit} with several rows counts once, with the first{grouped}.")
    if unknown := explored.frame[by].isna().sum():
        sentences.append(f"Not shown: {count(unknown, 'row')} whose group is blank.")
    return sentences
