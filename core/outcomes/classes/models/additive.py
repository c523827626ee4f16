"""The additive model as it is read: what each predictor does to the odds, with a band."""

from core.analysis.models.curves import RatioCurves
from core.analysis.models.picking import picked_from
from core.data import Cohort
from core.learners.additive.classifier import Additive
from core.messages.wording import quote
from core.views.blocks import Block, Choice, Section
from core.views.plotting import class_colour


def sections(learner: Additive, cohort: Cohort) -> list[Section]:
    seen = [str(name) for name in learner.classes_[learner.model_.unseen == 0]]
    event = cohort.outcome.event if cohort.outcome.event in seen else seen[-1]
    curves = RatioCurves(learner.model_.curves, cohort, picked_from(learner, cohort), "odds")
    names = cohort.outcome.class_labels

    def build(event: str, page: int) -> list[Block]:
        of = quote(names[event]) + " against the other classes on average" * (len(seen) > 2)
        colour = class_colour(list(cohort.outcome.classes).index(event))
        return curves.blocks(seen.index(event), of, colour, page)

    which = Choice("Class", seen if len(seen) > 2 else [event], event, names.__getitem__)
    return [Section("Curves", build, [which, curves.page_choice()])]
