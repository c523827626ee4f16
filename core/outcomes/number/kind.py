"""A number, as a kind of outcome."""

from core.analysis.kind import OutcomeKind
from core.data.doubts import doubts_about_a_number
from core.outcomes.number.analysis import Regression
from core.outcomes.number.form.answer import respond
from core.outcomes.number.form.number_form import number_form
from core.outcomes.number.outcome import Number
from core.outcomes.number.results.external import NumberExternalSections
from core.outcomes.number.saved.model import SavedRegression, why_not_saveable
from core.outcomes.number.sections import NumberSections

NUMBER = OutcomeKind(
    outcome=Number,
    doubts=doubts_about_a_number,
    saved=SavedRegression,
    form=number_form,
    respond=respond,
    sections=NumberSections,
    analysis=Regression,
    external=NumberExternalSections,
    why_not_saveable=why_not_saveable,
    rivals=NumberSections.readable,
)
