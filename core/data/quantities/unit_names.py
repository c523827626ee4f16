"""Units as people write them, parsed into a multiplier and a dimension."""

import math
import re
from dataclasses import dataclass, replace
from functools import lru_cache

from core.data.words import plain, trim

MASS, AMOUNT, COUNT, TIME, TEMPERATURE = "mass", "amount", "count", "time", "temperature"
_LONGEST = 40
_DAY = 86_400
_YEAR = 365.25 * _DAY


@dataclass(frozen=True)
class Unit:
    """A value times ``size``, plus ``offset``, is in grams, moles, litres, metres or seconds.

    The dimension is ``measures`` over ``per``, not cancelled: mg/g is no percentage.
    """

    symbol: str
    size: float
    measures: str
    per: tuple[str, ...] = ()
    offset: float = 0.0

    @property
    def dimension(self) -> tuple[str, ...]:
        return self.measures, *self.per


_PREFIXES = {"k": 1e3, "": 1, "d": 0.1, "c": 0.01, "m": 1e-3, "µ": 1e-6, "n": 1e-9, "p": 1e-12,
             "f": 1e-15}  # fmt: skip
# (the unit, the words for it, the prefixes that it takes)
_BASES = [
    (Unit("g", 1, MASS), "g gram grams", "kmµnp"),
    (Unit("g", 1, MASS), "gm gms", ""),
    (Unit("kg", 1000, MASS), "kgs", ""),
    (Unit("mol", 1, AMOUNT), "mol mole", "mµnpf"),
    (Unit("Eq", 1, "charge"), "eq", "mµ"),
    (Unit("Osm", 1, "osmoles"), "osm osmol", "m"),
    (Unit("U", 1, "activity"), "u", "kmµ"),
    (Unit("IU", 1, "activity"), "iu", "kmµ"),
    (Unit("kat", 6e7, "activity"), "kat", "µn"),
    (Unit("L", 1, "volume"), "l litre liter", "dmµnf"),
    (Unit("mm³", 1e-6, "volume"), "mm3 cumm cmm", ""),
    (Unit("m", 1, "length"), "m", "cmµn"),
    (Unit("in", 0.0254, "length"), "in inch inches", ""),
    (Unit("ft", 0.3048, "length"), "ft feet", ""),
    (Unit("m²", 1, "area"), "m2", ""),
    (Unit("lb", 453.59237, MASS), "lb lbs pound pounds", ""),
    (Unit("oz", 28.349523125, MASS), "oz", ""),
    (Unit("Pa", 1, "pressure"), "pa", "k"),
    (Unit("MPa", 1e6, "pressure"), "mpa", ""),
    (Unit("GPa", 1e9, "pressure"), "gpa", ""),
    (Unit("mmHg", 133.322387, "pressure"), "mmhg", ""),
    (Unit("s", 1, TIME), "s sec seconds", "m"),
    (Unit("min", 60, TIME), "min mins minute minutes", ""),
    (Unit("h", 3600, TIME), "h hr hrs hour hours", ""),
    (Unit("days", _DAY, TIME), "d day days", ""),
    (Unit("weeks", 7 * _DAY, TIME), "wk wks week weeks", ""),
    (Unit("months", _YEAR / 12, TIME), "mo month months", ""),
    (Unit("years", _YEAR, TIME), "y yr yrs year years 岁 歲 лет", ""),
    (Unit("°C", 1, TEMPERATURE), "°c ℃ degc celsius", ""),
    (Unit("°F", 5 / 9, TEMPERATURE, offset=-160 / 9), "°f ℉ degf fahrenheit", ""),
    (Unit("%", 0.01, "share"), "% pct percent", ""),
    (Unit("‰", 0.001, "share"), "‰", ""),
]
_DIVISORS = {
    "24h": Unit("24 h", _DAY, TIME),
    "day": Unit("day", _DAY, TIME),
    "100ml": Unit("100 mL", 0.1, "volume"),
    "173m2": Unit("1.73 m²", 1, "body surface"),
}
# Not made of the units above.
_WHOLE = {
    **{rate: Unit(rate, 1, "rate") for rate in ("/min", "bpm", "beats/min", "breaths/min")},
    "l/l": Unit("L/L", 1, "share"),
}
_DISSOLVED = (MASS, AMOUNT, "activity", "charge", "osmoles")
_RUN_ON = {
    (MASS, MASS), (MASS, AMOUNT), (MASS, "area"), (MASS, TIME), (AMOUNT, AMOUNT), ("volume", TIME),
    ("volume", TIME, "body surface"),
}  # fmt: skip
# Powers of ten in words. K, M, G and T are the analysers' kilo, mega, giga and tera.
_POWERS = {
    "k": 3, "th": 3, "thou": 3, "thous": 3, "thousand": 3, "thousands": 3, "тыс": 3, "万": 4,
    "lakh": 5, "lakhs": 5, "m": 6, "mil": 6, "mill": 6, "mio": 6, "million": 6, "millions": 6,
    "млн": 6, "g": 9, "giga": 9, "gpt": 9, "t": 12, "tera": 12, "tpt": 12,
}  # fmt: skip
_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_LOWERED = str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "-0123456789")
_LETTERS = {
    "μ": "u", "µ": "u", "micro": "u", "milli": "m", "kilo": "k", "моль": "mol", "мк": "u",
    "ед": "u", "ме": "iu", "×": "x", "º": "°", "1.73": "173", "1,73": "173",
}  # fmt: skip
_CYRILLIC = str.maketrans("гдклмнпсх", "gdklmnpcx")
_TEN = re.compile(
    r"[x*]? ?(?:(?:10 ?(?:\^|\*\*?|e) ?|1e)\(?(?P<marked>[+-]?\d\d?)\)?"
    r"|(?P<plain>10+)(?!\d|_\d)|10_?(?P<run_on>[2-9]|12)(?!\d))[ _x*]*"
)
_GAP = re.compile(r"(?<=[\w%#)\]])[\s_,(\[（，]+|(?<=\w)(?=%)")
# After these a time is not the column's unit: "at 120 min", "at one year", "drinks a week".
_BEFORE_A_TIME = re.compile(
    r"(?i)(\d|[ _](an?|each|first|last|past|next)|(^|[ _-])(pack|person"
    r"|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve"
    r"|[a-z]+teen|(twen|thir|for|fif|six|seven|eigh|nine)ty))$"
)
# Molar, siemens, picoamperes and millipascals, which would be printed as mm, s, Pa and MPa.
_ANOTHER_BY_ITS_CASE = re.compile(r"\b(?:[mµμunp]M|[mµμun]S|S(?=/c?m\b)|pA|mPa)\b")
# At the end of a name these are more often a side, a stage or a word: "CIMT L", "vitamin D".
_ONLY_IN_BRACKETS = frozenset(
    {"l", "u", "s", "h", "d", "y", "pa", "mo", "ms", "ft", "dm", "eq", "hr", "min", "day", "hour"}
)  # fmt: skip


