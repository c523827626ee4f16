"""Time to an event, as a kind of outcome."""

from core.analysis.kind import OutcomeKind
from core.outcomes.time.analysis import TimeAnalysis
from core.outcomes.time.comparators import risks_stated_by
from core.outcomes.time.entered import EnteredTimes
from core.outcomes.time.exploring.curves import curve_sections
from core.outcomes.time.form import respond, time_form
from core.outcomes.time.outcome import TimeToEvent
from core.outcomes.time.question.doubts import doubts_about_times
from core.outcomes.time.results.external import TimeExternalSections
from core.outcomes.time.saved import SavedTimes, why_not_saveable
from core.outcomes.time.sections import TimeSections

TIME = OutcomeKind(
    outcome=TimeToEvent,
    doubts=doubts_about_times,
    saved=SavedTimes,
    entered=EnteredTimes,
    form=time_form,
    respond=respond,
    sections=TimeSections,
    analysis=TimeAnalysis,
    rivals=TimeSections.readable,
    external=TimeExternalSections,
    why_not_saveable=why_not_saveable,
    risks_stated_by=risks_stated_by,
    explore=curve_sections,
    decimals=4,
)
