"""What the bone study says, on its page and in its report."""

from functools import partial

import numpy as np

from core.analysis.sections import Sections
from core.evaluation.held_out import BASE_RATE, MODEL
from core.messages.wording import count, listing, rounded
from core.scoring.model import SavedModel
from core.studies.bone import attachment_figures, figures, tables
from core.studies.bone.account import RECTANGLE_CAPTION, bone_account
from core.studies.bone.figures import MOST_ROWS
from core.studies.bone.held_out import Agreement
from core.studies.bone.model.methods import METHODS, PRESETS
from core.studies.bone.model.one_by_one import LIBRARIES, load_library
from core.studies.bone.model.spread import COVERAGE
from core.studies.bone.study import SELECTIONS, Result
from core.views import draw
from core.views.blocks import (
    Block,
    Chart,
    Choice,
    Hint,
    KeyFigure,
    KeyFigures,
    Listing,
    Section,
    Tab,
    Text,
)
from core.views.forms.form import FormText
from core.views.quality import in_a_sentence
from core.views.report.account import Account
from core.views.report.document import Passage

_PREDICTIONS = {
    "blend": "The estimate for a new material is the mean of three: that ensemble, a Matérn 5/2 "
    "Gaussian process with a length for each variable, and extremely randomised trees that may "
    "also split on a ridge regression's estimate. The last two were fitted to the materials' "
    "means. For all three, a blank in training took the value of a similar material.",
    "paper": "The estimate for a new material is the mean of that ensemble.",
}


class StudySections(Sections[Result]):
    picture_title = "Rectangles"
    limits = (
        "The spread of the estimates shows how much the models disagree, not where the next "
        "measurement will fall.",
        "The interval is meant to hold its share of measurements on average, for materials like "
        "those in the table, and not for each material.",
    )
    model_holds = (
        "A saved bone model holds its table of materials and measurements, from which it is fitted "
        "again."
    )
    has_checklist = False

    def picture(self) -> list[Block]:
        return rectangles(self.result)

    def comparison(self) -> list[Block]:
        return [
            Listing(
                "Quality of each model",
                tables.scores_table(self.result),
                "r² compares each material's measured mean with the mean of its held-out "
                "estimates. Divergence runs from 0 (the same distribution) to 0.693. Brackets are "
                "95% intervals from resampling materials.",
            ),
            Listing(
                "How many held-out measurements a 90% band held",
                tables.coverage_table(self.result),
                "The spread of the estimates is not where the next measurement will fall, so "
                "predictions use the calibrated interval.",
            ),
            Text(sd_verdict(self.result)),
        ]

    def headline(self) -> list[Block]:
        result = self.result
        held_out = result.held_out
        is_useful = held_out.difference(MODEL, BASE_RATE).is_below_zero
        verdict = Text(held_out.verdict(), "good" if is_useful else "bad")
        blocks: list[Block] = [verdict, _key_figures(result)]
        if result.settings.selection == "outer":
            blocks.append(
                Text(
                    "Methods were chosen by their held-out score, so these figures are optimistic.",
                    "caution",
                )
            )
        if not held_out.sd_against_pooling().is_below_zero:
            blocks.append(Text(sd_verdict(result), "caution"))
        return blocks

    def tabs(self) -> list[Tab]:
        result = self.result
        total = len(result.data)
        page = Choice(
            "Materials, by measured mean",
            range(0, total, MOST_ROWS),
            0,
            lambda at: f"{at + 1} to {min(at + MOST_ROWS, total)} of {total}",
        )
        return [
            Section("Quality", self.comparison),
            Section("Materials", partial(_materials, result), [page]),
            Section("Methods chosen", partial(_wins, result)),
            Section("Spectra and images", partial(_combinations, result)),
        ]

    def methods(self) -> list[str]:
        settings = self.result.settings
        tried = listing((METHODS[name].label for name in PRESETS[settings.preset]), most=13)
        departure = ", but not with its list of regression methods"
        if settings.preset == "paper":
            departure = ""
            versions = (
                f"{label} {load_library(name).__version__}" for name, label in LIBRARIES.items()
            )
            tried += f" (with {listing(versions)})"
        return [
            f"The ensemble followed the published method (Sakai et al., 2025){departure}. "
            f"Each of {settings.sub_datasets} sub-datasets drew one measurement for every material "
            f"and set of conditions. For each, the best of {tried} was kept "
            f"({in_a_sentence(SELECTIONS[settings.selection])}). Any missing value was filled by "
            "iterative Gaussian mixture regression. The Jensen–Shannon divergence compares normal "
            "distributions fitted to a material's measurements and to its estimates.",
            _PREDICTIONS[settings.predictor],
            "The SD between replicates was predicted by a penalised gamma regression, shrunk "
            "toward the pooled SD. The 90% interval for a new measurement is cross-conformal: "
            "quantiles of inner held-out residuals, each divided by its material's predicted "
            "spread, and cut at the outcome's bounds. It widens by as much as a material's blanks "
            "move the estimates.",
        ]

    def design(self) -> str:
        return (
            f"Regression models were fitted to {self.result.settings.sub_datasets} resampled "
            "sub-datasets, and tested by double cross-validation, split by material."
        )

    def account(self) -> Account:
        result = self.result
        analysis = [
            Passage("Model development", self.methods()),
            Passage("Evaluation", result.held_out.methods()),
        ]
        blocks = [*self.comparison(), *self.picture(), *_wins(result), *_combinations(result)]
        return bone_account(result, analysis, blocks, sd_verdict(result))


