"""The saved-model file: JSON, versioned, with a checksum. docs/models.md describes it."""

import hashlib
import json
from collections.abc import Mapping, Sized
from datetime import date
from functools import cached_property, lru_cache
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from pydantic import Field, PositiveInt, model_validator

from core import __version__
from core.data.applicability import Inapplicable
from core.data.labels import with_unit
from core.data.quantities.vocabulary import STUDIES
from core.data.records import Record
from core.evaluation.estimate import Estimate
from core.learners.catalogue import LEARNERS
from core.learners.recalibration import CalibrationLine
from core.learners.uncertainty import Uncertainty
from core.messages.errors import InputError
from core.outcomes.classes.saved.thresholds import Thresholds
from core.storage import format_1, format_2

FORMAT, VERSION = "bedside-model", 3
SUFFIX = ".bedside.json"
MAX_BYTES = 200 * 2**20


@lru_cache(maxsize=1024)
def _categorical(levels: tuple[str, ...]) -> pd.CategoricalDtype:
    return pd.CategoricalDtype(pd.Index(levels, dtype="str"))


class Recoding(Record):
    """How the training table's column became a variable's levels."""

    kind: Literal["number", "yes-no", "category"]  # of the column
    cuts: tuple[float, ...] = ()
    unit: str | None = None  # of the cut-points, as the table stated it
    names: dict[str, str]  # its level, band or number -> the variable's level

    @model_validator(mode="after")
    def _cuts_rise(self) -> Self:
        if list(self.cuts) != sorted(set(self.cuts)) or (self.cuts and self.kind != "number"):
            raise ValueError("the cut-points do not rise, or cut no number")
        return self


class Variable(Record):
    """A column that the model reads, and how it was read in training."""

    name: str
    kind: Literal["number", "yes-no", "category"]
    levels: tuple[str, ...] = ()
    range: tuple[float, float] | None = None
    term: str = ""  # the paper's variable that it stands for
    unit: str = ""  # of ``range``, and of what the model reads
    file_unit: str | None = None  # of the training table's column; None if that was not known
    stated_unit: str | None = None  # as the training table wrote it, known to Bedside or not
    is_unit_unknown: bool = False  # the user said so, and so none is inferred
    median: float | None = None  # rounded; it tells the unit of the training table and of a file
    least: float | None = None  # if above 0, rounded down coarsely: ``range`` may be rounded to 0
    missing_codes: tuple[str, ...] = ()
    blank_means_no: bool = False
    follows_coding: bool = True  # whether "(0=yes, 1=no)" in its name was applied
    label: str = ""  # without a unit; empty where the paper's wording serves
    group: str = ""  # the heading on a form that the user chose for it
    recoding: Recoding | None = None
    had_rare_levels: bool = False  # which are not named, so a new file's may be among them

    @property
    def title(self) -> str:
        """With the unit of the training table."""
        return with_unit(self.label, self.stated_unit) if self.label else self.name

    @property
    def dtype(self) -> Any:
        return _categorical(self.levels) if self.levels else float

    @model_validator(mode="after")
    def _has_its_levels(self) -> Self:
        if (self.kind == "number") == bool(self.levels) or len(set(self.levels)) < len(self.levels):
            raise ValueError("levels do not fit the kind")
        if self.recoding and not self.levels:
            raise ValueError("a number has no levels to name")
        return self


class Use(Record):
    """Held-out results as a form would get them. Publishing rests on these."""

    loss_against_base_rate: Estimate
    found: tuple[float, ...] = ()  # for each class, its rows that had it as most probable
    thresholds: dict[str, Thresholds] = Field(default_factory=dict)  # by class
    tested: tuple[int, ...] = ()  # each class's rows that were held out, unless all were
    tested_patients: tuple[int, ...] = ()


Means = dict[str, tuple[tuple[float | None, ...], ...]]  # by variable, class and term


class Seen(Record):
    """A table that a model learned from, or was recalibrated to, in aggregate."""

    class_counts: tuple[PositiveInt, ...]
    means: Means
    auc: Estimate  # held-out


class Recalibration(Record):
    """With one, the model's counts and held-out results are those of the new site."""

    line: CalibrationLine
    trained_on: int  # patients
    earlier: tuple[Seen, ...] = ()
    is_anchored: bool = False  # to the new site's base rate, where nothing is known


class Profile(Record):
    class_counts: tuple[int, ...]
    percentiles: dict[str, tuple[tuple[float, ...], ...]]  # by variable and class; empty if too few


class Profiles(Record):
    """Where each class's values lie, for each level of the variable ``by``, or under ""."""

    by: str | None
    by_level: dict[str, Profile] = Field(min_length=1)


