"""Saved studies: their states, each run's figures and its report, and never a patient's row.

A study is a folder in which files are added and never replaced. Its download is that folder as a
ZIP file. docs/reference/formats.md describes it.
"""

import hashlib
import json
import re
import secrets
import shutil
import threading
from collections.abc import Mapping
from datetime import datetime
from operator import not_
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, NaiveDatetime

from core.data.records import Record
from core.evaluation.estimate import Estimate
from core.messages.errors import InputError
from core.storage.archives import packed, unpacked
from core.storage.files import data_folder, read, write, writing

SUFFIX = ".bedside-study.zip"
VERSION = 2
_ID = r"[0-9a-f]{12}"
_FORMAT_1_FILE, _FORMAT_1_STATE = "study.json", "0" * 12  # it had one state, and that is the first
_OWN_FILE = re.compile(rf"study\.json|states/{_ID}\.json|runs/{_ID}\.(json|html)")
_DAMAGED = "It is not a saved Bedside study, or it is damaged."
_CHANGING = threading.RLock()  # every tab has a thread of its own


def settings_in(specification: Mapping[str, Any]) -> dict[str, Any]:
    """Also those of a follow-up, which are stored only where there is one."""
    unset: dict[str, Any] = {"time": "", "start": "", "horizon": None, "competing": []}
    return unset | dict(specification.get("settings", {}))


def new_id() -> str:
    return secrets.token_hex(6)


class RunRecord(Record):
    """What is kept of a run, to list it, compare it and repeat it."""

    id: str = Field(pattern=f"^{_ID}$")
    name: str = Field(max_length=120)
    made: NaiveDatetime = Field(default_factory=datetime.now)
    file_name: str
    file_sha256: str = ""  # format 1 has none
    joined_sha256: tuple[str, ...] = Field(default=(), exclude_if=not_)
    table_sha256: str  # of the values used
    specification: dict[str, Any]
    simulated: bool
    patients: int  # or materials
    predictors: tuple[str, ...]
    verdict: str
    scores: dict[str, Estimate]
    pairing: str  # runs with the same were tested on the same rows, folds and resamples
    draws: dict[str, tuple[float | None, ...]]  # a score on all patients, and in each resample


class SavedStudy(Record):
    """One state of a study: its table's outline, and the choices as they stood."""

    format: Literal["bedside-study"] = "bedside-study"
    version: Literal[2] = 2
    made: NaiveDatetime = Field(default_factory=datetime.now)
    name: str = Field(min_length=1, max_length=120)
    study: str
    file_name: str
    file_sha256: str = ""
    joined_sha256: tuple[str, ...] = Field(default=(), exclude_if=not_)  # one for each join
    columns: tuple[str, ...]
    checksums: dict[str, str] = Field(default={})  # of each column, to know the table again
    attached: tuple[str, ...] = ()  # the names of spectra and images
    specification: dict[str, Any]
    runs: dict[str, str] = Field(default={})  # id -> the name that it had in this state

    def is_like(self, other: "SavedStudy | None") -> bool:
        return other is not None and self == other.model_copy(update={"made": self.made})


