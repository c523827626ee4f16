"""The form of a model of a number: what it asks, and what it says of itself."""

from dataclasses import replace

from core.evaluation.held_out import AS_ON_FORM, BASE_RATE, LINEAR, MODEL
from core.messages.wording import amount, rounded
from core.outcomes.number.form.answer import PASSING, PHRASES
from core.outcomes.number.saved.model import Condition, SavedRegression
from core.views.forms.form import Form, FormText
from core.views.forms.quality import counted_though_not_safe, on_whom
from core.views.forms.question import Question
from core.views.forms.reasons import REASONS_ARE_NO_CAUSES
from core.views.forms.values_form import field_label, questions_of

_WARNING = "An estimate, not a measurement."
_INTERVAL = (
    "The 90% interval is meant to hold the measured value for 9 in 10 patients like those in "
    "training. For the tenth, the value can lie far outside it."
)
_CONTENTS = (
    "The model stays on the server. Its answers can show rounded ranges of the training values, "
    "and how widely the outcome varied. They hold no patient's own value."
)


def number_form(model: SavedRegression, text: FormText) -> Form:
    questions, label = questions_of(model), field_label(model, model.outcome)
    limits = (*text.limits, _INTERVAL, REASONS_ARE_NO_CAUSES)
    passing = Question(key=PASSING, label="Chance of more than").typed_as(model.quantity)

    def named(condition: Condition) -> str:
        value = model.with_unit(rounded(condition.value, 12))
        return f"{label} over {value}" if condition.is_above else f"{label} {value} or less"

    return Form(
        text=replace(text, outcome=label, warning=_WARNING, limits=limits),
        questions=questions,
        quality=_quality(model, counted_though_not_safe(model, questions, text)),
        counts="the number of patients",
        passing=passing,
        conditions={key: named(own) for key, own in model.conditions.items()},
        phrases=PHRASES,
        contains=_CONTENTS,
    )


def _quality(model: SavedRegression, not_safe: list[str]) -> tuple[str, ...]:
    scores = model.held_out
    own = scores.get(AS_ON_FORM, scores[MODEL])
    yardsticks = {BASE_RATE: "Always answering the mean", LINEAR: "Ridge regression"}
    beside = "".join(
        f" {name}: {amount(scores[key]['mae'].value or 0)}."
        for key, name in yardsticks.items()
        if key in scores
    )
    error = model.with_unit(amount(own["mae"].value or 0))
    return (
        f"{model.trained_on()} {on_whom(model, not_safe)}:",
        f"Its estimates were off by {error} on average.{beside}",
        f"r² {own['r2']:.2f}, where 0 is no better than the mean.",
        f"The 90% interval held {own['coverage']:.0%} of the measured values.",
    )
