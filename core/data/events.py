"""Which class of an outcome is the event, as far as their names tell."""

import re
from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from core.data.cells.names import subject_of, words_of
from core.data.cohort import AnyCohort
from core.data.orders import is_order_chosen
from core.data.table import Column
from core.data.words import NO, YES, find_name, fold
from core.messages.errors import InputError
from core.messages.wording import listing, quote

_WELL = re.compile(
    r"\b(normal|normo\w+|controls?|controlled|healthy|well|benign|alive|living|live[sd]?|surviv(ed|ors?|al)"
    r"|stable|good|favou?rable|low|mild|recovered|cured|donor|remission|sehat"
    r"|negative|absent|absence|success(ful)?|responders?)\b"
    r"|对照|正常|健康|良性|存活|\b(норма\w*|здоров\w*|контроль\w*)"
)
_ILL = re.compile(
    r"\b(abnormal|ill|sick|diseased?|cases?|malignant|dead|deceased|die[sd]?|death|expired|poor|bad"
    r"|high|severe|unstable|unwell|unhealthy|unfavou?rable|patholog\w+|sakit"
    r"|positive|present|presence|fail(ed|ure))\b"
    r"|异常|恶性|死亡|\b(бол[еь]н\w*|патолог\w*)"
)
_NEGATION = re.compile(r"^(?:(?:no|non|not|without|neg|tidak|без|не|нет)\b|无|無|非|未)")
_MAY_BE_GOOD = re.compile(r"surviv|alive|living|censor|vital")
_NEGATING_PREFIXES = ("no", "non", "not", "un", "a", "не")


def named_event(classes: Sequence[str], outcome: str) -> str | None:
    """Of two classes, the one that sounds ill. None if the names do not tell."""
    first, second = classes
    difference = _illness(first, second, outcome) - _illness(second, first, outcome)
    # "Low" sounds well beside "high", but not beside "normal".
    difference = difference or _is_normal(second) - _is_normal(first)
    return (first if difference > 0 else second) if difference else None


def default_event(sizes: pd.Series, outcome: str) -> str:
    """Of two classes with these sizes: the one that sounds ill, or else yes, or else the rarer."""
    guess = "yes" if "yes" in sizes else sizes[::-1].idxmin()
    return named_event(list(sizes.index), outcome) or str(guess)


def with_event(cohort: AnyCohort, wanted: str) -> AnyCohort:
    """Of more than two classes, none is the event unless it is named."""
    sizes = cohort.y.value_counts(sort=False)
    if not wanted:
        if len(sizes) != 2:
            return cohort
        is_a_guess = named_event(list(sizes.index), cohort.y.name) is None
        if is_a_guess and is_order_chosen(cohort.sources.get(cohort.y.name)):
            return _having(cohort, sizes.index[1])  # the first is the reference
        event = default_event(sizes, cohort.y.name)
        return replace(_having(cohort, event), is_event_a_guess=is_a_guess)
    named = level_named(wanted, list(sizes.index))
    if named is None:
        classes = listing(map(quote, sizes.index), most=30)
        raise InputError(f"The event must be one of the classes, {classes}.")
    return _having(cohort, named)


def level_named(wanted: str, levels: Sequence[str]) -> str | None:
    """The level that a user means, who may spell yes and no as the file does."""
    named = find_name(wanted, levels)
    if named is None and set(levels) == {"no", "yes"} and fold(wanted) in YES | NO:
        return "yes" if fold(wanted) in YES else "no"
    return named


def levels_of(column: Column) -> list[str]:
    """As an outcome's are named."""
    values = column.values.dropna().drop_duplicates().sort_values()
    return [f"{value:.12g}" if isinstance(value, float) else value for value in values]


def _having(cohort: AnyCohort, event: str) -> AnyCohort:
    return replace(cohort, outcome=cohort.outcome.model_copy(update={"event": event}))


def _illness(name: str, other: str, outcome: str) -> int:
    """1 if the class sounds ill, -1 if it sounds well, and 0 if it says nothing."""
    if fold(name) in YES | NO:
        if other.isdecimal() and fold(other) not in NO | YES:  # a 1 beside a 2
            return 0
        has_it = 1 if fold(name) in YES else -1
        subject = " ".join(subject_of(outcome))
        if _WELL.fullmatch(subject) or subject.endswith(" free"):
            return -has_it
        # Under "survival status", a 1 is as often a death as a survivor.
        return 0 if _MAY_BE_GOOD.search(subject) and not _ILL.search(subject) else has_it
    words, others = _words(name), _words(other)
    if others and words in (prefix + others for prefix in _NEGATING_PREFIXES):
        return -(_sound(others) or 1)
    if negation := _NEGATION.match(words):
        return -(_sound(words[negation.end() :]) or 1)
    return -1 if words == "none" or words.endswith(" free") else _sound(words)


def sounds_ill(name: str) -> bool:
    return _sound(_words(name)) > 0


def _is_normal(name: str) -> bool:
    return "normal" in words_of(name)


def _sound(words: str) -> int:
    return bool(_ILL.search(words)) - bool(_WELL.search(words))


def _words(name: str) -> str:
    return " ".join(words_of(name))
