"""The classes of an outcome: which is the event, and merging the rare ones."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

import pandas as pd

from core.data.cells.names import subject_of, words_of
from core.data.cohort import AnyCohort, Cohort
from core.data.orders import is_order_chosen, steps_of
from core.data.rare import FEWEST_ALIKE
from core.data.table import find_name
from core.data.words import NO, YES, fold
from core.messages.errors import InputError
from core.messages.notes import Note, Topic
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
            return replace(cohort, event=None)
        is_a_guess = named_event(list(sizes.index), cohort.y.name) is None
        if is_a_guess and is_order_chosen(cohort.sources.get(cohort.y.name)):
            return replace(cohort, event=sizes.index[1])  # the first is the reference
        event = default_event(sizes, cohort.y.name)
        return replace(cohort, event=event, is_event_a_guess=is_a_guess)
    named = find_name(wanted, sizes.index)
    if named is None and set(sizes.index) == {"no", "yes"} and fold(wanted) in YES | NO:
        named = "yes" if fold(wanted) in YES else "no"  # as the file spells it
    if named is None:
        classes = listing(map(quote, sizes.index), most=30)
        raise InputError(f"The event must be one of the classes, {classes}.")
    return replace(cohort, event=named)


def rare_classes(cohort: Cohort) -> list[str]:
    """The classes to merge so that each has enough patients."""
    return [name for merged in _merges(cohort).values() for name in merged]


def can_merge(cohort: Cohort) -> bool:
    """Whether more than one class would be left."""
    return len(cohort.y.cat.categories) not in map(len, _merges(cohort).values())


def _merges(cohort: Cohort) -> dict[str, list[str]]:
    """A new class -> those that make it up.

    On a scale, a rare class joins its smaller neighbour. Other rare classes become one, with the
    next rarest if need be.
    """
    patients = pd.Series(cohort.patients, cohort.y.index)
    classes = list(cohort.y.cat.categories)

    def size(names: list[str]) -> int:
        return int(patients[cohort.y.isin(names)].nunique())

    sizes = patients.groupby(cohort.y, observed=True).nunique()
    rare = [name for name in sizes.index if sizes[name] < FEWEST_ALIKE]
    if not rare:
        return {}
    if steps := steps_of(classes, cohort.sources.get(cohort.y.name)):
        runs = [[step] for step in steps]
        while len(runs) > 1 and size(thinnest := min(runs, key=size)) < FEWEST_ALIKE:
            at = runs.index(thinnest)
            beside = (other for other in (at - 1, at + 1) if 0 <= other < len(runs))
            low = min(at, min(beside, key=lambda other: size(runs[other])))
            runs[low : low + 2] = [runs[low] + runs[low + 1]]
        return {
            f"{run[0]} {'or' if len(run) == 2 else 'to'} {run[-1]}": run for run in runs if run[1:]
        }
    if size(rare) < FEWEST_ALIKE:
        rare = sorted(sizes.index, key=lambda name: (sizes[name], name))[: len(rare) + 1]
    rare = [name for name in classes if name in rare]
    return {" or ".join(rare) if len(rare) == 2 else f"one of {len(rare)} rarer classes": rare}


def why_not_saveable(cohort: Cohort) -> str:
    """A model's counts and means for a class of a few patients are those patients' rows."""
    if cohort.simulated or not (merges := _merges(cohort)):
        return ""
    reason = (
        f"A saved model needs {FEWEST_ALIKE} patients in every class, or it could give away a "
        "patient's record."
    )
    if not can_merge(cohort):
        return f"{reason} Add more patients."
    return f"{reason} Merging {_in_words(merges)} gives that."


def with_rare_classes_merged(cohort: AnyCohort) -> AnyCohort:
    merges = _merges(cohort)
    if not merges:
        return cohort
    merged = {name: new for new, names in merges.items() for name in names}
    names = [merged.get(name, name) for name in cohort.y.cat.categories]
    classes = pd.Index(list(dict.fromkeys(names)), dtype="str")
    if len(classes) < 2:
        raise InputError("Merging the rare classes would leave only one. Add more patients.")
    values = pd.Categorical.from_codes(classes.get_indexer(names)[cohort.y.cat.codes], classes)
    y = pd.Series(values, cohort.y.index, name=cohort.y.name)
    note = Note(Topic.PATIENTS, f"Merged {_in_words(merges)}.")
    return replace(cohort, y=y, merged=merged, notes=(*cohort.notes, note))


def _in_words(merges: Mapping[str, list[str]]) -> str:
    each = (f"{listing(map(quote, names), most=30)} into one class" for names in merges.values())
    return ", and ".join(each)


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
