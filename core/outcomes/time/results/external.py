"""What the external validation of a time to an event says, on a page and in its report."""

from core.outcomes.classes.results.external import ClassExternalSections
from core.outcomes.time.outcome import TimeToEvent
from core.outcomes.time.results.headline import headline_blocks
from core.outcomes.time.results.methods import CENSORING_LIMIT, outcome_methods, quality_methods
from core.views.blocks import Block, KeyFigures, Text
from core.views.quality import models_compared


class TimeExternalSections(ClassExternalSections):
    limits = (CENSORING_LIMIT, *ClassExternalSections.limits)

    def as_if_held_out(self) -> list[Text | KeyFigures]:
        return headline_blocks(self.external.held_out)

    def against_base_rate(self) -> list[Block]:
        return models_compared(self.external.held_out, ())

    def methods(self) -> str:
        held_out = self.external.held_out
        assert isinstance(held_out.outcome, TimeToEvent)
        return f"{outcome_methods(held_out.outcome, held_out.targets)} {quality_methods(held_out)}"
