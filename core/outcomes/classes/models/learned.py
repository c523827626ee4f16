"""What a fitted learner has to show of itself, on a page, in a report and in ``fit --json``."""

from collections.abc import Callable
from typing import Any

from core.data import Cohort
from core.learners.additive.classifier import Additive
from core.learners.classifier import Classifier
from core.learners.combined import Combined
from core.learners.logistic import ReportedLogistic
from core.learners.points.classifier import PointsScore
from core.outcomes.classes.models.additive import curve_sections
from core.outcomes.classes.models.combined import weight_sections, weight_summary
from core.outcomes.classes.models.odds_ratios import odds_ratio_sections, odds_ratio_summary
from core.outcomes.classes.models.points_card import card_sections, card_summary
from core.views.blocks import Section

# Each function takes the learner and the cohort that it was fitted to. A learner may have kept
# only some of the cohort's predictors.
_SECTIONS: dict[type[Classifier], Callable[[Any, Cohort], list[Section]]] = {
    ReportedLogistic: odds_ratio_sections,
    PointsScore: card_sections,
    Additive: curve_sections,
    Combined: weight_sections,
}
_SUMMARIES: dict[type[Classifier], Callable[[Any, Cohort], dict[str, Any]]] = {
    ReportedLogistic: odds_ratio_summary,
    PointsScore: card_summary,
    Combined: weight_summary,
}


def learned_sections(learner: Classifier, cohort: Cohort) -> list[Section]:
    sections = _SECTIONS.get(type(learner))
    return sections(learner, cohort) if sections else []


def learned_summary(learner: Classifier, cohort: Cohort) -> dict[str, Any]:
    summary = _SUMMARIES.get(type(learner))
    return summary(learner, cohort) if summary else {}
