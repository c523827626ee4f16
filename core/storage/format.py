"""The saved-model file: versioned JSON with a checksum. See docs/reference/formats.md."""

import hashlib
import json
from collections.abc import Callable
from datetime import date
from functools import cached_property
from typing import Any, Self, TypeVar, cast

from pydantic import Field

from core import __version__
from core.data.applicability import Inapplicable
from core.data.outcome import Outcome
from core.data.records import Record
from core.data.variable import Variable
from core.evaluation.estimate import Estimate
from core.messages.errors import InputError
from core.storage import format_1, format_2
from core.storage.literature import Literature
from core.storage.thresholds import Thresholds

FORMAT, VERSION = "bedside-model", 3
SUFFIX = ".bedside.json"
MAX_BYTES = 200 * 2**20


class Use(Record):
    """Held-out results as a form would get them. Publishing rests on these."""

    loss_against_base_rate: Estimate
    thresholds: dict[str, Thresholds] = Field(default_factory=dict)  # by level of the outcome


class StoredModel(Record):
    """What the file of any model holds. Its kind of outcome may add to it."""

    study: str
    name: str = Field(min_length=1, max_length=120)
    created: date = Field(default_factory=date.today)
    bedside: str = __version__
    simulated: bool
    credit: str = Field(default="", exclude_if=lambda credit: not credit)  # of a real example
    table_sha256: str
    rows: int
    patients: int  # or materials
    outcome: Outcome
    variables: tuple[Variable, ...]
    # What formulas read, and any derived time or variable of a rule.
    parts: tuple[Variable, ...] = Field(default=(), exclude_if=lambda parts: not parts)
    criteria: tuple[str, ...] = ()  # the inclusion rules
    settings: dict[str, Any]
    held_out: dict[str, dict[str, Estimate]]
    use: Use
    learner: str = ""  # its key among those of the outcome's kind
    parameters: dict[str, Any]  # the learner's stored form
    recorded_flags: dict[str, str] = Field(default_factory=dict)  # variable -> of which other
    inapplicable: dict[str, Inapplicable] = Field(default_factory=dict)  # by variable
    consistent: tuple[str, ...] = ()  # the terms that followed their formulas in training
    helpers_take_bare_numbers: bool = False  # as a variable may; a weight is then in kg
    never_suggest: tuple[str, ...] = ()  # signs left unassessed in ``use``
    is_pooled: bool = False  # nothing in it rests on a value that a few patients have
    # With this, the counts and held-out results are empty until the model is recalibrated.
    literature: Literature | None = Field(default=None, exclude_if=lambda source: source is None)

    @classmethod
    def outcome_type(cls) -> type[Outcome]:
        return cast(type[Outcome], cls.model_fields["outcome"].annotation)

    @cached_property
    def file(self) -> dict[str, Any]:
        """What its file holds. A model that was loaded keeps the file that it came in."""
        model = self.model_dump(mode="json")
        return {"format": FORMAT, "version": VERSION, "sha256": _checksum(model), "model": model}

    @property
    def id(self) -> str:
        """From the content, so that one model has one link on every server."""
        return str(self.file["sha256"][:16])

    @property
    def whose_data(self) -> str:
        return self.credit and f"This model rests on a public example: {self.credit}"

    def changed(self, **changes: object) -> Self:
        """Another model, with an id of its own."""
        fields = {name: getattr(self, name) for name in type(self).model_fields}
        return self.model_validate(fields | changes)

    def check_parts(self) -> None:
        """Fail unless ``parameters`` fit the rest, so that damage shows as the file is opened."""

    def to_bytes(self) -> bytes:
        return json.dumps(self.file, ensure_ascii=False, separators=(",", ":")).encode()


M = TypeVar("M", bound=StoredModel)


class Unknown(Exception):
    """A file names a study, a kind of outcome or a learner that this Bedside lacks."""


def read_model(data: bytes, type_of: Callable[[str, str, bool], type[M]]) -> M:
    """Parse and check a model file, as the type for its study and kind. Nothing in it is run."""
    if len(data) > MAX_BYTES:
        raise InputError(f"A model file holds at most {MAX_BYTES // 2**20} MB, and this is larger.")
    try:
        file = json.loads(data)
        is_ours, version = file["format"] == FORMAT, int(file["version"])
    except (ValueError, KeyError, TypeError, RecursionError, OverflowError):
        is_ours = False
    if not is_ours:
        raise InputError(
            "This is not a Bedside model file, or it is damaged. Save the model again."
        )
    try:
        if version > VERSION:
            raise Unknown
        if file["sha256"] != _checksum(file["model"]):
            raise ValueError("the checksum differs")
        content = file["model"]
        for upgraded in (format_1.upgraded, format_2.upgraded)[max(version, 1) - 1 :]:
            content = upgraded(content)
        kind = content["outcome"]["outcome_kind"]
        model = type_of(content["study"], kind, "literature" in content).model_validate(content)
        vars(model)["file"] = file
        model.check_parts()
    except Unknown:
        raise InputError(
            "This model was saved by a newer Bedside. Upgrade Bedside to open it."
        ) from None
    except (ValueError, KeyError, TypeError, IndexError, OverflowError):
        raise InputError(
            "This model file is damaged or has been edited. Save the model again."
        ) from None
    return model


def _checksum(model: object) -> str:
    return hashlib.sha256(
        json.dumps(model, sort_keys=True, separators=(",", ":")).encode()
    ).hexdigest()
