"""The catalogue of measurements, and the papers' variables, which draw on it."""

import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache

from core import ASSETS

CATALOGUE = "measurements"  # stands in for a study, to look a name up among all measurements
PERSON = "person"  # likewise, for age and sex


@dataclass(frozen=True, kw_only=True)
class Term:
    """A measurement, or one variable of a paper. ``name`` is its English name, and its key."""

    name: str
    also: Sequence[str] = ()
    measures: str = (
        ""  # the catalogue's entry, which gives it more names and the keys that it lacks
    )
    group: str = ""
    wording: str = ""  # for a form, in plain words
    is_outcome: bool = False

    unit: str = ""  # of all the numbers below, and of what a model reads
    other_units: Sequence[str] = ()  # offered on a form, and told by the size of the values
    rare_units: Sequence[str] = ()  # offered, and never guessed
    molar_mass: float | None = None  # g/mol
    scales: Mapping[str, Sequence[float]] = field(default_factory=dict)  # unit -> factor, offset
    possible: Sequence[float] = ()  # the lowest and highest value that a patient can have
    usual: Sequence[float] = ()  # where most patients lie, and the median of any cohort
    typical: float | None = None
    same_as: str = ""  # a term that is the same number, once each is in its own unit
    parts_in: str = ""  # of a ratio: the unit of what it is worked out from


@cache
def terms(study: str) -> dict[str, Term]:
    folder = ASSETS if study in (CATALOGUE, PERSON) else ASSETS / "variables"
    found = {}
    for name, entry in tomllib.loads((folder / f"{study}.toml").read_text("utf-8")).items():
        if "measures" in entry:
            known = terms(CATALOGUE)[entry["measures"]]
            also = (known.name, *known.also, *entry.get("also", ()))
            found[name] = replace(known, name=name, **entry | {"also": also})
        else:
            found[name] = Term(name=name, **entry)
    return found
