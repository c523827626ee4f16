"""Command-line words -> files, reading options and settings."""

import json
import os
import re
from argparse import Namespace
from collections import Counter
from pathlib import Path

from pydantic import ValidationError

from core.analysis.settings import StudySettings
from core.data import Table, limits
from core.messages.errors import InputError
from core.messages.wording import listing, quote
from core.scoring.matching import Matches
from core.studies.opening import load_model
from core.studies.specification import ROLE_FLAGS, SETTING_FLAGS

_EQUALS_OUTSIDE_BRACKETS = re.compile(r"(?<!\\)=(?![^(]*\))")


def read_bytes(path: Path) -> bytes:
    try:
        limits.check_bytes(path.stat().st_size)
        with path.open("rb") as file:
            return file.read(limits.MAX_BYTES + 1) if path.is_fifo() else file.read()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None


def attachments(arguments: Namespace) -> dict[str, bytes]:
    """Each file under its name, after as many of its folders as tell it from the others."""
    files: dict[Path, None] = {}
    for path in map(Path, arguments.attach):
        found = _files_under(path) if path.is_dir() else [path]
        files |= dict.fromkeys(Path(os.path.abspath(file)) for file in found)
    endings = Counter(file.parts[start:] for file in files for start in range(len(file.parts)))

    def name(file: Path) -> str:
        own = (file.parts[start:] for start in reversed(range(len(file.parts))))
        return "/".join(next(parts for parts in own if endings[parts] == 1))

    return {name(file): read_bytes(file) for file in files}


def _files_under(folder: Path) -> list[Path]:
    return [
        path
        for path in sorted(folder.rglob("*.*"))
        if path.is_file() and not any(part[0] == "." for part in path.relative_to(folder).parts)
    ]


def matches(arguments: Namespace) -> Matches:
    return Matches(_matched(arguments.match, "--match"), tuple(arguments.ignore))


def _matched(pairs: list[str], flag: str) -> dict[str, str]:
    columns: dict[str, str] = {}
    for given in pairs:
        # Either name may hold "(1=yes)".
        parts = _EQUALS_OUTSIDE_BRACKETS.split(given)
        if len(parts) < 2 or not all(parts[1:]):
            raise InputError(f"Write {flag} COLUMN=VARIABLE.")
        name, variable = (text.replace(r"\=", "=") for text in ("=".join(parts[:-1]), parts[-1]))
        if columns.setdefault(variable, name) != name:
            raise InputError(f"Two columns are matched to {quote(variable)}. Choose one.")
    return columns


def study_settings(
    settings_class: type[StudySettings], arguments: Namespace, table: Table
) -> StudySettings:
    choices: dict[str, object] = {
        "outcome": arguments.outcome,
        "seed": arguments.seed,
        "roles": {
            name: role for role, flag in ROLE_FLAGS.items() for name in getattr(arguments, flag)
        },
        "terms": dict(given.rpartition("=")[::2] for given in arguments.variable),
    }
    known = settings_class.defaults()
    for given in arguments.set:
        name, _, value = given.partition("=")
        if name not in known:
            raise InputError(
                f"There is no setting {quote(name)}. There are {listing(known, most=30)}."
            )
        try:
            choices[name] = (
                value if isinstance(known[name], str) and value[:1] != '"' else json.loads(value)
            )
        except ValueError:
            choices[name] = value
    for name in SETTING_FLAGS:
        if (given := getattr(arguments, name)) not in (None, "", []):
            if name not in settings_class.model_fields:
                raise InputError(f"This study takes no --{name.replace('_', '-')}.")
            choices[name] = given
    if arguments.compare_model:
        if "compare_model" not in settings_class.model_fields:
            raise InputError("This study takes no --compare-model.")
        models = (load_model(read_bytes(Path(path))) for path in arguments.compare_model)
        choices["compare_model"] = tuple(dict.fromkeys(m.to_bytes().decode() for m in models))
        choices["compare_match"] = _matched(arguments.compare_match, "--compare-match")
    if arguments.attach:
        choices["attachments"] = attachments(arguments)
    try:
        return settings_class.model_validate(settings_class.implied(choices, table) | choices)
    except ValidationError as error:
        problem = error.errors()[0]
        where = f"The setting {quote(str(problem['loc'][0]))}" if problem["loc"] else "The settings"
        raise InputError(f"{where}: {problem['msg']}.") from None
