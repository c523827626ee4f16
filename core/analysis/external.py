"""What an external validation says, on a page and in its report."""

from dataclasses import dataclass
from datetime import date
from hashlib import sha256
from typing import ClassVar, Generic

import numpy as np
from typing_extensions import TypeVar

from core.data.rare import FEWEST_ALIKE
from core.evaluation.estimate import Estimate, summarise
from core.evaluation.held_out import BASE_RATE, MODEL, HeldOut
from core.execution.runner import Runner
from core.messages.errors import InputError
from core.messages.wording import count
from core.scoring.external import BEFORE, External
from core.scoring.model import SavedModel
from core.storage.validations import Figure, Tested
from core.views.blocks import Block, KeyFigures, Listing, Tab, Text
from core.views.quality import differences_table, scores_table, splitting, with_shortfall
from core.views.report.account import Account

_TRAINING_TABLE = (
    "This looks like the table that the model learned from, so it is not a test of the model: the "
    "figures below flatter it."
)
_FAIR_ONLY_IF = "This is a fair test only if none of these patients was in the training table."
_FAIR_ONLY_IF_NEW_TO_AUTHORS = (
    "This is a fair test only if the model's authors had none of these patients."
)
_SLOPE_OFF = 1.5  # times
M = TypeVar("M", bound=SavedModel, default=SavedModel, covariant=True)


