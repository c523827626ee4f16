"""The clinician's form: a patient's risk, its range and its reasons."""

from core.outcomes.classes.form.classifier_form import classifier_form, respond
from core.storage.format import SavedModel
from core.views.forms.form import Form, FormText

__all__ = ["form", "respond"]


def form(model: SavedModel) -> Form:
    text = FormText(
        warning="A low risk does not rule the condition out.",
        limits=("Referral follows local protocol.",),
    )
    return classifier_form(model, text)
