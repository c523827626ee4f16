"""Merging the classes that too few patients have."""

from collections.abc import Mapping
from dataclasses import replace

import pandas as pd

from core.data.cohort import AnyCohort, Cohort
from core.data.orders import steps_of
from core.data.rare import FEWEST_ALIKE
from core.messages.errors import InputError
from core.messages.notes import Note, Topic
from core.messages.wording import listing, quote
from core.outcomes.classes.outcome import Classes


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
    outcome = Classes.of(y, cohort.sources.get(y.name), cohort.outcome.term, merged=merged)
    return replace(cohort, y=y, outcome=outcome, notes=(*cohort.notes, note))


def _in_words(merges: Mapping[str, list[str]]) -> str:
    each = (f"{listing(map(quote, names), most=30)} into one class" for names in merges.values())
    return ", and ".join(each)
