"""The data folder, and reading and writing in it."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import platformdirs

from core.messages.errors import InputError


def data_folder() -> Path:
    return Path(os.environ.get("BEDSIDE_HOME") or platformdirs.user_data_dir("bedside", False))


def write_atomically(path: Path, data: bytes) -> None:
    """A reader, or a crash, finds the old file or the new one and never a part."""
    descriptor, partial = tempfile.mkstemp(dir=path.parent, prefix=".", suffix=".partial")
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        os.replace(partial, path)
    finally:
        Path(partial).unlink(missing_ok=True)


def write(path: Path, data: bytes) -> None:
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, data)


def move(source: Path, target: Path) -> None:
    """In one step, so that a crash leaves the file at one of the two. Nothing, if it is gone."""
    with writing(target), suppress(FileNotFoundError):
        target.parent.mkdir(exist_ok=True)
        source.replace(target)


def remove(path: Path) -> None:
    with writing(path):
        path.unlink(missing_ok=True)


@contextmanager
def writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot write to {path}: {error.strerror}.") from None


@contextmanager
def reading(path: Path) -> Iterator[None]:
    try:
        if not path.is_file():
            raise InputError("It is not a file, or it is a link to one that is gone.")
        yield
    except OSError as error:
        raise InputError(f"It cannot be read: {error.strerror}.") from None


def read(path: Path) -> bytes:
    with reading(path):
        return path.read_bytes()
