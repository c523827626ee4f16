"""What a paper says of a classifier, tested on its own table or on another."""

from collections.abc import Sequence

import numpy as np

from core.data import Cohort
from core.data.labels import readable_levels
from core.evaluation.held_out import MODEL, HeldOut
from core.evaluation.splits import Way
from core.messages.wording import count, listing, quote, rounded
from core.outcomes.classes.measures.by_class import has_both_sides
from core.outcomes.classes.measures.diagnostic import Rehearsal
from core.outcomes.classes.measures.validation import THRESHOLDS, Validation
from core.outcomes.classes.naming import class_choice, class_name, words_for
from core.outcomes.classes.results.headline import calibration_faults
from core.outcomes.classes.results.validation_sections import curves_section, threshold_tab
from core.views.quality import models_compared
from core.views.report.account import Account, titled
from core.views.report.document import Passage, ToWrite
from core.views.report.prose import against_the_others, no_gain, with_interval


def class_account(
    held_out: HeldOut, cohort: Cohort, analysis: Sequence[Passage], model: Sequence[Passage] = ()
) -> Account:
    """``analysis`` is the methods, and ``model`` opens the findings."""
    outcome = quote(cohort.label(cohort.y.name), longest=120)
    classes = cohort.outcome.classes
    event = class_choice(cohort).default
    name, chosen = class_name(cohort, event), Validation.of(held_out, event)
    ranking = _discrimination(held_out)
    compared = titled(models_compared(held_out), "Quality of each model")
    findings = [
        *model,
        Passage("Performance", [f"{ranking} {against_the_others(held_out)}"], compared),
    ]
    calibration, faults = "", []
    if has_both_sides(held_out, event):
        calibration, faults = _calibration(chosen, name), calibration_faults(chosen)
        curves = titled(
            curves_section(held_out, cohort).at_defaults(), "ROC curve for", "Calibration"
        )
        findings += [Passage("", [calibration], curves), _usefulness(chosen, cohort, name)]
    return Account(
        aim=outcome,
        outcome=(
            f"The outcome was {outcome}, in {len(classes)} classes: "
            f"{listing(map(quote, readable_levels(classes).values()), most=20)}. Calibration and "
            f"thresholds are reported for {name}{' against the rest' * (len(classes) > 2)}."
        ),
        analysis=analysis,
        observed=_observed(cohort),
        key_results=f"{ranking} {calibration}".rstrip(),
        findings=findings,
        limits=[
            *no_gain(held_out),
            *([f"Calibration was poor: the risks were {' and '.join(faults)}."] if faults else []),
        ],
    )


def _observed(cohort: Cohort) -> str:
    sizes, event = cohort.y.value_counts(sort=False).tolist(), cohort.outcome.event_class
    shares = (
        f"{sizes[k]:,} ({sizes[k] / len(cohort.y):.1%}) had {class_name(cohort, k)}"
        for k in (range(len(sizes)) if event is None else [event])
    )
    unit = "patient" if len(set(cohort.patients.tolist())) == len(cohort.y) else "row"
    return f"Of the {count(len(cohort.y), unit)}, {listing(shares, most=20)}."


def _discrimination(held_out: HeldOut) -> str:
    measures = held_out.outcome.measures
    scores = [
        f"{'' if key == 'c_index' else 'the '}{measures[key].title} was "
        + with_interval(held_out.score(MODEL, key), measures[key].spec)
        for key in ("auc", "c_index")
        if key in measures
    ]
    # Whether another file's patients were new to the model, only the author knows.
    is_external = held_out.scheme.way is Way.EXTERNAL
    whom = "these patients" if is_external else "patients whom the model had not seen"
    return f"In {whom}, {', and '.join(scores)}."


def _calibration(chosen: Validation, name: str) -> str:
    slope, intercept = chosen.calibration
    return (
        f"For {name}, the calibration slope was {with_interval(slope, '.2f')}, the calibration "
        f"intercept {with_interval(intercept, '.2f')} and the Brier score "
        f"{with_interval(chosen.score('brier'), '.3f')}."
    )


def _usefulness(chosen: Validation, cohort: Cohort, name: str) -> Passage:
    held_out, threshold = chosen.held_out, chosen.usual_threshold
    table = chosen.at(threshold)
    tab = threshold_tab(held_out, cohort, lambda _: Rehearsal.of_fixed_model(held_out))
    at_threshold = (
        f"At a {words_for(cohort.outcome).chance} of {rounded(100 * threshold)}% or more, which is "
        f"about how common {name} was, sensitivity was {with_interval(table.sensitivity, '.0%')}, "
        f"specificity {with_interval(table.specificity, '.0%')}, the positive predictive value "
        f"{with_interval(table.positive_predictive_value, '.0%')} and the negative predictive "
        f"value {with_interval(table.negative_predictive_value, '.0%')}."
    )
    return Passage(
        "Clinical usefulness",
        [
            f"{at_threshold} {_net_benefit(chosen)}",
            ToWrite("the threshold at which you would act, and why."),
        ],
        titled(tab.sections[0].at_defaults(), "Decision curve"),
    )


def _net_benefit(chosen: Validation) -> str:
    """Over the longest unbroken stretch of thresholds at which the model is ahead."""
    is_ahead = chosen.net_benefit.value > chosen.net_benefit_of_all.clip(0) + 1e-9
    stretches = np.ma.clump_unmasked(np.ma.masked_array(THRESHOLDS, ~is_ahead))
    both = "that of both treating all and treating none"
    if not stretches:
        return f"At no threshold was the model's net benefit above {both}."
    longest = max((THRESHOLDS[stretch] for stretch in stretches), key=len)
    return (
        f"The model's estimated net benefit was above {both} at thresholds from {longest[0]:.0%} "
        f"to {longest[-1]:.0%}."
    )
