"""What a class is called in a sentence."""

from core.data import Cohort
from core.data.labels import readable_levels
from core.data.outcome import Outcome
from core.messages.wording import quote
from core.outcomes.classes.outcome import Classes
from core.outcomes.classes.words import Words
from core.views.blocks import Choice


def words_for(outcome: Outcome) -> Words:
    assert isinstance(outcome, Classes)
    return outcome.words


def class_name(cohort: Cohort, event: int) -> str:
    """In quotation marks."""
    return quote(cohort.outcome.class_labels[cohort.outcome.classes[event]])


def class_choice(cohort: Cohort) -> Choice:
    """Of two classes there is only the event to choose."""
    classes = list(readable_levels(cohort.outcome.classes).values())
    event = cohort.outcome.event_class
    event = len(classes) - 1 if event is None else event
    options = range(len(classes)) if len(classes) > 2 else [event]
    return Choice("Class, against the rest", options, event, classes.__getitem__)
