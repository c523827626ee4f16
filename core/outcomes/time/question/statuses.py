"""Which level of a status is the event, which compete with it, and which are censored."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import pandas as pd

from core.data import Column
from core.data.cells.names import subject_of, words_of
from core.data.doubts.doubt import rank_lead
from core.data.events import level_named, named_event, sounds_ill
from core.messages.errors import InputError
from core.messages.notes import Note, Topic
from core.messages.wording import listing, quote
from core.outcomes.time.outcome import TimeToEvent

_NOTHING_HAPPENED = re.compile(
    r"^(no|not|non|none|without)\b|\b(censor\w*|alive|living|surviv(ed|ors?)|lost|ltfu|withdr\w+"
    r"|ongoing|free|healthy|well)\b|存活|删失|失访|\bжив"
)
_YES_IF_NOTHING_HAPPENED = re.compile(r"(still |was |patient )?(censored|alive|living|survived)")
# A 1 under "cens" is the event in R's tables, and under "CNSR" the lack of it in a trial's.
_CODED_BOTH_WAYS = re.compile(r"cens|cnsr|surviv|alive|living")
_NAMES_AN_EVENT = re.compile(r"status|event|outcome|mortal|relaps|recur|progress|readmi")
_CLEAR = 2.5  # standard errors


@dataclass(frozen=True)
class Statuses:
    event: str
    competing: tuple[str, ...]
    censored: tuple[str, ...]
    is_a_guess: bool  # neither the user nor the names tell the event

    @classmethod
    def of(
        cls,
        column: Column,
        levels: Sequence[str],
        times: pd.Series,
        event: str,
        competing: Sequence[str],
    ) -> Self:
        """``event`` and ``competing`` are as the user spelt them."""
        rivals = {_level(column, levels, name, "A competing event") for name in competing}
        others = [level for level in levels if level not in rivals]
        named = _level(column, levels, event, "The event") if event else None
        if named in rivals or not others:
            raise InputError(
                f"{quote(named or levels[-1])} cannot be both the event and a competing event. "
                "Keep it as one of them."
            )
        named = named or _told(others, column, times)
        event = named or others[-1]
        return cls(
            event,
            tuple(level for level in levels if level in rivals),
            tuple(level for level in others if level != event),
            is_a_guess=named is None,
        )

    @classmethod
    def as_in(cls, outcome: TimeToEvent) -> Self:
        others = (outcome.event, *outcome.competing)
        censored = tuple(level for level in outcome.levels if level not in others)
        return cls(outcome.event or "", outcome.competing, censored, is_a_guess=False)

    def notes(self) -> list[Note]:
        """On censored levels that may be events themselves."""
        doubtful = [level for level in self.censored if not _is_uneventful(level)]
        is_plain = len(self.censored) == 1 and not any(map(sounds_ill, doubtful))
        if not doubtful or is_plain or self.is_a_guess:
            return []
        text = (
            f"Counted as censored: {listing(map(quote, doubtful), most=12)}. The risk is then as "
            f"if those patients could still go on to {quote(self.event)}. A status that rules it "
            "out should be a competing event, or the risk is overstated."
        )
        return [Note(Topic.DECISION, text)]


def _level(column: Column, levels: Sequence[str], wanted: str, what: str) -> str:
    renamed = column.options.level_names
    if not (level := level_named(wanted, levels)) and (old := level_named(wanted, list(renamed))):
        level = level_named(renamed[old], levels)
    if level is None:
        raise InputError(
            f"{what} must be a value that {quote(column.name)} has in the rows used: "
            f"{listing(map(quote, levels), most=30)}. None is {quote(wanted)}."
        )
    return level


def _told(levels: Sequence[str], status: Column, times: pd.Series) -> str | None:
    if set(levels) == {"no", "yes"}:
        subject = " ".join(subject_of(status.name))
        if _YES_IF_NOTHING_HAPPENED.fullmatch(subject):
            return "no"
        named = None if _CODED_BOTH_WAYS.search(subject) else named_event(levels, status.name)
        if named != "yes" or sounds_ill(subject):
            return named
        # Under any other name a yes may be a graft that works. An event cuts follow-up short.
        lead = rank_lead(times, status.values[times.index] == "yes")[1]
        return named if lead < (_CLEAR if _NAMES_AN_EVENT.search(subject) else -_CLEAR) else None
    events = [level for level in levels if not _is_uneventful(level)]
    return events[0] if len(events) == 1 else None


def _is_uneventful(level: str) -> bool:
    return level == "0" or bool(_NOTHING_HAPPENED.search(" ".join(words_of(level))))
