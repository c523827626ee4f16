"""Runs side by side: what differs between them, and their paired differences."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from pydantic import TypeAdapter

from core.data import ReadOptions
from core.data.outcome import Measure, Outcome
from core.evaluation.estimate import UNKNOWN, Estimate, widened
from core.evaluation.luck import ALL_CHANCE
from core.messages.wording import count, listing
from core.storage.studies import RunRecord, settings_in
from core.views import draw
from core.views.blocks import Block, Chart, Listing, Text
from core.views.plotting import ACCENT, NEUTRAL
from core.views.setting_names import setting_name, setting_value

_OTHER_QUESTIONS = (
    "These runs differ in their event, follow-up or horizon. They answer different questions, so "
    "their figures cannot rank them."
)


def runs_tried(number: int) -> str:
    if number == 1:
        return "This is the only run that was tried in this study."
    return (
        f"{count(number, 'run')} were tried in this study. If this one was picked for its "
        "figures, they flatter it: the best of many owes some of its lead to chance."
    )


def runs_blocks(
    records: Sequence[RunRecord],
    shown: RunRecord,
    outcome: type[Outcome],
    models: Mapping[str, str] = {},
) -> list[Block]:
    """``models`` has their titles."""
    measures = {key: own for key, own in outcome.measures.items() if own.meaning}
    # A record keeps no probes, so what parts two runs is all taken for luck of training.
    is_crossed = outcome.counts_luck and not shown.specification["settings"].get("hold_out_where")
    inflation = ALL_CHANCE if is_crossed else 1
    rows = []
    for record in records:
        row: dict[str, object] = {
            "Run": record.name,
            "What differs": "; ".join(differences(record, shown, models)),
        }
        row |= {own.title: _score(record, key).cell(own.spec) for key, own in measures.items()}
        for measure in filter(shown.draws.__contains__, measures):
            difference = paired_difference(record, shown, measure, inflation)
            own = measures[measure]
            text = "not paired" if difference is None else difference.cell(own.difference_spec)
            row[f"{own.title}: difference from this run"] = "" if record.id == shown.id else text
        rows.append(row | ({"What differs": "(this run)"} if record.id == shown.id else {}))
    return [
        Chart("The runs side by side", _figure(records, shown, *next(iter(measures.items())))),
        Listing(
            "Runs",
            pd.DataFrame(rows),
            "Runs on the same patients, outcome and seed share their folds, so their differences "
            "are paired. A difference is clear only if its interval leaves out zero.",
        ),
        *([Text(_OTHER_QUESTIONS, "caution")] if len(set(map(_question, records))) > 1 else []),
        Text(runs_tried(len(records)), "aside"),
    ]


def _question(record: RunRecord) -> str:
    settings = settings_in(record.specification)
    asked = [settings[name] for name in ("time", "start", "horizon", "competing")]
    return repr([*asked, settings["outcome"], settings["event"]] if settings["time"] else None)


def _score(record: RunRecord, measure: str) -> Estimate:
    """A run of another kind of outcome may lack it."""
    return record.scores.get(measure, UNKNOWN)


def paired_difference(
    record: RunRecord, other: RunRecord, measure: str, inflation: float
) -> Estimate | None:
    if record.pairing != other.pairing:
        return None
    draws = np.array([record.draws[measure], other.draws[measure]], float)
    return Estimate.from_draws(widened(draws[0] - draws[1], inflation))


def differences(record: RunRecord, other: RunRecord, models: Mapping[str, str] = {}) -> list[str]:
    """What ``record`` has that ``other`` has not, in words."""
    found = []
    if added := [name for name in record.predictors if name not in other.predictors]:
        found.append(f"with {listing(added, most=4)}")
    if dropped := [name for name in other.predictors if name not in record.predictors]:
        found.append(f"without {listing(dropped, most=4)}")
    ours, theirs = settings_in(record.specification), settings_in(other.specification)
    found += [
        f"{setting_name(name)}: {setting_value(name, value, models if name == 'model' else {})}"
        for name, value in ours.items()
        if value != theirs.get(name, value) and not (name == "roles" and found)
    ]
    if _reading(record) != _reading(other):
        found.append("columns read another way")
    if record.patients != other.patients:
        found.append(f"n = {record.patients:,}")
    if record.file_name != other.file_name or (
        not found and record.table_sha256 != other.table_sha256
    ):
        found.append(f"other data, from {record.file_name}")
    return found


def _reading(record: RunRecord) -> ReadOptions:
    """With today's defaults for the options that an earlier release did not store."""
    return TypeAdapter(ReadOptions).validate_python(record.specification["reading"])


def _figure(
    records: Sequence[RunRecord], shown: RunRecord, measure: str, own: Measure
) -> go.Figure:
    colours = [ACCENT if record.id == shown.id else NEUTRAL for record in records]
    series = "", colours, [_score(record, measure) for record in records]
    names = [record.name for record in records]
    return draw.forest(names, [series], f"Held-out {own.title}, with its 95% interval")
