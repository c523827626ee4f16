"""What the atherosclerosis study says, on its page and in its report."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from core.analysis.importance import importance_listing
from core.learners.neural.classifiers import depth_label
from core.outcomes.classes.results.variables import effect_chart, influence_row
from core.outcomes.classes.sections import ClassSections
from core.scoring.model import SavedModel
from core.studies.atherosclerosis.depths import DepthComparison
from core.studies.atherosclerosis.study import WITHOUT_ULTRASOUND, Result
from core.views import draw
from core.views.blocks import Block, Chart, Choice, Group, Listing, Row, Section, Tab, Text
from core.views.forms.form import FormText
from core.views.plotting import class_colour
from core.views.quality import scores_table
from core.views.report.account import Account
from core.views.report.document import Passage, ToWrite
from core.views.report.prose import with_interval

_CITE = ToWrite(
    "cite that study, with its journal and year: 汪奇, 刘尚全. "
    "2型糖尿病患者亚临床动脉粥样硬化的多层人工神经网络分类预测模型的构建."
)


class StudySections(ClassSections[Result]):
    picture_title = "What matters"
    limits = (
        "Importance and effect curves describe the model, not causes. Variables that go together "
        "share their importance.",
    )

    def headline(self) -> list[Block]:
        return [*super().headline(), *self._without_ultrasound()]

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

    def account(self) -> Account:
        account, depths = super().account(), self.result.depths
        source = (
            "As in the study of inpatients with type 2 diabetes by Wang and Liu, neural networks "
            f"of {len(depths.curves)} depths were also compared on one split, with "
            f"{depths.training_rows:,} rows for training and {len(depths.test.y):,} for testing."
        )
        auc = with_interval(depths.test.score(str(depths.chosen), "auc"), ".3f")
        found = (
            f"The depth chosen on the validation rows ({depth_label(depths.chosen).lower()}) had "
            f"an AUC of {auc} on the test rows."
        )
        without = [block.text for block in self._without_ultrasound()]
        return replace(
            account,
            analysis=[
                *account.analysis,
                Passage("The published method", [source, _CITE]),
            ],
            findings=[*account.findings, Passage("Further analyses", [found, *without])],
        )

    def _without_ultrasound(self) -> list[Text]:
        held_out = self.result.held_out
        if WITHOUT_ULTRASOUND not in held_out.labels:
            return []
        auc = held_out.score(WITHOUT_ULTRASOUND, "auc")
        without = "Without fatty liver, which is usually found by ultrasound"
        return [Text(f"{without}, the AUC is {auc:.2f}.")]


def depth_blocks(depths: DepthComparison) -> list[Block]:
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
        _learning_curves(depths),
        Listing("Each depth on the test rows", _depths_table(depths), caption),
    ]


def _learning_curves(depths: DepthComparison) -> Chart:
    traces = []
    for depth, (training, validation) in depths.curves.items():
        epochs, name = np.arange(1, len(training) + 1), depth_label(depth)
        line = partial(
            draw.line, epochs, name=name, colour=class_colour(depth), hover="epoch %{x}: %{y:.3f}"
        )
        dotted = line(training, legendgroup=name, showlegend=False, line_dash="dot", line_width=1)
        traces += [dotted, line(validation, legendgroup=name, line_width=2)]
    return Chart(
        "Learning curves by depth",
        draw.figure(traces, draw.axis("Epoch"), draw.axis("Log-loss")),
        "Solid: validation rows. Dotted: training rows. Each network is kept at its lowest "
        "validation loss.",
    )


def _depths_table(depths: DepthComparison) -> pd.DataFrame:
    table = scores_table(depths.test)
    validation = [losses for _, losses in depths.curves.values()]
    table.insert(1, "Stopped at epoch", pd.Series(str(own.argmin() + 1) for own in validation))
    table.insert(2, "Validation log-loss", pd.Series(f"{own.min():.3f}" for own in validation))
    return table.rename(
        columns={"Log-loss": "Test log-loss", "Accuracy": "Test accuracy", "AUC": "Test AUC"}
    )


def _effects(result: Result, name: str) -> list[Block]:
    found, cohort = result.influence, result.cohort
    return [
        Row(
            [
                effect_chart(found, cohort, result.event, name),
                importance_listing(found.importance, cohort),
            ]
        )
    ]


def form_text(model: SavedModel) -> FormText:
    return FormText(
        warning="A low risk does not rule the condition out.",
        limits=("Referral follows local protocol.",),
    )
