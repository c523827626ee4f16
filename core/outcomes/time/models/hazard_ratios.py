"""A Cox regression as a paper prints it: hazard ratios, their check, and the equation."""

from functools import partial

import pandas as pd

from core.analysis.models.coefficients import Ratios, fitting_notes, per_unit_given
from core.analysis.models.picking import picked_from
from core.data import Cohort
from core.data.follow_up import COMPETING, EVENT
from core.learners.survival.cox import ReportedCox
from core.messages.wording import listing, p_stated, p_text, quote
from core.outcomes.time.models.equation import Equation, without_equation
from core.outcomes.time.models.naming import CAUSE_SPECIFIC, hazard_name
from core.views.blocks import Block, Listing, Section, Text
from core.views.plotting import NEUTRAL, class_colour

_LEVEL = 0.05


def sections(learner: ReportedCox, cohort: Cohort) -> list[Section]:
    shown = [
        Section("Hazard ratios", partial(_ratio_blocks, learner, cohort)),
        Section("Proportional hazards", partial(_check_blocks, learner, cohort)),
    ]
    if COMPETING in learner.causes_:
        return [*shown, Section("Equation", partial(without_equation, learner, cohort))]
    equation = Equation.of(learner, cohort)
    return [*shown, Section("Equation", equation.blocks), Section("Nomogram", equation.nomogram)]


def summary(learner: ReportedCox, cohort: Cohort) -> dict[str, object]:
    checks = learner.proportional_hazards()
    together = checks.pop("", None)
    fit: dict[str, object] = {
        "method": "penalised" if learner.penalty_reason_ else "unpenalised",
        "imputations": learner.imputations_,
        "cluster_robust": learner.is_clustered_,
        "picked_from": picked_from(learner, cohort),
        "proportional_hazards": {"p": together, "by_predictor": checks},
    }
    figures: dict[str, object] = {"hazard_ratios": _ratios(learner, cohort, EVENT).as_json()}
    if COMPETING in learner.causes_:
        figures["competing_hazard_ratios"] = _ratios(learner, cohort, COMPETING).as_json()
    else:
        equation = Equation.of(learner, cohort)
        fit |= {"baseline_hazard": equation.baseline, "centres": equation.centres}
    return figures | {"cox": fit}


def effects(learner: ReportedCox, cohort: Cohort) -> dict[str, Ratios]:
    names = {EVENT: "event", COMPETING: "competing events"}
    return {names[cause]: _ratios(learner, cohort, cause) for cause in learner.causes_}


def _ratios(learner: ReportedCox, cohort: Cohort, cause: int) -> Ratios:
    coefficients = per_unit_given(learner.coefficients(cause), cohort)
    return Ratios("Hazard ratio", coefficients, has_intervals=not picked_from(learner, cohort))


def _ratio_blocks(learner: ReportedCox, cohort: Cohort) -> list[Block]:
    blocks = fitting_notes(learner, cohort)
    if COMPETING in learner.causes_:
        blocks.append(Text(CAUSE_SPECIFIC))
    for cause in learner.causes_:
        name, colour = hazard_name(cohort, cause), class_colour(1) if cause == EVENT else NEUTRAL
        ratios = _ratios(learner, cohort, cause)
        blocks += ratios.blocks(cohort, f"Hazard of {name}", f"Hazard ratios of {name}", colour)
    return blocks


def _check_blocks(learner: ReportedCox, cohort: Cohort) -> list[Block]:
    checks = learner.proportional_hazards()
    if not checks:
        return [Text("There are too few events to check that the hazards are proportional.")]
    together = checks.pop("")
    rows = [(cohort.label(name), p_text(p)) for name, p in checks.items()]
    drifting = [quote(cohort.label(name, unit=False)) for name, p in checks.items() if p < _LEVEL]
    return [
        Text("Cox regression takes each hazard ratio to be the same early and late in follow-up."),
        _finding(together, drifting),
        Listing(
            f"Does a hazard ratio of {hazard_name(cohort)} change with time?",
            pd.DataFrame([*rows, ("All together", p_text(together))], columns=["Predictor", "P"]),
            "Grambsch and Therneau's test. A small P says that it does. A small study can miss a "
            "large change, and a large one can find a change that does not matter.",
        ),
    ]


def _finding(together: float, drifting: list[str]) -> Text:
    p = p_stated(together)
    if together < _LEVEL:
        where = f", most clearly for {listing(drifting)}" if drifting else ""
        return Text(
            f"Here that does not hold ({p}){where}. Read such a ratio as an average over the "
            "follow-up. The held-out calibration shows whether the risks suffer.",
            "caution",
        )
    text = f"Taken together, the predictors show no clear sign against that ({p})."
    if drifting:
        text += f" There is a hint of change for {listing(drifting)}, which may be chance."
    return Text(text)
