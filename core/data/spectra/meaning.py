"""Scan -> spectrum: which technique it is, which way up, and on which scale."""

import re
from dataclasses import dataclass
from typing import Literal

import numpy as np

from core.data.sizes import LARGEST
from core.data.spectra.scan import ANGLES, FEWEST_POINTS, WAVENUMBERS, Scan
from core.execution.deferred import scipy
from core.messages.errors import InputError
from core.messages.wording import count, quote

FTIR, XRD = "FT-IR", "XRD"
Reading = Literal["XRD", "absorbance", "transmittance"]
READINGS: dict[Reading, str] = {
    "XRD": "XRD",
    "absorbance": "FT-IR absorbance (bands point up)",
    "transmittance": "FT-IR transmittance (bands point down)",
}

# Kα1, in Å. The peak list's angles are for copper.
_ANODES = {"Cu": 1.540593, "Co": 1.788996, "Cr": 2.289726, "Fe": 1.936041, "Mo": 0.709317}
_ELEMENTS = {"copper": "Cu", "cobalt": "Co", "chromium": "Cr", "iron": "Fe", "molybdenum": "Mo"}
_ELEMENT = rf"(?<![A-Za-z])({'|'.join([*_ANODES, *_ELEMENTS])})"
_ANODE = re.compile(
    rf"(?:anode|target|tube|x-?ray|radiation|source)(?:[ _]?(?:material|name|type))?\W{{1,30}}"
    rf"{_ELEMENT}(?![a-z.]|-[a-z]{{2}})|{_ELEMENT}[ _-]?(?:k[ _-]?(?:α|alpha|a(?![a-z]))|anode|tube"
    r"|radiation|target)",
    re.IGNORECASE,
)
_WAVELENGTH = re.compile(
    r"(?:wave[ _]?length|lambda|λ|\bwl1?\b|k[ _-]?(?:alpha|α|a)[ _]?1)(?P<between>[^\n]{0,25}?)"
    r"(?<![\d.,]\d)(?P<value>[012][.,]\d{2,})(?P<unit> ?nm)?",
    re.IGNORECASE,
)
# Not "transmission", which is also the name of a way to measure absorbance.
_TRANSMITTANCE = re.compile(
    r"transmit|reflectan|% ?[tr]\b|\bt ?[(\[/]? ?%|透過|透过|透射|пропуск", re.IGNORECASE
)
_ABSORBANCE = re.compile(r"absorb|\babs\b|kubelka|log ?\(?1 ?/|吸光|поглощ", re.IGNORECASE)
_MICROMETRES = re.compile(r"(?<![a-z])(?:[µμu]m\b|micro(?:n|met))|мкм", re.IGNORECASE)
_NANOMETRES = re.compile(r"(?<![a-z])(?:nm\b|nanomet|uv[ _/-]?vis)|\bнм\b", re.IGNORECASE)
_RAMAN = re.compile(r"raman|拉曼|ラマン|раман", re.IGNORECASE)
_OTHER_AXES = re.compile(
    r"^[dq]\b|spacing|\b(?:k?ev|ppm|hz|m/z|time|seconds|minutes|temp(?:erature)?|energy|strain)\b",
    re.IGNORECASE,
)
_MOST_PADDED_RUNS = 4


@dataclass(frozen=True, eq=False)
class Spectrum:
    """``x`` ascends, in cm⁻¹ or degrees 2θ for Cu Kα. ``y`` is absorbance or counts."""

    reading: Reading
    x: np.ndarray
    y: np.ndarray
    how: str  # what the file held and what was done to it, in words

    @property
    def technique(self) -> str:
        return XRD if self.reading == XRD else FTIR

    @property
    def relative(self) -> np.ndarray:
        """From 0 to 1, since pellet thickness and counting time set the scale."""
        return np.asarray((self.y - self.y.min()) / np.ptp(self.y))

    def at(self, positions: list[float]) -> np.ndarray:
        """Relative intensities; NaN outside the measured range."""
        return np.asarray(np.interp(positions, self.x, self.relative, left=np.nan, right=np.nan))


