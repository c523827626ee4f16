"""A doubt about a column that could change a study's verdict, and the ways to settle it."""

import shlex
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from core.data.options import Kind
from core.data.roles import Role


@dataclass(frozen=True)
class Answer:
    """It gives the column a role, says how the column is read, or changes the study's settings."""

    meaning: str
    flags: tuple[tuple[str, str], ...]  # the same on the command line: options and their values
    role: Role | None = None
    reading: Mapping[str, object] = field(default_factory=dict)  # some of its ``ColumnOptions``
    settings: Mapping[str, object] = field(default_factory=dict)

    @classmethod
    def of_kind(cls, meaning: str, column: str, kind: Kind) -> "Answer":
        return cls(meaning, (("kind", f"{column}={kind}"),), reading={"kind": kind})


@dataclass(frozen=True)
class Doubt:
    column: str
    text: str
    answers: tuple[Answer, ...]

    @classmethod
    def of_hindsight(
        cls, column: str, finding: str, when: str = "at the time of the prediction"
    ) -> "Doubt":
        answers = (
            Answer("no, leave it out", (("ignore", column),), Role.LEFT_OUT),
            Answer("yes, use it", (("use", column),), Role.PREDICTOR),
        )
        return cls(column, f"{finding} Is it known {when}?", answers)

    def within(self, settings: Collection[str]) -> "Doubt":
        """With the answers that a study of these settings can take."""
        answers = (own for own in self.answers if all(name in settings for name in own.settings))
        return replace(self, answers=tuple(answers))

    @property
    def flag(self) -> str:
        """How to answer on the command line."""
        ways = (
            " ".join(f"--{option} {shlex.quote(value)}" for option, value in answer.flags)
            + f" ({answer.meaning})"
            for answer in self.answers
        )
        return f"Answer with {' or '.join(ways)}."


def rank_lead(values: pd.Series, is_event: pd.Series) -> tuple[float, float]:
    """How often an event's value is above another's (the AUC), and that in standard errors."""
    is_known = values.notna().to_numpy()
    events = is_event.to_numpy(bool)[is_known]
    pairs = events.sum() * (~events).sum()
    if not pairs:
        return 0.5, 0.0
    ranks = pd.Series(values.to_numpy()[is_known]).rank().to_numpy()
    lead = (ranks[events] - ranks.mean()).sum()
    error = np.sqrt(pairs * ranks.var(ddof=1) / len(ranks))
    return float(0.5 + lead / pairs), float(lead / error) if error else 0.0