@dataclass(frozen=True)
class ExternalSections(Generic[M]):
    """A kind of outcome whose models can be validated fills in the methods that are left open."""

    external: External[M]

    usual_name: ClassVar[str] = "base rate"
    limits: ClassVar[tuple[str, ...]] = (
        "The figures hold for patients like this file's, whose values were recorded as they were "
        "here.",
        "Bedside is a research tool, not a certified medical device.",
    )

    def as_if_held_out(self) -> list[Text | KeyFigures]:
        """The verdict, and the figures that go with it."""
        raise NotImplementedError

    def usual_among(self, targets: np.ndarray) -> np.ndarray:
        """The prediction that knows these outcomes, and nothing of a patient."""
        raise NotImplementedError

    def estimates(self) -> dict[str, Estimate]:
        """For ``predict --json``."""
        return self.external.held_out.scores()[MODEL]

    def tabs(self) -> list[Tab]:
        raise NotImplementedError

    def methods(self) -> str:
        raise NotImplementedError

    def account(self) -> Account:
        raise NotImplementedError

    def size_verdict(self) -> Text:
        """A caution, if the sample is too small."""
        patients = count(self.external.held_out.patients(), "patient")
        return Text(f"All {patients} who could be scored and had the outcome recorded were used.")

    def why_not_recalibrate(self) -> str:
        raise NotImplementedError

    def recalibrate(self, runner: Runner) -> tuple[SavedModel, list[Block]]:
        """A new model for these patients, and how much it gains."""
        raise NotImplementedError

    def miscalibration(self) -> str:
        """How the predictions are clearly and materially off, if they are."""
        return ""

    def main_figures(self) -> list[Figure]:
        """For the record of this validation."""
        raise NotImplementedError

    def events(self) -> dict[str, int]:
        """The patients with each outcome that is counted, by its name."""
        return {}

    def why_not_record(self) -> str:
        external = self.external
        if external.is_simulated:
            return "A validation on simulated data cannot be recorded."
        if external.is_training_table:
            return (
                "The table that the model learned from cannot test it, so nothing can be recorded."
            )
        if external.held_out.patients() < FEWEST_ALIKE:
            return f"A record needs {FEWEST_ALIKE} patients, or it could give one away."
        return str(external.doubt or "")

    @property
    def fingerprint(self) -> str:
        """Alike for the same patients under other column names, or in another order."""
        held_out = self.external.held_out
        losses = held_out.outcome.losses(held_out.targets, held_out.predictions[MODEL][0])
        return sha256(np.sort(losses).astype(np.float32).tobytes()).hexdigest()[:16]

    def as_record(self, place: str, day: date) -> Tested:
        if reason := self.why_not_record():
            raise InputError(reason)
        if not place.strip():
            raise InputError("Name the place or the cohort. The form shows it.")
        verdict = self.figures()[0]
        return Tested(
            place=place.strip(),
            date=day,
            fingerprint=self.fingerprint,
            patients=self.external.held_out.patients(),
            events=self.events(),
            figures=tuple(self.main_figures()),
            verdict=verdict.text,
            is_poor=verdict.tone != "good",
            were_declared_new=bool(self.external.overlap),
            shift=self.external.shift,
        )

    def figures(self) -> list[Text | KeyFigures]:
        verdict, *rest = self.as_if_held_out()
        fault = self.miscalibration()
        if verdict.tone == "good" and self.against_usual_here().is_above_zero:
            but = (
                f"But the model does worse than giving all these patients the {self.usual_name} "
                "found here. It should not be used here without recalibration."
            )
            verdict = Text(f"{verdict.text} {but}", "caution")
        elif fault and verdict.tone == "good":
            verdict = Text(
                f"{verdict.text} It needs recalibration before it is used here.", "caution"
            )
        cautions = (Text(text, "caution") for text in self.external.cautions)
        return [Text(f"{fault} {verdict.text}".lstrip(), verdict.tone), *cautions, *rest]

    def against_usual_here(self) -> Estimate:
        """Where outcomes are far from those in training, the training yardstick is easy to beat."""
        held_out = self.external.held_out
        targets, losses = held_out.targets, held_out.outcome.losses
        own = np.tile(self.usual_among(targets), (len(targets), 1))
        excess = losses(targets, held_out.predictions[MODEL][0]) - losses(targets, own)
        return Estimate.from_draws(held_out.resamples.mean(excess))

    def headline(self) -> list[Block]:
        external = self.external
        if external.doubt:
            return [Text(str(external.doubt), "bad")]
        verdict, *rest = self.figures()
        if external.is_training_table:
            return [Text(_TRAINING_TABLE, "bad"), *rest]
        verdict = with_shortfall(verdict, self.size_verdict())
        if external.overlap:
            vouched = (
                "These patients were declared to be new. The file had seemed to overlap with those "
                f"that the model learned from, since {external.overlap}."
            )
            return [verdict, *rest, Text(vouched, "caution")]
        fair_if = _FAIR_ONLY_IF_NEW_TO_AUTHORS if external.model.literature else _FAIR_ONLY_IF
        return [verdict, *rest, Text(fair_if, "aside")]

    def summary(self) -> dict[str, object]:
        external = self.external
        return summarise({MODEL: self.estimates()})[MODEL] | {
            "rows": len(external.cohort.y),
            "patients": external.held_out.patients(),
            "beats_base_rate": external.held_out.beats(MODEL, BASE_RATE),
            "is_training_table": external.is_training_table,
        }


def slope_fault(what: str, slope: Estimate) -> str:
    """One that may be zero tells of a model that cannot rank, which is a worse fault."""
    if not (slope.is_above_zero and slope.is_off_one(_SLOPE_OFF)):
        return ""
    fault = (
        "too cautious here: the high ones are too low, and the low ones too high"
        if (slope.value or 0) > 1
        else "too extreme here: the high ones are too high, and the low ones too low"
    )
    return f"The model's {what} are {fault}. The calibration slope is {slope:.2f}."


def recalibration_blocks(after: HeldOut, what: str, pictures: list[Block]) -> list[Block]:
    gain = after.difference(MODEL, BEFORE)
    if gain.is_below_zero:
        verdict = Text(f"Recalibration clearly improves the {what} here.", "good")
    elif gain.is_above_zero:
        verdict = Text(f"Recalibration makes the {what} worse. Keep the model.", "caution")
    else:
        verdict = Text("Recalibration makes no clear difference here.")
    return [
        verdict,
        *pictures,
        Listing(
            "Quality before and after",
            scores_table(after),
            f"Measured among this file's patients by {splitting(after)}. So a figure for the model "
            "as it was can differ a little from the validation's, which had no folds.",
        ),
        Listing("The recalibrated model minus each of the others", differences_table(after)),
    ]
