"""What a hazard is called in a sentence."""

from core.data import Cohort
from core.data.follow_up import EVENT
from core.messages.wording import quote
from core.outcomes.time.outcome import TimeToEvent

CAUSE_SPECIFIC = (
    "These hazards are cause-specific: the rate among patients who have had neither event yet. A "
    "predictor can raise that rate and still lower the risk, if it also hastens a competing event."
)


def hazard_name(cohort: Cohort, cause: int = EVENT) -> str:
    """To follow "the hazard of"."""
    outcome = cohort.outcome
    assert isinstance(outcome, TimeToEvent)
    if cause != EVENT:
        return f"competing events ({outcome.competing_names})"
    return "the event" if outcome.event_name == "Event" else quote(outcome.event_name)
