"""The additive model of times: what each predictor does to the hazard."""

from core.analysis.models.curves import RatioCurves
from core.analysis.models.picking import picked_from
from core.data import Cohort
from core.data.follow_up import COMPETING
from core.learners.survival.additive import AdditiveCox
from core.outcomes.time.models.naming import CAUSE_SPECIFIC, hazard_name
from core.views.blocks import Block, Section, Text
from core.views.plotting import class_colour


def sections(learner: AdditiveCox, cohort: Cohort) -> list[Section]:
    curves = RatioCurves(
        learner.model_.curves_by_predictor, cohort, picked_from(learner, cohort), "hazard"
    )
    notes = [Text(CAUSE_SPECIFIC, "aside")] if COMPETING in learner.causes_ else []

    def build(page: int) -> list[Block]:
        return [*curves.blocks(1, hazard_name(cohort), class_colour(1), page), *notes]

    return [Section("Curves", build, [curves.page_choice()])]
