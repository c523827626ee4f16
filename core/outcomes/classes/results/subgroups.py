"""Held-out results in parts of the cohort: by a predictor, or by the levels held out in turn."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from core.analysis.subgroups import subgroups
from core.data import Cohort
from core.evaluation.estimate import Estimate
from core.evaluation.held_out import BASE_RATE, MODEL, HeldOut
from core.messages.wording import listing, quote
from core.outcomes.classes.measures.validation import Validation
from core.outcomes.classes.naming import class_name, words_for
from core.views import draw
from core.views.blocks import Block, Chart, Listing, Row, Text
from core.views.plotting import ACCENT
from core.views.quality import levels_held_out, model_and_comparators, model_colour

_RATIO = "Observed over expected"


def subgroup_blocks(validation: Validation, cohort: Cohort, name: str) -> list[Block]:
    held_out, heading = validation.held_out, cohort.label(name)
    words = words_for(cohort.outcome)
    groups = subgroups(held_out, cohort, name)
    found = [validation.subgroup(rows) for rows in groups.values()]
    table = pd.DataFrame(
        {
            "Subgroup": title,
            **held_out.size_columns(rows),
            f"Patients {words.in_the_class}": held_out.patients(rows & validation.events),
            "AUC": own.auc.cell(".2f"),
            _RATIO: own.observed_over_expected.cell(".2f"),
            _excess_title(held_out): own.excess_loss.cell("+.3f"),
        }
        for (title, rows), own in zip(groups.items(), found, strict=True)
    )
    aucs = draw.forest(list(groups), [("", ACCENT, [own.auc for own in found])], "AUC", 0.5)
    ratios = [own.observed_over_expected for own in found]
    caption = (
        f"For {class_name(cohort, validation.event)}. With few patients {words.in_the_class}, "
        "even the intervals are unreliable."
    )
    return [
        *not_judged(held_out, heading, groups),
        Row([Chart(f"AUC by {heading}", aucs), _ratio_chart(list(groups), ratios, heading)]),
        Listing(f"Results by {heading}", table, caption),
    ]


def level_blocks(held_out: HeldOut, cohort: Cohort) -> list[Block]:
    """A forest plot of the levels that were held out in turn."""
    by, parts = held_out.scheme.by, [*held_out.by_level().values(), held_out]
    levels = levels_held_out(held_out)
    names = [*levels, "Overall"]
    titles = model_and_comparators(held_out)
    aucs = {key: [part.score(key, "auc") for part in parts] for key in titles}
    series = [(titles[key], model_colour(held_out, key), aucs[key]) for key in titles]
    charts = [
        Chart(
            f"AUC with each {by} held out",
            draw.forest(names, series, "AUC", 0.5),
            "Each is tested by a model that learned only from the others. Overall is their mean. "
            f"Its interval resamples patients, so a new {quote(by)} may fall outside it.",
        )
    ]
    everyone = np.ones(len(held_out.y), bool)
    table = pd.DataFrame(map(held_out.size_columns, [*levels.values(), everyone]))
    table.insert(0, "Held out", names)
    for key, title in titles.items():
        table["AUC" if key == MODEL else f"AUC, {title}"] = [auc.cell(".2f") for auc in aucs[key]]
    if (event := cohort.outcome.event_class) is not None:
        ratios = [Validation.of(part, event).observed_over_expected for part in parts]
        charts.append(_ratio_chart(names, ratios, by))
        charts[1].figure.update_layout(height=charts[0].figure.layout.height)
        table.insert(2, "With the event", [part.patients(part.y == event) for part in parts])
        table[_RATIO] = [ratio.cell(".2f") for ratio in ratios]
    table[_excess_title(held_out)] = [
        part.difference(MODEL, BASE_RATE).cell("+.3f") for part in parts
    ]
    return [Row(charts), Listing(f"Results with each {by} held out", table)]


def not_judged(held_out: HeldOut, by: str, groups: Mapping[str, np.ndarray]) -> list[Text]:
    """Names the groups that have no figures, with the reason."""
    whys = {
        name: why
        for name, rows in groups.items()
        if (why := held_out.outcome.why_not_judged(held_out.targets[rows]))
    }
    return [
        Text(
            f"The model cannot be judged where {quote(by)} is "
            f"{listing((quote(name) for name in whys if whys[name] == why), most=30)}, as {why}.",
            "caution",
        )
        for why in dict.fromkeys(whys.values())
    ]


def _excess_title(held_out: HeldOut) -> str:
    if held_out.scheme.is_against_training:
        return "Log-loss minus the training base rate's"
    return f"Log-loss minus {words_for(held_out.outcome).base_rate}'s"


def _ratio_chart(names: list[str], ratios: list[Estimate], heading: str) -> Chart:
    return Chart(
        f"Calibration by {heading}",
        draw.forest(names, [("", ACCENT, ratios)], f"{_RATIO} events", 1),
        "Ideally 1. Above it, the model underrates the risk there.",
    )