def understand(scan: Scan, name: str = "", chosen: Reading | None = None) -> Spectrum:
    """``name`` is the file's. ``chosen`` is the user's word, which overrules the file's."""
    known = np.flatnonzero((np.abs(scan.x) < LARGEST) & (np.abs(scan.y) < LARGEST))
    order = known[np.argsort(scan.x[known], kind="stable")]
    x, y = scan.x[order], scan.y[order]
    is_padding = _padding(y)
    x, y = x[~is_padding], y[~is_padding]
    _require_a_curve(x, y)

    is_xrd = chosen == XRD if chosen else _is_xrd(scan, x, y)
    if is_xrd:
        reading: Reading = "XRD"
        x, y, steps = _as_copper(x, y, f"{scan.header}\n{name}")
    else:
        if not chosen:
            _refuse_other_techniques(scan, name, x, y)
        x, y, steps = _as_wavenumbers(x, y, scan)
        stated = chosen or _stated_direction(scan)
        reading = stated or _direction_by_shape(x, y)
        steps.insert(0, reading if stated else f"{reading}, by its shape")
        if reading == "transmittance":
            y = _as_absorbance(y)
            steps.append("turned into absorbance")
    if is_padding.any():
        steps.append(f"{count(int(is_padding.sum()), 'padding zero')} left out")
    _require_a_curve(x, y)
    return Spectrum(reading, x, y, ", ".join(steps))


def _require_a_curve(x: np.ndarray, y: np.ndarray) -> None:
    if len(np.unique(x)) < FEWEST_POINTS or np.ptp(y) < 1 / LARGEST:
        raise InputError(
            f"It holds no spectrum: that takes {FEWEST_POINTS} points or more, not all equal."
        )


def _padding(y: np.ndarray) -> np.ndarray:
    """Zeros that stand for "not measured": a few runs, into which the curve drops from a height."""
    is_padding = np.zeros(len(y), bool)
    runs = np.flatnonzero(np.diff(y == 0, prepend=False, append=False)).reshape(-1, 2)
    if y.any() and len(runs) <= _MOST_PADDED_RUNS:
        height = np.median(np.abs(y[y != 0])) / 5
        for start, stop in runs:
            beside = [y[at] for at in (start - 1, stop) if 0 <= at < len(y)]
            is_padding[start:stop] = min(np.abs(beside)) > height
    return is_padding


def _is_xrd(scan: Scan, x: np.ndarray, y: np.ndarray) -> bool:
    says_angles = ANGLES.search(scan.x_label)
    if _OTHER_AXES.search(scan.x_label) and not (says_angles or WAVENUMBERS.search(scan.x_label)):
        raise InputError(
            f"Its positions are {quote(scan.x_label)}. Export it against 2θ or wavenumbers (cm⁻¹)."
        )
    if x[-1] > 180:
        if says_angles:
            raise InputError("Its angles go past 180°. Export it with 2θ in degrees.")
        return False
    if says_angles:
        return True
    if _MICROMETRES.search(scan.x_label) or WAVENUMBERS.search(scan.x_label):
        return False
    if x[0] < 1 or x[-1] > 30 or ANGLES.search(scan.header):
        return True
    # The mid-infrared, from 2.5 to 25 µm, has the numbers of a scan at low angles.
    steps = np.diff(1 / x)
    is_even_in_wavenumbers = np.ptp(steps) < np.abs(steps).mean()
    if is_even_in_wavenumbers or _stated_direction(scan) or _MICROMETRES.search(scan.header):
        return False
    if y.max() <= 110:
        raise InputError(
            f"Its positions, {x[0]:g} to {x[-1]:g}, could be wavelengths in µm or angles. Head "
            "their column “µm” or “2θ”."
        )
    return True


def _refuse_other_techniques(scan: Scan, name: str, x: np.ndarray, y: np.ndarray) -> None:
    words = f"{scan.x_label}\n{scan.header}\n{name}".replace("_", " ")
    says_direction = _stated_direction(scan)
    if _RAMAN.search(scan.x_label) or (_RAMAN.search(words) and not says_direction):
        raise InputError("It is a Raman spectrum. The study reads FT-IR and XRD.")
    says_wavenumbers = WAVENUMBERS.search(words)
    if x[-1] > 180 and x[-1] < 3500 and not WAVENUMBERS.search(scan.x_label):
        if _NANOMETRES.search(scan.x_label) or (_NANOMETRES.search(words) and not says_wavenumbers):
            raise InputError(
                "Its positions are in nm, as in a UV or visible spectrum. The study reads FT-IR "
                "and XRD."
            )
        if not says_wavenumbers and (x[0] < 340 or x[-1] <= 1100):
            raise InputError(
                f"Its positions, {x[0]:g} to {x[-1]:g}, look like Raman shifts or wavelengths in "
                "nm. If it is FT-IR, head their column “cm-1”."
            )
    if y.max() > 200 and not says_direction:
        raise InputError(
            f"Its intensities reach {y.max():g}, like the counts of a Raman spectrum. If it is "
            "FT-IR, head their column “absorbance” or “transmittance”."
        )


