"""Which sex a cell stands for: a 1 means one thing under "female" and another under "male"."""

import re

from core.data.words import NO, YES, fold

FEMALE, MALE = "female", "male"
_WORDS = {
    **dict.fromkeys(["female", "f", "woman", "women", "女", "女性", "ж", "жен", "женский"], FEMALE),
    **dict.fromkeys(["male", "m", "man", "men", "男", "男性", "м", "муж", "мужской"], MALE),
}
_CODE = re.compile(r"(\d)\s*[=:-]?\s*([^\W\d]+)")
_CODE_LAST = re.compile(r"([^\W\d]+)\s*[=:]\s*(\d)")
_OTHER = {FEMALE: MALE, MALE: FEMALE}


def sex_legend(heading: str) -> dict[str, str]:
    """Code -> sex, as far as a column's name or label says: "female", "sex (1=male)"."""
    heading = fold(heading)
    pairs = [(code, word) for word, code in _CODE_LAST.findall(heading)] or _CODE.findall(heading)
    codes = {code: _WORDS[word] for code, word in pairs if word in _WORDS}
    named = {word for word in re.findall(r"[a-z]+", heading) if word in _OTHER}
    if not codes and len(named) == 1:
        codes = {"1": named.pop()}
    if list(codes) == ["1"]:
        codes["0"] = _OTHER[codes["1"]]
    return codes


def sexes_behind(heading: str) -> dict[str, str]:
    """What no and yes stand for, under a heading such as "is_male" that says nothing else."""
    codes = sex_legend(heading)
    says_more = set(re.findall(r"[a-z]+", fold(heading))) - {*_WORDS, "is", "sex", "gender"}
    return {} if says_more or set(codes) != {"0", "1"} else {"no": codes["0"], "yes": codes["1"]}


def sex_of(level: str, codes: dict[str, str]) -> str | None:
    level = fold(level)
    if level in codes:
        return codes[level]
    if codes and level in YES:
        return codes.get("1")
    if codes and level in NO and level not in _WORDS:
        return codes.get("0")
    return _WORDS.get(level)
