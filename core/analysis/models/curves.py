"""An additive model as it is read: what each predictor does, with a band."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from core.analysis.models.picking import picked_caution
from core.data import Cohort
from core.evaluation.estimate import Band, Z
from core.learners.additive.model import Curve
from core.learners.additive.terms import MOST_GRADES
from core.views import draw
from core.views.blocks import Block, Chart, Choice, Row, Text

_AT_ONCE = 12
_IN_A_ROW = 2
_WIDEST = np.log(100)


@dataclass(frozen=True, eq=False)
class Curves:
    """A subclass says on what scale the effects are read."""

    curves: Sequence[Curve]
    cohort: Cohort
    offered: int | None  # the predictors that these were picked from

    neutral: ClassVar[float]  # what is shown for no effect
    hover: ClassVar[str]

    def opening(self, of: str) -> str:
        raise NotImplementedError

    def shown(self, effects: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def axis(self, effects: list[np.ndarray]) -> draw.Options:
        """One for all the charts, so that a weak effect looks weak."""
        raise NotImplementedError

    def page_choice(self) -> Choice:
        in_all = len(self.curves)

        def ranks(page: int) -> str:
            return f"{page * _AT_ONCE + 1} to {page * _AT_ONCE + len(self._page(page))} of {in_all}"

        return Choice("Predictors, strongest first", range(-(-in_all // _AT_ONCE)), 0, ranks)

    def blocks(self, event: int, of: str, colour: str, page: int) -> list[Block]:
        curves = self._page(page)
        effects = [_effects(curve, event) for curve in curves]
        y = self.axis(effects)
        charts = [self._chart(*own, y, colour) for own in zip(curves, effects, strict=True)]
        bands = "" if self.offered else "Bands and bars are approximate 95% intervals. "
        text = (
            f"{self.opening(of)} {bands}"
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

    def _chart(self, curve: Curve, effects: np.ndarray, y: draw.Options, colour: str) -> Chart:
        cohort, shown = self.cohort, self.shown(effects)
        band = Band(shown[0], *(np.full_like(shown[1:], np.nan) if self.offered else shown[1:]))
        values = np.array(curve.levels or cohort.conversion(curve.name).undo(curve.values))
        is_graded = len(values) <= MOST_GRADES
        traces, x = draw.effect(values, band, colour, self.hover, is_marked=is_graded)
        if not curve.levels and 0 < 30 * values[0] < values[-1]:
            x = draw.log_axis(values[0], values[-1])
        figure = draw.figure(traces, draw.axis(cohort.label(curve.name)) | x, y, 280)
        return Chart(cohort.label(curve.name, unit=False), draw.with_guide(figure, y=self.neutral))


@dataclass(frozen=True, eq=False)
class RatioCurves(Curves):
    ratio: str  # what they multiply

    neutral = 1
    hover = "×%{y:.2f}"

    def opening(self, of: str) -> str:
        return (
            f"How many times each predictor multiplies the {self.ratio} of {of}, the other "
            "predictors held equal. The average patient is at 1."
        )

    def shown(self, effects: np.ndarray) -> np.ndarray:
        return np.exp(effects)

    def axis(self, effects: list[np.ndarray]) -> draw.Options:
        reach = min(_WIDEST, max(np.log(2), *(np.abs(effect).max() for effect in effects)))
        return draw.axis(f"Times the {self.ratio}") | draw.log_axis(np.exp(-reach), np.exp(reach))


def _effects(curve: Curve, event: int) -> np.ndarray:
    """([value, low, high], points) log-odds of one class against the mean of the others."""
    outputs = curve.log_odds.shape[1]
    if outputs == 1:
        factor, output = (1.0 if event else -1.0), 0
    else:  # the classes' log-odds add up to zero
        factor, output = outputs / (outputs - 1), event
    middle, margin = factor * curve.log_odds[:, output], abs(factor) * Z * curve.errors[:, output]
    return np.array([middle, middle - margin, middle + margin])
