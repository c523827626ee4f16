"""The order that levels' names give them: graded words, bands and numerals."""

import math
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from statistics import fmean

from core.data.words import DASH, NO, fold

Rank = tuple[float, ...]
Ladder = Mapping[str, float]

_MOST_STEPS = 60
_LOWEST = (-math.inf,)


def _ladder(text: str) -> Ladder:
    """Commas part the rungs. They count from the starred one, from which "very" leads away."""
    rungs = text.split(",")
    middle = next(at for at, rung in enumerate(rungs) if "*" in rung)
    return {word.strip("*"): at - middle for at, rung in enumerate(rungs) for word in rung.split()}


_MIDDLE = "moderate medium intermediate middle mid average"
_LADDERS = tuple(
    _ladder(text)
    for text in (
        f"""trace trivial minimal negligible insignificant, borderline, slight mild minor light
        little 轻 ringan легк, {_MIDDLE} *中 sedang средн умерен, marked major serious substantial
        significant considerable heavy vigorous strenuous, severe intense 重 berat тяжел,
        critical extreme profound massive threatening fulminant unbearable, fatal""",
        f"""lowest, low lower decreased reduced deficient below 低 rendah низк, insufficient,
        *normal sufficient standard {_MIDDLE} 中 正常 sedang средн, borderline, elevated raised
        increased above, high higher upper 高 tinggi высок, highest critical""",
        f"""tiny, small short thin narrow weak slow few young early, *normal {_MIDDLE},
        large big tall long thick wide strong fast many old late advanced, huge giant massive""",
        """under underweight thin, *normal healthy, over overweight, obese obesity, morbid""",
        """rare seldom hardly, occasional infrequent, *sometimes some, often frequent regular,
        usual most, always constant continuous all yes""",
        """rare seldom hardly, annual yearly, quarterly, occasional sometimes, *monthly,
        fortnightly, weekly, daily, hourly""",
        "passive, *former ex past previous quit stopped, occasional, current active yes",
        "little slight, somewhat, *moderate, quite, very lot, extreme complete",
        "*well, moderate fair, poor, undifferentiated anaplastic",
        f"terrible, poor bad, *fair adequate {_MIDDLE}, good, excellent",
        "worse worsened deteriorated, *same unchanged stable, better improved",
        "unlikely, *possible suspected, probable likely, definite confirmed certain",
        "*partial incomplete, complete full total",
        "first primary, *second secondary, third tertiary, fourth, fifth",
        "one once single, *two twice double, three triple, four, five",
        "neonate newborn, infant, toddler, child, adolescent teenager, *adult, elderly senior",
    )
)
_NEUTRAL = ("neutral", "neither", "undecided", "unsure", "uncertain", "indifferent")
_OPPOSING = ("un", "dis", "in", "im")
_BELOW, _ABOVE = ("hypo", "brady", "oligo", "micro"), ("hyper", "tachy", "poly", "macro")
_DEGREES = (
    dict.fromkeys(("extremely", "completely", "totally"), 0.4)
    | dict.fromkeys(("very", "strongly", "highly", "much", "severely", "markedly"), 0.3)
    | dict.fromkeys(("moderately", "fairly", "quite"), -0.2)
    | dict.fromkeys(("somewhat", "slightly", "mildly", "almost", "nearly"), -0.3)
)
_ENDINGS = re.compile(r"(?:ly|度|[иыоая][йяео])$")

# The likeliest first, for where several levels could be the one to compare with.
_BASELINES = tuple(
    re.compile(pattern)
    for pattern in (
        r"(?:none|never|nil|not at all|从不|никогда|tidak pernah)\b.*",
        r"(?:(?:no|without|без|tanpa) (?!longer|answer|info|record)|[无無]).+|(?:[a-z]+[ _]*)?0",
        r"norm(?:al|o).*|正常.*|норма.*",
        r"(?:healthy|controls?|placebo|asymptomatic)\b.*|健康.*|对照.*",
    )
)
_UNGRADED = re.compile(r"other|not |unsure|indetermin|unspecified|unclassified")
_ABSENT = NO - {"f"} | {DASH}  # "F" is a sex more often than it is false

