"""The spellings that mean missing, yes and no, and how text is compared."""

import re
import unicodedata
from collections.abc import Iterable
from itertools import product


def _words(text: str) -> frozenset[str]:
    return frozenset(word.strip() for word in text.split("|"))


def _phrases(starts: str, ends: str) -> frozenset[str]:
    """Each start with each end, as people and databases join them: also "[not_stated]"."""
    return frozenset(
        form.format(f"{start} {end}".strip().replace(" ", space))
        for start, end in product(_words(starts), _words(ends))
        for space, form in product((" ", "_", "-", ""), ("{}", "[{}]", "({})"))
    )


# Only verbs of finding out and writing down: "not detected" and "not given" are results.
_FOUND_OUT = """answered|asked|ascertained|assessed|available|collected|disclosed|documented|entered
    |evaluated|examined|known|measured|recorded|reported|specified|stated|tested"""
_NOT_FOUND_OUT = (
    _phrases("not|un|not yet", _FOUND_OUT)
    | _phrases("not", "applicable|assessable|determined|done|evaluable|obtained|provided")
    | _phrases("no|missing", "answer|data|entry|info|information|value")
    | _phrases("declined to|refused to|prefer not to|prefers not to", "answer|say|state")
    | _phrases("don't|dont|do not|does not", "know")
)
MISSING = _NOT_FOUND_OUT | _words(
    """|na|n/a|n.a.|n.a|n\\a|<na>|nan|nat|null|?|??|???|.|..|...|…|/|--|---|nd|n/d|n.d.|n/k|unk
    |missing|refused
    |#n/a|#na|#div/0!|#value!|#ref!|#name?|#num!|#null!|#spill!|#calc!|#н/д|#дел/0!|#знач!
    |未知|不详|不詳|未查|未测|未检|未做|缺失|不明|н/д|нд|нет данных|неизвестно
    |tidak diketahui|tidak diperiksa|tidak ada data"""
)
# Missing, unless the column shows that they stand for something.
DASH, NONE = "-", "none"

# Marks that people put in a column without ever writing the opposite.
CROSSES = _words("x|х")
TICKS = CROSSES | _words("v|✓|✔|☑|✅|√|○")
PLUS = _words("+|(+)")
YES = (
    TICKS
    | PLUS
    | _words(
        """1|y|yes|true|t|checked|positive|pos|+ve|present|是|有|阳性|陽性|あり|はい|да|д|есть|истина
        |положительный|положительная|положительно|ya|iya|ada|positif|benar
        |ja|oui|sí|sì|si|sim"""
    )
)
NO = _words(
    """0|n|no|false|f|unchecked|negative|neg|-ve|(-)|absent|✗|✘|×|❌|否|无|無|没有|沒有|阴性|陰性|なし|いいえ|нет|н
    |ложь|отсутствует|отрицательный|отрицательная|отрицательно|tidak|tidak ada|tdk|negatif|salah
    |nein|nee|nej|nei|non|não|nao"""
)

# Not NFKC, which would turn 10⁹ into 109.
_PLAIN_FORMS = (
    {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
    | dict.fromkeys(map(ord, "−–—‐‑"), ord("-"))
    | {ord("’"): ord("'")}
)
_INVISIBLE = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1f\x7f\u200b\u2060\ufe0f\ufeff]")
_STORED_NUMBER = re.compile(r"(-?\d+)\.0+|(-?\d+\.\d+)e0(%?)")
# Finds, in a whole column at once, the cells that `fold` may change in more than letter case.
UNTIDY = r"[^ -~]|^ | $|  |\.$|^-?\d+\.(?:0+|\d+e0%?)$"
_UNTIDY = re.compile(UNTIDY, re.IGNORECASE | re.ASCII)


def trim(text: str) -> str:
    """Without stray spaces and invisible characters."""
    return " ".join(_INVISIBLE.sub("", unicodedata.normalize("NFC", text)).split())


def tidy(text: str) -> str:
    """The text as it is shown: trimmed, with 2.0 as 2."""
    text = trim(text)
    number = _STORED_NUMBER.fullmatch(text)
    if not number:
        return text
    return number[1] or number[2] + number[3]


def plain(text: str) -> str:
    """Trimmed and in lower case, with full-width forms and dashes as ASCII."""
    return trim(text).translate(_PLAIN_FORMS).lower()


def fold(text: str) -> str:
    """Two spellings of one name or level fold to the same key."""
    if not _UNTIDY.search(text):
        return text.lower()
    return re.sub(r"(?<=[^\W\d]{2})\.$", "", tidy(plain(text)))


def loose(name: str) -> str:
    """A column name without spacing or punctuation, so that "HipPain" meets "hip_pain"."""
    return re.sub(r"[^\w%#]|_", "", fold(name))


def find_name(wanted: str, names: Iterable[str]) -> str | None:
    """The one name that is ``wanted``, but for letter case or else for spacing."""
    names = list(names)
    if wanted in names:
        return wanted
    for simplify in (fold, loose):
        key = simplify(wanted)
        matches = [name for name in names if simplify(name) == key]
        if key and len(matches) == 1:
            return matches[0]
    return None
