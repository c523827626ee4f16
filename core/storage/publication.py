"""The words and actions with which a model's form is published."""

from collections.abc import Mapping, Sequence
from datetime import date

from pydantic import Field

from core.data.records import Record
from core.messages.errors import InputError
from core.storage.format import StoredModel


class Action(Record):
    """What the publisher wants done when a class is this probable or more. Bedside has none."""

    when: str  # the class
    percent: int = Field(ge=1, le=99)
    text: str = Field(min_length=1, max_length=120)


class Publication(Record):
    audience: str = Field(min_length=1)  # whom the model is for
    published: date = Field(default_factory=date.today)
    title: str = ""  # in place of the model's name
    wording: dict[str, str] = Field(default_factory=dict)  # a phrase of the form -> the publisher's
    actions: tuple[Action, ...] = ()

    @classmethod
    def as_typed(
        cls,
        audience: str,
        title: str = "",
        wording: Mapping[str, str] | None = None,
        actions: Sequence[Action] = (),
    ) -> "Publication":
        """A title or phrase that is left blank stays as Bedside has it."""
        if not audience.strip():
            raise InputError(
                "Say whom the model is for. The form shows it to everyone who uses it."
            )
        own = {phrase: text.strip() for phrase, text in (wording or {}).items() if text.strip()}
        return cls(
            audience=audience.strip(), title=title.strip(), wording=own, actions=tuple(actions)
        )


def title_of(model: StoredModel, publication: Publication | None) -> str:
    return publication.title if publication and publication.title else model.name