_ROMAN = re.compile(r"(?<![a-z])(?=[ivx])(x{0,3})(ix|iv|v?i{0,3})(?=[abc]?(?![a-z]))")
_ROMAN_UNITS = ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")
_NUMBER = re.compile(r"(?:(?<![^\s<>=≤≥(\[])-)?\d+(?:\.\d+)?")
_LESS = re.compile(r"[<≤]|-inf|\b(?:under|below|less|fewer|younger|up ?to|at most|до)\b|以下")
_MORE = re.compile(r"[>≥+]|\b(?:over|above|more|greater|older|plus|at least|and up)\b|以上")
_RANGE = re.compile(r"\d\D{0,8}?(?:[-~,]|\bto\b)[\s<≤]*-?\d")
_GRADED = re.compile(r"stage|grade|class|level|degree|score|tile|^[cpy]?[tnmgfq]\d|[级期]")
_DAYS = {"min": 1 / 1440, "h": 1 / 24, "d": 1, "w": 7, "mo": 30.4, "y": 364.8}
_TIME = re.compile(
    r"(per |a |/ ?)?(?<![a-z])(?=(?:min(?:ute)?|h(?:our|r)?|day|week|wk|month|year|yr)s?\b)"
    r"(min|mo|[hdwy])"
)


def in_order(levels: Sequence[str]) -> list[str]:
    """A scale in its own order. Other levels go by name, after the one that means none."""
    if scale := as_scale(levels):
        return scale
    first = baseline(levels)
    return sorted(levels, key=lambda level: (level != first, by_name(level)))


def as_scale(levels: Sequence[str]) -> list[str] | None:
    """The levels in order, if their names make them steps of one scale."""
    if not 2 <= len(levels) <= _MOST_STEPS:
        return None
    none = baseline(levels)
    keys = {level: fold(level).replace("_", " ") for level in levels}
    ranks: dict[str, Rank] = {}
    for found in (*_by_words(keys, none), _by_numbers(keys)):
        if found and none is not None:
            found.setdefault(none, _LOWEST)
        if len(set(found.values())) > len(set(ranks.values())):
            ranks = found
    # A few levels may stand outside a scale. They come last.
    steps = len(set(ranks.values()))
    graded = sum(level in ranks or not _UNGRADED.match(key) for level, key in keys.items())
    if steps < max(graded, 2) and (steps < 3 or 2 * steps <= graded):
        return None
    return sorted(levels, key=lambda level: (ranks.get(level, (math.inf,)), by_name(level)))


def baseline(levels: Sequence[str]) -> str | None:
    """The level that means none, never or normal."""
    keys = {level: fold(level).replace("_", " ") for level in sorted(levels)}
    every_word = [word for key in keys.values() for word in _words(key)]

    def denies_another(key: str) -> bool:
        """As "non-smoker" does beside "ex-smoker", and "non-Hodgkin" does not beside "myeloma"."""
        denied = re.fullmatch(r"no[nt]([ -]?)(\w+)", key)
        return denied is not None and every_word.count(denied[2]) > bool(denied[1])

    tests: list[Callable[[str], object]] = [one.fullmatch for one in _BASELINES]
    for test in (_ABSENT.__contains__, *tests, denies_another):
        if found := [level for level, key in keys.items() if test(key)]:
            return min(found, key=len)
    return None


def by_name(level: str) -> list[tuple[float, str]]:
    """Sorts "site 2" before "site 10"."""
    parts = re.findall(r"\d+(?:\.\d+)?|\D+", fold(level))
    return [(float(part), "") if part[0].isdecimal() else (math.inf, part) for part in parts]


def _words(key: str) -> list[str]:
    return re.findall(r"[^\W\d]+", key)


