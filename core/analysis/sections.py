"""What a result says, on its page, in its report and in the command."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar, Generic

from typing_extensions import TypeVar

from core.analysis.analysis import Analysis
from core.analysis.findings import Findings
from core.views.blocks import Block, Tab, Text
from core.views.quality import models_compared, splitting, verdict_block

R = TypeVar("R", bound=Findings, default=Findings, covariant=True)


@dataclass(frozen=True)
class Sections(Generic[R]):
    """This much can be said of any result. Kinds of outcome, and then studies, say more."""

    result: R

    picture_title: ClassVar[str] = "Models"  # of the first tab
    limits: ClassVar[tuple[str, ...]] = (
        "The model shows what goes with the outcome in this table, not what causes it.",
    )
    model_holds: ClassVar[str] = (  # what a researcher should know before passing one on
        "A saved model holds what was learned, each variable's range and the held-out results, and "
        "no patient's row."
    )
    has_checklist: ClassVar[bool] = True  # TRIPOD+AI, which is for patients
    also_to_supply: ClassVar[Mapping[str, str]] = {}  # by the author, for these of its items

    def headline(self) -> list[Block]:
        """Its first text is the verdict."""
        return [verdict_block(self.result.held_out)]

    def picture(self) -> list[Block]:
        return self.comparison()

    def comparison(self) -> list[Block]:
        return models_compared(self.result.held_out)

    def tabs(self) -> list[Tab]:
        return []

    def methods(self) -> list[str]:
        return [f"Quality was measured by {splitting(self.result.held_out)}."]

    def prediction_source(self) -> str:
        """What to know of the model behind a form."""
        return ""


def so_far(analysis: Analysis) -> list[Block]:
    """For a page that shows the chosen model while the rest of the run goes on."""
    repeats = len(analysis.splits.folds)
    if len(analysis.held_out.folds) == repeats:
        return []
    text = f"So far, from the first of {repeats} repeats of the folds. The figures may move."
    return [Text(text, "aside")]
