"""The bone study's settings."""

from typing import Literal

from pydantic import Field

from core.analysis.settings import StudySettings
from core.data.spectra.meaning import Reading
from core.studies.bone.instruments.attachments import BLOCKS, reference_peaks
from core.studies.bone.model.spread import Bounds


class Settings(StudySettings):
    preset: Literal["fast", "paper"] = "fast"
    comparison_preset: Literal["fast", "paper"] = "fast"  # for the combinations of variables
    predictor: Literal["blend", "paper"] = "blend"  # for a new material
    selection: Literal["inner", "outer"] = "inner"
    sub_datasets: int = Field(default=100, ge=2, le=200)
    results: tuple[str, ...] | None = None  # further result columns; None finds numbered ones
    bounds: Bounds | None = None  # None: 0, and 100 for a percentage
    blocks: tuple[Literal["FT-IR", "XRD", "SEM"], ...] = BLOCKS  # type: ignore[assignment]
    peaks: tuple[tuple[Literal["FT-IR", "XRD"], str, float], ...] = reference_peaks()  # type: ignore[assignment]
    matches: dict[str, str] = Field(default={})  # a file's label -> its material, or "" for none
    readings: dict[str, Reading] = Field(default={})  # a spectrum's label -> what it is
    attachments: dict[str, bytes] = Field(default={}, exclude=True, repr=False)

    tied_to_outcome = ("results", "bounds")

    @property
    def kind(self) -> str:
        return "number"

    def attached_names(self) -> list[str]:
        return sorted(self.attachments)
