"""What was changed, set aside or noticed on the way from a file to a cohort."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum

from core.messages.wording import listing, quote


class Topic(StrEnum):
    """The kinds of note, in the order in which a page shows them."""

    DECISION = "For you to decide"
    PATIENTS = "Patients and rows"
    LEFT_OUT = "Columns left out"
    UNITS = "Units and derived values"
    MISSING = "Missing values"
    SPELLING = "Spellings"
    LAYOUT = "The file's layout"


@dataclass(frozen=True)
class Note:
    """``text`` never quotes a cell, so it may travel in a report or a saved study.

    ``quoting`` says the same with the cells, for whoever has the file open. ``values`` is what
    code may act on, such as a suspected missing code: nothing should search the wording.
    A ``routine`` one drops no row or value and guesses nothing, so a page folds it away.
    """

    topic: Topic
    text: str
    quoting: str = ""
    values: Mapping[str, object] = field(default_factory=dict, hash=False)
    routine: bool = False

    @property
    def is_routine(self) -> bool:
        return self.routine or self.topic is Topic.SPELLING

    def __str__(self) -> str:
        return self.quoting or self.text

    def advising(self, advice: str) -> "Note":
        """With what to do about it, which is only for whoever has the file open."""
        return replace(self, quoting=f"{self} {advice}")

    def about(self, columns: Sequence[str]) -> "Note":
        """A column's own note, with the names of the columns that it holds for."""
        names = listing(map(quote, columns), most=len(columns))
        return replace(
            self,
            text=f"{names}: {self.text}",
            quoting=f"{names}: {self.quoting}" if self.quoting else "",
            values={**self.values, "columns": tuple(columns)},
        )
