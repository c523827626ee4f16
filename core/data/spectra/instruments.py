"""The text formats of instrument makers: Rigaku, PANalytical, Bruker and Agilent."""

import re
from collections.abc import Sequence
from xml.etree import ElementTree

import numpy as np

from core.data.spectra.scan import Scan, numbers_in, parsing
from core.messages.errors import InputError

RAS = re.compile(r"\*RAS_INT_START")
XRDML = re.compile(r"<xrdMeasurements\b")
UXD = re.compile(r"^_(2THETA)?(?:COUNTS|CPS)(TIME)?[ \t]*$", re.MULTILINE)
ASP = re.compile(
    r"\A\s*\d+[ \t]*\n(?:[ \t]*\d{3,4}(?:[.,]\d+)?[ \t]*\n){2}(?:[ \t]*\d+[ \t]*\n){3}"
)

_ASP_HEADER = 6  # the number of points, the first and last wavenumber, and three settings
Range = tuple[np.ndarray, np.ndarray]  # angles, and counts in a second


def read_ras(text: str) -> Scan:
    header, *scans = RAS.split(text)
    ranges = []
    with parsing("Rigaku"):
        for scan in scans:
            lines = scan[: scan.index("*RAS_INT_END")].strip().splitlines()
            points = np.array([numbers_in(line) for line in lines])
            ranges.append((points[:, 0], points[:, 1:].prod(axis=1)))  # the third is the attenuator
    return _pattern(ranges, "\n".join(re.findall(r"HW_XG_(WAVE_LENGTH_ALPHA1 .*)", header)))


def read_xrdml(text: str) -> Scan:
    with parsing("XRDML"):
        if "<!DOCTYPE" in text:  # no instrument writes one, and its entities can fill the memory
            raise ValueError
        root = ElementTree.fromstring(text.strip())
        ranges = [_xrdml_range(points) for points in root.iterfind(".//{*}dataPoints")]
    wavelength = root.findtext(".//{*}kAlpha1", "").strip()
    anode = root.findtext(".//{*}anodeMaterial", "").strip()
    return _pattern(ranges, f"wavelength {wavelength}\nanode {anode}")


def _xrdml_range(points: ElementTree.Element) -> Range:
    def field(path: str, default: str = "") -> np.ndarray:
        return numbers_in(points.findtext("{*}" + path, default))

    counts = field("intensities")
    if not len(counts):  # since version 2, which leaves the attenuator to the reader
        counts = field("counts") * field("beamAttenuationFactors", "1")
    seconds = field("countingTimes", points.findtext("{*}commonCountingTime", "1"))
    axis = "positions[@axis='2Theta']/{*}"
    if len(field(axis + "commonPosition")):
        raise InputError("The scan keeps 2θ fixed, so it is not a powder pattern.")
    angles = field(axis + "listPositions")
    if not len(angles):
        [start], [end] = field(axis + "startPosition"), field(axis + "endPosition")
        angles = np.linspace(start, end, len(counts))
    if len(angles) != len(counts):
        raise ValueError
    return angles, counts / seconds


def read_uxd(text: str) -> Scan:
    """Lines of ``_KEY=value``, and for each range a mark that says how its numbers are laid out."""
    fields: dict[str, str] = {}
    blocks: list[tuple[re.Match[str], dict[str, str], list[str]]] = []
    numbers: list[str] = []
    for line in map(str.strip, text.splitlines()):
        if mark := UXD.match(line):
            numbers = []
            blocks.append((mark, dict(fields), numbers))
        elif line.startswith("_"):
            key, _, value = line.partition("=")
            fields[key.strip()] = value.strip()
            numbers = []  # those of a peak list belong to no range
        elif not line.startswith(";"):
            numbers.append(line)
    with parsing("UXD"):
        ranges = [_uxd_range(*block) for block in blocks]
    header = f"wavelength {fields.get('_WL1', '')}\nanode {fields.get('_ANODE', '')}"
    return _pattern(ranges, header)


def _uxd_range(mark: re.Match[str], fields: dict[str, str], lines: list[str]) -> Range:
    values = numbers_in(" ".join(lines))
    has_angles, has_times = mark.groups()
    [seconds] = numbers_in("1" if "CPS" in mark[0] else fields.get("_STEPTIME", "1"))
    if has_times:
        angles, counts, seconds = values.reshape(-1, 3).T
    elif has_angles:
        angles, counts = values.reshape(-1, 2).T
    else:
        [start] = numbers_in(fields.get("_START") or fields["_2THETA"])
        [step] = numbers_in(fields["_STEPSIZE"])
        angles, counts = start + step * np.arange(len(values)), values
    return angles, counts / seconds


def read_asp(text: str) -> Scan:
    with parsing("Agilent"):
        values = numbers_in(text)
        (points, first, last), intensities = values[:3], values[_ASP_HEADER:]
        if points != len(intensities):
            raise ValueError
    return Scan(np.linspace(first, last, len(intensities)), intensities, "cm⁻¹")


def _pattern(ranges: Sequence[Range], header: str) -> Scan:
    """Ranges that follow one another are joined, and repeats of one range averaged."""
    if not any(len(angles) for angles, _ in ranges):
        raise InputError("The file holds settings but no scan. Export it again.")
    angles, counts = np.concatenate(ranges, axis=1)
    distinct, position = np.unique(angles, return_inverse=True)
    means = np.bincount(position, counts) / np.bincount(position)
    return Scan(distinct, means, "2θ", header=header)
