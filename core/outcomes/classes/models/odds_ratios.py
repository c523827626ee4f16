"""A logistic regression as a paper prints it: odds ratios, a forest plot and the equation."""

import math
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from core.data import Cohort
from core.data.orders import is_order_chosen, reference_of
from core.evaluation.estimate import Estimate
from core.learners.logistic import Coefficient, Covariate, ReportedLogistic
from core.messages.ranges import round_step
from core.messages.wording import listing, quote, rounded
from core.outcomes.classes.models.by_hand import FOR_A_BLANK, usable_for
from core.outcomes.classes.models.nomogram import nomogram_blocks, values_as_given
from core.outcomes.classes.models.picking import picked_caution, picked_from
from core.outcomes.classes.naming import class_name
from core.views import draw
from core.views.blocks import Block, Chart, Listing, Section, Text
from core.views.plotting import class_colour

_LARGEST_EXPONENT = 700  # a float holds no more
_WIDEST_PLOT = 1000  # in odds ratios, either way


@dataclass(frozen=True)
class Equation:
    """One class's log-odds against another's, in the units that the user gave."""

    of: str
    against: str
    intercept: float
    coefficients: list[Coefficient]
    has_intervals: bool  # and P values, which do not hold once predictors were picked


def sections(learner: ReportedLogistic, cohort: Cohort) -> list[Section]:
    found = equations(learner, cohort)
    shown = [
        Section("Odds ratios", partial(_ratio_blocks, learner, cohort, found)),
        Section("Equation", partial(_equation_blocks, cohort, found)),
    ]
    if len(found) == 1:
        nomogram = partial(nomogram_blocks, found[0].intercept, found[0].coefficients, cohort)
        shown.append(Section("Nomogram", nomogram))
    return shown


def summary(learner: ReportedLogistic, cohort: Cohort) -> dict[str, object]:
    """Of more than two classes, ``odds_ratios`` are the event's, or else the last class's."""
    found = equations(learner, cohort)
    by_class = {
        one.of: dict(_as_json(own, one.has_intervals) for own in one.coefficients) for one in found
    }
    main = next((one for one in found if one.of == cohort.outcome.event), found[-1])
    figures: dict[str, object] = {
        "odds_ratios": by_class[main.of],
        "logistic": {
            "method": "firth" if learner.firth_reason_ else "unpenalised",
            "class": main.of,
            "against": main.against,
            "intercept": main.intercept,
            "imputations": learner.imputations_,
            "cluster_robust": learner.is_clustered_,
            "picked_from": picked_from(learner, cohort),
        },
    }
    return figures if len(found) == 1 else figures | {"odds_ratios_by_class": by_class}


def equations(learner: ReportedLogistic, cohort: Cohort) -> list[Equation]:
    """Each class against the reference class, which is never the event."""
    classes = list(cohort.outcome.classes)
    is_chosen = is_order_chosen(cohort.sources.get(cohort.y.name))
    against = classes.index(
        reference_of(cohort.y[cohort.y != cohort.outcome.event], is_chosen=is_chosen)
    )
    has_intervals = not picked_from(learner, cohort)
    found = []
    for k, name in enumerate(classes):
        if k == against:
            continue
        intercept, coefficients = learner.coefficients(k, against)
        as_given = []
        for one in coefficients:
            unit = cohort.conversion(one.term.source.name)
            intercept += one.value * unit.offset
            as_given.append(_times(one, unit.factor))
        found.append(Equation(name, classes[against], float(intercept), as_given, has_intervals))
    return found


def _times(one: Coefficient, step: float) -> Coefficient:
    return replace(one, value=one.value * step, low=one.low * step, high=one.high * step)


def _ratio(one: Coefficient, has_interval: bool) -> Estimate:
    logs = np.clip([one.value, one.low, one.high], -_LARGEST_EXPONENT, _LARGEST_EXPONENT)
    value, low, high = np.exp(logs).tolist()
    return Estimate(value, low, high) if has_interval else Estimate(value, None, None)


def _as_json(one: Coefficient, has_interval: bool) -> tuple[str, dict[str, object]]:
    source, level = one.term.source, one.term.level
    figures = vars(_ratio(one, has_interval)) | {"p": one.p if has_interval else None}
    if level is None:
        return source.name, figures
    name = source.name if len(source.levels) == 2 else f"{source.name}={level}"
    return name, figures | {"level": level, "reference": one.term.reference}


