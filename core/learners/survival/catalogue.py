"""The learners of times that a researcher can choose. The keys are stored in saved models."""

from core.learners.survival.additive import AdditiveCox
from core.learners.survival.base import SurvivalLearner
from core.learners.survival.combined import CombinedHazards
from core.learners.survival.cox import ReportedCox
from core.learners.survival.linear import TunedCox
from core.learners.survival.points import HazardPoints
from core.learners.survival.trees import BoostedHazards

LEARNERS: dict[str, type[SurvivalLearner]] = {
    "combined": CombinedHazards,
    "cox": ReportedCox,
    "points": HazardPoints,
    "additive": AdditiveCox,
    "trees": BoostedHazards,
    "penalised": TunedCox,
}
