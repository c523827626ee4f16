"""What a form says, and the sentences that forms share."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from pydantic import Field

from core.views.forms.question import Question, Sent

DO_NOT_TEST = "Do not test for this. Enter it only if it is already known."
NOT_KNOWN_SAFE = "Not known to be safe: skip it if testing could worsen an injury."


@dataclass(frozen=True)
class Safety:
    """Signs by whether they may be tested for, where testing can do harm."""

    safe: tuple[str, ...]  # known to be, or ticked by the researcher: only these are suggested
    unchecked: tuple[str, ...]
    harmful: tuple[str, ...]

    @property
    def cautions(self) -> dict[str, dict[str, str]]:
        """What a form says beside each sign that it never suggests."""
        return {
            **{sign: {"text": NOT_KNOWN_SAFE, "tone": "aside"} for sign in self.unchecked},
            **{sign: {"text": DO_NOT_TEST, "tone": "alert"} for sign in self.harmful},
        }


@dataclass(frozen=True, kw_only=True)
class FormText:
    """What a study says on a form. Left empty, the model's own names serve."""

    warning: str  # stays beside the result
    limits: tuple[str, ...] = ()
    subject: str = "patient"
    outcome: str = ""
    class_names: tuple[str, ...] = ()
    short_names: tuple[str, ...] = ()  # of the classes, within a sentence
    safety: Safety | None = None  # None where no test does harm, so that any may be suggested
    groups: tuple[str, ...] = ("Findings",)  # of signs, in order; the last takes the ungrouped
    notes: tuple[Question, ...] = ()  # for the handover alone

    def safety_by(self, names: Mapping[str, str]) -> Safety:
        """With each variable under another name. One that has none is left out."""
        if not self.safety:
            return Safety((), (), ())
        lists = self.safety.safe, self.safety.unchecked, self.safety.harmful
        return Safety(*(tuple(names[sign] for sign in own if sign in names) for own in lists))


class Possibility(Sent):
    """Something whose chance a form gives."""

    key: str  # as an action and the model's thresholds name it
    takes_action: bool = Field(exclude=True)
    name: str
    colour: str
    base_rate: float | None


@dataclass(frozen=True, kw_only=True)
class Form:
    """What a kind of outcome makes of a model. By default, the server works out its answers."""

    text: FormText
    questions: list[Question]
    quality: tuple[str, ...]
    counts: str  # the numbers of training cases that it shows; empty if it has none
    possibilities: tuple[Possibility, ...] = ()
    # Key -> name: the many things of which a publisher may choose some to have an action.
    conditions: Mapping[str, str] = field(default_factory=dict)
    passing: Question | None = None  # a value of the outcome, to get the chance of more than it
    prompt: str = "Enter what is known, and leave the rest blank."
    has_90_range: bool = False
    script: str = "form/values.js"
    phrases: tuple[str, ...] = ()  # of its answers, beside those in assets/form/answers.toml
    in_browser: Sent | None = None  # the model, if the script works it out
    contains: str = (  # what it tells of the training data, beyond what all forms do
        "The model stays on the server. Its answers can show rounded ranges of the training "
        "values, and how a case compares with each class."
    )

    @property
    def works_offline(self) -> bool:
        return self.in_browser is not None

    @property
    def cautions(self) -> dict[str, dict[str, str]]:
        """By each question's key."""
        return self.text.safety_by({own.variable: own.key for own in self.questions}).cautions