def _spelt(text: str) -> str:
    """In lower-case Latin letters, with µ as u."""
    text = plain(re.sub(r"(?<=10)(?=[⁻⁰¹²³⁴-⁹])", "^", text)).translate(_LOWERED)
    for written, letters in _LETTERS.items():
        text = text.replace(written, letters)
    return re.sub(r"\bmc(?=[gl]|mol)", "u", text.translate(_CYRILLIC))


_SIMPLE = {
    _spelt(prefix + word): replace(
        unit, symbol=prefix + unit.symbol, size=_PREFIXES[prefix] * unit.size
    )
    for unit, words, prefixes in _BASES
    for prefix in ["", *prefixes]
    for word in words.split()
}
_POWER_WORDS = {_spelt(word): power for word, power in _POWERS.items()}


@lru_cache(maxsize=4096)
def readings(text: str) -> tuple[Unit, ...]:
    """What the text may mean, the likeliest first; nothing if it is no unit.

    Letter case is too often lost to be trusted, so "g/l" is both grams and 10⁹ cells a litre.
    What is being measured decides between them.
    """
    if len(text) > _LONGEST:
        return ()
    spelt, power = _spelt(_unbracketed(text)), 0
    if ten := _TEN.match(spelt):
        power = int(ten["marked"] or ten["run_on"] or len(ten["plain"]) - 1)
        spelt = spelt[ten.end() :]
    spelt = re.sub(r"(?:^|(?<=[\W_]))per(?=[\W_])", "/", spelt)
    spelt = re.sub(r"(?:cells?|个|^1(?=/))[ _]*", "/", spelt)
    spelt = re.sub(r"^(m?g|gm) ?%$", r"\1/dl", spelt)
    spelt = re.sub(r"[ _]*/[/ _]*", "/", spelt)
    spelt = re.sub(r"[.^()]", "", spelt).strip(" _")
    if not power and (whole := _WHOLE.get(spelt.replace("minute", "min"))):
        return (whole,)
    if "/" in spelt:
        top, _, bottom = spelt.partition("/")
        return tuple(_quotients(_joined(top), _joined(bottom), power))
    return tuple(_without_stroke(spelt, power))


def as_unit(text: str) -> str | None:
    """The unit's printed form, which its spellings share. None if the text is no unit."""
    return symbol(_unbracketed(text)) if readings(text) else None


