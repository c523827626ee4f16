"""A published form: its words and actions, its model, and its earlier versions."""

import re
from collections.abc import Mapping, Sequence
from datetime import date
from operator import not_

from pydantic import Field

from core.data.records import Record
from core.messages.errors import InputError
from core.messages.wording import listing, quote
from core.storage.format import StoredModel
from core.storage.site import Site

GAP = re.compile(r"\{(\w+)\}")  # in a phrase, for a figure or a name that the form fills in


class Action(Record):
    """What the publisher wants done when a class is this probable or more. Bedside has none."""

    when: str  # the class
    percent: int = Field(ge=1, le=99)
    text: str = Field(min_length=1, max_length=120)


class Imprint(Record):
    """Who answers for a form, and until when."""

    contact: str = Field(default="", max_length=200)
    citation: str = Field(default="", max_length=600)  # in place of an entered model's own
    review: date | None = None


NO_IMPRINT = Imprint()


class Publication(Record):
    """One version of a form. Another model makes another version, and an edit of words does not."""

    # In its link: the id of its first model. The file's name gives it.
    id: str = Field(default="", exclude=True)
    audience: str = Field(min_length=1)  # whom the model is for
    published: date = Field(default_factory=date.today)
    title: str = ""  # in place of the model's name
    wording: dict[str, str] = Field(default_factory=dict)  # a phrase of the form -> the publisher's
    actions: tuple[Action, ...] = ()
    site: Site | None = Field(default=None, exclude_if=not_)  # or else as in the model's table
    imprint: Imprint = Field(default=NO_IMPRINT, exclude_if=lambda own: own == NO_IMPRINT)
    model: str = Field(default="", pattern="^([0-9a-f]{16})?$", exclude_if=not_)  # or the first
    earlier: tuple["Publication", ...] = Field(default=(), exclude_if=not_)  # oldest first

    @classmethod
    def as_typed(
        cls,
        audience: str,
        title: str = "",
        wording: Mapping[str, str] | None = None,
        actions: Sequence[Action] = (),
        imprint: Imprint = NO_IMPRINT,
        site: Site | None = None,
    ) -> "Publication":
        """A title or phrase that is left blank stays as Bedside has it."""
        if not audience.strip():
            raise InputError(
                "Say whom the model is for. The form shows it to everyone who uses it."
            )
        own = {phrase: text.strip() for phrase, text in (wording or {}).items() if text.strip()}
        for phrase, text in own.items():
            if lost := [gap[0] for gap in GAP.finditer(phrase) if gap[0] not in text]:
                raise InputError(f"Keep {listing(lost)} in your wording of {quote(phrase)}.")
        return cls(
            audience=audience.strip(),
            title=title.strip(),
            wording=own,
            actions=tuple(actions),
            imprint=imprint,
            site=site,
        )

    @property
    def model_id(self) -> str:
        return self.model or self.id

    @property
    def version(self) -> int:
        return len(self.earlier) + 1

    @property
    def versions(self) -> list["Publication"]:
        """Each as it last stood, oldest first, and then this one."""
        return [
            *(
                own.model_copy(update={"id": self.id, "earlier": self.earlier[:at]})
                for at, own in enumerate(self.earlier)
            ),
            self,
        ]

    def edited(self, words: "Publication") -> "Publication":
        place = {"id": self.id, "model": self.model, "earlier": self.earlier}
        return words.model_copy(update=place | {"published": self.published})

    def followed_by(self, words: "Publication", model_id: str) -> "Publication":
        earlier = (*self.earlier, self.model_copy(update={"earlier": ()}))
        place = {"id": self.id, "model": model_id, "earlier": earlier}
        return words.model_copy(update=place | {"published": date.today()})


def title_of(model: StoredModel, publication: Publication | None) -> str:
    return publication.title if publication and publication.title else model.name
