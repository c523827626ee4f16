"""The form of a time to an event: a classifier's at the horizon, with the patient's curve."""

from dataclasses import replace

import numpy as np

from core.evaluation.held_out import AS_ON_FORM, LINEAR, MODEL
from core.messages.wording import percent, quote, rounded
from core.outcomes.classes.form.classifier_form import classifier_form, with_chances
from core.outcomes.classes.form.entered_form import respond_entered
from core.outcomes.time.outcome import TimeToEvent
from core.outcomes.time.saved import SavedTimes
from core.views.forms.answer import Answer, Entries
from core.views.forms.form import Form, FormText
from core.views.forms.quality import counted_though_not_safe, on_whom
from core.views.forms.values_form import read_entries

_TITLE = "How the risk builds up"
_DECIMALS = 4
_CONTENTS = (
    "The model stays on the server. Its answers can show rounded ranges of the training values, "
    "and the cohort's curve in 60 steps. They hold no patient's time or date."
)


def time_form(model: SavedTimes, text: FormText) -> Form:
    outcome = model.outcome
    heading, limits = "Risk", (*text.limits, _from_when(outcome))
    if outcome.competing:
        heading = "Risk, allowing for competing events"
        limits += (
            f"The risk allows for {outcome.competing_names}: a patient who has a "
            "competing event first counts as never having this one.",
        )
    form = classifier_form(model, replace(text, outcome=heading, limits=limits))
    if model.literature:  # a paper gives no curve
        return form
    return replace(
        form,
        quality=_quality(model, counted_though_not_safe(model, form.questions, text)),
        counts="the numbers of patients and of events",
        phrases=(_TITLE, _caption(model), _axis(outcome)[0]),
        contains=_CONTENTS,
    )


def respond(model: SavedTimes, entries: Entries) -> Answer:
    if model.literature:
        return respond_entered(model, entries)
    X, answer = read_entries(model, entries)
    if X is None:
        return answer
    answer = with_chances(answer, model, X, entries)
    axis, length = _axis(model.outcome)
    answer["curves"] = {
        "title": _TITLE,
        "caption": _caption(model),
        "axis": axis,
        "ticks": _ticks(length),
        "patient": model.curves(X)[0].round(_DECIMALS).tolist(),
        "usual": model.curve.round(_DECIMALS).tolist(),
    }
    return answer


def _from_when(outcome: TimeToEvent) -> str:
    start = quote(outcome.start) if outcome.start else "the start of follow-up"
    return (
        f"Time counts from {start}, so enter the values as they were then. The form says nothing "
        "of the risk after the horizon."
    )


def _caption(model: SavedTimes) -> str:
    whom = "was recalibrated to" if model.recalibration else "learned from"
    return (
        f"The risk by each time. The cohort is the patients that the model {whom}. Only the risk "
        "at the end of the curve was tested."
    )


def _axis(outcome: TimeToEvent) -> tuple[str, float]:
    """Its title, and the horizon in its unit."""
    if not outcome.time_unit:
        return f"{outcome.time}, in the training table's unit", outcome.horizon
    length, unit = outcome.by_when.split(" ", 1)
    if unit.startswith("year") and outcome.time_unit == "days":
        return ("Months", 12) if length == "1" else ("Years", float(length))
    return f"Time ({outcome.time_unit})", outcome.horizon


def _ticks(length: float) -> list[tuple[float, str]]:
    """Round times, and the horizon itself."""
    power = 10 ** np.floor(np.log10(length / 6))
    steps = [size * power for size in (1, 2, 3, 5, 10) if length / (size * power) <= 6]
    step = next((size for size in steps[:2] if np.isclose(length / size, round(length / size))), 0)
    step = step or next(size for size in steps if not np.isclose(size, 3 * power))
    times = [*np.arange(0, 0.86 * length, step), length]
    return [(float(time / length), rounded(time)) for time in times]


def _quality(model: SavedTimes, not_safe: list[str]) -> tuple[str, ...]:
    scores = model.held_out
    own = scores.get(AS_ON_FORM, scores[MODEL])
    linear = scores[LINEAR]["c_index"].value if LINEAR in scores else None
    beside = "" if linear is None else f" Penalised Cox regression: {linear:.2f}."
    return (
        f"{model.trained_on()} Of these, {model.class_patients[1]:,} had the event by the horizon. "
        f"Allowing for those whose follow-up ended sooner, the base rate is "
        f"{percent(model.curve[-1])}. {on_whom(model, not_safe)}:",
        f"Harrell's C {own['c_index']:.2f}, where 0.5 is chance.{beside}",
        f"AUC at the horizon {own['auc']:.2f}, weighted for censoring.",
    )
