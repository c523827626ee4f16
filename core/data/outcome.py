"""The variable that is predicted. All that depends on its kind starts here.

``y`` is the outcome's column, and a ``response`` is what learners learn: the same, or a follow-up.
``targets`` are that as an array. Predictions have a last axis of ``outputs``. The kinds are in
``core/outcomes``.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar, Self, TypeAlias

import numpy as np
import pandas as pd
from pydantic import Field, model_validator

from core.data.labels import is_a_code, readable, readable_levels
from core.data.resamples import Resamples
from core.data.table import Column
from core.data.variable import Variable, describe_variable

Response: TypeAlias = pd.Series | np.ndarray
ANY, SHARE, POSITIVE = (-np.inf, np.inf), (0.0, 1.0), (0.0, np.inf)  # where a figure can lie
IN_UNIT = "n"  # the format of an estimate whose size is not known beforehand


@dataclass(frozen=True)
class Measure:
    """A figure of held-out quality."""

    title: str
    within: tuple[float, float]
    spec: str = ".3f"  # its format
    difference_spec: str = "+.3f"
    meaning: str = ""  # if given, it is charted and leads the comparison of runs
    is_of_ranks: bool = False  # blind to the level and spread of the predictions


@dataclass(frozen=True)
class Wording:
    """The words in which results differ by the kind of outcome."""

    base_rate: str = "the mean"
    in_training: str = "the mean"  # comes before "of the patients that it learned from"
    regression: str = "linear regression"  # by which a short form is picked


class Outcome(Variable):
    outcome_kind: str  # its key in ``core.outcomes.KINDS``
    event: str | None = None  # the level whose risk is shown
    merged: dict[str, str] = Field(default_factory=dict)  # a level in the table -> its level here

    measures: ClassVar[Mapping[str, Measure]]
    loss: ClassVar[str]  # the measure that is the mean of ``losses``, on which a verdict rests
    has_levels: ClassVar[bool] = False  # or else a column cannot be judged level by level
    counts_luck: ClassVar[bool] = False  # whether it has ``luck_scores``

    # Its words in a verdict, and in a refusal of rows that are too few or too alike.
    advice: ClassVar[str] = "Its predictions should not be used for a patient."
    alike: ClassVar[str] = "all of one value"
    enough: ClassVar[str] = ""

    @classmethod
    def read(cls, column: Column, *, is_narrowed: bool = False) -> pd.Series:
        """``y``, from a column without blanks. Rules have ``narrowed`` its rows, if so."""
        raise NotImplementedError

    @classmethod
    def of(cls, y: pd.Series, source: Column | None, term: str = "", **fields: object) -> Self:
        return cls.model_validate(dict(describe_variable(y, source, term)) | fields)

    @property
    def baseline(self) -> str:
        """The yardstick that knows nothing of a patient, as a verdict names it."""
        return "always answering the mean"

    @property
    def words(self) -> Wording:
        return Wording()

    @property
    def columns(self) -> tuple[str, ...]:
        """All that it is read from."""
        return (self.name,)

    @property
    def outputs(self) -> list[str]:
        """The columns of a prediction."""
        raise NotImplementedError

    @property
    def classes(self) -> tuple[str, ...]:
        """What a prediction gives the probabilities of, if it does."""
        return self.levels

    @property
    def subject(self) -> str:
        """Its name in words, with no unit."""
        return self.label or readable(self.name)

    @property
    def class_labels(self) -> dict[str, str]:
        """Each of ``classes`` -> what it is called where it stands alone."""
        labels = {
            name: f"{self.subject}: {name}" if is_a_code(name) else shown
            for name, shown in readable_levels(self.classes).items()
        }
        return labels | ({"yes": self.subject} if set(labels) == {"no", "yes"} else {})

    @property
    def definition(self) -> dict[str, str]:
        """What two models must share for one to take the other's place, by its name in words."""
        return {
            "outcome": self.name,
            "kind of outcome": self.outcome_kind,
            "classes": ", ".join(self.levels),
            "event": self.event or "",
            "unit": self.stated_unit or self.unit,
        }

    @property
    def event_class(self) -> int | None:
        """The one of ``classes`` whose risk is shown."""
        return None if self.event is None else self.levels.index(self.event)

    def targets(self, response: Response) -> np.ndarray:
        return np.asarray(response)

    def observed(self, targets: np.ndarray) -> np.ndarray:
        """What a prediction is set against."""
        return targets

    def weights(self, targets: np.ndarray) -> np.ndarray:
        """How much each row counts among these."""
        return np.ones(len(targets))

    def why_not_judged(self, targets: np.ndarray) -> str:
        """A clause, if these rows alone cannot show how good a prediction is."""
        return ""

    def strata(self, response: Response) -> np.ndarray:
        """Numbers from zero, which the folds share out evenly."""
        return np.zeros(len(response), np.intp)

    def as_learned(self, response: Response) -> Response:
        """What a learner is given in a test."""
        return response

    @property
    def learned_outputs(self) -> np.ndarray:
        """Where ``outputs`` lie among those of a learner in a test."""
        return np.arange(len(self.outputs))

    def losses(self, targets: np.ndarray, predicted: np.ndarray) -> np.ndarray:
        """(..., rows, outputs) -> (..., rows). That is all that pairing needs."""
        raise NotImplementedError

    def draws(
        self, targets: np.ndarray, predicted: np.ndarray, folds: np.ndarray, resamples: Resamples
    ) -> dict[str, np.ndarray]:
        """Each measure in each resample, from (repeats, rows, outputs). Kinds add to the loss."""
        losses = self.losses(targets, predicted).mean(axis=0)
        return {self.loss: resamples.mean(losses)}

    def luck_scores(self, probed: np.ndarray, usual: np.ndarray, of_ranks: bool) -> np.ndarray:
        """Predictions, scaled so that their square is what each adds to the loss's variance."""
        raise NotImplementedError

    @model_validator(mode="after")
    def _has_its_event(self) -> Self:
        if self.event is not None and self.event not in self.levels:
            raise ValueError("the event is no level")
        return self
