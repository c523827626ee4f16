"""Which measurement, or variable of a paper, a column's name or label stands for."""

import re
from collections.abc import Iterable, Mapping
from functools import cache, partial

from core import ASSETS
from core.data.quantities.terms import CATALOGUE, Term, terms
from core.data.quantities.unit_names import as_unit, readings, same_unit, split_unit
from core.data.quantities.units import conversion
from core.data.table import Table
from core.data.words import fold, loose

__all__ = ["STUDIES", "Term", "analytes", "recognise", "recognise_columns", "terms"]

STUDIES = tuple(sorted(path.stem for path in (ASSETS / "variables").glob("*.toml")))

_NUMBERING = re.compile(r"^\s*(\d+\s*[.)]|[①-⑳])\s*")
# S-, P- and B- are serum, plasma and blood, but B-ALP is from bone and P-amylase from the pancreas.
_SPECIMEN = re.compile(
    r"(?i)^(serum|plasma|baseline|admission)[\W_]*|^(?!b-alp|p-amy)(f?[spb]-|sr?\.)\s*"
    r"|\s*[,(]\s*(serum|plasma|blood)\b\)?"
)
_SAYS_NO_MORE = re.compile(r"(?<=\w) (counts?|levels?|concentration)$|(?<=[a-z]{4})s\b")
_SHORTEST_WORD = 6  # in an abbreviation every letter counts
_COGNATES = str.maketrans("kzéèíó", "cceeio")
_ASIDE = re.compile(r"\([^)]*\)|\[[^\]]*\]|,.*")
_CODING = re.compile(
    r"\d\s*=|=\s*\d|\b0\W+[^\W\d]+\W+1\b|\b1\W+[^\W\d]+\W+[02]\b|^\W*\d(\s*[-/,]\s*\d)+\W*$"
    r"|\by(es)?\W+no?\b|\bm\W+f\b"
)


def recognise(
    study: str,
    names: Iterable[str],
    labels: Mapping[str, str] | None = None,
    units: Mapping[str, str] | None = None,
) -> dict[str, str]:
    """Column name -> the paper's variable. Where two columns fit one equally well, neither does.

    ``labels`` and ``units`` are what the file says of its columns apart from their names.
    """
    names, labels, units = list(names), labels or {}, units or {}
    found: dict[str, str] = {}
    settled: set[str] = set()
    for match in (partial(_exactly, study), partial(_without_asides, study)):
        claims: dict[str, list[str]] = {}
        for name in names:
            unit = as_unit(units.get(name, ""))
            # A label has room to say more than a name: "hb" may be labelled "Haemoglobin A1c".
            has_label = name in labels and _without_asides(study, labels[name], unit)
            if name not in found and (term := match(labels[name] if has_label else name, unit)):
                claims.setdefault(term, []).append(name)
        found |= {
            by[0]: term for term, by in claims.items() if len(by) == 1 and term not in settled
        }
        settled |= set(claims)
    return {name: found[name] for name in names if name in found}


def recognise_columns(study: str, table: Table) -> dict[str, str]:
    units = {column.name: column.unit for column in table.columns if column.unit}
    return recognise(study, table.names, table.labels, units)


def clinical_variable(words: str) -> str:
    """The variable that the words name in any paper that draws on the catalogue; or empty."""
    papers = (study for study in STUDIES if any(term.measures for term in terms(study).values()))
    return next((term for paper in papers for term in recognise(paper, [words]).values()), "")


def analytes(name: str, unit: str | None = None) -> list[Term]:
    """The measurements that a name may stand for: bare "neutrophils" are a count or a share."""
    names = dict.fromkeys([name, _SPECIMEN.sub("", name)])
    units = [as_unit(unit)] if unit else [None, as_unit("%")]
    found = (_without_asides(CATALOGUE, each, its) for each in names for its in units)
    return [terms(CATALOGUE)[term] for term in dict.fromkeys(found) if term]


@cache
def _index(study: str) -> dict[str, str]:
    return {loose(alias): t.name for t in terms(study).values() for alias in (t.name, *t.also)}


@cache
def _index_of_gists(study: str) -> dict[str, str | None]:
    """Of counts and concentrations only: the "level" of an age is a band."""
    found: dict[str, str | None] = {}
    for term in (term for term in terms(study).values() if "/" in term.unit):
        for gist in map(_gist, (term.name, *term.also)):
            found[gist] = term.name if found.get(gist, term.name) == term.name else None
    return found


def _gist(name: str) -> str:
    """So that "white blood cell count" meets "white blood cells", and "Laktat" meets "lactate"."""
    gist = loose(_SAYS_NO_MORE.sub("", fold(name).replace("_", " ")))
    if len(gist) < _SHORTEST_WORD:
        return gist
    return re.sub("[aeo]$", "", gist.translate(_COGNATES))


def _exactly(study: str, name: str, unit: str | None) -> str | None:
    term = _index(study).get(loose(name)) or _index_of_gists(study).get(_gist(name))
    return term if term and _can_be_in(terms(study)[term], unit) else None


def _without_asides(study: str, name: str, unit: str | None) -> str | None:
    """Less its number, unit, coding or abbreviation. "(urine)" or "(2h)" makes it another."""
    if term := _exactly(study, name, unit):
        return term
    name, own_unit = split_unit(_NUMBERING.sub("", fold(name)))
    unit, index = unit or own_unit, _index(study)
    bare = _ASIDE.sub("", name)
    is_harmless = all(
        as_unit(aside)
        or _CODING.search(aside)
        or index.get(loose(aside), "") == index.get(loose(bare))
        for aside in _ASIDE.findall(name)
    )
    name = bare if is_harmless else name
    is_share = unit is not None and readings(unit)[0].dimension == readings("%")[0].dimension
    return _exactly(study, name, unit) or (_exactly(study, f"{name}%", unit) if is_share else None)


def _can_be_in(term: Term, unit: str | None) -> bool:
    """Neutrophils in % are no count, and albumin in mg/24 h is not the serum's."""
    if not (unit and term.unit) or same_unit(unit, term.unit):
        return True
    return conversion(unit, term.unit, term) is not None
