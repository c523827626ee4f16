"""What a learner of times has learned: the risk by the horizon, and how it builds up."""

from collections.abc import Sequence
from typing import Self

import numpy as np
import pandas as pd
from pydantic import model_validator

from core.data.follow_up import CENSORED, had_event
from core.data.records import Array, Record
from core.execution.deferred import scipy
from core.learners.design_model import DesignModel
from core.learners.fitted import FittedClassifier, as_chances
from core.learners.survival.likelihood import Likelihood, RiskSets
from core.networks.compiled import compiled

CURVE_TIMES = np.linspace(0, 1, 61)
STEPS = 240  # of the horizon, in a stored baseline: the events' own times would be patients' data
_FARTHEST = 200  # score, either way, so that no hazard overflows
_MOST_LEVELLING = 1  # of the log-hazard, either way


class FittedRisk(FittedClassifier):
    """Its two classes are no event and the event, by the horizon."""

    def rises(self, X: pd.DataFrame) -> np.ndarray:
        """(rows, times): ``curves``, up to a factor for each row."""
        raise NotImplementedError

    def curves(self, X: pd.DataFrame) -> np.ndarray:
        """(rows, times): the cumulative incidence at ``CURVE_TIMES``."""
        rises = self.rises(X)
        straight = np.tile(CURVE_TIMES, (len(X), 1))
        shares = np.divide(rises, rises[:, -1:], out=straight, where=rises[:, -1:] > 0)
        return shares * self.predict(X)[:, 1:]


class Baseline(Record):
    """Turns (rows, causes) log hazard ratios into risks. The event is the first cause."""

    hazards: Array  # (causes, steps): in each step, at a score of zero

    @classmethod
    def fit(cls, sets: Sequence[RiskSets], scores: np.ndarray) -> Self:
        """Breslow's estimate, with Efron's ties."""
        jumps = [Likelihood(of, own).jumps for of, own in zip(sets, scores.T, strict=True)]
        return cls.of_jumps(sets, jumps)

    @classmethod
    def of_jumps(cls, sets: Sequence[RiskSets], jumps: Sequence[np.ndarray]) -> Self:
        hazards = np.zeros((len(sets), STEPS))
        for own, of, sizes in zip(hazards, sets, jumps, strict=True):
            is_within = of.times <= 1
            steps = np.ceil(of.times[is_within] * STEPS - 1e-9).clip(1).astype(int) - 1
            own += np.bincount(steps, sizes[is_within], STEPS)
        if not hazards[0].any():  # an unseen event is not impossible
            hazards[0] = 1 / (len(sets[0].is_event) + 1) / STEPS
        return cls(hazards=hazards)

    def levelled(self, scores: np.ndarray, y: np.ndarray) -> "Baseline":
        """With the event's hazard scaled, so that these rows' risks add up to their events.

        Breslow's estimate overstates the mean risk where scores are shrunk or effects fade. A row
        lost before the horizon counts for the risk that it still had, so censoring may depend on
        the predictors.
        """
        lost = np.flatnonzero((y["cause"] == CENSORED) & (y["time"] < 1))
        spans = len(CURVE_TIMES) - 1
        left_at = np.rint(y["time"][lost] * spans).astype(int)
        ratios = np.exp(scores[lost].clip(-_FARTHEST, _FARTHEST))

        def scaled(logarithm: float) -> Baseline:
            hazards = np.vstack([np.exp(logarithm) * self.hazards[:1], self.hazards[1:]])
            return Baseline(hazards=hazards)

        def excess(logarithm: float) -> float:
            baseline = scaled(logarithm)
            curves = baseline.curves(scores)
            faced = np.pad(baseline.hazards, [(0, 0), (1, 0)]).cumsum(axis=1)[:, :: STEPS // spans]
            free = np.exp(-np.vecdot(ratios, faced.T[left_at])).clip(1e-9)
            to_come = (curves[lost, -1] - curves[lost, left_at]) / free
            return float(curves[:, -1].sum() - had_event(y).sum() - to_come.sum())

        if excess(-_MOST_LEVELLING) * excess(_MOST_LEVELLING) >= 0:  # as with no events, or all
            return self
        return scaled(scipy.optimize.brentq(excess, -_MOST_LEVELLING, _MOST_LEVELLING, xtol=1e-3))

    def risks(self, scores: np.ndarray) -> np.ndarray:
        """(rows,), by the horizon."""
        return self._incidence(scores, 1)[:, -1]

    def curves(self, scores: np.ndarray) -> np.ndarray:
        """(rows, times)."""
        return self._incidence(scores, len(CURVE_TIMES) - 1)

    def _incidence(self, scores: np.ndarray, spans: int) -> np.ndarray:
        if scores.shape[1] != len(self.hazards):
            raise ValueError("the scores do not fit the causes")
        ratios = np.exp(scores.clip(-_FARTHEST, _FARTHEST), order="C")
        gains = np.zeros((len(scores), spans + 1))
        if len(self.hazards) == 1:
            gains[:, 1:] = ratios * self.hazards.reshape(spans, -1).sum(axis=1)
            return -np.expm1(-gains.cumsum(axis=1))
        _add_incidence(ratios, self.hazards.astype(float), gains)
        return gains.cumsum(axis=1).clip(max=1)

    @model_validator(mode="after")
    def _is_on_the_grid(self) -> Self:
        """The compiled loop checks no bounds."""
        if self.hazards.shape not in [(1, STEPS), (2, STEPS)] or self.hazards.min() < 0:
            raise ValueError("the baseline does not fit its steps")
        return self


@compiled
def _add_incidence(ratios: np.ndarray, hazards: np.ndarray, gains: np.ndarray) -> None:
    """Those who leave in a step are shared between the two causes by their hazards."""
    in_a_span = hazards.shape[1] // (gains.shape[1] - 1)
    for row in range(len(ratios)):
        free = 1.0
        for step in range(hazards.shape[1]):
            own = ratios[row, 0] * hazards[0, step]
            both = own + ratios[row, 1] * hazards[1, step]
            if both > 0:
                leaving = -free * np.expm1(-both)
                gains[row, 1 + step // in_a_span] += leaving * own / both
                free -= leaving


class HazardModel(DesignModel, FittedRisk):
    """Proportional hazards for each cause. A subclass needs only ``scores``."""

    baseline: Baseline

    def scores(self, design: np.ndarray) -> np.ndarray:
        """(rows, inputs) with no NaN -> (rows, causes) log hazard ratios."""
        raise NotImplementedError

    def of_design(self, design: np.ndarray) -> np.ndarray:
        return as_chances(self.baseline.risks(self.scores(design)))[None]

    def rises(self, X: pd.DataFrame) -> np.ndarray:
        def curves(design: np.ndarray) -> np.ndarray:
            return self.baseline.curves(self.scores(design))[None]

        return self.gaussian.average(curves, self.design_of(X))[0]
