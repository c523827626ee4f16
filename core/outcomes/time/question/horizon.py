"""Whether the follow-up can tell the risk by a horizon."""

import numpy as np
import pandas as pd

from core.data.follow_up import EVENT, had_event
from core.data.times import sensible_horizon
from core.messages.errors import InputError
from core.messages.notes import Note, Topic
from core.messages.wording import count, quote
from core.outcomes.time.outcome import TimeToEvent

_FEWEST_EVENTS = 5  # one for each fold
_FEWEST_FOLLOWED, _FEW_FOLLOWED = 10, 20
_SMALL_SHARE = 0.03


def no_horizon(times: pd.Series, unit: str) -> InputError:
    sensible = sensible_horizon(times, unit)
    return InputError(
        "A time to an event needs a horizon: the risk by when? Here, "
        f"{_length(sensible, unit)} would be sensible.",
        f"Give --horizon {sensible:.10g}.",
    )


def fewest_followed(rows: int) -> int:
    """That must reach the horizon."""
    return min(_FEWEST_FOLLOWED, max(rows // 10, 2))


def check_horizon(outcome: TimeToEvent, y: np.ndarray, *, knows_event: bool) -> list[Note]:
    """Refuses one that leaves too few patients on either side, and notes one that leaves few."""
    times, unit = pd.Series(y["time"] * outcome.horizon), outcome.time_unit
    horizon, sensible = _length(outcome.horizon, unit), sensible_horizon(times.round(9), unit)
    instead, flag = f", such as {_length(sensible, unit)}", f"Give --horizon {sensible:.10g}."
    followed, events = int((y["time"] >= 1).sum()), int(had_event(y).sum())
    reach = f"{f'Only {followed:,}' if followed else 'None'} of the {count(len(y), 'patient')}"
    reach += f" {'was' if followed < 2 else 'were'} still followed at the horizon, {horizon}"
    if sensible >= outcome.horizon:
        earlier = InputError(f"{reach}. Choose an earlier one, or add more patients.")
    else:
        earlier = InputError(
            f"{reach}, so the risk by then cannot be told. Choose an earlier horizon{instead}, in "
            f"the unit of {quote(outcome.time)}.",
            flag,
        )
    if followed < fewest_followed(len(y)):
        raise earlier
    if knows_event and events < _FEWEST_EVENTS:
        found = (
            f"{count(events, 'patient')} had the event by the horizon, {horizon}, and it takes "
            f"{_FEWEST_EVENTS} to test a model."
        )
        if ((y["cause"] == EVENT) & (times <= sensible)).sum() < _FEWEST_EVENTS:
            raise InputError(f"{found} Check which value is the event, or add more patients.")
        raise InputError(f"{found} Choose a later horizon{instead}.", flag)
    if sensible < outcome.horizon and followed < max(_FEW_FOLLOWED, _SMALL_SHARE * len(y)):
        text = (
            f"{reach}, so the figures rest on few patients. An earlier horizon is more "
            f"reliable{instead}."
        )
        return [Note(Topic.DECISION, text)]
    return []


def _length(time: float, unit: str) -> str:
    return f"{time:,.10g} {unit.removesuffix('s') if time == 1 else unit}".strip()
