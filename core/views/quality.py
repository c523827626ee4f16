"""How the models compare on held-out rows: in a sentence, as figures and as tables."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from core.data.folds import FOLDS
from core.data.labels import readable_levels
from core.data.outcome import Measure
from core.data.resamples import RESAMPLES
from core.evaluation.held_out import BASE_RATE, LINEAR, MODEL, HeldOut
from core.evaluation.splits import Way
from core.messages.wording import count, quote
from core.views import draw
from core.views.blocks import Block, Chart, Listing, Row, Text
from core.views.plotting import ACCENT, CONTRAST, NEUTRAL
from core.views.verdict import standing, verdict

_COMPARATOR_COLOURS = (CONTRAST, "#7F6FD0", "#E69F00", "#CC79A7")
_EPONYMS = ("Cox ", "Kaplan–", "Aalen–")


def model_colour(held_out: HeldOut, model: str) -> str:
    if model in held_out.comparators:
        column = held_out.comparators[model].beside or model
        return _COMPARATOR_COLOURS[held_out.columns_compared.index(column)]
    return ACCENT if model == MODEL else NEUTRAL


def in_a_sentence(title: str) -> str:
    return title if title.startswith(_EPONYMS) else title[:1].lower() + title[1:]


def among_whom(held_out: HeldOut, model: str) -> str:
    """To follow the name of a comparator that has blanks."""
    own = held_out.comparators.get(model)
    if own is None or own.has_it.all():
        return ""
    return f", among the {count(held_out.patients(own.has_it), 'patient')} with it"


def model_and_comparators(held_out: HeldOut) -> dict[str, str]:
    """By key, their titles in a figure of subgroups."""
    return {MODEL: "The model"} | {
        key: held_out.labels[key] + among_whom(held_out, key) for key in held_out.columns_compared
    }


def levels_held_out(held_out: HeldOut) -> dict[str, np.ndarray]:
    """By title, the rows of each level that was held out in turn."""
    names = readable_levels(held_out.scheme.levels).values()
    return {name: held_out.folds[0] == k for k, name in enumerate(names)}


def verdict_of(held_out: HeldOut) -> str:
    by = quote(held_out.scheme.by)
    where = {
        Way.FOLDS: "On held-out patients",
        Way.LEVELS: f"With each {by} held out in turn",
        Way.RULE: f"On the held-out patients, with {by}",
        Way.EXTERNAL: "On these patients",
    }[held_out.scheme.way]
    in_training = f"{held_out.outcome.words.in_training} of the patients that it learned from"
    if held_out.scheme.is_shifted:
        in_training = "the base rate on its form"
    sentences = [
        verdict(
            f"{where}, the model",
            held_out.difference(MODEL, BASE_RATE),
            in_training if held_out.scheme.is_against_training else held_out.outcome.baseline,
            "",
            advice=held_out.outcome.advice,
        )
    ]
    if held_out.beats(MODEL, BASE_RATE):
        sentences += _standings(held_out)
    return " ".join(sentences)


def _standings(held_out: HeldOut) -> Iterator[str]:
    """A recalibrated risk is named only where it changes the answer."""

    def against(rival: str, name: str = "") -> str:
        return standing(held_out.difference(MODEL, rival), name)

    for key, own in held_out.comparators.items():
        if not own.beside or against(key) != against(own.beside):
            yield against(key, held_out.labels[key] + among_whom(held_out, key))
    if LINEAR in held_out.distinct:
        yield against(LINEAR, in_a_sentence(held_out.labels[LINEAR]))


def verdict_block(held_out: HeldOut) -> Text:
    if not held_out.beats(MODEL, BASE_RATE):
        return Text(verdict_of(held_out), "bad")
    is_beaten = any(held_out.beats(key, MODEL) for key in held_out.comparators)
    return Text(verdict_of(held_out), "caution" if is_beaten else "good")


def with_shortfall(verdict: Block, size: Text | None) -> Text:
    """A verdict on too small a sample says so, and is no longer good news."""
    assert isinstance(verdict, Text)
    if not size or size.tone != "caution":
        return verdict
    return Text(f"{verdict.text} {size.text}", "bad" if verdict.tone == "bad" else "caution")


def splitting(held_out: HeldOut) -> str:
    """How the quality was measured, to follow "by"."""
    by, repeats = quote(held_out.scheme.by, longest=200), len(held_out.folds)
    times = f", repeated {count(repeats, 'time')}" if repeats > 1 else ""
    how = "shifted to its form's base rate" if held_out.scheme.is_shifted else "unchanged"
    return {
        Way.FOLDS: f"{FOLDS}-fold stratified cross-validation{times}, with a patient's rows in "
        "one fold",
        Way.LEVELS: f"holding out each of the {len(held_out.scheme.levels)} levels of {by} in "
        "turn, and learning from the others",
        Way.RULE: f"holding out the {count(len(held_out.y), 'row')} that meet {by}, and learning "
        "from the others",
        Way.EXTERNAL: f"applying the saved model, {how}, to {count(len(held_out.y), 'row')}",
    }[held_out.scheme.way]


def interval_methods(held_out: HeldOut, widened: str = "the scores and their differences") -> str:
    luck = (
        f" Those of {widened} are widened for chance in training, by how much the folds' models "
        "disagree."
        if held_out.luck.probed
        else ""
    )
    return (
        f"Quality was measured by {splitting(held_out)}. Brackets are 95% intervals from "
        f"{RESAMPLES:,} resamples of the patients.{luck}"
    )


def averaged_over(held_out: HeldOut) -> str:
    """The parts whose ROC curves and AUCs are averaged, if there are several."""
    levels = f"the levels of {quote(held_out.scheme.by)}"
    return {Way.FOLDS: "the held-out folds", Way.LEVELS: levels}.get(held_out.scheme.way, "")


def models_compared(held_out: HeldOut, notes: Sequence[Text] = ()) -> list[Block]:
    measures = held_out.outcome.measures
    loss = in_a_sentence(measures[held_out.outcome.loss].title)
    return [
        Row([_chart(held_out, key, own) for key, own in measures.items() if own.meaning]),
        *notes,
        Listing(
            "Quality of each model",
            scores_table(held_out),
            f"Measured by {splitting(held_out)}. Brackets are 95% intervals.",
        ),
        *(Text(f"Left out: {name}. {why}", "aside") for name, why in held_out.left_out.items()),
        Listing(
            "Differences from the other models",
            differences_table(held_out),
            "The model minus each of the others, on the same patients. A difference is clear only "
            f"if the interval for {loss} leaves out zero.",
        ),
    ]


def _side_by_side(held_out: HeldOut) -> Iterator[tuple[str, HeldOut, str]]:
    """A title, the rows and the model. A comparator with blanks has the model on its rows."""
    for model, name in held_out.distinct.items():
        yield name + among_whom(held_out, model), held_out, model
        if model in held_out.columns_compared and among_whom(held_out, model):
            part = held_out.among(held_out.comparators[model].has_it)
            yield f"The model, on the same patients as {name}", part, MODEL


def _chart(held_out: HeldOut, key: str, measure: Measure) -> Chart:
    rows = list(_side_by_side(held_out))
    colours = [model_colour(held_out, model) for _, _, model in rows]
    scores = [part.score(model, key) for _, part, model in rows]
    axis = f"{measure.title} ({'lower' if key == held_out.outcome.loss else 'higher'} is better)"
    base_rate = held_out.score(BASE_RATE, key).value
    figure = draw.forest([name for name, _, _ in rows], [("", colours, scores)], axis, base_rate)
    return Chart(f"{measure.title} of each model", figure, measure.meaning)


def scores_table(held_out: HeldOut) -> pd.DataFrame:
    return pd.DataFrame(
        {"Model": name}
        | {
            own.title: part.score(model, key).cell(own.spec)
            for key, own in held_out.outcome.measures.items()
        }
        for name, part, model in _side_by_side(held_out)
    )


def differences_table(held_out: HeldOut) -> pd.DataFrame:
    def judged(other: str) -> str:
        if held_out.beats(MODEL, other):
            return "better"
        return "worse" if held_out.beats(other, MODEL) else "no clear difference"

    return pd.DataFrame(
        {
            "Against": name + among_whom(held_out, other),
            "The model is": judged(other),
            **{
                own.title: held_out.difference(MODEL, other, key).cell(own.difference_spec)
                for key, own in held_out.outcome.measures.items()
            },
        }
        for other, name in held_out.distinct.items()
        if other != MODEL
    )
