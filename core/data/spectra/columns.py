"""Columns of numbers, in text or a workbook -> scans.

An instrument's export may have any preamble and no column names, so it is not read as a table.
"""

import csv
import re
from collections.abc import Sequence
from contextlib import suppress

import numpy as np
import pandas as pd

from core.data.cells.numerals import parse_numerals
from core.data.formats.delimited import read_delimited
from core.data.spectra.scan import ANGLES, FEWEST_POINTS, WAVENUMBERS, Scan
from core.data.words import tidy
from core.messages.errors import InputError

_LINE_OF_NUMBERS = re.compile(r"(?=.*\d[^\d.]+\d)(?:[\d\s.,;|\"'+\-−．]|(?<=\d)[eE](?=[\d+-]))+")
_NUMBER = re.compile(r"[+-]?\d+(?:[.,]\d*)?(?:[eE][+-]?\d+)?(?<!,)")
_NOT_MEASURED = re.compile(
    r"(?:err(?:or)?|e\.?s\.?d\.?|sig(?:ma)?|σ|sd|std\.? ?dev|weight|ct|time|temp(?:erature)?"
    r"|[iy]?[ _]?(?:calc?|back|bkg|diff)|background|baseline|calculated|difference|residual)"
    r"(?:[ _]?[(\[].*)?",
    re.IGNORECASE,
)
_HEADING_ROWS = 3  # such as material, quantity and unit
_LONGEST_HEADING = 100_000
_NO_SPECTRUM = (
    "It holds no spectrum. One column must be wavenumbers or angles in order, and the others "
    "intensities."
)


def scans_in_text(text: str) -> dict[str, Scan]:
    lines = [line for line in text.splitlines() if line.strip()]
    if not lines:
        raise InputError("The file is empty. Check that the export finished.")
    numeric = [at for at, line in enumerate(lines) if _LINE_OF_NUMBERS.fullmatch(line)]
    runs = np.split(numeric, np.flatnonzero(np.diff(numeric) > 1) + 1)
    runs = [run for run in runs if len(run) >= FEWEST_POINTS / 4]
    if not runs:
        return scans_in_cells(read_delimited(text + "\n", "UTF-8").cells)
    first, last = runs[0][0], runs[-1][-1]
    grid = read_delimited(_evenly_parted(lines[first : last + 1]), "UTF-8")
    separator, width = grid.separator or ",", grid.cells.shape[1]
    headings = [_split(line, separator, width) for line in lines[:first][-_HEADING_ROWS:]]
    cells = pd.DataFrame([*headings, *grid.cells.to_numpy(object).tolist()], dtype="str")
    return scans_in_cells(cells, "\n".join(lines[:first] + lines[last + 1 :]))


def _evenly_parted(lines: list[str]) -> str:
    """Any mixture of spaces and tabs between numbers is one gap."""
    rows = [line.split() for line in lines]
    is_regular = len(set(map(len, rows))) == 1 and all(map(_NUMBER.fullmatch, rows[0]))
    if is_regular and len(rows[0]) > 1:
        lines = ["\t".join(row) for row in rows]
    return "\n".join(lines) + "\n"


def _split(line: str, separator: str, width: int) -> list[str]:
    """A line above the numbers as their headings: blanks, if it does not fit their columns."""
    line = line[:_LONGEST_HEADING].removeprefix("#")
    if separator in " \t" and "\t" not in line:
        by_gaps = re.split(r" {2,}", line.strip())
        if len(by_gaps) == width:
            return by_gaps
        line, separator = line.strip(), " "
    elif separator == " ":
        separator = "\t"
    cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    is_heading = not any(cells[width:]) and (separator != " " or len(cells) == width)
    return (cells + [""] * width)[:width] if is_heading else [""] * width


def scans_in_cells(cells: pd.DataFrame, header: str = "") -> dict[str, Scan]:
    """``cells`` is text. The scans run down its columns, or along its rows if those are longer."""
    cells = cells.loc[(cells != "").any(axis="columns"), (cells != "").any()]
    if cells.empty:
        raise InputError(_NO_SPECTRUM)
    if cells.shape[1] > max(len(cells), FEWEST_POINTS):
        cells = cells.T
    numbers, text = _numbers(cells), cells.to_numpy(object)
    is_number = np.isfinite(numbers)
    used = is_number.sum(axis=0) >= FEWEST_POINTS / 2
    if used.sum() < 2:
        raise InputError(_NO_SPECTRUM)
    is_word = (text != "") & ~is_number
    is_point = (is_number[:, used].sum(axis=1) >= 2) & ~is_word[:, used].any(axis=1)
    start = int(is_point.argmax())
    if text[start, used][0] == "":  # materials named by numbers, over an unnamed axis
        start += 1
    above = [[tidy(cell) for cell in row] for row in text[:start]]
    headings = [np.array(row, object)[used] for row in above[-_HEADING_ROWS:]]
    header = header or "\n".join(" ".join(row) for row in above)
    return _scans(numbers[start:, used].T, [row for row in headings if _is_heading(row)], header)