def _ratio_blocks(learner: ReportedLogistic, cohort: Cohort, found: list[Equation]) -> list[Block]:
    blocks: list[Block] = [Text(text) for text in learner.methods()]
    if learner.redundant_:
        names = listing(quote(_term_name(term, cohort)) for term in learner.redundant_)
        blocks.append(
            Text(f"Left out, since the other predictors determine them: {names}.", "aside")
        )
    if offered := picked_from(learner, cohort):
        blocks.append(picked_caution(offered, "intervals or P values"))
    classes = list(cohort.outcome.classes)
    for one in found:
        title = f"Odds of {class_name(cohort, classes.index(one.of))} against {quote(one.against)}"
        opening = "With 95% intervals, the" if one.has_intervals else "With the"
        blocks += [
            Chart(
                title,
                _forest(one, cohort),
                f"{opening} other predictors held equal. A level is set against the one that the "
                "table names. A number is drawn for a round step of about one SD.",
            ),
            Listing(
                "Odds ratios" if len(found) == 1 else f"Odds ratios of {quote(one.of)}",
                _table(one, cohort),
                "An odds ratio shows what goes with the outcome, not what causes it.",
            ),
        ]
    return blocks


def _table(equation: Equation, cohort: Cohort) -> pd.DataFrame:
    def row(one: Coefficient) -> dict[str, object]:
        comparison = ", per unit" if one.term.level is None else f" against {one.term.reference}"
        name = _term_name(one.term, cohort) + comparison
        ratio = _ratio(one, equation.has_intervals).cell(_digits(one))
        if not equation.has_intervals:
            return {"Predictor": name, "Odds ratio": ratio}
        return {
            "Predictor": name,
            "Odds ratio (95% CI)": ratio,
            "P": "<0.001" if one.p < 0.001 else f"{one.p:.3f}",
        }

    return pd.DataFrame(map(row, equation.coefficients))


def _digits(one: Coefficient) -> str:
    """Enough for 1.003 not to read 1.00, and for 0.002 not to read 0.00."""
    if one.low < math.log(0.01) or one.high > math.log(1000):
        return ".3g"
    return f".{max(2, 1 - math.floor(math.log10(one.high - one.low or 1)))}f"


def _forest(equation: Equation, cohort: Cohort) -> go.Figure:
    names, ratios = [], []
    for one in equation.coefficients:
        name, step = _term_name(one.term, cohort), 1.0
        if one.term.level is None:
            step = _usual_step(values_as_given(cohort, one.term.source.name))
            name += f", per {rounded(step)}"
        names.append(name)
        ratios.append(_ratio(_times(one, step), equation.has_intervals))
    colour = class_colour(list(cohort.outcome.classes).index(equation.of))
    figure = draw.forest(names, [("", colour, ratios)], "Odds ratio", 1)
    limits = [end for ratio in ratios for end in vars(ratio).values() if end is not None]
    ends = np.clip([min([0.5, *limits]), max([2, *limits])], 1 / _WIDEST_PLOT, _WIDEST_PLOT)
    return figure.update_xaxes(draw.log_axis(*ends * [0.85, 1.18]))


def _usual_step(values: np.ndarray) -> float:
    """About one SD; of whole numbers, at least 1."""
    step = round_step(float(values.std()))
    return max(step, 1) if (values % 1 == 0).all() else step


def _term_name(term: Covariate, cohort: Cohort) -> str:
    label = cohort.label(term.source.name)
    return label if term.level is None else f"{label}: {term.level}"


def _equation_blocks(cohort: Cohort, found: list[Equation]) -> list[Block]:
    def written(equation: Equation, name: str) -> Text:
        terms = (
            f"{'−' if one.value < 0 else '+'} {rounded(abs(one.value), 5)} × "
            f"[{_term_name(one.term, cohort)}]"
            for one in equation.coefficients
        )
        return Text(
            " ".join([f"{name} =", rounded(equation.intercept, 5).replace("-", "−"), *terms])
        )

    if len(found) == 1:
        rule = f"The risk of {quote(found[0].of)} is 1 / (1 + exp(−L)), where"
        lines = [written(found[0], "L")]
    else:
        rule = (
            "A class's probability is its exp(L) over the sum of every class's exp(L). For "
            f"{quote(found[0].against)} L is 0, and"
        )
        lines = [written(one, f"L of {quote(one.of)}") for one in found]
    terms = ["Intercept", *(_term_name(one.term, cohort) for one in found[0].coefficients)]
    columns = {
        f"Log-odds of {quote(one.of)}": [one.intercept, *(c.value for c in one.coefficients)]
        for one in found
    }
    usable = usable_for("equation", cohort, {one.term.source.name for one in found[0].coefficients})
    return [
        Text(rule),
        *lines,
        Text("A level in brackets counts 1 if the patient has it, and 0 if not.", "aside"),
        Text(f"{usable} {FOR_A_BLANK}"),
        Listing("Coefficients", pd.DataFrame({"Term": terms} | columns)),
    ]