def _as_copper(
    x: np.ndarray, y: np.ndarray, header: str
) -> tuple[np.ndarray, np.ndarray, list[str]]:
    if x[-1] > 180:
        raise InputError("Its positions go past 180, so they are not angles (2θ).")
    wavelength = _wavelength(header)
    if abs(wavelength - _ANODES["Cu"]) < 0.01:
        return x, y, ["counts"]
    sines = np.sin(np.radians(x / 2)) * _ANODES["Cu"] / wavelength  # Bragg's law
    reached = np.abs(sines) < 1
    angles = 2 * np.degrees(np.arcsin(sines[reached]))
    return angles, y[reached], ["counts", f"angles turned from {wavelength:.4g} Å to Cu Kα"]


def _wavelength(header: str) -> float:
    """In Å: as stated, or else that of the anode, which is copper unless another is named."""
    for stated in _WAVELENGTH.finditer(header):
        line = header[header.rfind("\n", 0, stated.start()) + 1 : stated.end()].lower()
        value = float(stated["value"].replace(",", "."))
        if stated["unit"] or "nm" in stated["between"]:
            value *= 10
        if 0.1 < value < 3 and not re.search(r"\bratio|/ ?k", line):
            return value
    if anode := _ANODE.search(header):
        element = anode[1] or anode[2]
        return _ANODES.get(_ELEMENTS.get(element.lower(), element.title()), _ANODES["Cu"])
    return _ANODES["Cu"]


def _as_wavenumbers(
    x: np.ndarray, y: np.ndarray, scan: Scan
) -> tuple[np.ndarray, np.ndarray, list[str]]:
    steps = []
    if x[0] > 0.1 and not WAVENUMBERS.search(scan.x_label):
        if x[-1] <= 180:
            x, y, steps = 1e4 / x[::-1], y[::-1], ["µm turned into cm⁻¹"]
        elif _NANOMETRES.search(scan.x_label) or (x[0] >= 2000 and x[-1] > 14000):
            x, y, steps = 1e7 / x[::-1], y[::-1], ["nm turned into cm⁻¹"]
    if x[0] >= 3900 or x[-1] < 450:
        raise InputError("It does not reach the mid-infrared, from 450 to 3,900 cm⁻¹.")
    return x, y, steps


def _stated_direction(scan: Scan) -> Reading | None:
    units = "\n".join(re.findall(r"y[ _]?(?:units?|axis|label).*", scan.header, re.IGNORECASE))
    for words in (scan.y_label, units, scan.header):
        is_down, is_up = bool(_TRANSMITTANCE.search(words)), bool(_ABSORBANCE.search(words))
        if is_down != is_up:
            return "transmittance" if is_down else "absorbance"
    return None


def _direction_by_shape(x: np.ndarray, y: np.ndarray) -> Reading:
    """Bands are narrow and a baseline is not, so the curve leaves its running median one way."""
    along = np.linspace(0, 1, 600)
    even = np.interp(x[0] + along * np.ptp(x), x, y)
    even -= np.polyval(np.polyfit(along, even, 1), along)
    bands = even - scipy.ndimage.median_filter(even, size=151, mode="reflect")
    return "absorbance" if (bands**3).sum() > 0 else "transmittance"


def _as_absorbance(transmittance: np.ndarray) -> np.ndarray:
    """A band that lets nothing through is as deep as the deepest that was measured."""
    share = transmittance / (100 if transmittance.max() > 2 else 1)
    floor = max(share[share > 0].min(initial=1), 1e-4)
    return np.asarray(-np.log10(np.maximum(share, floor)))
