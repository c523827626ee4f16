"""What a fitted learner has to show of itself, on a page, in a report and in ``fit --json``."""

from types import ModuleType

from core.data import Cohort
from core.learners.base import Learner
from core.views.blocks import Section


class ModelViews(dict[type[Learner], ModuleType]):
    """Each module has ``sections``, and a ``summary`` if it adds to the JSON.

    That of a ``Reported`` regression also has ``effects``, by which its refits are read. A learner
    may have kept only some of the predictors.
    """

    def sections(self, learner: Learner, cohort: Cohort) -> list[Section]:
        view = self.get(type(learner))
        return view.sections(learner, cohort) if view else []

    def summary(self, learner: Learner, cohort: Cohort) -> dict[str, object]:
        view = self.get(type(learner))
        return view.summary(learner, cohort) if view and hasattr(view, "summary") else {}
