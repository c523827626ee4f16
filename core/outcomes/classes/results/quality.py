"""What the comparison of classifiers adds to that of any models."""

from collections.abc import Sequence

import pandas as pd

from core.data.folds import FOLDS
from core.evaluation.held_out import HeldOut
from core.evaluation.splits import Way
from core.messages.wording import listing, quote
from core.outcomes.classes.measures.by_class import SMALL_CLASS, patients_by_class, recalls
from core.views.blocks import Block, Listing, Text
from core.views.quality import (
    among_whom,
    averaged_over,
    interval_methods,
    models_compared,
)
from core.views.verdict import yardstick_methods

WIDENED = "the scores, their differences and the calibration slope"
CURVE_METHODS = (
    "Calibration was judged by its slope, its intercept and a curve (Van Calster et al., 2019), "
    "and clinical usefulness by net benefit (Vickers and Elkin, 2006). The calibration curve is a "
    "loess fit. At a threshold, shares have Wilson's intervals, and likelihood ratios have "
    "intervals on the log scale."
)


def cautions(held_out: HeldOut) -> list[Text]:
    names = held_out.outcome.class_labels.values()
    sizes = dict(zip(names, patients_by_class(held_out), strict=True))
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
    return [Text(caution, "caution") for caution in found]


def comparator_methods(how: str) -> str:
    """``how`` follows "a score was turned into"."""
    return (
        "A comparator was not a predictor, and was compared with the model on the patients who "
        "have it. A risk was judged as stated. In each training fold, a score (and a risk too, "
        f"where it is called recalibrated) was turned into {how}, on whichever of a linear, a log "
        "and a log-odds scale fitted best there."
    )


def quality_methods(held_out: HeldOut) -> str:
    averaged = listing(filter(None, ["the classes", averaged_over(held_out)]))
    sentences = [
        f"{interval_methods(held_out, WIDENED)} AUC is one class against the rest, averaged over "
        f"{averaged}. {CURVE_METHODS}"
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
        sentences.append(comparator_methods("probabilities by logistic regression"))
    return " ".join(sentences)


def recall_table(held_out: HeldOut) -> pd.DataFrame:
    by_model = {
        name + among_whom(held_out, model): [
            recall.cell(".0%") for recall in recalls(held_out, model)
        ]
        for model, name in held_out.distinct.items()
    }
    return pd.DataFrame(
        {"Class": name, **held_out.size_columns(held_out.y == k)}
        for k, name in enumerate(held_out.outcome.class_labels.values())
    ).assign(**by_model)


def quality_blocks(held_out: HeldOut, notes: Sequence[Text] = ()) -> list[Block]:
    return [
        *models_compared(held_out, notes),
        Listing(
            "Recall: the share of each class that was found",
            recall_table(held_out),
            "A patient counts as found when the true class had the highest probability. "
            "Brackets are Wilson's 95% intervals, for the number of patients.",
        ),
    ]
