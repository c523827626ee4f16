"""Time to an event, as a kind of outcome."""

from core.analysis.kind import OutcomeKind
from core.data.doubts import doubts_about_classes
from core.outcomes.number.form import number_form, respond
from core.outcomes.time.analysis import TimeAnalysis
from core.outcomes.time.outcome import TimeToEvent
from core.outcomes.time.saved import SavedTimes
from core.outcomes.time.sections import TimeSections

TIME = OutcomeKind(
    outcome=TimeToEvent,
    doubts=doubts_about_classes,
    saved=SavedTimes,
    form=number_form,
    respond=respond,
    sections=TimeSections,
    analysis=TimeAnalysis,
    rivals=("cox", "additive"),
    decimals=4,
)
