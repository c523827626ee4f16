"""What is kept of a model's external validations: only figures of the whole cohort."""

import datetime
from operator import not_

from pydantic import Field

from core.data.records import Record
from core.evaluation.estimate import Estimate
from core.messages.wording import count, quantity_text


class Figure(Record):
    title: str
    estimate: Estimate
    spec: str = ".2f"  # its format
    unit: str = ""

    def __str__(self) -> str:
        return quantity_text(f"{self.title} {self.estimate:{self.spec}}", self.unit)


class Tested(Record):
    """One validation."""

    place: str = Field(min_length=1, max_length=120)  # or the cohort's name
    date: datetime.date
    fingerprint: str  # of the whole cohort, by which it is not listed twice
    patients: int
    events: dict[str, int] = Field(default_factory=dict)  # patients, by what they had
    figures: tuple[Figure, ...]
    verdict: str
    is_poor: bool
    were_declared_new: bool = False  # against a sign of overlap with the training table
    shift: tuple[float, ...] | None = Field(default=None, exclude_if=not_)  # the form's, if tested

    @property
    def heading(self) -> str:
        events = "".join(f", {size:,} with {name}" for name, size in self.events.items())
        return f"{self.place}, {self.date:%d %b %Y}: {count(self.patients, 'patient')}{events}."

    def __str__(self) -> str:
        declared = " The patients seemed to overlap with those in training, but were declared new."
        figures = "; ".join(map(str, self.figures))
        return f"{self.heading} {self.verdict} {figures}.{declared * self.were_declared_new}"


class Validations(Record):
    """The file beside a model."""

    tested: tuple[Tested, ...] = ()  # the latest first
