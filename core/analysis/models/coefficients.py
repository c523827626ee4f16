"""Coefficients or ratios: as a forest plot, a table, JSON and an equation's terms."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from core.analysis.models.by_hand import FOR_A_BLANK, usable_for
from core.analysis.models.picking import picked_caution, picked_from
from core.analysis.models.splines import curve_chart, written_curve
from core.data import Cohort
from core.data.labels import readable_levels
from core.data.outcome import IN_UNIT
from core.evaluation.estimate import Band, Cell, Estimate
from core.learners.base import Learner
from core.learners.reported import Coefficient, Covariate, Reported
from core.learners.spline_effect import quartiles
from core.learners.wald import JointTest
from core.messages.ranges import round_step
from core.messages.wording import listing, p_text, quote, rounded
from core.views import draw
from core.views.blocks import Block, Chart, Listing, Text

_LARGEST_EXPONENT = 700  # a float holds no more
_WIDEST_PLOT = 1000  # in ratios, either way
_TESTS = {
    "overall": ("Overall P", "is Wald's test of all a predictor's terms together."),
    "nonlinear": ("Non-linear P", "tests a curve against a straight line."),
}


@dataclass(frozen=True)
class Effects:
    """What each term adds to the outcome."""

    name: str  # such as "Odds ratio"
    coefficients: Sequence[Coefficient]  # in the units that the user gave
    has_intervals: bool  # and P values, which do not hold once predictors were picked

    def as_json(self) -> dict[str, dict[str, object]]:
        return dict(map(self._as_json, self.coefficients))

    def blocks(self, cohort: Cohort, title: str, heading: str, colour: str) -> list[Block]:
        """A forest plot under ``title``, and a table under ``heading``."""
        opening = "With 95% intervals, the" if self.has_intervals else "With the"
        article = "An" if self.name[0] in "AEIOU" else "A"
        return [
            Chart(
                title,
                self._forest(cohort, colour),
                f"{opening} other predictors held equal. Each level is compared with the one "
                "named in the table. A number's effect is for a round step of about one SD.",
            ),
            Listing(
                heading,
                self.table(cohort),
                f"{article} {self.name.lower()} shows what goes with the outcome, not what causes "
                f"it.{self._tests_explained()}",
            ),
            *(self._curve(one, cohort, title, colour) for one in self.coefficients if one.curve),
        ]

    def table(self, cohort: Cohort) -> pd.DataFrame:
        """Each term's name comes first, and its estimate second."""
        return pd.DataFrame(self._row(one, cohort) for one in self.coefficients)

    def _curve(self, one: Coefficient, cohort: Cohort, title: str, colour: str) -> Chart:
        assert one.curve
        name = one.term.source.name

        def axis(band: Band) -> draw.Options:
            ends = np.array([band.value, band.low, band.high])
            reach = Estimate(band.value[0], np.nanmin(ends), np.nanmax(ends))
            return draw.axis(self.name) | self._axis([reach])

        return curve_chart(
            one.curve,
            values_as_given(cohort, name),
            one.between[0],
            self._shown,
            axis,
            title=f"{title}, by {quote(cohort.label(name, unit=False))}",
            label=cohort.label(name),
            colour=colour,
            has_band=self.has_intervals,
        )

    def _tests(self, one: Coefficient) -> dict[str, JointTest]:
        tests = {"overall": one.overall, "nonlinear": one.curve.nonlinear if one.curve else None}
        return {key: test for key, test in tests.items() if test and self.has_intervals}

    def _test_cells(self, one: Coefficient) -> dict[str, str]:
        """In a predictor's first row. There is a column only if some predictor has that test."""
        first = next(own for own in self.coefficients if own.term.source == one.term.source)
        tests = self._tests(one) if one.term == first.term else {}
        return {
            _TESTS[key][0]: p_text(tests[key].p) if key in tests else "" for key in self._tested
        }

    @cached_property
    def _tested(self) -> list[str]:
        return [key for key in _TESTS if any(key in self._tests(one) for one in self.coefficients)]

    def _tests_explained(self) -> str:
        return "".join(" ".join(["", *_TESTS[key]]) for key in self._tested)

    def _estimate(self, one: Coefficient) -> Estimate:
        value, low, high = self._shown(np.array([one.value, one.low, one.high])).tolist()
        return Estimate(value, low, high) if self.has_intervals else Estimate(value, None, None)

    def _as_json(self, one: Coefficient) -> tuple[str, dict[str, object]]:
        source, level = one.term.source, one.term.level
        figures = vars(self._estimate(one)) | {"p": one.p if self.has_intervals else None}
        figures |= {key: vars(test) for key, test in self._tests(one).items()}
        if one.curve:
            slope, cubes = one.curve.written()
            figures["spline"] = {
                "between": list(one.between),
                "knots": one.curve.knots.tolist(),
                "slope": slope,
                "cubes": cubes.tolist(),
            }
        if level is None:
            return source.name, figures
        name = source.name if len(source.levels) == 2 else f"{source.name}={level}"
        return name, figures | {"level": level, "reference": one.term.reference}

    def _row(self, one: Coefficient, cohort: Cohort) -> dict[str, object]:
        name, one = per_step(one, cohort)
        if one.term.level is not None:
            name += f" against {readable_levels(one.term.source.levels)[str(one.term.reference)]}"
        cell = self._estimate(one).cell(self._spec(one))
        if not self.has_intervals:
            return {"Predictor": name, self.name: cell}
        return {
            "Predictor": name,
            f"{self.name} (95% CI)": cell,
            "P": p_text(one.p),
        } | self._test_cells(one)

    def _forest(self, cohort: Cohort, colour: str) -> go.Figure:
        stepped = [per_step(one, cohort) for one in self.coefficients]
        names = [name for name, _ in stepped]
        effects = [self._estimate(one) for _, one in stepped]
        figure = draw.forest(names, [("", colour, effects)], self.name, self._shown(np.zeros(1))[0])
        return figure.update_xaxes(self._axis(effects))

    def _shown(self, values: np.ndarray) -> np.ndarray:
        return values

    def _spec(self, one: Coefficient) -> str:
        return IN_UNIT

    def _axis(self, estimates: list[Estimate]) -> draw.Options:
        return {}


