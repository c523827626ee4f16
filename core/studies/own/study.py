"""Table and settings -> a model of any outcome, beside the yardsticks."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from pydantic import Field
from pydantic_core import PydanticCustomError

from core.analysis.analyse import analyse
from core.analysis.analysis import Analysis
from core.analysis.model_settings import FollowUpSettings
from core.data import (
    Cohort,
    Roles,
    Table,
    suggest_outcome,
    suggest_roles,
)
from core.data.cohort import refuse_too_wide, without_flat_columns
from core.execution.runner import Runner
from core.learners.base import Learner
from core.outcomes import KINDS, kind_named
from core.studies.pelvic_injury import cohort_safety, may_be_pelvic_injury
from core.views.forms.form import Safety


class Settings(FollowUpSettings):
    model: str = "combined"
    title: str = Field(default="", max_length=100)
    safe_signs: tuple[str, ...] = ()  # of a pelvic injury, besides those known to be safe
    outcome_kind: str = Field(default="classes", exclude_if=lambda kind: kind == "classes")

    @classmethod
    def defaults(cls) -> dict[str, Any]:
        return super().defaults() | {"outcome_kind": "classes"}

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


def default_outcome(table: Table) -> str:
    return suggest_outcome(table, "own")


def assign_roles(table: Table, settings: Settings) -> Roles:
    has_levels = kind_named(settings.kind).outcome.has_levels
    return settings.corrected_roles(
        table, suggest_roles(table, settings.outcome, of_classes=has_levels)
    )


def prepare(table: Table, settings: Settings) -> Cohort:
    roles, kind = assign_roles(table, settings), kind_named(settings.kind).outcome
    cohort = without_flat_columns(settings.analysis.make_cohort(table, roles, kind, settings))
    refuse_too_wide(cohort.X)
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
