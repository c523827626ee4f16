"""What a study of a number says, on its page and in its report."""

from functools import partial
from typing import ClassVar

from core.analysis.sections import AnalysisSections, Sections
from core.analysis.subgroups import subgroups
from core.messages.wording import quote
from core.outcomes.number.analysis import Regression
from core.outcomes.number.results import agreement
from core.outcomes.number.results.account import MEASURES, number_account
from core.outcomes.number.results.sample_size import sample_size
from core.outcomes.number.results.subgroups import level_blocks, subgroups_section
from core.outcomes.number.results.variables import variables_section
from core.views.blocks import Block, Choice, Group, Row, Section, Tab
from core.views.quality import interval_methods, levels_held_out, models_compared
from core.views.report.account import Account, titled
from core.views.report.document import Passage
from core.views.verdict import yardstick_methods

_BY_BAND, _BY_PATIENT, _BY_LEVEL = range(3)  # any other choice is a predictor's name


class NumberSections(AnalysisSections[Regression]):
    picture_title = "Agreement"
    readable = ("linear", "additive")
    what_comes = "This estimate comes"
    limits = (
        *Sections.limits,
        "The 90% interval is meant to hold on average, among patients like the table's. One "
        "measurement in ten then falls outside it, and more may in a group that the table has few "
        "of.",
        "Estimates lie nearer the mean than measurements do, so they understate extreme values.",
        "Every value is taken as measured in full. One that was cut short, such as a stay ended by "
        "death or a result at the limit of an assay, biases the estimates.",
    )
    also_to_supply: ClassVar = {
        "8": "How it was measured, and how precisely",
        "13": "Nothing: a number has no classes",
    }

    def picture_choices(self) -> list[Choice]:
        held_out, cohort = self.result.held_out, self.result.cohort
        options: dict[int | str, str] = {_BY_BAND: agreement.each_band(held_out)}
        if held_out.patients() < len(held_out.y):
            options[_BY_PATIENT] = "patient"
        if held_out.scheme.levels:
            options[_BY_LEVEL] = f"level of {held_out.scheme.by}"
        options |= {
            name: f"level of {cohort.label(name)}" for name in cohort.X.select_dtypes("category")
        }
        return [Choice("One rectangle for each", list(options), _BY_BAND, options.__getitem__)]

    def picture(self, by: int | str = _BY_BAND) -> list[Block]:
        held_out = self.result.held_out
        rectangles, *table = self._rectangles(by)
        checks = [agreement.coverage_chart(held_out), agreement.bland_altman_chart(held_out)]
        return [rectangles, Row(checks), *table]

    def comparison(self) -> list[Block]:
        held_out = self.result.held_out
        return [*level_blocks(held_out), *models_compared(held_out, self.given_up())]

    def tabs(self) -> list[Tab]:
        held_out, cohort = self.result.held_out, self.result.cohort
        return [
            Section("Models", self.comparison),
            Group("Quality", [subgroups_section(held_out, cohort), self.sample_size()]),
            variables_section(held_out, self.result.learner.model_, cohort),
            *self.model_tab(),
        ]

    def sample_size(self) -> Section:
        return Section(
            "Sample size", partial(sample_size, self.result.held_out, self.result.cohort)
        )

    def what_mattered(self) -> list[Block]:
        result = self.result
        variables = variables_section(result.held_out, result.learner.model_, result.cohort)
        return titled(variables.at_defaults(), "Which variables matter")

    def account(self) -> Account:
        held_out = self.result.held_out
        quality = [
            interval_methods(held_out),
            MEASURES,
            yardstick_methods(
                "the training patients' mean and quantiles,",
                "a ridge regression with the quantiles of its errors",
                "quantile loss",
                "patients",
                "squared error",
            ),
            "The final model was fitted to all rows.",
        ]
        if held_out.comparators:
            quality.append(
                "A comparator was not a predictor, and was compared with the model on the patients "
                "who have it. An estimate was judged as stated, with quantiles from its errors in "
                "each training fold. There, a score (and an estimate too, where it is called "
                "rescaled) was mapped to the outcome by a smooth curve."
            )
        analysis = [
            self.development(),
            Passage("Evaluation", [" ".join(quality)]),
        ]
        return number_account(held_out, self.result.cohort, analysis, [self.model_passage()])

    def _rectangles(self, by: int | str) -> list[Block]:
        held_out, cohort = self.result.held_out, self.result.cohort
        if isinstance(by, str):
            each = f"level of {quote(cohort.label(by))}"
            return agreement.rectangles_by(held_out, subgroups(held_out, cohort, by), each)
        if by == _BY_LEVEL:
            each = f"level of {quote(held_out.scheme.by)}"
            return agreement.rectangles_by(held_out, levels_held_out(held_out), each)
        if by == _BY_PATIENT:
            return agreement.rectangles_by_patient(held_out)
        return agreement.rectangles_by_band(held_out)
