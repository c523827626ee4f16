"""The additive model of a number: what each predictor adds, in the outcome's unit."""

from dataclasses import dataclass

import numpy as np

from core.analysis.models.curves import Curves
from core.analysis.models.picking import picked_from
from core.data import Cohort
from core.learners.coding import Input
from core.learners.regression.additive import AdditiveRegression
from core.messages.wording import amount, quote
from core.views import draw
from core.views.blocks import Block, Section
from core.views.plotting import ACCENT


def sections(learner: AdditiveRegression, cohort: Cohort) -> list[Section]:
    model = learner.model_
    curves = AddedCurves(model.curves, cohort, picked_from(learner, cohort), model.spread.target)

    def build(page: int) -> list[Block]:
        return curves.blocks(1, quote(cohort.outcome.title), ACCENT, page)

    return [Section("Curves", build, [curves.page_choice()])]


@dataclass(frozen=True, eq=False)
class AddedCurves(Curves):
    target: Input  # the scale on which the curves add up

    neutral = 0
    hover = "%{y:+,.3r}"

    def opening(self, of: str) -> str:
        text = (
            f"How much each predictor adds to {of}, the other predictors held equal. The average "
            "patient is at 0."
        )
        if not self.target.softening:
            return text
        return (
            f"{text} The outcome has a long tail, so the amounts depend on where a patient starts: "
            f"these are for a typical value of {amount(self._after(np.zeros(1))[0])}."
        )

    def shown(self, effects: np.ndarray) -> np.ndarray:
        return np.asarray(self._after(effects) - self._after(np.zeros(1)))

    def axis(self, effects: list[np.ndarray]) -> draw.Options:
        shown = self.shown(np.hstack(effects))
        ends = 1.05 * np.array([shown.min(), shown.max()])
        return draw.axis(f"Added to {self.cohort.outcome.title}", range=ends.tolist())

    def _after(self, effects: np.ndarray) -> np.ndarray:
        return self.target.decode(self.target.code(self.cohort.y).mean() + effects)
