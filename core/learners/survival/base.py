"""The contract of a learner of times, and the one that knows only the follow-up."""

from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np
import pandas as pd
from typing_extensions import TypeVar

from core.data.follow_up import CENSORED, COMPETING, EVENT, LifeTable, follow_up, had_event
from core.data.records import Array
from core.learners.base import Learner
from core.learners.classifier import Sample, typed_frame
from core.learners.fitted import as_chances
from core.learners.selection import Slopes, picked_in_turn
from core.learners.survival.fitted import CURVE_TIMES, FittedRisk
from core.learners.survival.likelihood import RiskSets, fit_cox

F = TypeVar("F", bound=FittedRisk, default=FittedRisk, covariant=True)

_FEWEST_EVENTS, _EVENTS_PER_PREDICTOR = 50, 10

REACH_METHOD = (
    "Follow-up counted up to the horizon, or beyond it until there were "
    f"{_EVENTS_PER_PREDICTOR} events for each predictor and {_FEWEST_EVENTS} in all. The "
    "baseline hazard was scaled so that the risks added up to the events."
)
COMPETING_METHOD = (
    "Competing events had a hazard of their own, and a risk is the cumulative incidence from the "
    "two cause-specific hazards."
)


@dataclass(frozen=True, kw_only=True, eq=False)
class FollowedSample(Sample):
    """Its two classes, which stratify the inner folds, are whether the event was seen in time."""

    follow_up: np.ndarray
    causes: tuple[int, ...]  # the event, and competing ones if there are any

    @classmethod
    def of_rows(cls, X: pd.DataFrame, y: np.ndarray, groups: np.ndarray | None) -> Self:
        if len(X) != len(y):
            raise ValueError("X and y have inconsistent numbers of samples")
        competes = COMPETING in y["cause"]
        return cls(
            X=typed_frame(X),
            y=had_event(y).astype(np.intp),
            n_classes=2,
            groups=np.arange(len(y)) if groups is None else np.asarray(groups),
            follow_up=y,
            causes=(EVENT, COMPETING) if competes else (EVENT,),
        )

    def take(self, rows: np.ndarray) -> Self:
        return replace(super().take(rows), follow_up=self.follow_up[rows])

    def within_reach(self) -> Self:
        """Effects change with time, so events after the horizon count only if they are needed."""
        time, cause = self.follow_up["time"], self.follow_up["cause"]
        enough = max(_FEWEST_EVENTS, _EVENTS_PER_PREDICTOR * self.X.shape[1])
        reach = np.sort(time[cause == EVENT])[:enough].max(initial=1)
        ended = follow_up(time.clip(max=reach), np.where(time > reach, CENSORED, cause))
        return replace(self, follow_up=ended)

    def risk_sets(self, rows: np.ndarray | slice = slice(None)) -> list[RiskSets]:
        """For each cause."""
        return [RiskSets(self.follow_up[rows], cause) for cause in self.causes]

    def incidence(self) -> np.ndarray:
        """At ``CURVE_TIMES``. If no one or everyone had the event, neither is taken as certain."""
        curve = LifeTable.of(self.follow_up).risk_by(CURVE_TIMES)
        curve[0] = 0  # an event at time zero falls in the first step
        if 0 < curve[-1] < 1 - 1e-9:
            return curve
        return (len(self.y) * curve + CURVE_TIMES) / (len(self.y) + 2)

    def unrivalled(self, seed: int) -> np.ndarray:
        """A follow-up with one hazard that orders the risks, as Fine and Gray's does.

        After a competing event a patient stays at risk until they would have been censored, at
        a time drawn from the others' (Ruan and Gray, Statistics in Medicine 2008;27:5709).
        """
        time, cause = self.follow_up["time"].copy(), self.follow_up["cause"]
        rows = np.flatnonzero(cause == COMPETING)
        table = LifeTable.of(self.follow_up)
        lost = 1 - np.cumprod(1 - table.ended[CENSORED] / table.at_risk)
        drawn = np.random.default_rng(seed).uniform(lost[table.times.searchsorted(time[rows])], 1)
        time[rows] = table.times[lost.searchsorted(drawn, "right").clip(max=len(lost) - 1)]
        return follow_up(time, cause == EVENT)


@dataclass(kw_only=True, eq=False, repr=False)
class SurvivalLearner(Learner[F]):
    """``y`` is a ``follow_up`` in horizons. A subclass is a dataclass that defines ``learn``.

    Attributes
    ----------
    causes_ : those that have a hazard: the event, and competing ones if any were seen.
    """

    stored: ClassVar[type[FittedRisk]]
    is_anchored: ClassVar[bool] = True  # to the cumulative incidence

    def learn(self, sample: FollowedSample) -> F:
        raise NotImplementedError

    def pick(
        self, X: pd.DataFrame, y: np.ndarray, groups: np.ndarray | None, most: int
    ) -> list[str]:
        sample = FollowedSample.of_rows(X, y, groups).within_reach()
        sets = RiskSets(sample.unrivalled(self.random_state))

        def regression(design: np.ndarray, precisions: np.ndarray) -> Slopes:
            found = fit_cox(design[:, 1:], sets, precisions[1:], tolerance=1e-3).likelihood
            return found.residuals[None], found.expected[None]

        return picked_in_turn(self.askable(sample.X), regression, most, first=self.kept_first)

    def fit(self, X: pd.DataFrame, y: np.ndarray, groups: np.ndarray | None = None) -> Self:
        sample = FollowedSample.of_rows(X, y, groups)
        self.n_features_in_ = X.shape[1]
        self.causes_ = sample.causes
        sample = replace(sample, X=self._keep(sample.X, y, groups))
        self.model_ = self.learn(sample)
        if self.is_anchored:
            shares = as_chances(sample.incidence()[-1])
            self.model_ = self.model_.anchored(shares, sample.X[self.kept_])
        return self

    def methods(self) -> list[str]:
        """A subclass puts its own before these."""
        return [COMPETING_METHOD] if COMPETING in getattr(self, "causes_", ()) else []


class Incidence(FittedRisk):
    curve: Array  # at CURVE_TIMES

    def members(self, X: pd.DataFrame) -> np.ndarray:
        return np.tile(as_chances(self.curve[-1]), (1, len(X), 1))

    def rises(self, X: pd.DataFrame) -> np.ndarray:
        return np.tile(self.curve, (len(X), 1))


class KaplanMeier(SurvivalLearner[Incidence]):
    """The base rate. With competing events, it is Aalen and Johansen's."""

    title = "Kaplan–Meier"
    stored = Incidence
    is_anchored = False

    def learn(self, sample: FollowedSample) -> Incidence:
        return Incidence(curve=sample.incidence())

    def methods(self) -> list[str]:
        return []
