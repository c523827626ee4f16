"""Classes, as a kind of outcome."""

from core.analysis.kind import OutcomeKind
from core.data.doubts import doubts_about_classes
from core.outcomes.classes.analysis import Classification
from core.outcomes.classes.comparators import risks_stated_by
from core.outcomes.classes.form.classifier_form import classifier_form, respond
from core.outcomes.classes.merging import can_merge, rare_classes, why_not_saveable
from core.outcomes.classes.outcome import Classes
from core.outcomes.classes.results.external import ClassExternalSections
from core.outcomes.classes.saved.entered import EnteredClassifier
from core.outcomes.classes.saved.model import SavedClassifier
from core.outcomes.classes.sections import ClassSections

CLASSES = OutcomeKind(
    outcome=Classes,
    doubts=doubts_about_classes,
    saved=SavedClassifier,
    entered=EnteredClassifier,
    form=classifier_form,
    respond=respond,
    sections=ClassSections,
    analysis=Classification,
    rivals=ClassSections.readable,
    external=ClassExternalSections,
    why_not_saveable=why_not_saveable,
    rare_levels=rare_classes,
    can_merge=can_merge,
    risks_stated_by=risks_stated_by,
    decimals=4,
)
