"""Which unit a column of the paper's variables is in."""

import re

import numpy as np

from core.intake.vocabulary import Term
from core.intake.words import fold

_NEAR = np.log(4)  # a column's median lies within this factor of the typical value
_CLEARLY_NEARER = np.log(2)
_SPELLINGS = {
    "µ": "u",
    "μ": "u",
    "мк": "u",
    "⁹": "9",
    "¹²": "12",
    "г": "g",
    "дл": "dl",
    "л": "l",
    "mm3": "ul",
    "mm³": "ul",
    "mcl": "ul",
}
_SAME = {
    "103ul": "109l",
    "10³ul": "109l",
    "kul": "109l",
    "10e9l": "109l",
    "106ul": "1012l",
    "10e12l": "1012l",
    "cellsul": "ul",
}


def factors(term: Term) -> dict[str, float]:
    """Unit -> what turns it into the term's own."""
    return {term.unit: 1.0, **term.other_units}


def is_possible(term: Term, values: np.ndarray | float) -> np.ndarray:
    """True for NaN too."""
    low, high = term.possible
    return ~(np.less(values, low) | np.greater(values, high))


def unit_in_name(term: Term, name: str) -> str | None:
    """The unit that a column's name ends in: "HGB (g/dL)", "hgb_g_dl"."""
    words = re.findall(r"[^\W_]+", _spelt(name))
    known = {"".join(re.findall(r"[^\W_]+", _spelt(unit))): unit for unit in factors(term) if unit}
    for start in range(1, len(words)):
        ending = "".join(words[start:]).lstrip("x")
        if unit := known.get(_SAME.get(ending, ending)):
            return unit
        if re.fullmatch(r"(10|[mun]mol|mg)\w*l", ending):
            break  # another unit, whose last words must not pass for one of ours
    return None


def unit_by_size(term: Term, median: float, typical: float | None) -> str | None:
    """The one unit in which ``median`` is near the typical value."""
    if typical is None or not median > 0:
        return term.unit if not term.other_units or median == 0 else None
    distances = sorted(
        (abs(np.log(median * factor / typical)), unit) for unit, factor in factors(term).items()
    )
    (nearest, unit), *others = distances
    return (
        unit
        if nearest < _NEAR and all(far - nearest > _CLEARLY_NEARER for far, _ in others)
        else None
    )


def why_impossible(term: Term, value: float, unit: str) -> str:
    """``value`` is as it was written, in ``unit``."""
    low, high = (limit / factors(term)[unit] for limit in term.possible)
    fitting = [
        other for other, factor in factors(term).items() if is_possible(term, value * factor)
    ]
    hint = f"is it in {fitting[0]}?" if fitting else f"it lies between {low:.6g} and {high:.6g}"
    return f"{term.name} cannot be {value:.6g} {unit}".strip() + f": {hint}"


def _spelt(text: str) -> str:
    text = fold(text)
    for written, plain in _SPELLINGS.items():
        text = text.replace(written, plain)
    return text
