"""What a form says, and the sentences that forms share."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from core.scoring.model import SavedModel

DO_NOT_TEST = "Do not test for this. Enter it only if it is already known."
NOT_KNOWN_SAFE = "Not known to be safe: skip it if testing could worsen an injury."


@dataclass(frozen=True, kw_only=True)
class Safety:
    """Signs by whether they may be tested for, where testing can do harm."""

    safe: tuple[str, ...]  # known to be, or ticked by the researcher: only these are suggested
    unchecked: tuple[str, ...]
    harmful: tuple[str, ...]

    def named(self, labels: Mapping[str, str]) -> "Safety":
        """Under other names. A sign that has none is left out."""

        def renamed(signs: tuple[str, ...]) -> tuple[str, ...]:
            return tuple(labels[sign] for sign in signs if sign in labels)

        return Safety(
            safe=renamed(self.safe),
            unchecked=renamed(self.unchecked),
            harmful=renamed(self.harmful),
        )

    @property
    def cautions(self) -> dict[str, dict[str, str]]:
        """What a form says beside each sign that it never suggests."""
        return {
            **{sign: {"text": NOT_KNOWN_SAFE, "tone": "aside"} for sign in self.unchecked},
            **{sign: {"text": DO_NOT_TEST, "tone": "alert"} for sign in self.harmful},
        }


@dataclass(frozen=True, kw_only=True)
class Form:
    """What a study contributes to its form."""

    scripts: tuple[str, ...]  # in assets/form
    data: dict[str, Any]  # for those scripts
    class_names: tuple[str, ...] = ()
    base_rates: tuple[float, ...] = ()
    warning: str  # stays beside the result
    limits: tuple[str, ...]
    quality: tuple[str, ...]
    works_offline: bool
    subject: str = "patient"
    safety: Safety | None = None  # by the signs' labels
    contains: tuple[str, ...] = (  # what it tells of the training data, beyond what all forms do
        "The model stays on the server. Its answers can show rounded ranges of the training "
        "values, and how a case compares with each class.",
    )


@dataclass(frozen=True, kw_only=True)
class FormText:
    """What a study says on a form. Left empty, the model's own names serve."""

    warning: str
    limits: tuple[str, ...] = ()
    subject: str = "patient"
    outcome: str = ""
    class_names: tuple[str, ...] = ()
    short_names: tuple[str, ...] = ()  # of the classes, within a sentence
    safety: Safety | None = None  # None where no test does harm, so that any may be suggested
    groups: tuple[str, ...] = ("Findings",)  # of signs, in order; the last takes the ungrouped
    handover_fields: tuple[dict[str, str], ...] = ()

    def cautions(self, keys: Mapping[str, str]) -> dict[str, dict[str, str]]:
        """By the key of each variable's question."""
        return self.safety.named(keys).cautions if self.safety else {}

    def counted_though_not_safe(self, model: SavedModel, labels: Mapping[str, str]) -> list[str]:
        """The held-out figures had only the model's own list of unsafe signs left unassessed."""
        return list(
            self.cautions({k: v for k, v in labels.items() if k not in model.never_suggest})
        )