class Ratios(Effects):
    """What each term multiplies the odds or the hazard by."""

    def _shown(self, values: np.ndarray) -> np.ndarray:
        return np.exp(values.clip(-_LARGEST_EXPONENT, _LARGEST_EXPONENT))

    def _spec(self, one: Coefficient) -> str:
        """Enough digits for 1.003 not to read 1.00, and for 0.002 not to read 0.00."""
        if one.low < math.log(0.01) or one.high > math.log(1000):
            return ".3g"
        return f".{max(2, 1 - math.floor(math.log10(one.high - one.low or 1)))}f"

    def _axis(self, estimates: list[Estimate]) -> draw.Options:
        limits = [end for ratio in estimates for end in vars(ratio).values() if end is not None]
        ends = np.clip([min([0.5, *limits]), max([2, *limits])], 1 / _WIDEST_PLOT, _WIDEST_PLOT)
        return draw.log_axis(*ends * [0.85, 1.18])


def per_unit_given(coefficients: Iterable[Coefficient], cohort: Cohort) -> list[Coefficient]:
    def as_given(one: Coefficient) -> Coefficient:
        name = one.term.source.name
        if not one.curve:
            return _times(one, cohort.conversion(name).factor)
        converted = replace(one, curve=one.curve.as_given(cohort.conversion(name)))
        return converted.across(*quartiles(values_as_given(cohort, name)))

    return list(map(as_given, coefficients))


