"""What the atherosclerosis study says, on its page and in its report."""

from functools import partial

from core.learners.neural.classifiers import depth_label
from core.outcomes.classes import sections as shared
from core.outcomes.classes.results.variables import effect_chart, importance_listing, influence_row
from core.outcomes.classes.sections import methods as methods
from core.outcomes.classes.sections import prediction_source as prediction_source
from core.studies.atherosclerosis import figures
from core.studies.atherosclerosis.depths import DepthComparison
from core.studies.atherosclerosis.study import WITHOUT_ULTRASOUND, Result
from core.views.blocks import (
    Block,
    Chart,
    Choice,
    Group,
    Listing,
    Row,
    Section,
    Tab,
    Text,
)

PICTURE = "What matters"
LIMITS = (
    "Importance and effect curves describe the model, not causes. Variables that go together "
    "share their importance.",
)


def headline(result: Result) -> list[Block]:
    blocks, held_out = shared.headline(result), result.held_out
    if WITHOUT_ULTRASOUND in held_out.labels:
        auc = held_out.score(WITHOUT_ULTRASOUND, "auc")
        blocks.append(
            Text(
                f"Without fatty liver, which is usually found by ultrasound, the AUC is {auc:.2f}."
            )
        )
    return blocks


def picture(result: Result) -> list[Block]:
    return [influence_row(result.influence, result.cohort, result.event)]


def sections(result: Result) -> list[Tab]:
    names = list(result.influence.importance)
    variable = Choice("Variable", names, names[min(1, len(names) - 1)], result.cohort.label)
    effects = Section("Effects", partial(_effects, result), [variable])
    return [
        *shared.tabs(result),
        Group("The model", [*shared.model_sections(result), effects]),
        Section("The paper's method", partial(depth_blocks, result.depths)),
    ]


def depth_blocks(depths: DepthComparison) -> list[Block]:
    chart = Chart(
        "Learning curves by depth",
        figures.curves_figure(depths.curves),
        "Solid: validation rows. Dotted: training rows. Each network is kept at its lowest "
        "validation loss.",
    )
    text = (
        f"Chosen on the validation rows: {depth_label(depths.chosen).lower()}. Read off the "
        "test accuracy, as the paper does and which flatters the winner: "
        f"{depth_label(depths.best_on_test).lower()}."
    )
    caption = (
        f"One split in the paper's proportion: {depths.training_rows:,} rows for training, a "
        f"fifth of them for validation, and {len(depths.test.y):,} for testing. Brackets are "
        "95% intervals."
    )
    return [
        Text(text),
        chart,
        Listing("Each depth on the test rows", figures.depths_table(depths), caption),
    ]


def _effects(result: Result, name: str) -> list[Block]:
    found, cohort = result.influence, result.cohort
    return [
        Row([effect_chart(found, cohort, result.event, name), importance_listing(found, cohort)])
    ]
