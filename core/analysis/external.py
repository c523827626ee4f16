"""What an external validation says, on a page and in its report."""

from dataclasses import dataclass
from datetime import date
from typing import ClassVar, Generic

from typing_extensions import TypeVar

from core.evaluation.estimate import Estimate, summarise
from core.evaluation.held_out import BASE_RATE, MODEL
from core.execution.runner import Runner
from core.messages.wording import count, quote
from core.scoring.external import External
from core.scoring.model import SavedModel
from core.scoring.score import Scores
from core.views.blocks import Block, KeyFigures, Tab, Text, reported
from core.views.report.document import Bullets, Document, Part

_TRAINING_TABLE = (
    "This looks like the table that the model learned from, so it is no test of the model: the "
    "figures below flatter it."
)
_FAIR_ONLY_IF = "This is a fair test only if none of these patients was in the training table."
M = TypeVar("M", bound=SavedModel, default=SavedModel, covariant=True)


@dataclass(frozen=True)
class ExternalSections(Generic[M]):
    """A kind of outcome whose models can be validated fills in the methods that are left open."""

    external: External[M]

    limits: ClassVar[tuple[str, ...]] = (
        "The figures hold for patients like this file's, whose values were recorded as they were "
        "here.",
        "Bedside is a research tool, not a certified medical device.",
    )

    def figures(self) -> list[Text | KeyFigures]:
        """The verdict, and the figures that go with it."""
        raise NotImplementedError

    def estimates(self) -> dict[str, Estimate]:
        """For ``predict --json``."""
        return self.external.held_out.scores()[MODEL]

    def tabs(self) -> list[Tab]:
        raise NotImplementedError

    def methods(self) -> str:
        raise NotImplementedError

    def trained_on(self) -> str:
        raise NotImplementedError

    def why_not_recalibrate(self) -> str:
        raise NotImplementedError

    def recalibrate(self, runner: Runner) -> tuple[SavedModel, list[Block]]:
        """A new model for these patients, and how much it gains."""
        raise NotImplementedError

    def headline(self) -> list[Block]:
        external = self.external
        if external.doubt:
            return [Text(str(external.doubt), "bad")]
        verdict, *rest = self.figures()
        if external.is_training_table:
            return [Text(_TRAINING_TABLE, "bad"), *rest]
        if external.overlap:
            vouched = (
                "These patients were declared to be new. The file had seemed to overlap with those "
                f"that the model learned from, since {external.overlap}."
            )
            return [verdict, *rest, Text(vouched, "caution")]
        return [verdict, *rest, Text(_FAIR_ONLY_IF, "aside")]

    def summary(self) -> dict[str, object]:
        external = self.external
        return summarise({MODEL: self.estimates()})[MODEL] | {
            "rows": len(external.cohort.y),
            "patients": external.held_out.patients(),
            "beats_base_rate": external.held_out.beats(MODEL, BASE_RATE),
            "is_training_table": external.is_training_table,
        }

    def report(self, scores: Scores, file_name: str) -> Document:
        """It holds no row of the file, and quotes no cell."""
        external = self.external
        if external.doubt:
            raise external.doubt
        model, cohort = external.model, external.cohort
        made = (
            f"{quote(model.name, longest=120)} ({model.id}) was made on {model.created:%d %B %Y}, "
            f"with Bedside {model.bedside}. {self.trained_on()}"
        )
        flow = (
            f"Of the {count(cohort.rows_read, 'row')} read, {scores.scored:,} were scored. The "
            f"{len(cohort.y):,} of those with a known outcome were analysed."
        )
        return Document(
            title=f"External validation of {model.name}",
            subtitle=f"Bedside report on {file_name}, {date.today():%d %B %Y}",
            simulated=external.is_simulated,
            headline=self.headline(),
            parts=[
                Part("The model", [Text(made)]),
                Part("Data", [Text(flow), Bullets(scores.travelling_notes)]),
                Part("Methods", [Text(self.methods())]),
                *(Part(section.title, section.at_defaults()) for section in reported(self.tabs())),
                Part("Limits", [Bullets(self.limits)]),
            ],
        )
