"""What a fitted learner has to show of itself, on a page, in a report and in ``fit --json``."""

from collections.abc import Mapping
from types import ModuleType

from core.data import Cohort
from core.learners.additive.classifier import Additive
from core.learners.base import Learner
from core.learners.combined import Combined
from core.learners.fitted import FittedClassifier
from core.learners.logistic import ReportedLogistic
from core.learners.points.classifier import PointsScore
from core.outcomes.classes.models import additive, combined, odds_ratios, points_card
from core.views.blocks import Section

# Each module has ``sections`` and ``summary``, which take the learner and the cohort that it was
# fitted to. A learner may have kept only some of the cohort's predictors.
ModelViews = Mapping[type[Learner], ModuleType]
CLASS_VIEWS: ModelViews = {
    ReportedLogistic: odds_ratios,
    PointsScore: points_card,
    Additive: additive,
    Combined: combined,
}


def learned_sections(
    learner: Learner[FittedClassifier], cohort: Cohort, views: ModelViews = CLASS_VIEWS
) -> list[Section]:
    view = views.get(type(learner))
    return view.sections(learner, cohort) if view else []


def learned_summary(
    learner: Learner[FittedClassifier], cohort: Cohort, views: ModelViews = CLASS_VIEWS
) -> dict[str, object]:
    view = views.get(type(learner))
    return view.summary(learner, cohort) if view else {}
