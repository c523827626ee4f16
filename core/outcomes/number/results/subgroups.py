"""Results for a number in parts of the cohort: by a predictor, or by the levels held out."""

import pandas as pd

from core.analysis.subgroups import subgroup_choice, subgroups
from core.data import Cohort
from core.data.outcome import IN_UNIT
from core.evaluation.estimate import Estimate
from core.evaluation.held_out import BASE_RATE, MODEL, HeldOut
from core.execution.runner import Runner
from core.outcomes.number.results.agreement import Groups, coverage, estimates
from core.views import draw
from core.views.blocks import Block, Chart, Later, Listing, Row, Section
from core.views.plotting import ACCENT
from core.views.quality import levels_held_out, model_and_comparators, model_colour

_BIAS = "Estimated minus measured"


def subgroups_section(held_out: HeldOut, cohort: Cohort) -> Section:
    def build(name: str) -> list[Block]:
        def work(_: Runner) -> list[Block]:
            groups = subgroups(held_out, cohort, name)
            return _blocks(held_out, groups, f"by {cohort.label(name)}", "Subgroup")

        return [Later(held_out.memo, ("subgroups", name), work, list)]

    return Section("Subgroups", build, [subgroup_choice(cohort)])


def level_blocks(held_out: HeldOut) -> list[Block]:
    if not (levels := levels_held_out(held_out)):
        return []
    return _blocks(held_out, levels, f"with each {held_out.scheme.by} held out", "Held out")


def _blocks(held_out: HeldOut, groups: Groups, how: str, heading: str) -> list[Block]:
    parts = [held_out.among(rows) for rows in groups.values()]
    titles = model_and_comparators(held_out)
    errors = {key: [part.score(key, "mae") for part in parts] for key in titles}
    biases = [Estimate.from_draws(part.resamples.mean(estimates(part) - part.y)) for part in parts]
    error = held_out.outcome.measures["mae"].title
    table = pd.DataFrame({heading: name, **held_out.size_columns(groups[name])} for name in groups)
    for key, title in titles.items():
        cells = [own.cell(IN_UNIT) for own in errors[key]]
        table[error if key == MODEL else f"{error}, {title}"] = cells
    table[_BIAS] = [bias.cell(f"+{IN_UNIT}") for bias in biases]
    table["In the 90% interval"] = [coverage(held_out, own).cell(".0%") for own in groups.values()]
    table["Quantile loss minus the mean's"] = [
        part.difference(MODEL, BASE_RATE).cell(f"+{IN_UNIT}") for part in parts
    ]
    series = [(titles[key], model_colour(held_out, key), errors[key]) for key in titles]
    charts = [
        Chart(f"Error {how}", draw.forest(list(groups), series, error), "Lower is better."),
        Chart(
            f"Bias {how}",
            draw.forest(list(groups), [("", ACCENT, biases)], _BIAS, 0),
            "Ideally 0. Above it, the model's estimates are too high there.",
        ),
    ]
    caption = "With few patients in a row, even its intervals are unreliable."
    return [Row(charts), Listing(f"Results {how}", table, caption)]