def symbol(text: str) -> str:
    """The unit as it is printed: "mg_dl" is mg/dL. A text that is in doubt stays as it is."""
    if _ANOTHER_BY_ITS_CASE.search(text):
        return text
    symbols = [unit.symbol for unit in readings(text)]
    if len(symbols) == 1:
        return symbols[0]
    if text in symbols:
        return text
    stroked = _spelt(text).replace("_", "/")
    return next((each for each in symbols if "/" in each and _spelt(each) == stroked), text)


def same_unit(first: str, second: str) -> bool:
    """Whether two texts can be one unit, as "gm/dl" and "g/dL" are."""
    return plain(first) == plain(second) or any(
        one.dimension == other.dimension and math.isclose(one.size, other.size)
        for one in readings(first)
        for other in readings(second)
    )


def split_unit(name: str) -> tuple[str, str | None]:
    """A column's name without the unit that it ends in, and that unit as it is written."""
    for gap in _GAP.finditer(name, max(0, len(name) - _LONGEST)):
        bare, ending = name[: gap.start()], name[gap.end() :]
        if not readings(unit := _unbracketed(ending)):
            continue
        is_bracketed = bool(re.search(r"[(\[（]", gap[0]))
        is_phrase = _BEFORE_A_TIME.search(bare) and readings(unit)[0].dimension == (TIME,)
        if is_bracketed or not (is_phrase or plain(unit) in _ONLY_IN_BRACKETS):
            return bare + ")" * (bare.count("(") - bare.count(")")), unit
    return name, None


def _unbracketed(text: str) -> str:
    text = trim(text).lstrip("([（,， ").rstrip("]） ")
    return text[:-1] if text.endswith(")") and text.count(")") > text.count("(") else text


def _joined(text: str) -> str:
    return re.sub(r"[ _]", "", text)


def _without_stroke(spelt: str, power: int) -> list[Unit]:
    """A simple unit, or a quotient that a column's name could not hold: mg_dl, mgdl."""
    whole = _joined(spelt)
    if spelt == "ul":
        return [*_quotients("", "ul", power), *([] if power else _quotients("u", "l", 0))]
    if whole in _SIMPLE and whole != "ul":
        unit = _SIMPLE[whole]
        if unit.measures == "volume" and (power or unit.symbol == "mm³"):
            return _quotients("", whole, power)
        return [_times_ten(unit, power)]
    first_word = re.split(r"[ _]", spelt)[0]
    for at in [len(first_word)] if first_word != spelt else range(1, len(whole)):
        found = _quotients(whole[:at], whole[at:], power)
        # Most other pairs of short units spell a word: "gin", "mind".
        is_long = len(whole) > 3 or whole == "mgg"
        if found and (found[0].per == ("volume",) or (is_long and found[0].dimension in _RUN_ON)):
            return found
    return []


def _quotients(top: str, bottom: str, power: int) -> list[Unit]:
    if not (divisors := _divisors(bottom)):
        return []
    per = tuple(unit.measures for unit in divisors)
    tops = []
    if top in _SIMPLE and (per != ("volume",) or _SIMPLE[top].measures in _DISSOLVED):
        tops.append(_times_ten(_SIMPLE[top], power))
    if per == ("volume",) and not top:
        tops.append(Unit(_ten_to(power), 10.0**power, COUNT))
    elif per == ("volume",) and top in _POWER_WORDS and not power:
        power = _POWER_WORDS[top]
        if (bottom == "l") == (power >= 9) or len(top) > 1:  # G/L and K/µL, but no G/dL
            tops.append(Unit(top.upper() if len(top) == 1 else _ten_to(power), 10.0**power, COUNT))
    return [
        replace(
            unit,
            symbol="/".join([unit.symbol, *(each.symbol for each in divisors)]),
            size=unit.size / math.prod(each.size for each in divisors),
            per=per,
        )
        for unit in tops
    ]


def _times_ten(unit: Unit, power: int) -> Unit:
    name = f"{_ten_to(power)} {unit.symbol}".strip()
    return replace(unit, symbol=name, size=unit.size * 10.0**power)


def _divisors(text: str) -> list[Unit] | None:
    """ "min/173m2" is minutes and a body surface. None if some part is no unit."""
    parts = re.sub(r"(?<=[a-z])(?=173m2)", "/", text).split("/") if text else []
    units = [_DIVISORS.get(part) or _SIMPLE.get(part) for part in parts]
    return [unit for unit in units if unit] if all(units) else None


def _ten_to(power: int) -> str:
    if power in (0, 1):
        return "10" if power else ""
    return "10" + str(power).translate(_RAISED)
