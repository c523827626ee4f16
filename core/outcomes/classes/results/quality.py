"""How the models compare on held-out rows: in a sentence, as figures and as tables."""

from collections.abc import Iterator, Sequence

import pandas as pd
import plotly.graph_objects as go

from core.data.folds import FOLDS
from core.evaluation.estimate import RESAMPLES
from core.evaluation.held_out import BASE_RATE, LINEAR, MODEL, SMALL_CLASS, HeldOut
from core.evaluation.splits import Way
from core.messages.wording import count, listing, quote
from core.views.blocks import Block, Chart, Listing, Row, Text
from core.views.plotting import ACCENT, CONTRAST, NEUTRAL, forest_figure
from core.views.verdict import standing, verdict, yardstick_methods

_COMPARATOR_COLOURS = (CONTRAST, "#7F6FD0", "#E69F00", "#CC79A7")


def model_colour(held_out: HeldOut, model: str) -> str:
    if model in held_out.comparators:
        column = held_out.comparators[model].beside or model
        return _COMPARATOR_COLOURS[held_out.columns_compared.index(column)]
    return ACCENT if model == MODEL else NEUTRAL


def in_a_sentence(title: str) -> str:
    return title[:1].lower() + title[1:]


def among_whom(held_out: HeldOut, model: str) -> str:
    """To follow the name of a comparator that has blanks."""
    own = held_out.comparators.get(model)
    if own is None or own.has_it.all():
        return ""
    return f", among the {count(held_out.patients(own.has_it), 'patient')} with it"


