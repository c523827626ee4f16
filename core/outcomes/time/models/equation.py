"""A Cox regression's risk by hand: its equation, and its nomogram."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from core.analysis.models.coefficients import (
    equation_notes,
    equation_terms,
    per_unit_given,
    terms_table,
    usual_step,
    values_as_given,
    written_term,
)
from core.data import Cohort
from core.learners.reported import Coefficient
from core.learners.survival.cox import ReportedCox
from core.messages.wording import percent, rounded
from core.outcomes.classes.models.nomogram import Link, nomogram_blocks
from core.outcomes.classes.naming import class_name
from core.outcomes.time.models.naming import hazard_name
from core.views.blocks import Block, Listing, Text

_LOG_HAZARD = Link(
    score=lambda risk: np.log(-np.log1p(-risk)),
    risk=lambda score: -np.expm1(-np.exp(min(score, 10))),
)


@dataclass(frozen=True, eq=False)
class Equation:
    """Its baseline is a typical patient's: at an age or a year of zero, it could be absurd."""

    cohort: Cohort
    coefficients: list[Coefficient]  # in the units that the user gave, as are the centres
    centres: dict[str, float]  # for each number, a round value near its mean, or its first knot
    baseline: float  # the cumulative hazard by the horizon, at those and the reference levels

    @classmethod
    def of(cls, learner: ReportedCox, cohort: Cohort) -> Self:
        typical, centres = cohort.X[learner.kept_].mode().head(1), {}
        coefficients = per_unit_given(learner.coefficients(), cohort)
        for one in coefficients:
            term, name = one.term, one.term.source.name
            if term.level is None:
                values, unit = values_as_given(cohort, name), cohort.conversion(name)
                centres[name] = float(one.curve.knots[0]) if one.curve else _centre(values)
                typical[name] = centres[name] * unit.factor + unit.offset
            else:
                typical[name] = pd.Categorical([term.reference], dtype=cohort.X[name].dtype)
        model = learner.model_
        [[score]] = model.scores(model.design_of(typical))
        baseline = float(model.baseline.hazards.sum() * np.exp(score))
        return cls(cohort, coefficients, centres, baseline)

    def blocks(self) -> list[Block]:
        cohort, baseline = self.cohort, rounded(self.baseline, 5)
        rows = [term for one in self.coefficients for term in self._terms(one)]
        terms = " ".join(written_term(*term) for term in rows)
        table = terms_table({"Log hazard ratio": rows})
        return [
            Text(f"The risk of {class_name(cohort, 1)} is 1 − exp(−{baseline} × exp(L)), where"),
            Text(f"L = {terms.removeprefix('+ ') or 0}"),
            Text(
                f"The baseline, {baseline}, is the cumulative hazard by then of a patient whose L "
                f"is 0. That patient's risk is {percent(-np.expm1(-self.baseline))}.",
                "aside",
            ),
            *equation_notes(self.coefficients, cohort),
            Listing("Coefficients", table),
        ]

    def nomogram(self) -> list[Block]:
        at_centres = sum(
            one.value * self.centres.get(one.term.source.name, 0)
            for one in self.coefficients
            if not one.curve
        )
        intercept = np.log(self.baseline) - at_centres
        return nomogram_blocks(intercept, self.coefficients, self.cohort, _LOG_HAZARD)

    def _terms(self, one: Coefficient) -> list[tuple[str, float]]:
        terms = equation_terms([one], self.cohort, "[{}]")
        if one.curve or not (centre := self.centres.get(one.term.source.name)):
            return terms
        [(name, weight)] = terms
        return [(f"({name} {'+' if centre < 0 else '−'} {rounded(abs(centre), 10)})", weight)]


def without_equation(learner: ReportedCox, cohort: Cohort) -> list[Block]:
    """Where events compete."""
    columns = {
        f"Log hazard ratio of {hazard_name(cohort, cause)}": equation_terms(
            per_unit_given(learner.coefficients(cause), cohort), cohort
        )
        for cause in learner.causes_
    }
    return [
        Text(
            "There is no one-line equation and no nomogram. The risk is built up through the "
            "follow-up from two hazards, the event's and that of the competing events, which weigh "
            "the predictors differently. The event's hazard alone would overstate it. The "
            "form gives the risk, and a points score would give one by hand."
        ),
        Listing("Coefficients", terms_table(columns)),
    ]


def _centre(values: np.ndarray) -> float:
    step = usual_step(values)
    return float(rounded(step * round(values.mean() / step), 10))
