"""FT-IR and XRD files -> spectra."""

import io
import re
from collections import Counter
from contextlib import redirect_stdout
from dataclasses import dataclass

import jcamp
import numpy as np

from core.errors import InputError
from core.intake import Kind, Table, read_table
from core.intake.delimited import decode_text

FTIR, XRD = "FT-IR", "XRD"
_COPPER_K_ALPHA = 1.540593  # Å: the peak list's angles are for this wavelength
_FEWEST_POINTS = 20
_NUMBER = r"[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?"
_NUMBERS = re.compile(rf"{_NUMBER}(?: {_NUMBER})+")
_TRANSMITTANCE = re.compile(r"transmit|% ?t\b|\bt ?\(?%|透過|透过|пропуск", re.IGNORECASE)
_ABSORBANCE = re.compile(r"absorb|\babs\b|吸光|поглощ", re.IGNORECASE)
_NOT_A_MATERIAL = re.compile(r"e|err.*|esd|sigma|sd|std.*|background|bkg", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Spectrum:
    """``x`` ascends, in cm⁻¹ or degrees 2θ. ``y`` is absorbance or counts."""

    technique: str
    x: np.ndarray
    y: np.ndarray
    how: str  # what the file held, in words

    @property
    def relative(self) -> np.ndarray:
        """From 0 to 1, since pellet thickness and counting time set the scale."""
        return np.asarray((self.y - self.y.min()) / np.ptp(self.y))

    def at(self, positions: list[float]) -> np.ndarray:
        """Relative intensities; NaN outside the measured range."""
        return np.asarray(np.interp(positions, self.x, self.relative, left=np.nan, right=np.nan))


def read_spectra(data: bytes) -> dict[str, Spectrum]:
    """A wide table's spectra by material, or a file's only spectrum under the key ""."""
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return _from_table(read_table(data))
    text, _ = decode_text(data, None)
    if "*RAS_INT_START" in text:
        return {"": _from_ras(text)}
    if re.search(r"^##(XYDATA|XYPOINTS)\s*=", text, re.MULTILINE | re.IGNORECASE):
        return {"": _from_jcamp(text)}
    points, words = _numeric_lines(text)
    is_bare = points.shape[1] == 3 and len(re.split(r"[,;\t]", words.rpartition("\n")[2])) != 3
    if len(points) >= _FEWEST_POINTS and (points.shape[1] == 2 or is_bare):
        return {"": _spectrum(points[:, 0], points[:, 1], words)}
    return _from_table(read_table(data))


def _numeric_lines(text: str) -> tuple[np.ndarray, str]:
    """The rows of numbers that have the commonest length, and the other lines."""
    rows, words = [], []
    for line in filter(None, map(str.strip, text.splitlines())):
        # Beside another separator, a comma between digits is a decimal mark.
        has_other = "." not in line and re.search(r"\d[;\s]+[\d+-]", line)
        cells = " ".join(
            re.split(r'[",;\s]+', line.replace(",", ".") if has_other else line)
        ).strip()
        if _NUMBERS.fullmatch(cells):
            rows.append(cells.split())
        else:
            words.append(line)
    width = Counter(map(len, rows)).most_common(1)[0][0] if rows else 0
    points = [row for row in rows if len(row) == width]
    return np.array(points, float).reshape(len(points), width), "\n".join(words)


def _from_table(table: Table) -> dict[str, Spectrum]:
    table.require_answers(table.names)
    first, *rest = table.columns
    numbers = [c for c in rest if c.kind is Kind.NUMBER and not _NOT_A_MATERIAL.fullmatch(c.name)]
    positions = [name.replace(",", ".") for name in (c.name for c in rest)]
    if len(rest) > len(table) and all(re.fullmatch(_NUMBER, name) for name in positions):
        x = np.array(positions, float)
        rows = np.column_stack(
            [c.values.astype(float) for c in rest if c.kind in (Kind.NUMBER, Kind.CONSTANT)]
            or [x[:0]]
        )
        if rows.shape[1] == len(x):
            names = (f"{v:.12g}" if isinstance(v, float) else v for v in first.values)
            return {name: _spectrum(x, row, "") for name, row in zip(names, rows, strict=True)}
    x = np.array([float(v) if re.fullmatch(_NUMBER, str(v)) else np.nan for v in first.values])
    if not numbers:
        raise InputError(
            "It holds no spectrum. The first column must be wavenumbers or angles, and the "
            "others intensities."
        )
    return {c.name * (len(numbers) > 1): _spectrum(x, c.values.to_numpy(), c.name) for c in numbers}


def _from_ras(text: str) -> Spectrum:
    points, _ = _numeric_lines(text.partition("*RAS_INT_START")[2].partition("*RAS_INT_END")[0])
    if "*RAS_INT_END" not in text or not points.size:
        raise InputError("The Rigaku file is cut short. Export it again.")
    angles, counts = points[:, 0], points[:, 1:].prod(axis=1)  # the third column is the attenuator
    stated = re.search(r'WAVE_LENGTH_ALPHA1 "(\d+\.\d+)"', text)
    if stated and abs((wavelength := float(stated[1])) - _COPPER_K_ALPHA) > 0.01 and wavelength:
        sines = np.sin(np.radians(angles / 2)) * _COPPER_K_ALPHA / wavelength
        angles, counts = 2 * np.degrees(np.arcsin(sines[sines < 1])), counts[sines < 1]
    return _spectrum(angles, counts, "")


def _from_jcamp(text: str) -> Spectrum:
    damaged = InputError(
        "The JCAMP-DX file is damaged, or holds several spectra. Export one again."
    )
    try:
        with redirect_stdout(io.StringIO()) as complaints:  # the library prints its failed checks
            content = jcamp.read(text.rstrip("\x1a").splitlines())  # less DOS's end mark
        x, y = np.asarray(content["x"], float), np.asarray(content["y"], float)
    except Exception:  # the library raises bare exceptions
        raise damaged from None
    if "Y-Check" in complaints.getvalue() or not len(x) == len(y) == content.get("npoints", len(y)):
        raise damaged
    is_wavelength = "micro" in str(content.get("xunits")).lower()
    return _spectrum(1e4 / x if is_wavelength else x, y, str(content.get("yunits", "")))


def _spectrum(x: np.ndarray, y: np.ndarray, words: str) -> Spectrum:
    known = np.isfinite(x) & np.isfinite(y)
    order = np.argsort(x[known])
    x, y = x[known][order], y[known][order]
    if len(x) < _FEWEST_POINTS or not np.ptp(y):
        raise InputError(
            f"It holds no spectrum: that takes {_FEWEST_POINTS} points or more, not all equal."
        )
    if x[-1] <= 180:
        return Spectrum(XRD, x, y, "counts")
    if x[0] > 4000 or x[-1] < 450:
        raise InputError(
            "Its first column is neither angles (2θ) nor mid-infrared wavenumbers (cm⁻¹)."
        )
    says = bool(_TRANSMITTANCE.search(words)), bool(_ABSORBANCE.search(words))
    is_stated = says[0] != says[1]
    # Bands are narrow, so most of a spectrum lies near its baseline: the top, for transmittance.
    is_transmittance = says[0] if is_stated else np.median(y) > (y.min() + y.max()) / 2
    told = "" if is_stated else ", by its shape"
    if not is_transmittance:
        return Spectrum(FTIR, x, y, f"absorbance{told}")
    absorbance = -np.log10(np.maximum(y / (100 if y.max() > 2 else 1), 1e-4))
    return Spectrum(FTIR, x, absorbance, f"transmittance{told}, turned into absorbance")
