"""Table and settings -> everything that the blood study finds."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from core.analysis.analyse import analyse
from core.data import Table, suggest_outcome
from core.execution.runner import Runner
from core.learners.polynomial.classifiers import PolynomialClassifier, TunedPolynomial
from core.learners.polynomial.model import levels_of
from core.learners.polynomial.monomials import n_terms
from core.outcomes.classes.analysis import Classification
from core.outcomes.classes.saved.describe import describe_profiles
from core.scoring.learned import LearnedModel
from core.studies.blood import cohort as blood
from core.studies.blood.cohort import STUDY, BloodCohort, Settings, assign_roles
from core.studies.blood.paper import PaperResults, run_paper
from core.studies.blood.saved import BloodModel

__all__ = ["Result", "Settings", "assign_roles", "default_outcome", "prepare", "run"]


@dataclass(frozen=True, kw_only=True, eq=False)
class Result(Classification[Settings, BloodCohort]):
    paper: dict[str, PaperResults]  # by sex, or under "" for all patients

    saved = BloodModel

    @property
    def values(self) -> list[str]:
        return _values(self.cohort)

    def degree_note(self) -> str | None:
        """Why a degree that was asked for was not tried."""
        if not isinstance(self.learner, PolynomialClassifier):
            return None
        rows = max(found.rows for found in self.paper.values())
        degree = self.learner.highest_degree(rows, len(self.values))
        if degree >= self.learner.degree:
            return None
        return (
            f"The degree was capped at {degree}: with {rows:,} rows, the "
            f"{n_terms(len(self.values), degree + 1):,} terms of degree {degree + 1} would take "
            "too much memory."
        )

    def summary(self) -> dict[str, Any]:
        summary = super().summary()
        if isinstance(self.learner, PolynomialClassifier):
            polynomials = self.learner.model_.by_level
            summary["degrees"] = {sex or "all": own.degree for sex, own in polynomials.items()}
        summary["paper_accuracy_by_degree"] = {
            sex or "all": {
                "training": found.training[found.everything],
                "held_out": [accuracy.value for accuracy in found.held_out[found.everything]],
            }
            for sex, found in self.paper.items()
        }
        return summary

    def to_model(self, name: str) -> LearnedModel:
        model = super().to_model(name)
        asked = [variable.name for variable in model.variables]
        values = [value for value in self.values if value in asked]
        sex = self.cohort.sex if self.cohort.sex in asked else None
        return model.changed(profiles=describe_profiles(self.cohort, values, sex))


def default_outcome(table: Table) -> str:
    return suggest_outcome(table, STUDY)


def prepare(table: Table, settings: Settings) -> BloodCohort:
    return Classification.finish_cohort(blood.prepare(table, settings), table, settings)


def run(table: Table, cohort: BloodCohort, settings: Settings, runner: Runner) -> Result:
    chosen = replace(settings.entry(settings.model, apart=cohort.sex), keeps_models=True)
    rivals = (
        {} if settings.model == "tuned" else {"tuned": settings.entry("tuned", apart=cohort.sex)}
    )
    analysis = analyse(
        Classification,
        STUDY,
        cohort,
        settings,
        chosen,
        rivals,
        runner,
        span=(0, 0.5),
        table=table,
    )

    sexes = levels_of(cohort.X, cohort.sex)
    values = cohort.as_recorded[_values(cohort)].to_numpy(float)
    y = cohort.targets
    steps = np.linspace(0.5, 1, len(set(sexes)) + 1)
    paper = {
        sex: run_paper(
            values[sexes == sex],
            y[sexes == sex],
            cohort.groups[sexes == sex],
            degree=settings.configured(TunedPolynomial).degree,
            all_subsets=settings.all_subsets,
            seed=settings.seed,
            runner=runner,
            span=(steps[at], steps[at + 1]),
        )
        for at, sex in enumerate(np.unique(sexes).tolist())
    }
    return Result(**vars(analysis), paper=paper)


def _values(cohort: BloodCohort) -> list[str]:
    return list(cohort.X.select_dtypes(float))