class SavedModel(Record):
    study: str
    name: str = Field(min_length=1, max_length=120)
    created: date = Field(default_factory=date.today)
    bedside: str = __version__
    simulated: bool
    table_sha256: str
    rows: int
    patients: int  # or materials
    outcome: Variable
    class_counts: tuple[int, ...] = ()  # of rows
    class_patients: tuple[int, ...] = ()
    class_means: Means = Field(default_factory=dict)  # rounded; they tell an overlapping file
    variables: tuple[Variable, ...]
    criteria: tuple[str, ...] = ()  # the inclusion rules
    settings: dict[str, Any]
    held_out: dict[str, dict[str, Estimate]]
    use: Use
    learner: str = ""  # of a classifier: its key in the catalogue
    parameters: dict[str, Any]  # the learner's stored form
    event: str | None = None
    merged: dict[str, str] = Field(default_factory=dict)  # a class in the table -> its class here
    recorded_flags: dict[str, str] = Field(default_factory=dict)  # variable -> of which other
    inapplicable: dict[str, Inapplicable] = Field(default_factory=dict)  # by variable
    consistent: tuple[str, ...] = ()  # the terms that followed their formulas in training
    never_suggest: tuple[str, ...] = ()  # signs left unassessed in ``use``
    profiles: Profiles | None = None
    recalibration: Recalibration | None = None
    uncertainty: Uncertainty | None = None  # for a classifier's 90% range; format 1 has none
    is_pooled: bool = False  # nothing in a classifier rests on a value that a few patients have

    @model_validator(mode="after")
    def _has_its_counts(self) -> Self:
        by_class = [self.class_counts, self.class_patients, self.use.found]
        if self.use.tested:
            by_class += self.use.tested, self.use.tested_patients
        earlier = self.recalibration.earlier if self.recalibration else ()
        parts: list[Sized] = [*by_class, *self.class_means.values()]
        parts += (part for seen in earlier for part in (seen.class_counts, *seen.means.values()))
        if any(len(part) != len(self.classes) for part in parts):
            raise ValueError("class counts do not fit the outcome")
        if any(count <= 0 for count in self.class_counts):
            raise ValueError("a class has no patients")
        if self.event is not None and self.event not in self.classes:
            raise ValueError("the event is no class")
        return self

    @property
    def classes(self) -> tuple[str, ...]:
        return self.outcome.levels

    @property
    def tables_seen(self) -> tuple[Seen, ...]:
        """Of a classifier, from the first."""
        auc = self.held_out["model"]["auc"]
        last = Seen(class_counts=self.class_counts, means=self.class_means, auc=auc)
        return (*(self.recalibration.earlier if self.recalibration else ()), last)

    @cached_property
    def file(self) -> dict[str, Any]:
        """What its file holds. A model that was loaded keeps the file that it came in."""
        model = self.model_dump(mode="json")
        return {"format": FORMAT, "version": VERSION, "sha256": _checksum(model), "model": model}

    @property
    def id(self) -> str:
        """From the content, so that one model has one link on every server."""
        return str(self.file["sha256"][:16])

    def changed(self, **changes: Any) -> "SavedModel":
        """Another model, with an id of its own."""
        return SavedModel(
            **{name: getattr(self, name) for name in SavedModel.model_fields} | changes
        )

    @cached_property
    def predictor(self) -> Any:
        """Reads ``parameters``. The predictors are imported late, as they import this module."""
        if self.study == "bone":
            from core.studies.bone import predictor as bone

            return bone.Predictor(self)
        from core.outcomes.classes.saved import predictor as classifier
        from core.studies.blood import predictor as blood

        return (
            blood.Predictor(self) if self.study == "blood" else classifier.ClassifierPredictor(self)
        )

    def blank_row(self, known: Mapping[str, object] | None = None) -> pd.DataFrame:
        """But for the ``known`` columns, each an array of one value."""

        def blank(variable: Variable) -> object:
            if variable.levels:
                return pd.Categorical.from_codes([-1], dtype=variable.dtype, validate=False)
            return np.array([np.nan])

        return pd.DataFrame({v.name: blank(v) for v in self.variables} | dict(known or {}))

    def to_bytes(self) -> bytes:
        return json.dumps(self.file, ensure_ascii=False, separators=(",", ":")).encode()


def load_model(data: bytes) -> SavedModel:
    """Parse and check a model file. Nothing in it is ever run."""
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
    newer = InputError("This model was saved by a newer Bedside. Upgrade Bedside to open it.")
    if version > VERSION:
        raise newer
    try:
        if file["sha256"] != _checksum(file["model"]):
            raise ValueError("the checksum differs")
        content = file["model"]
        for upgraded in (format_1.upgraded, format_2.upgraded)[max(version, 1) - 1 :]:
            content = upgraded(content)
        model = SavedModel.model_validate(content)
        vars(model)["file"] = file
        if model.study in STUDIES and (model.learner in LEARNERS or not model.classes):
            _ = model.predictor  # checks the parameters against the variables
            return model
    except (ValueError, KeyError, TypeError, IndexError, OverflowError):
        raise InputError(
            "This model file is damaged or has been edited. Save the model again."
        ) from None
    raise newer


def _checksum(model: object) -> str:
    return hashlib.sha256(
        json.dumps(model, sort_keys=True, separators=(",", ":")).encode()
    ).hexdigest()
