"""A paper's table of coefficients, ratios or points -> one formula for the risk."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from core.data.formulas.formula import Formula, as_name, as_text
from core.data.formulas.grammar import KEYWORDS
from core.data.quantities.unit_names import split_unit
from core.data.quantities.units import offered
from core.data.quantities.vocabulary import analytes
from core.data.variable import Variable
from core.data.words import trim
from core.messages.errors import InputError
from core.messages.wording import listing, quote, rounded
from core.studies.literature.trials import results
from core.studies.literature.variables import (
    YES_NO,
    described,
    is_a_measurement,
    parsed,
    variables_in,
)

_WORDS = re.compile(r"[^\W\d]\w*(?:(?: |-(?=[^\W\d]))\w+)*")
_COMPARISON = re.compile(r"(.+?) ?(<=|>=|[<>=≤≥]) ?(.+)")
_LIKE_A_RATIO = (0.8, 1.3)  # as a coefficient, the risk would double or treble with each unit
_MANY_UNITS = 20
_NO_POINTS = 2000  # more than any table gives a term, or has totals


@dataclass(frozen=True)
class Row:
    term: str  # a variable, a level as in "sex = female", or any formula
    weight: float  # its coefficient, ratio or points
    per: float = 1  # the step that the weight is for, such as 10 years
    unit: str = ""  # of that step


@dataclass(frozen=True)
class Band:
    """Of totals, with both ends. None is an open end, and one total has both alike."""

    low: float | None
    high: float | None
    percent: float

    @classmethod
    def read(cls, totals: str, percent: float) -> "Band":
        """From "3", "2-4", "2 to 4", "5+", ">= 5" or "<= 1"."""
        text, number = re.sub("[−–—]", "-", trim(totals).lower()), r"([-+]?\d+(?:\.\d+)?)"
        if found := re.fullmatch(rf"{number}(?: ?(?:-|to) ?{number})?", text):
            return cls(float(found[1]), float(found[2] or found[1]), percent)
        if found := re.fullmatch(rf"(?:>=|≥) ?{number}|{number} ?(?:\+|or more)", text):
            return cls(float(found[1] or found[2]), None, percent)
        if found := re.fullmatch(rf"(?:<=|≤) ?{number}|{number} or (?:less|fewer)", text):
            return cls(None, float(found[1] or found[2]), percent)
        raise InputError(
            f"{quote(totals)} is not a total. Write 3, 2 to 4, 5 or more, or 1 or less."
        )

    @property
    def ends(self) -> tuple[float, float]:
        return (
            -math.inf if self.low is None else self.low,
            math.inf if self.high is None else self.high,
        )


def logistic(rows: Sequence[Row], intercept: float | None, *, are_ratios: bool = False) -> str:
    """``intercept`` is on the scale of the coefficients, also beside odds ratios."""
    if intercept is None or not math.isfinite(intercept):
        raise InputError(
            "A logistic model needs its intercept, or constant. Without it there is no risk: look "
            "in the paper's supplement, or ask its authors."
        )
    return f"1 / (1 + exp(-({_plain(intercept)} {_predictor(rows, are_ratios)})))"


def cox(
    rows: Sequence[Row], survival: float | None, centre: float = 0, *, are_ratios: bool = False
) -> str:
    """``survival`` is at the horizon, of a patient whose sum is ``centre``."""
    if survival is None or math.isnan(survival):
        raise InputError(
            "A Cox model needs its baseline survival at the horizon. Without it there is no risk: "
            "look in the paper's supplement, or ask its authors."
        )
    if not 0 < survival < 1:
        raise InputError("The baseline survival lies between 0 and 1: for 95%, write 0.95.")
    total = _predictor(rows, are_ratios) + (f" {_signed(-centre)}" if centre else "")
    return f"1 - {_plain(survival)} ^ exp({total.removeprefix('+ ')})"


def points(rows: Sequence[Row], bands: Sequence[Band], variables: Sequence[Variable] = ()) -> str:
    """A term that only names something, other than a measurement, scores if that is present.

    ``variables`` are those whose levels or ranges are known, which limit the possible totals.
    """
    _check_bands(bands)
    known = {variable.name: variable for variable in variables}

    def scored(row: Row) -> str:
        term = _term(row)
        name = _bare_name(term)
        is_a_sign = name and row.per == 1 and not is_a_measurement(name)
        if is_a_sign and (name not in known or known[name].levels == YES_NO):
            return f"+ if({term}, {_plain(row.weight)}, 0)"
        return f"{_signed(row.weight)} * {_stepped(term, row)}"

    terms = [scored(row) for row in _some(rows)]
    total = " ".join(terms).removeprefix("+ ")
    _check_covered(terms, [known.get(v.name, v) for v in variables_in(total)], bands)
    table = (
        "blank()" if number is None else _plain(number)
        for band in bands
        for number in (band.low, band.high, band.percent / 100)
    )
    return f"lookup({total}, {', '.join(table)})"


def units_of(rows: Sequence[Row]) -> dict[str, str]:
    """Of the variables whose steps have one."""
    return {name: row.unit for row in rows if row.unit and (name := _bare_name(_term(row)))}


def _predictor(rows: Sequence[Row], are_ratios: bool) -> str:
    """Each term follows its sign."""
    parts = []
    for row in _some(rows):
        term = _term(row)
        if are_ratios and row.weight <= 0:
            raise InputError(
                f"A ratio is above 0, and that of {quote(row.term)} is {rounded(row.weight)}. "
                "Is the table one of coefficients?"
            )
        if not are_ratios and _is_like_a_ratio(_bare_name(term), row):
            raise InputError(
                f"{rounded(row.weight)} for each unit of {quote(row.term)} looks like an odds or "
                "hazard ratio, not a coefficient. Say that the table has ratios, or give the step "
                "that it is for."
            )
        weight = f"+ ln({_plain(row.weight)})" if are_ratios else _signed(row.weight)
        parts.append(f"{weight} * {_stepped(term, row)}")
    return " ".join(parts)


def _is_like_a_ratio(name: str, row: Row) -> bool:
    """Only of a measurement that is large in each of its usual units, as an age is."""
    sizes = [
        unit.undo(float(np.mean(term.usual)))
        for term in analytes(name)
        if term.usual
        for unit in offered(term, usual_only=True)
    ]
    is_large = min(sizes, default=0) / row.per > _MANY_UNITS
    return is_large and _LIKE_A_RATIO[0] < row.weight < _LIKE_A_RATIO[1]


def _some(rows: Sequence[Row]) -> Sequence[Row]:
    if not rows:
        raise InputError("The table is empty. Give it a row for each term of the model.")
    return rows


def _term(row: Row) -> str:
    """As a formula. A table's "Heart rate > 100" needs no brackets, nor its levels quotes."""
    text = trim(row.term)
    if not text:
        raise InputError("A row of the table has a number, but no term.")
    if not math.isfinite(row.weight):
        raise InputError(f"The row {quote(text)} has no number.")
    if not 0 < row.per < math.inf:
        raise InputError(f"The step of {quote(text)} must be above 0.")
    if _is_a_name(text):
        return as_name(text)
    if (found := _COMPARISON.fullmatch(text)) and _is_a_name(found[1]):
        name, sign, value = found.groups()
        is_a_level = sign == "=" and _is_a_name(value)
        text = f"{as_name(name)} {sign} {as_text(value) if is_a_level else value}"
    try:
        return parsed(text).text
    except InputError as error:
        raise InputError(f"In the row {quote(row.term)}: {error}") from None


