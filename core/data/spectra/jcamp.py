"""JCAMP-DX 4.24 and 5, with its compressed forms (McDonald and Wilks, Appl Spectrosc 1988).

The package ``jcamp`` misreads repeats of a plain value and repeats of ten or more.
"""

import re

import numpy as np

from core.data import limits
from core.data.spectra.scan import Scan, parsing
from core.messages.errors import InputError

DATA_TABLE = re.compile(r"^[ \t]*##[ \t]*XY[ _-]?(?:DATA|POINTS)[ \t]*=", re.MULTILINE | re.I)

# One letter stands for a number's sign and first digit, and says what kind of number it is.
_VALUES = dict(zip("ihgfedcba@ABCDEFGHI", range(-9, 10), strict=True))
_DIFFERENCES = dict(zip("rqponmlkj%JKLMNOPQR", range(-9, 10), strict=True))
_REPEATS = dict(zip("STUVWXYZs", range(1, 10), strict=True))
_FIRST_DIGITS = _VALUES | _DIFFERENCES | _REPEATS
_COMPRESSED = re.compile(r"[@%A-DF-Za-df-s]")
# E is an exponent only before a sign: elsewhere it stands for 5.
_TOKEN = re.compile(r"[+-]?[\d.]+(?:[Ee][+-]\d\d?\d?(?![\d.]))?|[@%A-Za-s][\d.]*|[^\s,;]")
_COMPRESSED_TOKEN = re.compile(r"[+@%A-Za-s-]?[\d.]+|[^\s,;]")


def read_jcamp(text: str) -> Scan:
    if len(DATA_TABLE.findall(text)) > 1:
        raise InputError("The JCAMP-DX file holds several spectra. Export each to its own file.")
    fields = _fields(text)

    def number(label: str, default: str = "") -> float:
        return float(fields.get(label, default).replace(",", "."))

    with parsing("JCAMP-DX"):
        form, _, table = (fields.get("XYDATA") or fields["XYPOINTS"]).partition("\n")
        if "++" in form:
            y = _ordinates(table)
            x = np.linspace(number("FIRSTX"), number("LASTX"), len(y))
        else:
            x, y = np.array(re.findall(r"[^\s,;]+", table), float).reshape(-1, 2).T
            x = x * number("XFACTOR", "1")
        if len(y) != number("NPOINTS", str(len(y))):
            raise ValueError
        y = y * number("YFACTOR", "1")
    header = "\n".join(
        f"{label} {value}" for label, value in fields.items() if not label.startswith("XY")
    )
    return Scan(x, y, fields.get("XUNITS", ""), fields.get("YUNITS", ""), header)


def _fields(text: str) -> dict[str, str]:
    """Each record's value, by its label in capitals and without spacing."""
    records = re.split(r"^[ \t]*##", re.sub(r"\$\$.*", "", text), flags=re.MULTILINE)[1:]
    fields = {}
    for record in records:
        label, _, value = record.partition("=")
        fields[re.sub(r"[\s/_-]", "", label).upper()] = value.strip()
    return fields


def _ordinates(table: str) -> np.ndarray:
    """Each line is a position and its ordinates. After a difference, the next line repeats one."""
    token = _COMPRESSED_TOKEN if _COMPRESSED.search(table) else _TOKEN
    ordinates: list[float] = []
    is_check_due = False
    for line in filter(str.strip, table.splitlines()):
        values, ends_in_difference = _expand(token.findall(line)[1:])
        if is_check_due and not np.isclose(values.pop(0), ordinates[-1], rtol=1e-9):
            raise ValueError
        ordinates += values
        limits.check_shape(len(ordinates), 1)
        is_check_due = ends_in_difference
    return np.array(ordinates)


def _expand(tokens: list[str]) -> tuple[list[float], bool]:
    """One line's ordinates, and whether the last was given as a difference."""
    values: list[float] = []
    step, is_difference = 0.0, False
    for token in tokens:
        letter = token[0]
        number = float(f"{_FIRST_DIGITS.get(letter, letter)}{token[1:]}".replace("?", "nan"))
        if letter in _REPEATS:
            limits.check_shape(len(values) + int(number), 1)
            values += (values[-1] + step * np.arange(1, number)).tolist()
        elif letter in _DIFFERENCES:
            step, is_difference = number, True
            values.append(values[-1] + step)
        else:
            step, is_difference = 0.0, False
            values.append(number)
    return values, is_difference