def verdict_of(held_out: HeldOut) -> str:
    by = quote(held_out.scheme.by)
    where = {
        Way.FOLDS: "On held-out patients",
        Way.LEVELS: f"With each {by} held out in turn",
        Way.RULE: f"On the held-out patients, with {by}",
        Way.EXTERNAL: "On these patients",
    }[held_out.scheme.way]
    sentences = [
        verdict(
            f"{where}, the model",
            held_out.difference(MODEL, BASE_RATE),
            "the base rate, which knows only how common each class is",
            "",
            advice="Do not use its probabilities for a patient.",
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
    if LINEAR in held_out.labels and held_out.difference(MODEL, LINEAR).value != 0:
        yield against(LINEAR, in_a_sentence(held_out.labels[LINEAR]))


def cautions(held_out: HeldOut) -> list[str]:
    sizes = dict(zip(held_out.classes, held_out.class_patients, strict=True))
    small = [f"{quote(name)} ({n})" for name, n in sizes.items() if n < SMALL_CLASS]
    tiny = [quote(name) for name, n in sizes.items() if n < FOLDS]
    found = []
    if small:
        found.append(
            f"Fewer than {SMALL_CLASS} patients in {listing(small)}: the figures for "
            f"{'that class' if len(small) == 1 else 'those classes'} are rough."
        )
    if tiny and held_out.scheme.way is Way.FOLDS:
        found.append(
            f"Too few patients in {listing(tiny)} for each of the {FOLDS} folds to hold one."
        )
    return found


def verdict_blocks(held_out: HeldOut) -> list[Text]:
    if not held_out.beats(MODEL, BASE_RATE):
        opening = Text(verdict_of(held_out), "bad")
    elif any(held_out.beats(key, MODEL) for key in held_out.comparators):
        opening = Text(verdict_of(held_out), "caution")
    else:
        opening = Text(verdict_of(held_out), "good")
    return [opening, *(Text(caution, "caution") for caution in cautions(held_out))]


def splitting(held_out: HeldOut) -> str:
    """How the quality was measured, to follow "by"."""
    by, repeats = quote(held_out.scheme.by, longest=200), len(held_out.folds)
    times = f", repeated {count(repeats, 'time')}" if repeats > 1 else ""
    return {
        Way.FOLDS: f"{FOLDS}-fold stratified cross-validation{times}, with a patient's rows in "
        "one fold",
        Way.LEVELS: f"holding out each of the {len(held_out.scheme.levels)} levels of {by} in "
        "turn, and learning from the others",
        Way.RULE: f"holding out the {count(len(held_out.y), 'row')} that meet {by}, and learning "
        "from the others",
        Way.EXTERNAL: f"applying the saved model, unchanged, to {count(len(held_out.y), 'row')}",
    }[held_out.scheme.way]


def averaged_over(held_out: HeldOut) -> str:
    """The parts whose ROC curves and AUCs are averaged, if there are several."""
    levels = f"the levels of {quote(held_out.scheme.by)}"
    return {Way.FOLDS: "the held-out folds", Way.LEVELS: levels}.get(held_out.scheme.way, "")


def quality_methods(held_out: HeldOut) -> str:
    luck = (
        " Those of the scores, their differences and the calibration slope are widened for the "
        "luck of training, by how much the folds' models disagree."
        if held_out.luck.probed
        else ""
    )
    averaged = listing(filter(None, ["the classes", averaged_over(held_out)]))
    sentences = [
        f"Quality was measured by {splitting(held_out)}. Brackets are 95% intervals from "
        f"{RESAMPLES:,} resamples of the patients.{luck} AUC is one class against the rest, "
        f"averaged over {averaged}. The calibration curve is a loess fit. At a threshold, shares "
        "have Wilson's intervals, and likelihood ratios have intervals on the log scale."
    ]
    if held_out.scheme.way is Way.EXTERNAL:
        return sentences[0]
    sentences += [
        yardstick_methods(
            "the base rate", "an L2-penalised logistic regression", "log-loss", "patients"
        ),
        "Classes were not rebalanced. The final model was fitted to all rows.",
    ]
    if held_out.comparators:
        sentences.append(
            "A comparator was no predictor, and was compared with the model on the patients who "
            "have it. A risk was judged as stated. In each training fold, a score (and a risk too, "
            "where it is called recalibrated) was turned into "
            "probabilities by logistic regression, on whichever of a linear, a log and a log-odds "
            "scale fitted best there."
        )
    return " ".join(sentences)


def quality_blocks(held_out: HeldOut, notes: Sequence[Text] = ()) -> list[Block]:
    """The models side by side."""
    return [
        Row(
            [
                Chart(
                    "AUC of each model",
                    models_figure(held_out, "auc", "AUC (higher is better)"),
                    "How often a patient of a class is ranked above one who is not of it. The "
                    "lines are 95% intervals.",
                ),
                Chart(
                    "Log-loss of each model",
                    models_figure(held_out, "log_loss", "Log-loss (lower is better)"),
                    "Low when the true class was given a high probability. The verdict rests on "
                    "it.",
                ),
            ]
        ),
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
            "The model less each of the others, on the same patients. One model beats another "
            "only if the whole interval of the difference in log-loss is on its side.",
        ),
        Listing(
            "Recall: the share of each class that was found",
            recall_table(held_out),
            "A patient counts as found when the true class had the highest probability. "
            "Brackets are Wilson's 95% intervals, for the number of patients.",
        ),
    ]


def _side_by_side(held_out: HeldOut) -> Iterator[tuple[str, HeldOut, str]]:
    """A title, the rows and the model. A comparator with blanks has the model on its rows."""
    for model, name in held_out.labels.items():
        yield name + among_whom(held_out, model), held_out, model
        if model in held_out.columns_compared and among_whom(held_out, model):
            part = held_out.among(held_out.comparators[model].has_it)
            yield f"The model, on the same patients as {name}", part, MODEL


def models_figure(held_out: HeldOut, metric: str, title: str) -> go.Figure:
    rows = list(_side_by_side(held_out))
    colours = [model_colour(held_out, model) for _, _, model in rows]
    scores = [part.score(model, metric) for _, part, model in rows]
    base_rate = held_out.score(BASE_RATE, metric).value
    return forest_figure([name for name, _, _ in rows], [("", colours, scores)], title, base_rate)


def scores_table(held_out: HeldOut) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "Model": name,
            "AUC": part.score(model, "auc").cell(".3f"),
            "Accuracy": part.score(model, "accuracy").cell(".0%"),
            "Log-loss": part.score(model, "log_loss").cell(".3f"),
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
            "AUC": held_out.difference(MODEL, other, "auc").cell("+.3f"),
            "Accuracy": held_out.difference(MODEL, other, "accuracy").cell("+.1%"),
            "Log-loss": held_out.difference(MODEL, other).cell("+.3f"),
        }
        for other, name in held_out.labels.items()
        if other != MODEL
    )


def recall_table(held_out: HeldOut) -> pd.DataFrame:
    recalls = {
        name + among_whom(held_out, model): [
            recall.cell(".0%") for recall in held_out.recall(model)
        ]
        for model, name in held_out.labels.items()
    }
    return pd.DataFrame(
        {"Class": name, **held_out.size_columns(held_out.y == k)}
        for k, name in enumerate(held_out.classes)
    ).assign(**recalls)
