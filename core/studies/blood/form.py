"""The clinician's form: a blood count, the class probabilities, and where the values lie."""

from core.outcomes.classes.form.classifier_form import classifier_form, respond
from core.storage.format import SavedModel
from core.studies.blood.cohort import PAPER_VALUES
from core.views.forms.form import Form, FormText

__all__ = ["form", "respond"]


def form(model: SavedModel) -> Form:
    warning = (
        "This only chooses among these classes. It does not detect cancer or any other disease."
    )
    is_blood_count = sum(variable.term in PAPER_VALUES for variable in model.variables) >= 4
    if is_blood_count and model.outcome.term == "organ system":
        warning = (
            "This tells sites apart among people known to have cancer. It does not detect cancer."
        )
    limits = (
        "A low figure does not rule a class out.",
        "A value far outside the training range is refused.",
    )
    return classifier_form(model, FormText(warning=warning, limits=limits))
