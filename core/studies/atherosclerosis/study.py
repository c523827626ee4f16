"""Table and settings -> everything that the atherosclerosis study finds."""

from dataclasses import dataclass, replace
from typing import Any, ClassVar

from core.analysis.analyse import analyse
from core.analysis.model_settings import ModelSettings
from core.analysis.settings import columns_for
from core.data import Cohort, Table
from core.evaluation.estimate import summarise
from core.evaluation.held_out import BOOSTING, MODEL
from core.execution.runner import Runner
from core.outcomes.classes.analysis import Classification
from core.outcomes.classes.measures.influence import Influence, influence
from core.outcomes.classes.measures.validation import Validation
from core.studies.atherosclerosis import cohort as paper
from core.studies.atherosclerosis.cohort import (
    STUDY,
    ULTRASOUND_INPUTS,
    assign_roles,
    default_outcome,
)
from core.studies.atherosclerosis.depths import DepthComparison, compare_depths
from core.studies.atherosclerosis.saved import AtherosclerosisModel

__all__ = ["Result", "Settings", "assign_roles", "default_outcome", "prepare", "run"]

WITHOUT_ULTRASOUND = "without_fatty_liver"


class Settings(ModelSettings):
    model: str = "blend"

    own_models: ClassVar = {
        "blend": "Networks blended with logistic regression",
        "paper": "The paper's network",
    }
    paper_model = "perceptron"


@dataclass(frozen=True, kw_only=True, eq=False)
class Result(Classification[Settings, Cohort]):
    depths: DepthComparison
    influence: Influence

    saved = AtherosclerosisModel

    @property
    def event(self) -> int:
        return self.held_out.outcome.levels.index(self.cohort.outcome.event)

    def summary(self) -> dict[str, Any]:
        summary = super().summary()
        slope, intercept = Validation.of(self.held_out, self.event).calibration
        summary["held_out"][MODEL] |= {
            "calibration_slope": slope.value,
            "calibration_intercept": intercept.value,
        }
        return summary | {
            "depths": {"chosen": self.depths.chosen, "test": summarise(self.depths.test.scores())},
            "importance": {name: rise.value for name, rise in self.influence.importance.items()},
        }


def prepare(table: Table, settings: Settings) -> Cohort:
    return Classification.finish_cohort(paper.prepare(table, settings), table, settings)


def run(table: Table, cohort: Cohort, settings: Settings, runner: Runner) -> Result:
    chosen = replace(settings.entry(settings.model), keeps_models=True)
    rivals = {}
    ultrasound = [name for name in columns_for(cohort.terms, ULTRASOUND_INPUTS) if name in cohort.X]
    if 0 < len(ultrasound) < cohort.X.shape[1]:
        rivals[WITHOUT_ULTRASOUND] = replace(
            chosen,
            label="The same, without fatty liver",
            without=tuple(ultrasound),
            keeps_models=False,
        )
    others = {"blend": "blend", "paper": "paper", BOOSTING: "trees"}
    rivals |= {key: settings.entry(m) for key, m in others.items() if m != settings.model}
    analysis = analyse(
        Classification,
        STUDY,
        cohort,
        settings,
        chosen,
        rivals,
        runner,
        span=(0, 0.75),
        table=table,
    )

    final = analysis.learner.model_
    return Result(
        **vars(analysis),
        influence=influence(analysis.held_out, final, cohort.X, runner, (0.75, 0.8)),
        depths=compare_depths(cohort, seed=settings.seed, runner=runner, span=(0.8, 1)),
    )
