"""The papers' variables and the names that they go by, from ``assets/variables``."""

import re
import tomllib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache

from core import ASSETS
from core.intake.words import fold, loose

STUDIES = ("pelvic", "bone", "blood", "atherosclerosis")

_NUMBERING = re.compile(r"^\s*(\d+\s*[.)]|[①-⑳])\s*")
_BRACKETS = re.compile(r"\([^)]*\)|\[[^\]]*\]|,.*")
_UNIT = re.compile(
    r"[\W_]+([mµuμnp]?(mol|g|i?u)[\W_]*[dm]?l|[x×]?10\S*/[µuμ]?l|mmhg|cm|mm|m|kg|years?|yrs?|pct|%)$"
)


@dataclass(frozen=True, kw_only=True)
class Term:
    """One variable of a paper. ``name`` is its English name, and its key."""

    name: str
    also: Sequence[str] = ()
    group: str = ""
    wording: str = ""  # for a form, in plain words
    unit: str = ""
    other_units: Mapping[str, float] = field(default_factory=dict)
    possible: Sequence[float] = ()  # the lowest and highest value, in ``unit``
    typical: float | None = None
    is_outcome: bool = False


@cache
def terms(study: str) -> dict[str, Term]:
    content = tomllib.loads((ASSETS / "variables" / f"{study}.toml").read_text("utf-8"))
    return {name: Term(name=name, **entry) for name, entry in content.items()}


def recognise(study: str, names: Iterable[str]) -> dict[str, str]:
    """Column name -> the paper's variable. Where two columns fit one equally well, neither does."""
    index = _index(study)
    found: dict[str, str] = {}
    settled: set[str] = set()
    names = list(names)
    for simplify in (loose, _without_units):
        claims: dict[str, list[str]] = {}
        for name in names:
            if name not in found and (term := index.get(simplify(name))):
                claims.setdefault(term, []).append(name)
        found |= {
            by[0]: term for term, by in claims.items() if len(by) == 1 and term not in settled
        }
        settled |= set(claims)
    return {name: found[name] for name in names if name in found}


@cache
def _index(study: str) -> dict[str, str]:
    return {loose(alias): t.name for t in terms(study).values() for alias in (t.name, *t.also)}


def _without_units(name: str) -> str:
    name = _NUMBERING.sub("", fold(name))
    return loose(_UNIT.sub("", _BRACKETS.sub("", name).strip()))
