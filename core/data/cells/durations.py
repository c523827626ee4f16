"""Ages and other lengths of time whose cells use different units -> one unit."""

import re
from collections import Counter

from core.data.cells.names import names_an_age
from core.data.cells.spellings import Spellings
from core.data.quantities.unit_names import same_unit, split_unit
from core.data.shapes.grid import stored_as_text
from core.messages.notes import Note, Topic
from core.messages.wording import count, quote

_DAYS = {"years": 365.25, "months": 365.25 / 12, "weeks": 7, "days": 1, "hours": 1 / 24}
_WORDS = {
    "years": r"years?|yrs?|y/?o|y|岁|歲|歳|лет|года?|tahun|th",
    "months": r"months?|mos?|mths?|m|个月|ヶ月|月|мес\w*|bulan|bln",
    "weeks": r"weeks?|wks?|w|周|нед\w*|minggu",
    "days": r"days?|d|天|дн\w*|день|hari",
    "hours": r"hours?|hrs?|h|小时|час\w*|jam",
}
_UNIT = "|".join(f"(?P<{unit}>{spelt})" for unit, spelt in _WORDS.items())
_PART = re.compile(
    rf"(?P<number>\d{{1,5}}(?:[.,]\d\d?)?) ?(?:{_UNIT})(?![a-zа-я])\.?(?: old)?[ ,+]*"
)


def in_one_unit(name: str, column: Spellings) -> tuple[Spellings, str, Note] | None:
    """The converted column, its unit and a note. None unless it mixes units of time."""
    worded = column.known & column.plain.str.contains(r"^[\d.,]+ ?\pL").to_numpy()
    if not worded.any():
        return None
    parsed = {key: parts for key in column.keys[worded] if (parts := _parts(key))}
    bare_name, stated = split_unit(name)
    is_age = names_an_age(bare_name)
    # "3d" and "2m" may be grades or metres, and "90th" a rank rather than Indonesian years.
    spelt_out = r"(?!th$)[^\W\d]{2}|[^ -~]|\d[ydw]\b.*\d"
    if not is_age and not any(re.search(spelt_out, key) for key in parsed):
        return None
    used: Counter[str] = Counter()
    for key, cells in zip(column.keys[worded], column.counts[worded], strict=True):
        used.update(dict.fromkeys(parsed.get(key, ()), int(cells)))
    bare = column.cells(column.known & ~worded & column.numerals.valid)
    if not used or bare + column.cells(column.among(set(parsed))) < 0.8 * column.cells(
        column.known
    ):
        return None
    if stated_time := next((unit for unit in _DAYS if same_unit(unit, stated or "")), None):
        unit = stated_time
    elif is_age and (bare or "years" in used):
        unit = "years"
    elif bare:
        return None  # nothing says which unit the bare numbers are in
    else:
        unit = used.most_common(1)[0][0]
    if set(used) == {unit} and column.numeric[column.known].all():
        return None

    values = {
        key: round(sum(n * _DAYS[its] for its, n in parts.items()) / _DAYS[unit], 9)
        for key, parts in parsed.items()
    }
    key = next((key for key, parts in parsed.items() if set(parts) != {unit}), next(iter(parsed)))
    text = f"read in {unit} ({count(column.cells(column.among(set(parsed))), 'cell')} with a unit"
    note = Note(
        Topic.UNITS, f"{text}).", f"{text}; {quote(key)} is {values[key]:.4g}).", routine=True
    )
    return column.respelt({key: stored_as_text(value) for key, value in values.items()}), unit, note


def _parts(text: str) -> dict[str, float]:
    """ "2 y 3 m" is {"years": 2, "months": 3}. Empty if the text is no length of time."""
    if _PART.sub("", text):
        return {}
    return {
        str(part.lastgroup): float(part["number"].replace(",", "."))
        for part in _PART.finditer(text)
    }
