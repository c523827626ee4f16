"""What the atherosclerosis study says, on its page and in its report."""

from functools import partial

from core.learners.neural.classifiers import depth_label
from core.outcomes.classes.results.variables import effect_chart, importance_listing, influence_row
from core.outcomes.classes.sections import ClassSections
from core.scoring.model import SavedModel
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
from core.views.forms.form import FormText


class StudySections(ClassSections[Result]):
    picture_title = "What matters"
    limits = (
        "Importance and effect curves describe the model, not causes. Variables that go together "
        "share their importance.",
    )

    def headline(self) -> list[Block]:
        blocks, held_out = super().headline(), self.result.held_out
        if WITHOUT_ULTRASOUND in held_out.labels:
            auc = held_out.score(WITHOUT_ULTRASOUND, "auc")
            blocks.append(
                Text(
                    "Without fatty liver, which is usually found by ultrasound, the AUC is "
                    f"{auc:.2f}."
                )
            )
        return blocks

    def picture(self) -> list[Block]:
        return [influence_row(self.result.influence, self.result.cohort, self.result.event)]

    def tabs(self) -> list[Tab]:
        result = self.result
        names = list(result.influence.importance)
        variable = Choice("Variable", names, names[min(1, len(names) - 1)], result.cohort.label)
        effects = Section("Effects", partial(_effects, result), [variable])
        return [
            *self.quality_tabs(),
            Group("The model", [*self.model_sections(), effects]),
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


def form_text(model: SavedModel) -> FormText:
    return FormText(
        warning="A low risk does not rule the condition out.",
        limits=("Referral follows local protocol.",),
    )
