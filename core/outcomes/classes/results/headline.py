"""What a classifier's result opens with: a verdict, and a few figures that a clinician knows."""

import numpy as np

from core.data import Cohort
from core.evaluation.estimate import Estimate
from core.evaluation.held_out import BASE_RATE, MODEL, HeldOut
from core.messages.wording import percent, quote, rounded
from core.outcomes.classes.measures.by_class import patients_by_class, recalls
from core.outcomes.classes.measures.validation import Validation
from core.outcomes.classes.naming import class_name
from core.outcomes.classes.results.quality import cautions
from core.views.blocks import KeyFigure, KeyFigures, Text
from core.views.key_figures import estimate_figure, measure_figure, patients_figure
from core.views.quality import verdict_block

# A fault in calibration is named when it is both clear and at least this large.
_SLOPE_OFF, _INTERCEPT_OFF = 0.1, 0.2


def headline_blocks(held_out: HeldOut, cohort: Cohort) -> list[Text | KeyFigures]:
    """Worked out once, since a page asks on every click."""

    def blocks() -> list[Text | KeyFigures]:
        return [verdict_block(held_out), key_figures(held_out, cohort), *cautions(held_out)]

    return list(held_out.memo.of((KeyFigures, tuple(held_out.labels)), blocks))


def key_figures(held_out: HeldOut, cohort: Cohort) -> KeyFigures:
    if (event := cohort.outcome.event_class) is None:
        detail = f"In {len(held_out.outcome.classes)} classes."
        own = [_first_choice(held_out), _found_by_class(held_out)]
    else:
        name, validation = class_name(cohort, event), Validation.of(held_out, event)
        detail = f"{patients_by_class(held_out)[event]:,} with {name}."
        own = [slope_figure(validation), _found(validation, name)]
    return KeyFigures([patients_figure(held_out, detail), rank_figure(held_out, "auc"), *own])


def rank_figure(held_out: HeldOut, measure: str) -> KeyFigure:
    return measure_figure(held_out, measure, "Chance is 0.5.")


def calibration_faults(validation: Validation) -> list[str]:
    slope, intercept = validation.calibration
    return [
        *_fault(slope, 1, _SLOPE_OFF, below="too extreme", above="too cautious"),
        *_fault(intercept, 0, _INTERCEPT_OFF, below="too high", above="too low"),
    ]


def slope_figure(validation: Validation) -> KeyFigure:
    slope, faults = validation.calibration[0], calibration_faults(validation)
    reading = f"The risks are {' and '.join(faults)}." if faults else "Ideally 1."
    return estimate_figure("Calibration slope", slope, reading)


def _found(validation: Validation, name: str) -> KeyFigure:
    threshold = validation.usual_threshold
    table = validation.at(threshold)
    found, spared = table.sensitivity.value, table.specificity.value
    if found is None or spared is None:
        return KeyFigure(f"Found, of 100 with {name}", "–", "The patients are all of one class.")
    return KeyFigure(
        f"Found, of 100 with {name}",
        f"{100 * found:.0f}",
        f"At a risk of {rounded(100 * threshold)}% or more. Of 100 others, "
        f"{100 - round(100 * spared)} are flagged too.",
    )


def _first_choice(held_out: HeldOut) -> KeyFigure:
    right, base_rate = (held_out.score(key, "accuracy").value or 0 for key in (MODEL, BASE_RATE))
    claimed = held_out.predictions[MODEL].max(axis=-1).mean()
    return KeyFigure(
        "First choice right",
        percent(right),
        f"The model itself expects {percent(claimed)}. The base rate gets {percent(base_rate)}.",
    )


def _found_by_class(held_out: HeldOut) -> KeyFigure:
    found = np.array([recall.value for recall in recalls(held_out, MODEL)], float)
    names = list(held_out.outcome.class_labels.values())
    worst, best = names[np.nanargmin(found)], names[np.nanargmax(found)]
    return KeyFigure(
        "Found, of 100 in a class",
        f"{100 * np.nanmin(found):.0f} to {100 * np.nanmax(found):.0f}",
        f"By first choice: lowest for {quote(worst)}, highest for {quote(best)}.",
    )


def _fault(estimate: Estimate, ideal: float, margin: float, *, below: str, above: str) -> list[str]:
    value, low, high = estimate.value, estimate.low, estimate.high
    if value is None or low is None or high is None:
        return []
    if high < ideal and value < ideal - margin:
        return [below]
    return [above] if low > ideal and value > ideal + margin else []