def per_step(one: Coefficient, cohort: Cohort) -> tuple[str, Coefficient]:
    """A term's name and coefficient as they are shown: a number's are for its usual step."""
    name = term_name(one.term, cohort)
    if one.term.level is not None:
        return name, one
    if one.curve:
        return f"{name}, {rounded(one.between[1], 10)} against {rounded(one.between[0], 10)}", one
    step = usual_step(values_as_given(cohort, one.term.source.name))
    return f"{name}, per {rounded(step)}", _times(one, step)


def fitting_notes(learner: Learner, cohort: Cohort) -> list[Block]:
    """What to know before reading the coefficients."""
    assert isinstance(learner, Reported)
    blocks: list[Block] = [Text(text) for text in learner.methods()]
    if learner.redundant_:
        names = listing(quote(term_name(term, cohort)) for term in learner.redundant_)
        blocks.append(
            Text(f"Left out, since the other predictors determine them: {names}.", "aside")
        )
    if offered := picked_from(learner, cohort):
        blocks.append(picked_caution(offered, "intervals or P values"))
    return blocks


def written_sum(
    name: str, intercept: float, coefficients: Iterable[Coefficient], cohort: Cohort
) -> Text:
    terms = (written_term(*term) for term in equation_terms(coefficients, cohort, "[{}]"))
    return Text(" ".join([f"{name} =", rounded(intercept, 5).replace("-", "−"), *terms]))


def equation_terms(
    coefficients: Iterable[Coefficient], cohort: Cohort, form: str = "{}"
) -> list[tuple[str, float]]:
    """Each factor, with its weight. ``form`` sets off a predictor's name."""
    terms = []
    for one in coefficients:
        name = term_name(one.term, cohort)
        terms += (
            written_curve(one.curve, f"[{name}]") if one.curve else [(form.format(name), one.value)]
        )
    return terms


def written_term(factor: str, weight: float) -> str:
    return f"{'−' if weight < 0 else '+'} {rounded(abs(weight), _digits(factor))} × {factor}"


def terms_table(columns: Mapping[str, Sequence[tuple[str, float]]]) -> pd.DataFrame:
    """Each column's weights, to the digits of the written equation. They share their factors."""

    def cell(factor: str, weight: float) -> Cell:
        decimals = _digits(factor) - 1 - math.floor(math.log10(abs(weight) or 1))
        return Estimate(weight, None, None).cell(f".{max(decimals, 0)}f")

    factors = [factor for factor, _ in next(iter(columns.values()))]
    cells = {title: [cell(*term) for term in terms] for title, terms in columns.items()}
    return pd.DataFrame({"Term": factors, **cells})


def _digits(factor: str) -> int:
    return 9 if factor.endswith(", 0)³") else 5  # a spline's cubes are large, and nearly cancel


def equation_notes(coefficients: Iterable[Coefficient], cohort: Cohort) -> list[Text]:
    usable = usable_for("equation", cohort, {one.term.source.name for one in coefficients})
    return [
        Text("A level in brackets counts 1 if the patient has it, and 0 if not.", "aside"),
        Text(f"{usable} {FOR_A_BLANK}"),
    ]


def term_name(term: Covariate, cohort: Cohort) -> str:
    label = cohort.label(term.source.name)
    if term.is_bend:
        return f"{label}: a term of its curve"
    levels = readable_levels(term.source.levels)
    return label if term.level is None else f"{label}: {levels[term.level]}"


def values_as_given(cohort: Cohort, name: str) -> np.ndarray:
    """A number's recorded values, in the unit that the user gave."""
    return cohort.conversion(name).undo(cohort.X[name].dropna().to_numpy())


def usual_step(values: np.ndarray) -> float:
    """About one SD; of whole numbers, at least 1."""
    step = round_step(float(values.std()))
    return max(step, 1) if (values % 1 == 0).all() else step


def _times(one: Coefficient, step: float) -> Coefficient:
    return replace(one, value=one.value * step, low=one.low * step, high=one.high * step)
