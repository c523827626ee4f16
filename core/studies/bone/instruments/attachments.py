"""Spectra and images, matched to materials by name and turned into variables."""

import tomllib
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import PurePosixPath

import numpy as np
import pandas as pd

from core import ASSETS
from core.data.spectra import read_scans
from core.data.spectra.meaning import FTIR, XRD, Reading, Spectrum, understand
from core.data.spectra.scan import Scan
from core.messages.errors import InputError
from core.messages.wording import listing, quote
from core.studies.bone.instruments.images import Micrograph, is_image, read_image
from core.studies.bone.instruments.matching import Matcher

SEM = "SEM"
BLOCKS = (FTIR, XRD, SEM)
Peak = tuple[str, str, float]  # technique, phase, position

_REMEMBERED_FILES = 1000
_remembered: dict[tuple[int, int], Mapping[str, Scan | Micrograph] | str] = {}


@dataclass(frozen=True, kw_only=True, eq=False)
class Attachment:
    file: str
    label: str  # the file's name, and the column's in a wide table
    content: Spectrum | Micrograph | None = None
    is_curve: bool = False  # even if it was not understood: the user can say what it is
    material: str | None = None
    problem: str = ""  # why it is not used

    @property
    def block(self) -> str:
        if isinstance(self.content, Spectrum):
            return self.content.technique
        return SEM if self.content else ""


@cache
def reference_peaks() -> tuple[Peak, ...]:
    listed = tomllib.loads((ASSETS / "peaks.toml").read_text("utf-8"))
    return tuple(
        (technique, phase, float(position))
        for technique, phases in listed.items()
        for phase, positions in phases.items()
        for position in positions
    )


def read_attachments(
    files: Mapping[str, bytes],
    matcher: Matcher,
    peaks: Sequence[Peak],
    readings: Mapping[str, Reading],
) -> list[Attachment]:
    """``readings`` holds the user's word on what a spectrum is, by its label."""
    attachments = []
    for file in sorted(files):
        contents = _read(files[file])
        if isinstance(contents, str):
            attachments.append(Attachment(file=file, label=file, problem=contents))
            continue
        for part, raw in contents.items():
            label = f"{file}: {part}" if part else file
            found = Attachment(file=file, label=label, is_curve=isinstance(raw, Scan))
            try:
                content = (
                    understand(raw, file, readings.get(label)) if isinstance(raw, Scan) else raw
                )
                found = replace(found, content=content)
                _require_a_peak(content, peaks)
                name = part or PurePosixPath(file).stem
                if isinstance(raw, Scan) and not matcher.fitting(name):
                    name = raw.y_label  # a table in which only one material is filled in so far
                material = matcher.material(label, name)
                attachments.append(replace(found, material=material))
            except InputError as error:
                attachments.append(replace(found, problem=str(error)))
    return attachments


def only_of(attachments: Sequence[Attachment], blocks: Collection[str]) -> list[Attachment]:
    """The same files, with those of other kinds than ``blocks`` marked as unused."""
    return [
        a
        if a.problem or a.block in blocks
        else replace(a, material=None, problem=f"The model does not use {a.block}.")
        for a in attachments
    ]


def with_files(held: Mapping[str, bytes], added: Mapping[str, bytes]) -> dict[str, bytes]:
    """A file never replaces another: XRD and FT-IR folders often use the same names."""
    files = dict(held)
    for name, data in added.items():
        place, number = name, 1
        while files.setdefault(place, data) != data:
            number += 1
            place = f"upload {number}/{name}"
    return files


def block_columns(block: str, peaks: Sequence[Peak]) -> list[str]:
    if block == SEM:
        return [f"SEM pattern {pattern}" for pattern in range(256)]
    return [
        f"{block} {phase} {position:g}"
        for technique, phase, position in peaks
        if technique == block
    ]


def features(attachments: Sequence[Attachment], peaks: Sequence[Peak]) -> dict[str, pd.DataFrame]:
    """For each block that has a matched file, a row for each material: the mean of its files."""
    blocks = {}
    for block in BLOCKS:
        matched = [a for a in attachments if a.block == block and a.material]
        if rows := [_values(a.content, peaks) for a in matched if a.content]:
            materials = [a.material for a in matched]
            frame = pd.DataFrame(np.array(rows), materials, block_columns(block, peaks))
            blocks[block] = frame.loc[:, ~frame.columns.duplicated()].groupby(level=0).mean()
    return blocks


def unused_notes(attachments: Sequence[Attachment]) -> list[str]:
    by_reason: dict[str, list[str]] = {}
    for attachment in attachments:
        if attachment.problem:
            by_reason.setdefault(attachment.problem, []).append(quote(attachment.label))
    return [f"Not used: {listing(labels)}. {reason}" for reason, labels in by_reason.items()]


def _values(content: Spectrum | Micrograph, peaks: Sequence[Peak]) -> np.ndarray:
    if isinstance(content, Micrograph):
        return content.histogram
    return content.at([at for technique, _, at in peaks if technique == content.technique])


def _require_a_peak(content: Spectrum | Micrograph, peaks: Sequence[Peak]) -> None:
    if np.isnan(_values(content, peaks)).all():
        raise InputError("Its range holds no position of the peak list.")


def _read(data: bytes) -> Mapping[str, Scan | Micrograph] | str:
    """A file's contents, or why it has none. A page asks on every click, so answers are kept."""
    key = len(data), hash(data)  # not the bytes, which would outlive their upload
    if (contents := _remembered.get(key)) is None:
        try:
            contents = {"": read_image(data)} if is_image(data) else read_scans(data)
        except InputError as error:
            contents = str(error)
        if len(_remembered) >= _REMEMBERED_FILES:
            _remembered.clear()
        _remembered[key] = contents
    return contents
