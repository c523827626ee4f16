"""A table that was typed or pasted from a paper, a row to a line."""

import re
from collections.abc import Iterator

from core.data.quantities.unit_names import as_unit
from core.data.shapes.margins import TOTAL
from core.messages.errors import InputError
from core.messages.wording import quote
from core.studies.literature.tables import Band, Row

_NUMBER = re.compile(r"(?<=\s)[-+]?(\d+([.,]\d+)?|\.\d+)(e[-+]?\d+)?(?=[\s(\[%*†;]|,\s|$)(?!% ?CI)")
# What may follow a row's number: its interval, standard error, p-value and footnote marks.
_REST = re.compile(r"([-+\d\s.,;:()\[\]<>=%*†‡|]|to|CI|SE|NS|p(oints?)?|(?<=\d)e)*", re.IGNORECASE)
_IN_A_TERM = re.compile(r"\S \d+\s+[-+.\d]")  # no tab or gap comes before it
_UNFINISHED = re.compile(r"([-*/^<>=≤≥]|\D\+|\bper)$|\t")
_STEP = re.compile(r"(?:,|\s*\()\s*per (?=[^\W\d])([^()]*)\)?$|[,\s(]+per (\.?\d[^()]*)\)?$")
_SIZE = re.compile(r"(?!10[\^⁻⁰¹²³⁴-⁹])\d*\.?\d+")  # 10⁹/L is a unit, and no step of 10
_PLAIN_STEP = re.compile(r"\b(unit|point|increase|increment|rise|higher|older)s?\b", re.IGNORECASE)
_REFERENCE = re.compile(
    r"([^=<>!]+?) ?= ?([^=]+?)\s+([01]([.,]0+)?\s*)?\(?ref(erence|erent|\.)?\)?[-\s]*",
    re.IGNORECASE,
)
_INTERCEPT = re.compile(r"\(?(intercept|constant|_cons)\)?", re.IGNORECASE)


def read_rows(text: str) -> list[Row]:
    """As in "Age, per 10 years  1.45 (1.20 to 1.75)  <0.001"."""
    return [_row(term, weight) for term, weight in _lines(text)]


def read_references(text: str) -> dict[str, str]:
    """By variable, as in "smoking = never  1.00 (reference)". They add nothing to the formula."""
    found = filter(None, map(_REFERENCE.fullmatch, _stripped(text)))
    return {line[1]: line[2].strip('"') for line in found}


def _row(term: str, weight: float) -> Row:
    if "(" not in term and TOTAL.fullmatch(re.sub(r" (score|points)\b", "", term.casefold())):
        raise InputError(
            f"The line {quote(term)} seems to sum up the others. Delete it, or give the variable "
            "a fuller name."
        )
    if not (step := _STEP.search(term)):
        return Row(term, weight)
    name, text = term[: step.start()], step[1] or step[2]
    size = _SIZE.match(text)
    words = _PLAIN_STEP.sub("", text[size.end() if size else 0 :]).strip(" -")
    unit = as_unit(words) or ""
    if not unit and words.casefold() not in name.casefold():  # as in "Nodes, per node"
        raise InputError(
            f"The step of {quote(name)} is {quote(text)}, which is not a known unit. Give it as a "
            "number, as in “per 12.5”, or write the term as a formula."
        )
    may_be_a_rate = not size and "/" not in unit  # as in "Cigarettes (per day)"
    return Row(name, weight, float(size[0]) if size else 1, "" if may_be_a_rate else unit)


def read_bands(text: str) -> list[Band]:
    """As in "2 to 4  3.5%"."""
    return [Band.read(totals, percent) for totals, percent in _lines(text)]


def without_intercept(rows: list[Row]) -> tuple[list[Row], float | None]:
    found = [row for row in rows if _INTERCEPT.fullmatch(row.term)]
    if len(found) > 1:
        raise InputError("The table has two intercepts. Keep one.")
    return [row for row in rows if row not in found], found[0].weight if found else None


def _lines(text: str) -> Iterator[tuple[str, float]]:
    return (_parted(line) for line in _stripped(text) if not _REFERENCE.fullmatch(line))


def _stripped(text: str) -> Iterator[str]:
    plain = re.sub("[−–—]", "-", text).replace("·", ".")
    plain = re.sub(r"[^\S\t\r\n]", " ", plain)  # journals set thin and unbreakable spaces
    return filter(None, map(str.strip, plain.splitlines()))


def _parted(line: str) -> tuple[str, float]:
    """A whole number may be part of the term, as in "Grade 3", if another number follows it."""
    found = [
        number
        for number in _NUMBER.finditer(line, max(line.find("\t"), 0))
        if _is_whole(line[: number.start()].strip()) and _REST.fullmatch(line, number.end())
    ]
    if not found:
        raise InputError(
            f"The line {quote(line, longest=80)} needs a term, and then its number. Delete it if "
            "it is a heading or a reference level."
        )
    ends_a_term = (own for own in found if not _IN_A_TERM.match(line, own.start() - 2))
    number = next(ends_a_term, found[-1])
    return line[: number.start()].strip().rstrip(",:;|").strip(), float(number[0].replace(",", "."))


def _is_whole(term: str) -> bool:
    return term.count("(") == term.count(")") and not _UNFINISHED.search(term)
