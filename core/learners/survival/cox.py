"""Cox regression as papers report it: on all the follow-up, and unpenalised where it can be."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from core.data.follow_up import COMPETING, EVENT, LifeTable, follow_up
from core.learners.donors import normal_noise
from core.learners.gaussian import Gaussian
from core.learners.imputation import Chain
from core.learners.logistic import FEWEST_PER_TERM
from core.learners.reported import Coefficient, Reported
from core.learners.survival.base import FollowedSample, SurvivalLearner
from core.learners.survival.fitted import Baseline
from core.learners.survival.likelihood import CoxFit, Likelihood, RiskSets, Ties, fit_cox
from core.learners.survival.linear import CoxModel
from core.learners.wald import Pooled, at_least

_PRECISION = 0.5  # of the light penalty: 95% of hazard ratios lie between 1/16 and 16
_RUN_OFF = 1e4  # the variance of a coded weight that the data do not bound

PenaltyReason = Literal["few events", "separation"]
_REASONS = {
    "few events": f"there were under {FEWEST_PER_TERM} such events for each coefficient",
    "separation": "the likelihood has no maximum, as when a level has no such event",
}


@dataclass(frozen=True, eq=False)
class Completions:
    """``design`` is NaN where blank, and each imputation has its ``fills`` for those cells."""

    design: np.ndarray
    fills: list[np.ndarray]

    def __iter__(self) -> Iterator[np.ndarray]:
        for fill in self.fills:
            completed = self.design.copy()
            completed[np.isnan(completed)] = fill
            yield completed
        if not self.fills:
            yield self.design


@dataclass(kw_only=True, eq=False, repr=False)
class ReportedCox(Reported, SurvivalLearner[CoxModel]):
    """With competing events, one regression for each cause.

    Attributes
    ----------
    penalty_reasons_ : by cause, why it needed a light penalty, or None.
    """

    title = "Cox regression with hazard ratios"
    stored = CoxModel
    ratio = "hazard ratio"

    def learn(self, sample: FollowedSample) -> CoxModel:
        coding, straight = self._coded(sample.X)
        inputs = coding.with_bends(straight)
        self._y = sample.follow_up
        positions, self._patients, completions = self._plan(sample, coding, inputs, self._y)
        design = inputs[:, positions]
        fills = [drawn[np.isnan(design)] for drawn, _ in completions()] if self.imputations_ else []
        self._completions = Completions(design, fills)

        self.penalty_reasons_: dict[int, PenaltyReason | None] = {}
        self._fits: dict[int, list[CoxFit]] = {}
        # As in R's survival package, so that a reader can reproduce either kind of table.
        self.ties_: Ties = "Breslow" if COMPETING in sample.causes else "Efron"
        sets = [RiskSets(sample.follow_up, cause, self.ties_) for cause in sample.causes]
        weights = np.zeros((inputs.shape[1], len(sets)))
        for cause, own, of_cause in zip(sample.causes, sets, weights.T, strict=True):
            self._fit_cause(cause, own, self._foreseen_trouble(sample.X, own))
            of_cause[positions] = np.mean([fit.weights for fit in self._fits[cause]], axis=0)
        each = [Baseline.fit(sets, rows @ weights[positions]).hazards for rows in self._completions]
        return CoxModel(
            coding=coding,
            gaussian=Gaussian.fit(straight, self.random_state),
            weights=weights,
            baseline=Baseline(hazards=np.mean(each, axis=0)),
        )

    def _chain(self) -> type[Chain]:
        return CoxChain

    @property
    def penalty_reason_(self) -> PenaltyReason | None:
        """That of the event itself."""
        return self.penalty_reasons_[EVENT]

    def coefficients(self, cause: int = EVENT) -> list[Coefficient]:
        """In log hazard ratios, with Wald's intervals."""
        return self._per_unit(0, self._pooled(cause))[1]

    def proportional_hazards(self) -> dict[str, float]:
        """P of each predictor, and under "" of all together. Of imputations, the median."""
        fits = self._fits[EVENT]
        sets = fits[0].likelihood.sets
        if not self.terms_ or len(np.unique(sets.times)) < 2:
            return {}
        names = np.array([term.source.name for term in self.terms_])
        tested = {name: names == name for name in names.tolist()} | {"": np.ones(len(names), bool)}
        table = LifeTable.of(follow_up(self._y["time"], sets.is_event))
        before = np.r_[0, table.incidence][table.times.searchsorted(sets.times)]
        each = [
            _drift_tests(fit, design, before - before.mean(), list(tested.values()))
            for fit, design in zip(fits, self._completions, strict=True)
        ]
        return dict(zip(tested, np.median(each, axis=0).tolist(), strict=True))

    def methods(self) -> list[str]:
        if not hasattr(self, "model_"):
            return []
        sentences = [
            f"Cox regression (Cox, 1972) was fitted to all the follow-up, with {self.ties_}'s "
            "method for ties."
        ]
        for cause, reason in self.penalty_reasons_.items():
            if reason:
                sentences.append(
                    f"The hazard of {'the event' if cause == EVENT else 'competing events'} had a "
                    "light L2 penalty (a normal prior with 95% of hazard ratios between 1/16 and "
                    f"16, for a level or a standard deviation), because {_REASONS[reason]}."
                )
        if len(self.kept_) == self.n_features_in_:  # picked predictors are given no intervals
            sentences.append("Intervals are Wald's.")
        sentences += self._rows_and_blanks()
        sentences.append(
            "Proportional hazards were checked by a score test on the Schoenfeld residuals "
            "(Grambsch and Therneau, 1994), on the Kaplan–Meier scale of time"
            + (", taking the median P of the imputations." if self.imputations_ else ".")
        )
        return [" ".join(sentences), *super().methods()]

    def _slopes(self) -> Pooled:
        return self._pooled(EVENT)

    def _pooled(self, cause: int) -> Pooled:
        fits = self._fits[cause]
        within = np.mean([fit.covariance for fit in fits], axis=0)
        if self.is_clustered_:
            pairs = zip(fits, self._completions, strict=True)
            moves = [fit.influences(rows, self._patients) for fit, rows in pairs]
            robust = np.mean([own.T @ own for own in moves], axis=0)
            within = at_least(robust, within) if self.penalty_reasons_[cause] else robust
        return Pooled(np.array([fit.weights for fit in fits]), within)

    def _fit_cause(self, cause: int, sets: RiskSets, reason: PenaltyReason | None) -> None:
        units = np.array([term.source.scale if term.level else 1 for term in self.terms_])
        precisions = _PRECISION / units**2 if reason else 0
        fits: list[CoxFit] = []
        for design in self._completions:
            fit = fit_cox(design, sets, precisions, start=fits[-1].weights if fits else None)
            is_finite = fit.has_converged and np.abs(fit.covariance).max(initial=0) < _RUN_OFF
            if not (reason or is_finite):
                return self._fit_cause(cause, sets, "separation")
            fits.append(fit)
        self._fits[cause], self.penalty_reasons_[cause] = fits, reason
        return None

    def _foreseen_trouble(self, X: pd.DataFrame, sets: RiskSets) -> PenaltyReason | None:
        """A level without events is looked for in the recorded values: imputed ones hide it."""
        if len(np.unique(self._patients[sets.events])) < FEWEST_PER_TERM * len(self.terms_):
            return "few events"
        for name in {term.source.name for term in self.terms_ if term.level}:
            if X[name].iloc[sets.events].nunique() < X[name].nunique():
                return "separation"
        return None