def _key_figures(result: Result) -> KeyFigures:
    held_out, data = result.held_out, result.data
    error, error_of_mean = (
        np.abs(data.means - held_out.agreements[key].means).mean() for key in (MODEL, BASE_RATE)
    )
    width = np.median(held_out.interval[1] - held_out.interval[0])
    return KeyFigures(
        [
            KeyFigure(
                "Materials",
                f"{len(np.unique(data.material)):,}",
                f"They have {count(len(data.values), 'measurement')}.",
            ),
            KeyFigure(
                "Mean error",
                rounded(error, 3),
                f"In a held-out material's mean {result.cohort.label(result.cohort.y.name)}. "
                f"Always answering the mean is off by {rounded(error_of_mean, 3)}.",
            ),
            KeyFigure(
                f"Width of the {COVERAGE:.0%} interval",
                rounded(width, 3),
                "For one new measurement, at the median.",
            ),
        ]
    )


def sd_verdict(result: Result) -> str:
    if not result.data.replicates_differ:
        return (
            "No material has two different measurements, so nothing can be said about which are "
            "stable."
        )
    if result.held_out.sd_against_pooling().is_below_zero:
        return "The predicted SDs fit held-out replicates better than one pooled SD does."
    return (
        "The predicted SDs are not shown to be better than one pooled SD: the table does not show "
        "which materials are stable."
    )


def rectangles(result: Result, selected: int | None = None) -> list[Block]:
    cohort, held_out = result.cohort, result.held_out
    outcome = cohort.label(cohort.y.name)
    limits = figures.common_range([held_out.paper, held_out.model])

    def chart(title: str, agreement: Agreement, height: str) -> Chart:
        figure = figures.rectangle_figure(agreement, limits, cohort.names, selected, outcome)
        figures_of = f"r² {agreement.r2.value:.2f}; mean divergence {agreement.js:.3f}, ideally 0."
        return Chart(title, figure, f"Height: ±1 SD {height}. {figures_of}")

    return [
        Text(RECTANGLE_CAPTION, "aside"),
        chart("The paper's rectangles", held_out.paper, "of the sub-datasets' estimates"),
        chart("Bedside's rectangles", held_out.model, "predicted between animals"),
    ]


def _materials(result: Result, start: int) -> list[Block]:
    rows = np.argsort(-result.data.means, kind="stable")[start : start + MOST_ROWS].tolist()
    which = (
        f"Materials {start + 1} to {start + len(rows)} of {len(result.data)}, highest measured "
        "mean first."
    )
    blocks: list[Block] = [
        Chart("Measured and estimated values", figures.values_figure(result, rows), which)
    ]
    if result.data.counts.max() > 1:
        names, divergences = (
            [result.cohort.names[row] for row in rows],
            result.held_out.paper.divergences[rows],
        )
        blocks.append(
            Chart(
                "Divergence of each of the paper's rectangles",
                draw.bar_chart(
                    names, divergences, "Divergence (0 is a perfect match)", range=[0, 0.7]
                ),
            )
        )
    return [*blocks, Listing("Every material", tables.materials_table(result))]


def _wins(result: Result) -> list[Block]:
    wins = dict(sorted(result.wins.items(), key=lambda item: -item[1]))
    shares = np.array(list(wins.values())) / sum(wins.values())
    figure = draw.bar_chart(list(wins), shares, "Share of the choices", tickformat=".0%")
    return [Chart("How often each method won", figure, "Over all outer folds and sub-datasets.")]


def _combinations(result: Result) -> list[Block]:
    if not result.combinations:
        return [
            Hint(
                "No spectra or images were given. Add them under Data to compare what each is "
                "worth."
            )
        ]
    return [
        Listing(
            "The base variables with each combination of spectra and images",
            tables.combinations_table(result.combinations),
            "The paper's methods A to H, by its ensemble with the "
            f"{result.settings.comparison_preset.title()} preset. Where the intervals overlap "
            "widely, the order is chance.",
        ),
        Chart("Rectangles of each combination", figures.combinations_figure(result)),
        Listing(
            "Files and their materials", attachment_figures.matches_table(result.cohort.attachments)
        ),
    ]


def form_text(model: SavedModel) -> FormText:
    return FormText(
        warning="The interval is for one new measurement.",
        limits=("It knows only materials like those that it was trained on.",),
        subject="material",
    )
