"""A logistic regression as a paper prints it: odds ratios, a forest plot and the equation."""

from dataclasses import dataclass
from functools import partial

from core.analysis.models.coefficients import (
    Ratios,
    equation_notes,
    equation_terms,
    fitting_notes,
    per_unit_given,
    terms_table,
    written_sum,
)
from core.analysis.models.picking import picked_from
from core.data import Cohort
from core.data.orders import is_order_chosen, reference_of
from core.learners.logistic import ReportedLogistic
from core.learners.reported import Coefficient
from core.messages.wording import quote
from core.outcomes.classes.models.nomogram import nomogram_blocks
from core.outcomes.classes.naming import class_name
from core.views.blocks import Block, Listing, Section, Text
from core.views.plotting import class_colour


@dataclass(frozen=True)
class Equation:
    """One class's log-odds against another's, in the units that the user gave."""

    of: str
    against: str
    intercept: float
    coefficients: list[Coefficient]
    has_intervals: bool  # and P values, which do not hold once predictors were picked

    @property
    def ratios(self) -> Ratios:
        return Ratios("Odds ratio", self.coefficients, self.has_intervals)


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
    by_class = {one.of: one.ratios.as_json() for one in found}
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


def effects(learner: ReportedLogistic, cohort: Cohort) -> dict[str, Ratios]:
    return {one.of: one.ratios for one in equations(learner, cohort)}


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
        for one in coefficients:
            if not one.curve:
                intercept += one.value * cohort.conversion(one.term.source.name).offset
        as_given = per_unit_given(coefficients, cohort)
        found.append(Equation(name, classes[against], float(intercept), as_given, has_intervals))
    return found


def _ratio_blocks(learner: ReportedLogistic, cohort: Cohort, found: list[Equation]) -> list[Block]:
    blocks = fitting_notes(learner, cohort)
    classes = list(cohort.outcome.classes)
    for one in found:
        of, against = (class_name(cohort, classes.index(own)) for own in (one.of, one.against))
        title = f"Odds of {of}" + f" against {against}" * (set(classes) != {"no", "yes"})
        heading = "Odds ratios" if len(found) == 1 else f"Odds ratios of {of}"
        blocks += one.ratios.blocks(cohort, title, heading, class_colour(classes.index(one.of)))
    return blocks


def _equation_blocks(cohort: Cohort, found: list[Equation]) -> list[Block]:
    def written(equation: Equation, name: str) -> Text:
        return written_sum(name, equation.intercept, equation.coefficients, cohort)

    names = {name: quote(label) for name, label in cohort.outcome.class_labels.items()}
    if len(found) == 1:
        rule = f"The risk of {names[found[0].of]} is 1 / (1 + exp(−L)), where"
        lines = [written(found[0], "L")]
    else:
        rule = (
            "A class's probability is its exp(L) over the sum of every class's exp(L). For "
            f"{names[found[0].against]} L is 0, and"
        )
        lines = [written(one, f"L of {names[one.of]}") for one in found]
    columns = {
        f"Log-odds of {names[one.of]}": [
            ("Intercept", one.intercept),
            *equation_terms(one.coefficients, cohort),
        ]
        for one in found
    }
    return [
        Text(rule),
        *lines,
        *equation_notes(found[0].coefficients, cohort),
        Listing("Coefficients", terms_table(columns)),
    ]
