"""Regressions that a paper reports by their coefficients: logistic, Cox and linear."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import cycle, groupby
from typing import ClassVar

import numpy as np
import pandas as pd

from core.data.applicability import Inapplicable
from core.data.orders import reference_of
from core.data.quantities.units import Conversion
from core.learners.classifier import Sample
from core.learners.coding import Coding, Input
from core.learners.imputation import Chain, Schedule
from core.learners.pooling import Completion
from core.learners.selection import centred
from core.learners.spline_effect import SplineEffect, quartiles
from core.learners.splines import Spline, knots_for
from core.learners.wald import JointTest, Pooled
from core.messages.errors import InputError
from core.messages.wording import count, listing, quote

MOST_WEIGHTS = 600


@dataclass(frozen=True)
class Covariate:
    """A number, or one level of a category against its reference."""

    source: Input
    level: str | None
    position: int  # among the coding's terms
    reference: str | None = None
    is_bend: bool = False  # one of the terms that a spline adds to its number

    @property
    def sign(self) -> int:
        """Two levels share one input, which marks the second."""
        return -1 if self.source.levels == (self.level, self.reference) else 1


@dataclass(frozen=True)
class Coefficient:
    """In log-odds or log-hazard, for each unit of a number, with a 95% interval.

    A spline is one coefficient: the difference that its ``curve`` makes ``between`` two values.
    """

    term: Covariate
    value: float
    low: float
    high: float
    p: float
    overall: JointTest | None = None  # of all its predictor's terms, if there are several
    curve: SplineEffect | None = None
    between: tuple[float, float] = (0, 0)

    def across(self, start: float, end: float) -> "Coefficient":
        """Of a spline, ``end`` against ``start``."""
        assert self.curve
        [[value, low, high, p]] = self.curve.against(start, np.array([end])).tolist()
        return replace(self, value=value, low=low, high=high, p=p, between=(start, end))


@dataclass(kw_only=True, eq=False, repr=False)
class Reported:
    """What the regressions that are read by their coefficients have in common.

    Attributes
    ----------
    terms_ : those that were estimated.
    redundant_ : the terms that the earlier ones determine, which were left out.
    """

    ratio: ClassVar[str]  # what a coefficient is the logarithm of

    random_state: int = 0
    groups_are_patients: bool = True  # or else each row is a patient, whatever its group
    ordered: tuple[str, ...] = ()  # the predictors whose first level the user chose as reference
    inapplicable: Mapping[str, Inapplicable] | None = None
    is_reported: bool = True  # or else it only predicts, as in a fold, and imputes fewer times
    splines: tuple[str, ...] = ()  # numbers; one that has too few values in these rows is straight
    conversions: Mapping[str, Conversion] | None = None  # so that knots are round as given

    def joint_test(self, names: Collection[str]) -> JointTest | None:
        """That these predictors add nothing to the others. None if they have no term."""
        slopes = self._slopes()
        terms = zip(range(len(slopes.values)), cycle(self.terms_))
        places = [at for at, term in terms if term.source.name in names]
        return slopes.test(places) if places else None

    def _chain(self) -> type[Chain]:
        """The imputation that agrees with this regression."""
        return Chain

    def _slopes(self) -> Pooled:
        """The weights of ``terms_``; of several classes, one class after another."""
        raise NotImplementedError

    def _coded(self, X: pd.DataFrame) -> tuple[Coding, np.ndarray]:
        """The coding with its splines, and the inputs without their bends."""
        coding = Coding.fit(X, "standard")
        inputs, splines = coding.transform(X), []
        self._quartiles: dict[str, tuple[float, float]] = {}
        for position, source in enumerate(coding.inputs[owner] for owner in coding.owners):
            if source.name not in self.splines or source.levels:
                continue
            values = X[source.name].dropna().to_numpy()
            unit = (self.conversions or {}).get(source.name, Conversion(""))
            if (knots := knots_for(unit.undo(values))) is not None:
                coded = (
                    source.code(own)[:, 0] for own in (values, knots * unit.factor + unit.offset)
                )
                splines.append(Spline.fit(position, *coded))
                self._quartiles[source.name] = quartiles(values)
        self._splines = {spline.position: spline for spline in splines}
        return Coding(inputs=coding.inputs, splines=tuple(splines)), inputs

    def _plan(
        self, sample: Sample, coding: Coding, inputs: np.ndarray, y: np.ndarray, scores: int = 1
    ) -> tuple[np.ndarray, np.ndarray, Callable[[], Iterable[Completion]]]:
        """The terms' positions among ``inputs``, each row's patient, and their completions."""
        patients = sample.groups if self.groups_are_patients else np.arange(len(inputs))
        self.terms_, self.redundant_ = _independent(self._terms(coding, sample.X), inputs)
        positions = np.array([term.position for term in self.terms_], int)
        self._refuse_too_many(len(positions) * scores)
        self.is_clustered_ = len(np.unique(patients)) < len(inputs)
        plan = Schedule.for_intervals if self.is_reported else Schedule.for_predictions
        schedule = plan(inputs[:, positions])
        self.imputations_ = schedule.imputations

        def completions() -> Iterable[Completion]:
            if not schedule.imputations:
                return [(inputs[:, positions], None)]
            X, rules = sample.X, (self.inapplicable or {}).items()
            applies = {name: ~rule.rows(X) for name, rule in rules if rule.column in X}
            chain = self._chain()(
                X, coding, positions, y, patients, applies=applies, seed=self.random_state
            )
            return ((terms, chain.mode) for terms in chain.imputations(schedule))

        return positions, patients, completions

    def _per_unit(
        self, intercept: float, pooled: Pooled, intervals: np.ndarray | None = None
    ) -> tuple[float, list[Coefficient]]:
        """From the weights of the coded terms. Their limits and P are Wald's, unless given."""
        figures = np.column_stack(
            [pooled.values, pooled.intervals() if intervals is None else intervals]
        )
        found = []
        for source, own in groupby(range(len(self.terms_)), lambda at: self.terms_[at].source):
            places = list(own)
            overall = pooled.test(places) if len(places) > 1 else None
            if self.terms_[places[-1]].is_bend:
                term, curve = self._curve(source, places, pooled)
                intercept += curve.level
                one = Coefficient(term, 0, 0, 0, 1, overall, curve)
                found.append(one.across(*self._quartiles[source.name]))
                continue
            for at in places:
                term, (value, low, high) = self.terms_[at], figures[at, :3] / source.scale
                intercept -= value * source.centre
                if term.sign < 0:
                    intercept, value, low, high = intercept + value, -value, -high, -low
                found.append(Coefficient(term, value, low, high, figures[at, 3], overall))
        return intercept, found

    def _curve(
        self, source: Input, places: list[int], pooled: Pooled
    ) -> tuple[Covariate, SplineEffect]:
        """A term that was left out as redundant has a weight of zero."""
        own = [term for term in self.terms_ + self.redundant_ if term.source == source]
        line, *bends = sorted(own, key=lambda term: term.position)
        picks = np.array([[term == it for it in self.terms_] for term in (line, *bends)], float)
        nonlinear = pooled.test([at for at in places if self.terms_[at].is_bend])
        return line, SplineEffect(source, self._splines[line.position], pooled.of(picks), nonlinear)

    def _rows_and_blanks(self) -> list[str]:
        sentences = []
        if names := dict.fromkeys(term.source.name for term in self.terms_ if term.is_bend):
            sentences.append(
                f"A restricted cubic spline was fitted for {listing(map(quote, names), most=70)}, "
                "with three or four knots at rounded quantiles, placed anew in each fold."
            )
        if self.is_clustered_:
            sentences.append("The errors are cluster-robust, to allow for a patient's rows.")
        if self.imputations_:
            sentences.append(
                f"Blanks were imputed {self.imputations_} times with values that their column "
                "could have, by chained equations compatible with this regression, and the fits "
                "pooled by Rubin's rules (Rubin, 1987). In prediction a blank is averaged over."
            )
        return sentences

    def _terms(self, coding: Coding, X: pd.DataFrame) -> list[Covariate]:
        terms = []
        for owner, source in enumerate(coding.inputs):
            positions = np.flatnonzero(coding.term_owners == owner).tolist()
            if not source.levels:
                terms += [
                    Covariate(source, None, at, is_bend=at > positions[0]) for at in positions
                ]
                continue
            reference = reference_of(X[source.name], is_chosen=source.name in self.ordered)
            terms += [
                Covariate(source, level, position, reference)
                for level, position in zip(source.levels, cycle(positions))
                if level != reference
            ]
        return terms

    def _refuse_too_many(self, weights: int) -> None:
        if weights > MOST_WEIGHTS:
            raise InputError(
                f"This regression would have {count(weights, self.ratio)}, and the limit is "
                f"{MOST_WEIGHTS}. Keep fewer predictors, or choose the penalised regression."
            )


def _independent(
    terms: list[Covariate], inputs: np.ndarray
) -> tuple[list[Covariate], list[Covariate]]:
    """The terms that add something to those before them, and the rest."""
    columns = centred(inputs)
    basis = np.empty((len(terms), len(inputs)))
    kept: list[Covariate] = []
    redundant = []
    for term in terms:
        earlier = basis[: len(kept)]
        column = columns[:, term.position]
        new = column - (earlier @ column) @ earlier
        if np.linalg.norm(new) > 1e-5:
            basis[len(kept)] = new / np.linalg.norm(new)
            kept.append(term)
        else:
            redundant.append(term)
    return kept, redundant
