"""All that decides a run, as one value: for the page, the command line and the report."""

import json
import shlex
from collections.abc import Iterator
from typing import Any

from pydantic import SerializeAsAny, ValidationInfo, field_validator

from core.analysis.model_settings import ModelSettings
from core.analysis.settings import StudySettings
from core.data import ReadOptions, Role
from core.data.records import Record
from core.storage.format import SUFFIX
from core.studies import STUDIES
from core.studies.compared_models import opened
from core.studies.reading_flags import as_words, reading_flags
from core.views.tables import file_stem

ROLE_FLAGS = {Role.LEFT_OUT: "ignore", Role.PATIENT: "group", Role.PREDICTOR: "use"}
# Settings that have a flag of their own. The rest go by --set.
SETTING_FLAGS = (
    "event",
    "where",
    "compare_with",
    "hold_out_by",
    "hold_out_where",
    "time",
    "start",
    "horizon",
    "competing",
)


class Specification(Record):
    study: str
    reading: ReadOptions = ReadOptions()
    settings: SerializeAsAny[StudySettings]

    @field_validator("settings", mode="before")
    @classmethod
    def _of_its_study(cls, settings: object, info: ValidationInfo) -> StudySettings:
        if info.data.get("study") not in STUDIES:
            raise ValueError("there is no such study")
        return STUDIES[info.data["study"]].method.Settings.model_validate(settings)

    def stored(self) -> dict[str, Any]:
        """As JSON, with every default spelt out, so that it outlasts a change of default."""
        stored = self.model_dump(mode="json")
        stored["settings"] |= self.settings.method()
        return stored

    def command(self, file_name: str) -> str:
        """The command line that gives this run."""
        path = f"./{file_name}" if file_name.startswith("-") else file_name
        words = as_words([*self._setting_flags(), *reading_flags(self.reading)])
        return " ".join(["bedside fit", self.study, shlex.quote(path), *words])

    def _setting_flags(self) -> Iterator[tuple[str, object]]:
        settings, defaults = self.settings, self.settings.defaults()
        yield "outcome", settings.outcome
        for name, role in settings.roles.items():
            if role in ROLE_FLAGS:
                yield ROLE_FLAGS[role], name
        yield "variable", [f"{name}={term}" for name, term in settings.terms.items()]
        for name in SETTING_FLAGS:
            yield name, getattr(settings, name, None) or None
        if isinstance(settings, ModelSettings):
            for model in map(opened, settings.compare_model):  # as its download is named
                yield "compare_model", file_stem(model.name, simulated=model.simulated) + SUFFIX
            for pair in settings.compare_match.items():
                yield "compare_match", "=".join(name.replace("=", r"\=") for name in pair[::-1])
        for name, value in settings.method().items():
            if name not in (*SETTING_FLAGS, "seed") and value != defaults[name]:
                yield "set", f"{name}={json.dumps(value, ensure_ascii=False)}"
        yield "seed", settings.seed
        yield "attach", settings.attached_names()
