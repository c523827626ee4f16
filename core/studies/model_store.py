"""The folder of saved models, whose they are, and which of them are published."""

import os
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from pydantic import ValidationError

from core.messages.errors import InputError
from core.scoring.model import SavedModel
from core.storage.files import data_folder, move, read, reading, remove, write
from core.storage.format import SUFFIX
from core.storage.owners import LOCAL_USER, Owner, User, belongs_to, read_owner, record_first_owner
from core.storage.publication import Action, Publication, title_of
from core.studies.opening import load_model

_ID = re.compile(r"[0-9a-f]{16}")
# A model and its publication record each move between two folders, so that both can come back.
_SUFFIXES = {
    "models": SUFFIX,
    "deleted": SUFFIX,
    "published": ".json",
    "withdrawn": ".json",
    "owners": ".json",
}
_COPIED_IN = "It was copied into the folder. Import it under Saved models instead."


class ModelStore:
    """The saved models, which ``user`` may all read, and may change if they are theirs.

    Reads the folder afresh on each call, since a second server may share it.
    """

    def __init__(self, home: Path | None = None, user: User = LOCAL_USER) -> None:
        self.home, self.user = home or data_folder(), user

    def save(self, model: SavedModel) -> None:
        """Whoever first saves a model owns it. Anyone may download it, so a copy proves nothing."""
        path, deleted = self._path("models", model.id), self._path("deleted", model.id)
        if self.user.owner and not (os.path.lexists(path) or os.path.lexists(deleted)):
            record_first_owner(self._path("owners", model.id), self.user.owner)
        if os.path.lexists(deleted):
            if not self.may_change(model.id):
                raise InputError(
                    f"This model was deleted here. {belongs_to(self.owner(model.id))} "
                    "Ask them to restore it, or to erase it so that you can save it as yours."
                )
            self.restore(model.id)
        write(path, model.to_bytes())

    def load(self, model_id: str) -> SavedModel:
        return self._read_model("models", model_id)

    def owner(self, model_id: str) -> Owner | None:
        return read_owner(self._path("owners", model_id))

    def may_change(self, model_id: str) -> bool:
        return self.user.may_change(self.owner(model_id))

    def contents(self) -> tuple[list[SavedModel], dict[str, str]]:
        """The models, newest first, and the files that cannot be opened with the reason."""
        models, broken = self._models_in("models")
        for path in sorted(self.home.glob("published/*.json")):
            try:
                self._read_record("published", path.stem)
            except InputError as error:
                broken[f"published/{path.name}"] = str(error)
        return models, broken

    def deleted(self) -> list[SavedModel]:
        """Those that the user can restore."""
        return [model for model in self._models_in("deleted")[0] if self.may_change(model.id)]

    def delete(self, model_id: str) -> None:
        self.withdraw(model_id)
        move(self._path("models", model_id), self._path("deleted", model_id))

    def restore(self, model_id: str) -> None:
        """Bring back a deleted model. Its form stays withdrawn."""
        self._check_owner(model_id)
        move(self._path("deleted", model_id), self._path("models", model_id))

    def erase(self, model_id: str) -> None:
        """Remove all trace of a deleted model."""
        self._check_owner(model_id)
        if os.path.lexists(self._path("models", model_id)):
            raise InputError("This model is among the saved models, so it was not erased.")
        for folder in _SUFFIXES:
            remove(self._path(folder, model_id))

    def publish(
        self,
        model_id: str,
        audience: str,
        title: str = "",
        wording: Mapping[str, str] | None = None,
        actions: Sequence[Action] = (),
    ) -> None:
        """Publish a model, or change the words of one that is published."""
        self._check_owner(model_id)
        if reason := self.load(model_id).why_not_publishable():
            raise InputError(f"This model cannot be published. {reason}")
        publication = Publication.as_typed(audience, title, wording, actions)
        if earlier := self.record(model_id):
            publication = publication.model_copy(update={"published": earlier.published})
        write(self._path("published", model_id), publication.model_dump_json().encode())
        remove(self._path("withdrawn", model_id))

    def withdraw(self, model_id: str) -> None:
        self._check_owner(model_id)
        move(self._path("published", model_id), self._path("withdrawn", model_id))

    def record(self, model_id: str) -> Publication | None:
        """How the model was published, whether or not its form may be served."""
        with suppress(InputError):
            return self._read_record("published", model_id)
        return None

    def withdrawn(self, model_id: str) -> Publication | None:
        """How the model was published until it was withdrawn, for publishing it again."""
        with suppress(InputError):
            return self._read_record("withdrawn", model_id)
        return None

    def served(self, model_id: str) -> tuple[SavedModel, Publication] | None:
        """None unless the model is published, whole and fit to be so."""
        try:
            publication = self._read_record("published", model_id)
            model = self.load(model_id)
        except InputError:
            return None
        return None if model.why_not_publishable() else (model, publication)

    def published(self) -> list[tuple[SavedModel, Publication]]:
        found = (self.served(path.stem) for path in self.home.glob("published/*.json"))
        return sorted(filter(None, found), key=lambda pair: (title_of(*pair).lower(), pair[0].id))

    def _check_owner(self, model_id: str) -> None:
        if not self.may_change(model_id):
            raise InputError(f"You cannot change this model. {belongs_to(self.owner(model_id))}")

    def _models_in(self, folder: str) -> tuple[list[SavedModel], dict[str, str]]:
        saved_at, broken = [], {}
        for path in sorted(self.home.glob(f"{folder}/*{SUFFIX}")):
            model_id = path.name.removesuffix(SUFFIX)
            try:
                if not _ID.fullmatch(model_id):
                    raise InputError(_COPIED_IN)
                with reading(path):
                    saved_at.append((path.stat().st_mtime, self._read_model(folder, model_id)))
            except InputError as error:
                broken[f"{folder}/{path.name}"] = str(error)
        saved_at.sort(key=lambda pair: pair[0], reverse=True)
        return [model for _, model in saved_at], broken

    def _read_model(self, folder: str, model_id: str) -> SavedModel:
        path = self._path(folder, model_id)
        if not os.path.lexists(path):
            raise InputError("This model is no longer saved here.")
        with reading(path):
            status = path.stat()
            model = _load(path, status.st_mtime_ns, status.st_size)
        if model.id != model_id:
            raise InputError(_COPIED_IN)
        return model

    def _read_record(self, folder: str, model_id: str) -> Publication:
        try:
            return Publication.model_validate_json(read(self._path(folder, model_id)))
        except ValidationError:
            raise InputError(
                "It is damaged, so the form is not served. Publish it again."
            ) from None

    def _path(self, folder: str, model_id: str) -> Path:
        if not _ID.fullmatch(model_id):
            raise InputError("There is no such model.")
        return self.home / folder / f"{model_id}{_SUFFIXES[folder]}"


@lru_cache(maxsize=64)
def _load(path: Path, *_version: int) -> SavedModel:
    return load_model(path.read_bytes())
