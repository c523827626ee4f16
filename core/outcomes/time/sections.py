"""What a study of the time to an event says, on its page and in its report."""

from collections.abc import Sequence

from core.outcomes.classes.sections import ClassSections
from core.outcomes.time.analysis import TimeAnalysis
from core.views.blocks import Block, Section, Text
from core.views.quality import models_compared


class TimeSections(ClassSections[TimeAnalysis]):
    def comparison(self, notes: Sequence[Text] = ()) -> list[Block]:
        return models_compared(self.result.held_out, notes)

    def model_sections(self) -> list[Section]:
        return []