class StudyStore:
    """One researcher's saved studies. Only ``delete`` takes anything away."""

    def __init__(self, researcher: str | None = None) -> None:
        owner = hashlib.sha256(researcher.encode()).hexdigest()[:32] if researcher else "local"
        self.folder = data_folder() / "studies" / owner

    def exists(self, study_id: str) -> bool:
        return bool(re.fullmatch(_ID, study_id)) and (self.folder / study_id).is_dir()

    def add_state(self, study_id: str, state: SavedStudy) -> str:
        """Make it the latest, unless it is so already. Returns its id."""
        with _CHANGING:
            earlier = self.state_ids(study_id)
            latest = earlier[-1] if earlier else _FORMAT_1_STATE
            if earlier and state.is_like(self.load(study_id, latest)):
                return latest
            # A count, since clocks go back; and a random part, for two servers on one folder.
            state_id = f"{int(latest[:6], 16) + 1:06x}{secrets.token_hex(3)}"
            self._add(study_id, _state_file(state_id), state.model_dump_json().encode())
            return state_id

    def add_run(self, study_id: str, run: RunRecord) -> None:
        self._add(study_id, f"runs/{run.id}.json", run.model_dump_json().encode())

    def add_report(self, study_id: str, run_id: str, report: str) -> None:
        with _CHANGING:
            if self.exists(study_id):  # it may have been deleted while the report was written
                self._add(study_id, f"runs/{run_id}.html", report.encode())

    def state_ids(self, study_id: str) -> list[str]:
        """Oldest first."""
        first = [_FORMAT_1_STATE] if self._path(study_id, _FORMAT_1_FILE).exists() else []
        later = (path.stem for path in self._path(study_id, "states").glob("*.json"))
        return first + sorted(name for name in later if re.fullmatch(_ID, name))

    def holds(self, study_id: str, state_id: str, state: SavedStudy) -> bool:
        names = [_state_file(state_id), *(f"runs/{run_id}.json" for run_id in state.runs)]
        return all(self._path(study_id, name).is_file() for name in names)

    def load(self, study_id: str, state_id: str | None = None) -> SavedStudy:
        """The latest state, unless another is named."""
        known = self.state_ids(study_id)
        if not known or (state_id and state_id not in known):
            raise InputError(_DAMAGED)
        path = self._path(study_id, _state_file(state_id or known[-1]))
        return _parse_state(read(path), path.stat().st_mtime)

    def runs(self, study_id: str, state: SavedStudy) -> list[RunRecord]:
        """All that the study has, oldest first, under the names that ``state`` gives them."""
        paths = self._path(study_id, "runs").glob("*.json")
        runs = [_parse_run(read(path)) for path in paths]
        if state.runs.keys() - {run.id for run in runs}:
            raise InputError(_DAMAGED)
        named = (run.model_copy(update={"name": state.runs.get(run.id, run.name)}) for run in runs)
        return sorted(named, key=lambda run: run.made)

    def has_report(self, study_id: str, run_id: str) -> bool:
        return self._path(study_id, f"runs/{run_id}.html").is_file()

    def report(self, study_id: str, run_id: str) -> bytes:
        if not re.fullmatch(_ID, run_id):
            raise InputError("There is no such report.")
        return read(self._path(study_id, f"runs/{run_id}.html"))

    def contents(self) -> tuple[dict[str, tuple[SavedStudy, list[RunRecord]]], dict[str, str]]:
        """The studies by id, last changed first, and those that cannot be opened with why."""
        found, broken = {}, {}
        for folder in self.folder.glob("[!.]*"):
            try:
                state = self.load(folder.name)
                found[folder.name] = state, self.runs(folder.name, state)
            except InputError as error:
                broken[f"studies/{self.folder.name}/{folder.name}"] = str(error)
        return dict(sorted(found.items(), key=lambda item: item[1][0].made, reverse=True)), broken

    def delete(self, study_id: str) -> None:
        with _CHANGING, writing(folder := self._path(study_id, "")):
            shutil.rmtree(folder)

    def export(self, study_id: str) -> bytes:
        folder = self._path(study_id, "")
        with _CHANGING:
            names = [path.relative_to(folder).as_posix() for path in sorted(folder.rglob("*"))]
        return packed({name: read(folder / name) for name in filter(_OWN_FILE.fullmatch, names)})

    def take_in(self, data: bytes) -> str:
        """Import a download as a new study, and return its id. Nothing is kept of a bad one."""
        files = {name: part for name, part in unpacked(data).items() if _OWN_FILE.fullmatch(name)}
        _check_whole(files)
        study_id = new_id()
        hidden = self.folder / f".{study_id}"  # until all of it is there
        try:
            for name, content in files.items():
                write(hidden / name, content)
            with writing(folder := self._path(study_id, "")):
                hidden.rename(folder)
        finally:
            shutil.rmtree(hidden, ignore_errors=True)
        return study_id

    def _add(self, study_id: str, name: str, data: bytes) -> None:
        with _CHANGING:
            if not (path := self._path(study_id, name)).exists():
                write(path, data)

    def _path(self, study_id: str, name: str) -> Path:
        if not re.fullmatch(_ID, study_id):
            raise InputError("There is no such saved study.")
        return self.folder / study_id / name


def _state_file(state_id: str) -> str:
    return _FORMAT_1_FILE if state_id == _FORMAT_1_STATE else f"states/{state_id}.json"


def _check_whole(files: Mapping[str, bytes]) -> None:
    states = [_parse_state(data) for name, data in files.items() if not name.startswith("runs/")]
    runs = {
        _parse_run(data).id
        for name, data in files.items()
        if name.startswith("runs/") and name.endswith(".json")
    }
    named = runs.union(*(state.runs for state in states))
    if not states or any(f"runs/{run_id}.json" not in files for run_id in named):
        raise InputError(_DAMAGED)


def _parse_state(data: bytes, modified: float = 0) -> SavedStudy:
    """Format 1 is migrated as it is read. It has no date, so it takes that of its file."""
    try:
        stored = json.loads(data)
        if stored["version"] == 1:
            stored |= {"version": 2, "made": datetime.fromtimestamp(modified)}
        if stored["version"] <= VERSION:
            return SavedStudy.model_validate(stored)
    except (ValueError, KeyError, TypeError, RecursionError):
        raise InputError(_DAMAGED) from None
    raise InputError("It was saved by a newer Bedside. Upgrade Bedside to open it.")


def _parse_run(data: bytes) -> RunRecord:
    try:
        return RunRecord.model_validate_json(data)
    except ValueError:
        raise InputError(_DAMAGED) from None
