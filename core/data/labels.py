"""Labels that a reader can take in, from names that were made for a program."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from core.data.options import Kind
from core.data.quantities.column_units import stated_unit
from core.data.quantities.unit_names import same_unit, split_unit, symbol
from core.data.table import Column

LONGEST = 60  # a file's label that is longer is a question or a definition

# Not within eGFR, HbA1c, SpO2, proBNP or McBurney.
_GAP = re.compile(
    r"_+|(?<=[a-z]{2})\.(?=[A-Za-z]{2})|(?<=[a-z]{2})(?<!pro)(?=[A-Z])"
    r"|(?<=[A-Za-z\d])(?<!Mc)(?!Tpro)(?=[A-Z][a-z]{2}|(?:At|By|I[fn]|No|O[fnr]|To|Up)[A-Z])"
)
_PLAIN_WORD = re.compile(r"[A-Z][a-z]{2,}|A[st]|By|I[fns]|No|O[fnr]|To|Up")
_ABBREVIATION = re.compile(
    r"af|afp|alp|alt|asa|ast|bmi|bnp|bp|bun|cad|cea|ckd|copd|crp|ct|dbp|ecg|esr|ggt|hdl|hiv|hr|icu"
    r"|id|inr|ldh|ldl|mch|mchc|mcv|mpv|mri|nyha|psa|rbc|rdw|sbp|tsh|wbc"
)
_MAY_BE_SHORT_FOR = re.compile(r"(?!age|sex|day|arm)[a-z]{1,3}\d*")
_CONSONANTS = re.compile(r"[b-df-hj-np-tv-xz]{2,4}")
_JOINED = re.compile(r"(?<=[^\W_])_+(?=[^\W\d_])|(?<=[^\W\d_])_+(?=\d)")  # not as in 50_59
_CODING = re.compile(r"\s*[(\[][^()\[\]]*\d\s*=[^()\[\]]*[)\]]")


def readable(name: str) -> str:
    """Gives "Lower abdominal pain" for "LowerAbdominalPain", and "On insulin" for "on_insulin"."""
    if " " in name:
        words = name.split()
    else:
        words = [word for word in _GAP.split(name) if word] or [name]
        words[1:] = [word.lower() if _PLAIN_WORD.fullmatch(word) else word for word in words[1:]]
    words = [word.upper() if _ABBREVIATION.fullmatch(word) else word for word in words]
    if len(words) > 1 and _CONSONANTS.fullmatch(words[0]):
        words[0] = words[0].upper()
    if words and words[0].islower() and not _MAY_BE_SHORT_FOR.fullmatch(" ".join(words)):
        words[0] = words[0][0].upper() + words[0][1:]
    return " ".join(words)


def readable_levels(levels: Iterable[str]) -> dict[str, str]:
    """Level -> what a reader sees: "atyp angina" for "atyp_angina". No two become alike."""
    shown = {level: _JOINED.sub(" ", level) for level in levels}
    uses = Counter(shown.values())
    return {level: text if uses[text] == 1 else level for level, text in shown.items()}


def is_a_code(level: str) -> bool:
    """Such as "yes", "2" or "B", which means nothing without its column."""
    return level in ("yes", "no") or not any(letter.isalpha() for letter in level[1:])


def label_of(column: Column) -> str:
    """Without the unit: the user's label, the file's, or else the name made readable."""
    if column.options.label:
        bare, unit = split_unit(column.options.label)
        is_own_unit = unit and same_unit(unit, unit_of(column) or "")
        return bare if is_own_unit else column.options.label
    label = _CODING.sub("", column.label)
    text = label if 0 < len(label) <= LONGEST else _CODING.sub("", column.name)
    if unit_of(column.as_read or column):
        text = split_unit(text)[0]
    return readable(text) or column.name


def labels_of(columns: Iterable[Column]) -> dict[str, str]:
    """Name -> label. Columns that would share a label keep their names."""
    labels = {column.name: label_of(column) for column in columns}
    uses = Counter(labels.values())
    return {name: label if uses[label] == 1 else name for name, label in labels.items()}


def titles_of(columns: Sequence[Column]) -> dict[str, str]:
    """Name -> label, with the unit of a number."""
    labels = labels_of(columns)
    return {column.name: with_unit(labels[column.name], unit_of(column)) for column in columns}


def unit_of(column: Column) -> str | None:
    """As it is printed."""
    stated = stated_unit(column) if column.kind is Kind.NUMBER else None
    return symbol(stated) if stated else None


def with_unit(label: str, unit: str | None) -> str:
    is_said = not unit or unit == split_unit(label)[1] or label.endswith(f" {unit}")
    return label if is_said else f"{label} ({unit})"
