"""The additive model as it is read: what each predictor does to the odds, with a band."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from core.data import Cohort
from core.evaluation.estimate import Band
from core.learners.additive.classifier import Additive
from core.learners.additive.model import Curve
from core.learners.additive.terms import MOST_GRADES
from core.messages.wording import quote
from core.outcomes.classes.models.picking import picked_caution, picked_from
from core.views import draw
from core.views.blocks import Block, Chart, Choice, Row, Section, Text
from core.views.plotting import class_colour

_AT_ONCE = 12
_IN_A_ROW = 2
_Z = 1.96
_WIDEST = np.log(100)


def sections(learner: Additive, cohort: Cohort) -> list[Section]:
    seen = [str(name) for name in learner.classes_[learner.model_.unseen == 0]]
    event = cohort.outcome.event if cohort.outcome.event in seen else seen[-1]
    curves = Curves(learner.model_.curves, cohort, picked_from(learner, cohort), "odds")

    def build(event: str, page: int) -> list[Block]:
        of = quote(event) + (" against the other classes on average" if len(seen) > 2 else "")
        colour = class_colour(list(cohort.outcome.classes).index(event))
        return curves.blocks(seen.index(event), of, colour, page)

    which = Choice("Class", seen if len(seen) > 2 else [event], event)
    return [Section("Curves", build, [which, curves.page_choice()])]


def summary(learner: Additive, cohort: Cohort) -> dict[str, object]:
    return {}


@dataclass(frozen=True, eq=False)
class Curves:
    curves: Sequence[Curve]
    cohort: Cohort
    offered: int | None  # the predictors that these were picked from
    ratio: str  # what they multiply

    def page_choice(self) -> Choice:
        in_all = len(self.curves)

        def ranks(page: int) -> str:
            return f"{page * _AT_ONCE + 1} to {page * _AT_ONCE + len(self._page(page))} of {in_all}"

        return Choice("Predictors, strongest first", range(-(-in_all // _AT_ONCE)), 0, ranks)

    def blocks(self, event: int, of: str, colour: str, page: int) -> list[Block]:
        curves = self._page(page)
        effects = [_effects(curve, event) for curve in curves]
        reach = min(_WIDEST, max(np.log(2), *(np.abs(effect).max() for effect in effects)))
        chart = partial(
            _chart,
            cohort=self.cohort,
            reach=reach,
            colour=colour,
            has_band=not self.offered,
            ratio=self.ratio,
        )
        charts = list(map(chart, curves, effects))
        bands = "" if self.offered else "Bands and bars are approximate 95% intervals. "
        text = (
            f"How many times each predictor multiplies the {self.ratio} of {of}, the other "
            f"predictors held equal. At 1 it does as much as in the average patient. {bands}"
            "A curve is shrunk toward flat where the data are few, and shows what goes with the "
            "outcome, not what causes it."
        )
        if len(curves) < (in_all := len(self.curves)):
            text += f" These are {len(curves)} of the {in_all} predictors, in order of strength."
        caution = [picked_caution(self.offered, "intervals")] if self.offered else []
        rows = [Row(charts[at : at + _IN_A_ROW]) for at in range(0, len(charts), _IN_A_ROW)]
        return [*caution, Text(text), *rows]

    def _page(self, page: int) -> list[Curve]:
        by_strength = sorted(self.curves, key=lambda curve: -curve.importance)
        return by_strength[page * _AT_ONCE : (page + 1) * _AT_ONCE]


def _effects(curve: Curve, event: int) -> np.ndarray:
    """([value, low, high], points) log-odds of one class against the mean of the others."""
    outputs = curve.log_odds.shape[1]
    if outputs == 1:
        factor, output = (1.0 if event else -1.0), 0
    else:  # the classes' log-odds add up to zero
        factor, output = outputs / (outputs - 1), event
    middle, margin = factor * curve.log_odds[:, output], abs(factor) * _Z * curve.errors[:, output]
    return np.array([middle, middle - margin, middle + margin])


def _chart(
    curve: Curve,
    effects: np.ndarray,
    *,
    cohort: Cohort,
    reach: float,
    colour: str,
    has_band: bool,
    ratio: str,
) -> Chart:
    if not has_band:
        effects[1:] = np.nan
    values = np.array(curve.levels or cohort.conversion(curve.name).undo(curve.values))
    is_graded = len(values) <= MOST_GRADES
    traces, x = draw.effect(
        values, Band(*np.exp(effects)), colour, "×%{y:.2f}", is_marked=is_graded
    )
    if not curve.levels and 0 < 30 * values[0] < values[-1]:
        x = draw.log_axis(values[0], values[-1])
    y = draw.axis(f"Times the {ratio}") | draw.log_axis(np.exp(-reach), np.exp(reach))
    figure = draw.figure(traces, draw.axis(cohort.label(curve.name)) | x, y, 280)
    return Chart(cohort.label(curve.name, unit=False), draw.with_guide(figure, y=1))
