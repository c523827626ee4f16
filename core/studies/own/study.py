"""Table and settings -> a model of any outcome, beside the yardsticks."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any, Self

from pydantic import Field, model_validator
from pydantic_core import PydanticCustomError

from core.analysis.analyse import analyse
from core.analysis.analysis import Analysis
from core.analysis.model_settings import FollowUpSettings
from core.analysis.settings import StudySettings
from core.data import (
    Cohort,
    Kind,
    Roles,
    Table,
    suggest_outcome,
    suggest_roles,
)
from core.data.cells.kinds import MOST_CLASSES
from core.data.cohort import refuse_too_wide, without_flat_columns
from core.data.labels import unit_of
from core.data.rules import select
from core.execution.runner import Runner
from core.learners.base import Learner
from core.messages.errors import InputError
from core.messages.wording import quote
from core.outcomes import KINDS, kind_named
from core.studies.pelvic_injury import cohort_safety, may_be_pelvic_injury
from core.views.forms.form import Safety

_OF_LEVELS = ("event", "merge_rare")
_MOST_GRADES = 10


class Settings(FollowUpSettings):
    model: str = "combined"
    title: str = Field(default="", max_length=100)
    safe_signs: tuple[str, ...] = ()  # of a pelvic injury, besides those known to be safe
    outcome_kind: str = Field(default="classes", exclude_if=lambda kind: kind == "classes")

    tied_to_outcome = (*FollowUpSettings.tied_to_outcome, "outcome_kind")

    @classmethod
    def defaults(cls) -> dict[str, Any]:
        return super().defaults() | {"outcome_kind": "classes"}

    def named_like(self, other: StudySettings, cohort: Cohort, table: Table) -> Self:
        """A title that speaks of a pelvic injury bars unsafe signs, and so is more than a name."""
        assert isinstance(other, Settings)
        if other.title == self.title:
            return self
        named = self.model_copy(update={"title": other.title})
        return named if safety_of(cohort, table, named) == safety_of(cohort, table, self) else self

    @classmethod
    def implied(cls, choices: Mapping[str, Any], table: Table) -> dict[str, Any]:
        """Many numbers are a number, and text is classes. A few numbers may be either."""
        with suppress(InputError):  # the cohort says what is wrong
            column = table[choices.get("outcome", "")]
            values = column.values
            if rules := choices.get("where"):
                values = values[select(table, rules).kept]
            if column.kind is not Kind.NUMBER or choices.get("time"):
                return {"outcome_kind": "classes"}
            # The first rows settle most columns of a large table at once.
            if values.iloc[:1000].nunique() > MOST_CLASSES or values.nunique() > MOST_CLASSES:
                return {"outcome_kind": "number"}
        return {}

    @classmethod
    def suggested(cls, outcome: str, table: Table) -> dict[str, Any]:
        """Numbers are an amount if they have a unit, or are more than a scale has grades."""
        if outcome in table.names and (column := table[outcome]).kind is Kind.NUMBER:
            most = 2 if unit_of(column) else _MOST_GRADES
            if column.values.nunique() > most:
                return {"outcome_kind": "number"}
        return {}

    @classmethod
    def tenable(cls, choices: Mapping[str, Any]) -> dict[str, Any]:
        void = ("outcome_kind",) if cls.model_construct(**choices).has_levels else _OF_LEVELS
        return super().tenable({name: own for name, own in choices.items() if name not in void})

    @property
    def has_levels(self) -> bool:
        return kind_named(self.kind).outcome.has_levels

    @property
    def kind(self) -> str:
        return "time" if self.has_follow_up else self.outcome_kind

    @property
    def analysis(self) -> type[Analysis]:
        analysis = kind_named(self.kind).analysis if self.kind in KINDS else None
        if analysis is None:
            raise PydanticCustomError("outcome_kind", "This study has no such kind of outcome")
        return analysis

    @property
    def learners(self) -> Mapping[str, type[Learner]]:
        return self.analysis.saved.learners

    @model_validator(mode="after")
    def _names_no_class_of_a_number(self) -> Self:
        if (self.event or self.merge_rare) and not self.has_levels:
            raise PydanticCustomError(
                "event", "The outcome is a number, so it has no event and no classes to merge"
            )
        return self


def default_outcome(table: Table) -> str:
    return suggest_outcome(table, "own", may_be_number=True)


def assign_roles(table: Table, settings: Settings) -> Roles:
    return settings.corrected_roles(
        table, suggest_roles(table, settings.outcome, of_classes=settings.has_levels)
    )


def prepare(table: Table, settings: Settings) -> Cohort:
    roles, kind = assign_roles(table, settings), kind_named(settings.kind).outcome
    cohort = without_flat_columns(settings.analysis.make_cohort(table, roles, kind, settings))
    refuse_too_wide(cohort.X)
    if not settings.has_levels and cohort.y.nunique() < 2:
        raise InputError(
            f"The outcome {quote(cohort.y.name)} does not vary among the rows that are used, so "
            "there is nothing to predict. Add other patients, or choose another column."
        )
    return settings.analysis.finish_cohort(cohort, table, settings)


def safety_of(cohort: Cohort, table: Table, settings: Settings) -> Safety | None:
    """None unless the study is of pelvic injury: elsewhere, a tender back may be tested for."""
    signs = settings.terms_in(table, "pelvic")
    subjects = cohort.y.name, cohort.label(cohort.y.name), settings.title
    if not may_be_pelvic_injury(subjects, [*cohort.X, *map(cohort.label, cohort.X)], signs):
        return None
    return cohort_safety(cohort, signs, settings.safe_signs)


def run(table: Table, cohort: Cohort, settings: Settings, runner: Runner) -> Analysis:
    chosen = replace(settings.entry(settings.model), keeps_models=True)
    others = kind_named(settings.kind).rivals
    rivals = {model: settings.entry(model) for model in others if model != settings.model}
    safety = safety_of(cohort, table, settings)
    return analyse(
        settings.analysis,
        "own",
        cohort,
        settings,
        chosen,
        rivals,
        runner,
        span=(0, 1),
        table=table,
        never_suggest=safety.harmful if safety else (),
        never_kept=safety.unchecked if safety else (),
    )