def _is_a_name(text: str) -> bool:
    bare = split_unit(text)[0]
    is_a_call = bare != text and text[len(bare)] != " "
    has_keyword = set(bare.lower().split()) & set(KEYWORDS)
    return (
        bool(_WORDS.fullmatch(text) or (_WORDS.fullmatch(bare) and not is_a_call))
        and not has_keyword
    )


def _bare_name(term: str) -> str:
    """Empty unless the term is one variable and no more."""
    first, *rest = Formula.parse(term).steps
    return first.word if first.kind == "name" and not rest else ""


def _stepped(term: str, row: Row) -> str:
    return (term if _bare_name(term) else f"({term})") + f" / {_plain(row.per)}" * (row.per != 1)


def _plain(number: float) -> str:
    return f"{number:.12g}"


def _signed(number: float) -> str:
    return f"{'-' if number < 0 else '+'} {_plain(abs(number))}"


def _check_bands(bands: Sequence[Band]) -> None:
    if not bands:
        raise InputError("A points table needs the risk for each total, or band of totals.")
    if not all(0 <= band.percent <= 100 for band in bands):
        raise InputError("Give each total's risk as a percentage, from 0 to 100.")
    ends = sorted(band.ends for band in bands)
    if any(low > high for low, high in ends):
        raise InputError("A band of totals runs from its lower end to its higher.")
    for (_, end), (start, _) in pairwise(ends):
        if start <= end:
            raise InputError(f"A total of {rounded(end)} is given two risks. Keep one.")


def _check_covered(
    terms: Sequence[str], variables: Sequence[Variable], bands: Sequence[Band]
) -> None:
    """Terms that share a variable are tried together, as two bands of age exclude each other."""
    groups: list[tuple[set[str], str]] = []
    for term in terms:
        names = set(parsed(term).names)
        linked = [group for group in groups if group[0] & names]
        groups = [group for group in groups if group not in linked]
        groups.append(
            (names.union(*(own for own, _ in linked)), " ".join([term, *(t for _, t in linked)]))
        )
    totals = np.zeros(1)
    for names, text in groups:
        own = [v for v in variables if v.name in names]
        found = np.unique(results(parsed(f"0 {text}"), own))
        unbounded = [described(v.name) if v.range else v for v in own]
        if (
            np.abs(results(parsed(f"0 {text}"), unbounded)).max(initial=0) > _NO_POINTS
            or len(totals) > _NO_POINTS
        ):
            return  # points for each unit give any total, so each patient's is checked as it comes
        totals = np.unique(np.add.outer(totals, found).round(9))
    lacking = [t for t in totals if not any(b.ends[0] <= t <= b.ends[1] for b in bands)]
    if lacking:
        raise InputError(
            f"A patient can score {listing(map(rounded, lacking), most=8)}, for which the table "
            "gives no risk. Add a row, or widen a band, as in “5 or more”."
        )
