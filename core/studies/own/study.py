"""Table and settings -> a model of any class outcome, beside the yardsticks."""

from dataclasses import replace

from pydantic import Field

from core.data import (
    Cohort,
    Roles,
    Table,
    make_cohort,
    suggest_outcome,
    suggest_roles,
)
from core.data.cells.kinds import MAX_LEVELS
from core.data.cohort import refuse_many_levels, without_flat_columns
from core.execution.runner import Runner
from core.messages.errors import InputError
from core.outcomes.classes.analysis import Analysis, ClassifierSettings, analyse, finish_cohort
from core.studies.pelvic_injury import cohort_safety, may_be_pelvic_injury
from core.views.forms.form import Safety

MOST_PREDICTORS = 500
READABLE = ("logistic", "additive")  # the models that can be read in full


class Settings(ClassifierSettings):
    model: str = "combined"
    title: str = Field(default="", max_length=100)
    safe_signs: tuple[str, ...] = ()  # of a pelvic injury, besides those known to be safe


Result = Analysis[Settings, Cohort]


def default_outcome(table: Table) -> str:
    return suggest_outcome(table, "own")


def assign_roles(table: Table, settings: Settings) -> Roles:
    return settings.corrected_roles(table, suggest_roles(table, settings.outcome))


def prepare(table: Table, settings: Settings) -> Cohort:
    cohort = without_flat_columns(
        make_cohort(table, assign_roles(table, settings), settings.included(table))
    )
    if cohort.X.shape[1] > MOST_PREDICTORS:
        raise InputError(
            f"There are {cohort.X.shape[1]:,} predictors, and the limit is {MOST_PREDICTORS}. "
            "Leave some out."
        )
    refuse_many_levels(cohort.X, MAX_LEVELS)
    return finish_cohort(cohort, table, settings)


def safety_of(cohort: Cohort, table: Table, settings: Settings) -> Safety | None:
    """None unless the study is of pelvic injury: elsewhere, a tender back may be tested for."""
    signs = settings.terms_in(table, "pelvic")
    subjects = cohort.y.name, cohort.label(cohort.y.name), settings.title
    if not may_be_pelvic_injury(subjects, [*cohort.X, *map(cohort.label, cohort.X)], signs):
        return None
    return cohort_safety(cohort, signs, settings.safe_signs)


def run(table: Table, settings: Settings, runner: Runner) -> Result:
    cohort = prepare(table, settings)
    chosen = replace(settings.entry(settings.model), keeps_models=True)
    rivals = {model: settings.entry(model) for model in READABLE if model != settings.model}
    safety = safety_of(cohort, table, settings)
    return analyse(
        "own",
        cohort,
        settings,
        chosen,
        rivals,
        runner,
        span=(0, 1),
        terms={},
        table=table,
        never_suggest=safety.harmful if safety else (),
        never_kept=safety.unchecked if safety else (),
    )
