"""The form of a model from the literature: its risk, and nothing that the paper does not give."""

from dataclasses import replace

from core.learners.shifting import weighed
from core.outcomes.classes.saved.model import SavedClassifier
from core.views.forms.answer import Answer, Chance, Entries
from core.views.forms.form import Form, FormText, Possibility
from core.views.forms.values_form import questions_of, read_entries
from core.views.plotting import class_colour

_EVENT = 1


def entered_form(model: SavedClassifier, text: FormText) -> Form:
    assert model.literature
    limits: tuple[str, ...] = (
        "No range is given: the formula does not say how far a risk may be out.",
    )
    if not model.is_recalibrated:
        limits += ("Among patients unlike the paper's, its risks may be too high or too low.",)
    event = Possibility(
        key=model.classes[_EVENT],
        takes_action=True,
        name=model.outcome.class_labels[model.classes[_EVENT]],
        colour=class_colour(_EVENT),
        base_rate=_base_rate(model),
    )
    return Form(
        text=replace(text, outcome=text.outcome or "Risk", limits=(*limits, *text.limits)),
        questions=questions_of(model),
        quality=(
            model.trained_on(),
            model.literature.how_checked(model.is_recalibrated),
            *_held_out(model),
        ),
        counts="the numbers of patients and of events" if model.is_recalibrated else "",
        possibilities=(event,),
        prompt="Enter the values. A blank is never guessed.",
        contains="The citation and the paper's population. The formula stays on the server.",
    )


def respond_entered(model: SavedClassifier, entries: Entries) -> Answer:
    X, answer = read_entries(model, entries)
    if X is None:
        return answer
    risk = float(weighed(model.predict(X).to_numpy()[0], model.class_weights)[_EVENT])
    # There is no risk without all that the formula needs, so an action has nothing to wait for.
    grounds = {"before": risk, "entered": 1, "asked": 1}
    return answer | {
        "chances": [Chance(index=0, chance=risk, baseRate=_base_rate(model), grounds=grounds)]
    }


def _base_rate(model: SavedClassifier) -> float | None:
    return float(model.base_rates_on_form[_EVENT]) if model.is_recalibrated else None


def _held_out(model: SavedClassifier) -> list[str]:
    if not model.is_recalibrated:
        return []
    return [
        f"Of the patients that it was recalibrated to, {model.class_patients[_EVENT]:,} had the "
        f"outcome. Held out among them: {model.quality()}."
    ]
