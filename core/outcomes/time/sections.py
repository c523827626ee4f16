"""What a study of the time to an event says, on its page and in its report."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import ClassVar

from core.analysis.sections import Sections
from core.learners.survival.cox import ReportedCox
from core.outcomes.classes.results.account import class_account
from core.outcomes.classes.sections import ClassSections
from core.outcomes.time.analysis import TimeAnalysis
from core.outcomes.time.results.account import proportional_hazards, with_follow_up
from core.outcomes.time.results.methods import LIMITS, UNCHECKED_HAZARDS, quality_methods
from core.outcomes.time.results.sample_size import sample_size
from core.views.blocks import Block, Section, Text
from core.views.quality import models_compared
from core.views.report.account import Account
from core.views.report.document import Passage


class TimeSections(ClassSections[TimeAnalysis]):
    readable = ("cox", "additive")
    what_comes = "This risk comes"
    limits = (*Sections.limits, *LIMITS)
    also_to_supply: ClassVar = {
        "5–6": "When follow-up closed",
        "8": "What starts the clock, and why this horizon",
        "20": "Why patients were censored, and how many of them were lost",
    }

    def quality(self, notes: Sequence[Text]) -> list[Block]:
        return models_compared(self.result.held_out, notes)

    def sample_size(self) -> Section:
        return Section(
            "Sample size", partial(sample_size, self.result.held_out, self.result.cohort)
        )

    def account(self) -> Account:
        held_out, cohort, learner = self.result.held_out, self.result.cohort, self.result.learner
        model, limits = self.model_passage(), [UNCHECKED_HAZARDS]
        if isinstance(learner, ReportedCox):
            found, limits = proportional_hazards(learner.proportional_hazards(), cohort)
            model = replace(model, paragraphs=[*model.paragraphs, found])
        analysis = [self.development(), Passage("Evaluation", [quality_methods(held_out)])]
        account = with_follow_up(class_account(held_out, cohort, analysis, [model]), cohort)
        return replace(account, limits=[*account.limits, *limits])