def _by_words(keys: Mapping[str, str], none: str | None) -> Iterator[dict[str, Rank]]:
    """For each ladder, the ranks of the levels that are on it."""
    words = {level: _words(key) for level, key in keys.items()}
    # What all the others say, as "risk" or "smoker", grades nothing. Alone, it is a plain yes.
    others = [set(own) for level, own in words.items() if level != none]
    shared = set.intersection(*others) if len(others) > 1 else set()
    telling = {
        level: [word for word in own if word not in shared] or ["yes"] * bool(own)
        for level, own in words.items()
    }
    ladders = [(ladder, telling) for ladder in _LADDERS]
    ladders += [(ladder, words) for ladder in _opposites(words)]
    for ladder, said in ladders:
        ranks = {level: _rung(own, ladder) for level, own in said.items()}
        if none is not None and "normal" not in ladder:
            ranks[none] = None
        elif none is not None and fold(none).startswith("normo"):
            ranks[none] = ladder["normal"]
        yield {level: (rank,) for level, rank in ranks.items() if rank is not None}


def _opposites(words: Mapping[str, list[str]]) -> Iterator[Ladder]:
    """Ladders that the levels make themselves: "unlikely" and "likely", "hypo-" and "hyper-"."""
    said = sorted({word for own in words.values() for word in own})
    for word in said if len(words) > 2 else ():
        if against := [prefix + word for prefix in _OPPOSING if prefix + word in said]:
            yield {word: 1, against[0]: -1, **dict.fromkeys(_NEUTRAL, 0)}
    sides = {word: word.startswith(_ABOVE) - word.startswith(_BELOW) for word in said}
    ladder = {word: side for word, side in sides.items() if side or word.startswith("eu")}
    if {-1, 1} <= set(ladder.values()):
        yield ladder | {"normal": 0}


def _rung(words: list[str], ladder: Ladder) -> float | None:
    """Between two rungs for "mild to moderate", and beyond one for "very low"."""
    rungs, degree = [], 0.0
    for at, word in enumerate(words, 1):
        if word in _DEGREES and any(_stem(later, ladder) in ladder for later in words[at:]):
            degree = _DEGREES[word]
        elif (stem := _stem(word, ladder)) in ladder:
            rungs.append(ladder[stem])
    if not rungs:
        return None
    rung = fmean(rungs)
    return rung + degree * (-1 if rung < 0 else 1)


def _stem(word: str, ladder: Ladder) -> str:
    return word if word in ladder else _ENDINGS.sub("", word)


def _by_numbers(keys: Mapping[str, str]) -> dict[str, Rank]:
    """Of bands, grades and Roman numerals. Other numbers, as in "site 2", are only names."""
    is_roman = sum(bool(_ROMAN.search(key)) for key in keys.values()) > 1
    texts = {level: _in_digits(key, is_roman=is_roman) for level, key in keys.items()}
    numbered = {level: text for level, text in texts.items() if _NUMBER.search(text)}
    signs = (_LESS, _MORE, _RANGE, _GRADED, _TIME)
    if not (is_roman or any(sign.search(text) for sign in signs for text in numbered.values())):
        return {}
    is_timed = all(_TIME.search(text) for text in numbered.values())
    ranks = {level: _band(text, is_timed=is_timed) for level, text in numbered.items()}
    if len({text[0] for text in numbered.values() if re.match(r"[a-z]\d", text)}) > 1:
        return {}  # "A1" and "B1" are graded by their letters first
    traces = [level for level, key in keys.items() if key in ("trace", "±", "+/-")]
    return ranks | dict.fromkeys(traces if ranks else (), (0, 1))


def _in_digits(key: str, *, is_roman: bool) -> str:
    if is_roman:
        key = _ROMAN.sub(lambda found: str(10 * len(found[1]) + _ROMAN_UNITS.index(found[2])), key)
    if key.startswith(("(", "[")):  # an interval, as R and pandas write it
        return key.replace(",", " to ")
    return re.sub(r"(?<=\d),(?=\d)", ".", re.sub(r"(?<=\d),(?=\d{3}\b)", "", key))


def _band(text: str, *, is_timed: bool) -> Rank:
    """Where it starts, and then whether it lies below that number, from it or above it."""
    first, *rest = _NUMBER.finditer(text)
    start = float(first[0])
    if is_timed and (unit := _TIME.search(text)):
        start = round(start * _DAYS[unit[2]] ** (-1 if unit[1] else 1), 6)
    around = text[: first.start()] if rest else text
    side = bool(_MORE.search(around)) - bool(_LESS.search(around))
    return start, side, *map(ord, text[first.end() :])