def _drift_tests(
    fit: CoxFit, design: np.ndarray, times: np.ndarray, tested: list[np.ndarray]
) -> list[float]:
    """P of each set of terms, by the score test for weights that change with the events' times."""
    found = fit.likelihood
    scores = (design[found.sets.events].T - found.means(design)) @ times
    overlap = found.information(design, times)
    new = found.information(design, times**2) - overlap @ fit.covariance @ overlap
    chances = []
    for own in tested:
        solved, _, rank, _ = np.linalg.lstsq(new[np.ix_(own, own)], scores[own], rcond=1e-10)
        chances.append(float(chdtrc(max(rank, 1), max(scores[own] @ solved, 0))))
    return chances


class CoxChain(Chain):
    """``y`` is a follow-up (Bartlett et al., Stat Methods Med Res 2015;24:462)."""

    @cached_property
    def _sets(self) -> list[RiskSets]:
        return [RiskSets(self.y, cause) for cause in (EVENT, COMPETING)]

    def _drawn_weights(self) -> np.ndarray:
        """(causes, inputs). It also renews the baseline hazards that each row has faced."""
        design = self.design[:, self.terms[1:]]
        steps = 4 if self.mode is None else 1
        if self.mode is None:
            self.mode = np.zeros((len(self._sets), design.shape[1]))
        weights = np.zeros((len(self._sets), self.design.shape[1]))
        self._faced = np.zeros((len(self._sets), len(design)))
        for at, sets in enumerate(self._sets):
            if not len(sets.events):
                continue
            fit = fit_cox(design, sets, _PRECISION, start=self.mode[at], most_steps=steps)
            self.mode[at], covariance = fit.weights, fit.covariance
            if self.is_clustered:
                moves = fit.influences(design, self.patients)
                covariance = moves.T @ moves
            drawn = fit.weights + normal_noise(covariance, self.random)
            weights[at, self.terms[1:]] = drawn
            self._faced[at] = sets.faced(Likelihood(sets, design @ drawn).jumps)
        return weights

    def _likelihoods(self, scores: np.ndarray, rows: np.ndarray) -> np.ndarray:
        events = np.array([sets.is_event[rows, None] for sets in self._sets])
        return (events * scores - self._faced[:, rows, None] * np.exp(scores)).sum(axis=0)
