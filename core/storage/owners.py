"""Whose each saved model is. Kept beside the model, whose file travels and gives it its id."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from pydantic import ValidationError

from core.data.records import Record
from core.storage.files import writing


class Owner(Record):
    subject: str  # the sign-in provider's, which outlasts a change of address
    name: str


@dataclass(frozen=True)
class User:
    owner: Owner | None  # of the models that they save
    is_administrator: bool = False

    def may_change(self, owner: Owner | None) -> bool:
        """A model with no owner is the administrators' alone, or anyone could take it."""
        is_theirs = self.owner and owner and self.owner.subject == owner.subject
        return bool(self.is_administrator or is_theirs)


LOCAL_USER = User(None, is_administrator=True)  # who has the folder itself anyway


def read_owner(path: Path) -> Owner | None:
    try:
        return Owner.model_validate_json(path.read_bytes())
    except (OSError, ValidationError):
        return None


def record_first_owner(path: Path, owner: Owner) -> None:
    """Of two who save one model at the same moment, one gets it."""
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        with suppress(FileExistsError), path.open("xb") as file:
            file.write(owner.model_dump_json().encode())


def belongs_to(owner: Owner | None) -> str:
    if owner:
        return f"It belongs to {owner.name}."
    return "It was saved without an owner, so it belongs to this server's administrators."