def _numbers(cells: pd.DataFrame) -> np.ndarray:
    text = cells.to_numpy(object)
    with suppress(ValueError):  # plain numbers, with at most one row of headings: the usual case
        return np.vstack([pd.to_numeric(text[0], errors="coerce"), text[1:].astype(float)])
    spellings = pd.Series(text.ravel(), dtype="str")
    plain = spellings.str.normalize("NFKC").str.strip().str.lower().str.replace("−", "-")
    numerals = parse_numerals(plain)
    point, comma = (numerals.values(mark).reshape(cells.shape) for mark in ("point", "comma"))
    if len(numerals.marks) == 1:
        values = point if "point" in numerals.marks else comma
    else:
        # 20,025 is a decimal where the whole column is written so, and else a thousands mark.
        is_ambiguous = numerals.ambiguous.reshape(cells.shape)
        is_decimal = is_ambiguous.sum(axis=0) > 0.98 * np.isfinite(point).sum(axis=0)
        values = np.where(is_decimal, np.minimum(point, comma), np.maximum(point, comma))
    return np.where(np.isin(numerals.unit, ["", "%", "°"]).reshape(cells.shape), values, np.nan)


def _is_heading(row: np.ndarray) -> bool:
    """Not a title, nor a setting such as "Temperature, 25"."""
    is_setting = len(row) == 2 and _NUMBER.fullmatch(row[1])
    return any(row[1:]) and not is_setting


def _scans(columns: np.ndarray, headings: list[np.ndarray], header: str) -> dict[str, Scan]:
    labels = [" ".join(row[at] for row in headings).strip() for at in range(len(columns))]
    axis_of = _axes(columns, labels)
    measured = [
        at for at in axis_of if not any(_NOT_MEASURED.fullmatch(row[at]) for row in headings)
    ]
    varying = [at for at in measured if np.nanmin(columns[at]) < np.nanmax(columns[at])]
    if len(varying) == 1:
        measured = varying
    elif len(measured) == 2 and axis_of[measured[0]] == axis_of[measured[1]]:
        value, other = np.nanmean(np.abs(columns[measured]), axis=1)
        if labels[measured[1]].lower() in ("", "e") and other < value / 2:
            measured.pop()  # the error of the intensity, as in an .xye file
    if not measured:
        raise InputError(_NO_SPECTRUM)
    names = _names(measured, axis_of, headings)
    return {
        name: Scan(columns[axis_of[at]], columns[at], labels[axis_of[at]], labels[at], header)
        for name, at in zip(names, measured, strict=True)
    }


def _axes(columns: np.ndarray, labels: Sequence[str]) -> dict[int, int]:
    """Each column of intensities -> its positions: the best of the ordered columns before it."""

    def merit(at: int) -> tuple[bool, bool, bool]:
        steps = np.diff(columns[at][np.isfinite(columns[at])])
        is_named = bool(ANGLES.search(labels[at]) or WAVENUMBERS.search(labels[at]))
        is_row_number = bool((steps == 1).all())
        is_even = bool(np.ptp(steps) < 0.25 * np.abs(steps).mean())
        return is_named, not is_row_number, is_even

    ordered = [at for at, column in enumerate(columns) if _is_axis(column)]
    if not ordered:
        raise InputError(_NO_SPECTRUM)
    if len(ordered) == len(columns):
        return dict.fromkeys(ordered[1:], 0)
    axis_of, axis = {}, max(ordered, key=merit)
    side_by_side: list[int] = []
    for at in range(len(columns)):
        if at in ordered:
            side_by_side.append(at)
            continue
        if side_by_side:
            axis = max(side_by_side, key=merit)
            side_by_side = []
        axis_of[at] = axis
    return axis_of


def _is_axis(values: np.ndarray) -> bool:
    known = values[np.isfinite(values)]
    rises, falls = (known[1:] > known[:-1]).sum(), (known[1:] < known[:-1]).sum()
    return bool(min(rises, falls) == 0 and max(rises, falls) > len(known) / 2)


def _names(measured: list[int], axis_of: dict[int, int], headings: list[np.ndarray]) -> list[str]:
    """From the first row that tells the scans apart, over their intensities or their positions."""
    if len(measured) == 1:
        return [""]
    for row in headings:
        for columns in (measured, [axis_of[at] for at in measured]):
            names = [row[at] for at in columns]
            if all(names) and len(set(names)) == len(names):
                return names
    raise InputError("It has several columns of intensities. Head each with its material.")
