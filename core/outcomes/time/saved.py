"""A saved model of the time to an event: a classifier at the horizon, with the curves up to it."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import ClassVar, Self

import numpy as np
import pandas as pd
from pydantic import NonNegativeFloat, model_validator

from core.data import Cohort
from core.data.follow_up import COMPETING
from core.data.rare import FEWEST_ALIKE
from core.data.records import Array
from core.data.variable import Variable
from core.evaluation.held_out import MODEL, HeldOut
from core.learners.fitted import as_chances
from core.learners.recalibration import Recalibrated
from core.learners.survival.base import FollowedSample
from core.learners.survival.catalogue import LEARNERS
from core.learners.survival.fitted import CURVE_TIMES, FittedRisk
from core.learners.survival.score import RecalibratedRisk
from core.messages.wording import quote
from core.outcomes.classes.saved.describe import patients_known_by_class
from core.outcomes.classes.saved.model import SavedClassifier
from core.outcomes.time import new_file
from core.outcomes.time.outcome import TimeToEvent
from core.outcomes.time.question.hindsight import notes_on_later_results
from core.scoring.new_cases import NewCases


class SavedTimes(SavedClassifier):
    """Its ``class_counts`` have the rows that were censored before the horizon as without the
    event. Its ``class_patients`` leave them out.
    """

    outcome: TimeToEvent
    curve: Array  # the cohort's cumulative incidence, at ``CURVE_TIMES``
    usual_time: NonNegativeFloat  # the median, in horizons and rounded; it tells a file's unit

    learners: ClassVar = LEARNERS
    recalibrated: ClassVar[type[Recalibrated]] = RecalibratedRisk

    @classmethod
    def describe(
        cls, cohort: Cohort, X: pd.DataFrame, held_out: HeldOut, as_used: str
    ) -> dict[str, object]:
        y = cohort.targets
        return super().describe(cohort, X, held_out, as_used) | {
            "curve": _cohorts_curve(y),
            "usual_time": float(f"{np.median(y['time']):.1g}"),
        }

    @model_validator(mode="after")
    def _has_its_curve(self) -> Self:
        curve = self.curve
        if self.literature and not self.patients:
            return self
        if curve.shape != CURVE_TIMES.shape or (np.diff(np.r_[0, curve, 1]) < 0).any():
            raise ValueError("the curve does not rise from 0 to 1 at most")
        if not 0 < curve[-1] < 1:
            raise ValueError("the base rate is a certainty")
        return self

    def check_parts(self) -> None:
        super().check_parts()
        if self.curves(self.blank_row()).shape != (1, len(CURVE_TIMES)):
            raise ValueError("the learner's curves do not fit their times")

    @property
    def base_rates(self) -> np.ndarray:
        return as_chances(self.curve[-1])

    @property
    def table_shares(self) -> dict[str, float]:
        return {}  # a share by the horizon does not say how the curve would move

    def base_rates_among(self, targets: np.ndarray) -> np.ndarray:
        return as_chances(_cohorts_curve(targets)[-1])

    @cached_property
    def beside_outcome(self) -> Sequence[Variable]:
        return new_file.follow_up_variables(self.outcome)

    def needed_beside_outcome(self, cases: NewCases) -> Sequence[Variable]:
        return new_file.needed_columns(self.outcome, cases)

    def with_outcome_derived(self, cases: NewCases) -> NewCases:
        return new_file.with_unit_settled(self.outcome, self.usual_time, cases)

    def cohort_in(self, cases: NewCases, y: pd.Series) -> Cohort:
        status, follow_up = new_file.followed(self.outcome, cases, y)
        return replace(super().cohort_in(cases, status), follow_up=follow_up)

    def cautions_on(self, cases: NewCases, cohort: Cohort) -> list[str]:
        time, start = new_file.follow_up_columns(self.outcome, cases)
        return [note.text for note in notes_on_later_results(cases.table, cohort, time, start)]

    def curves(self, X: pd.DataFrame) -> np.ndarray:
        """(rows, times): the risk by each of ``CURVE_TIMES``."""
        assert isinstance(self.fitted, FittedRisk)
        curves = self.fitted.curves(self.complete(X))
        if not self.recalibration:
            return curves
        # Events may come sooner or later at the new site, so time is stretched to follow its curve.
        [usual] = self.fitted.curves(self.complete(self.blank_row()))
        stretched = np.array([np.interp(self.curve, usual, own) for own in curves])
        stretched[:, 0], stretched[:, -1] = 0, curves[:, -1]
        return stretched

    @property
    def predicts(self) -> str:
        return f"the risk of {quote(self.classes[1], longest=120)}"

    def quality(self) -> str:
        return f"Harrell's C {self.held_out[MODEL]['c_index']:.2f}, {super().quality()}"

    def why_not_publishable(self) -> str | None:
        if self.simulated or min(self.class_patients) >= FEWEST_ALIKE:
            return super().why_not_publishable()
        return _too_few("A form", self.class_patients)

    def for_a_file(self, predictions: pd.DataFrame) -> pd.DataFrame:
        return predictions[["risk"]].round(15)


def why_not_saveable(cohort: Cohort) -> str:
    """A hazard that is learned from a few patients' events points at their rows."""
    if cohort.simulated:
        return ""
    if min(patients := patients_known_by_class(cohort)) < FEWEST_ALIKE:
        return _too_few("A saved model", patients)
    y = cohort.targets
    competing = len(set(cohort.patients[(y["cause"] == COMPETING) & (y["time"] <= 1)]))
    if 0 < competing < FEWEST_ALIKE:
        return (
            f"A saved model needs {FEWEST_ALIKE} patients with a competing event, or it could give "
            f"away a patient's record, and it has learned from {competing}. Count so few as "
            "censored, or add more patients."
        )
    return ""


def _too_few(what: str, patients: tuple[int, ...]) -> str:
    without, with_it = patients
    return (
        f"{what} needs {FEWEST_ALIKE} patients with the event by the horizon, and {FEWEST_ALIKE} "
        f"who are known to be without it, or it could give away a patient's record. There are "
        f"{with_it:,} and {without:,}. Choose another horizon, or add more patients."
    )


def _cohorts_curve(y: np.ndarray) -> np.ndarray:
    return FollowedSample.of_rows(pd.DataFrame(index=range(len(y))), y, None).incidence()
