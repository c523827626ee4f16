"""What a study of the time to an event says, on its page and in its report."""

from collections.abc import Sequence
from functools import partial
from typing import ClassVar

from core.analysis.sections import Sections
from core.evaluation.held_out import MODEL
from core.outcomes.classes.sections import ClassSections
from core.outcomes.time.analysis import TimeAnalysis
from core.outcomes.time.outcome import TimeToEvent
from core.outcomes.time.results.methods import LIMITS, outcome_methods, quality_methods
from core.outcomes.time.results.sample_size import sample_size
from core.views.blocks import Block, Section, Text
from core.views.quality import models_compared


class TimeSections(ClassSections[TimeAnalysis]):
    readable = ("cox", "additive")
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

    def methods(self) -> list[str]:
        held_out, cohort = self.result.held_out, self.result.cohort
        assert isinstance(cohort.outcome, TimeToEvent)
        return [
            outcome_methods(cohort.outcome, cohort.outcome.targets(cohort.response)),
            f"The model that gives risks is: {held_out.labels[MODEL]}.",
            *self.learning_methods(),
            quality_methods(held_out),
        ]

    def prediction_source(self) -> str:
        label = self.result.held_out.labels[MODEL]
        return f"This risk comes from the model “{label}”, fitted to all rows."
