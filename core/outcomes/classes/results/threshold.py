"""A threshold on the risk, read as a diagnostic test."""

from collections.abc import Mapping

import pandas as pd

from core.evaluation.splits import Way
from core.messages.wording import rounded
from core.outcomes.classes.measures.diagnostic import Rehearsal, TwoByTwo, threshold_for
from core.outcomes.classes.measures.validation import Validation
from core.outcomes.classes.naming import words_for
from core.outcomes.classes.results.validation_figures import (
    compared_apart,
    decision_figure,
    threshold_figure,
)
from core.outcomes.classes.words import Words
from core.views.blocks import Block, Chart, Listing, Row, Text

_THE_MODEL = "The model"


def at_threshold(curves: list[Validation], name: str, threshold: float) -> list[Block]:
    chosen, held_out = curves[0], curves[0].held_out
    words = words_for(held_out.outcome)
    tables = _two_by_twos(curves, threshold)
    percent = f"{rounded(100 * threshold)}%"
    when, repeats = f"At {percent} or above", len(held_out.folds)
    caption = f"The mean of the {repeats} repeats, to the nearest row." if repeats > 1 else ""
    return [
        Text(_sentence(tables[_THE_MODEL], name, when, words)),
        _charts(curves, threshold),
        _tables(tables, f"at {percent}", caption, words),
        *(
            Row(
                [
                    Chart(f"Decision curve {whom}", decision_figure(pair, threshold)),
                    _measures_listing(
                        _two_by_twos(pair, threshold), f"at {percent}, {whom}", words
                    ),
                ]
            )
            for whom, pair in compared_apart(held_out, chosen.event).items()
        ),
    ]


def _two_by_twos(curves: list[Validation], threshold: float) -> dict[str, TwoByTwo]:
    held_out = curves[0].held_out
    return {_THE_MODEL: curves[0].at(threshold)} | {
        held_out.labels[curve.model]: curve.at(threshold)
        for curve in curves
        if curve.model in held_out.comparators
    }


def for_sensitivity(
    curves: list[Validation], name: str, rehearsal: Rehearsal, wanted: float
) -> list[Block]:
    chosen, held_out = curves[0], curves[0].held_out
    words = words_for(held_out.outcome)
    threshold = threshold_for(wanted, chosen.risks[:, chosen.events], chosen.weights[chosen.events])
    table = rehearsal.result(held_out, chosen.event, wanted)
    if held_out.scheme.way is Way.EXTERNAL:
        how = "on four fifths of the patients and tried on the other fifth, in turn"
    else:
        how = "inside the training rows of each split, and tried on its held-out rows"
    return [
        Text(
            f"To find {wanted:.0%} of the patients with {name}, flag a {words.chance} of "
            f"{rounded(100 * threshold, 3)}% or above. A threshold chosen in this way found "
            f"{table.sensitivity:.0%} of them among patients who had no part in choosing it."
        ),
        Text(_sentence(table, name, "At such a threshold", words)),
        _charts(curves, threshold),
        _tables(
            {_THE_MODEL: table},
            f"when aiming at {wanted:.0%}",
            f"The threshold was chosen {how}.",
            words,
        ),
    ]


def _sentence(table: TwoByTwo, name: str, when: str, words: Words) -> str:
    thousand = table.scaled_to(1000)
    return (
        f"Of 1,000 patients like these, {thousand.events:,} have {name}. {when}, "
        f"{thousand.positive:,} are flagged: {thousand.found:,} of those who have it are found, "
        f"and {thousand.missed:,} are missed. {words.weighting}"
    ).rstrip()


def _charts(curves: list[Validation], threshold: float) -> Row:
    return Row(
        [
            Chart(
                "What each threshold does",
                threshold_figure(curves[0], threshold),
                "The bands are 95% intervals.",
            ),
            Chart(
                "Decision curve",
                decision_figure(curves, threshold),
                "Net benefit: patients found, minus false alarms weighted by the threshold. "
                "A model helps where it lies above both treating all and treating none.",
            ),
        ]
    )


def _tables(tables: Mapping[str, TwoByTwo], when: str, caption: str, words: Words) -> Row:
    own = tables[_THE_MODEL]
    counted = "Rows" if own.patients_per_row < 1 else "Patients"
    counts = {
        counted + words.estimated: _counts(own),
        "Of 1,000": _counts(own.scaled_to(1000)),
    }
    return Row(
        [
            _measures_listing(tables, when, words),
            Listing(
                f"The model's results {when}",
                pd.DataFrame(counts).rename_axis("Result").reset_index(),
                caption,
            ),
        ]
    )


def _measures_listing(tables: Mapping[str, TwoByTwo], when: str, words: Words) -> Listing:
    measures = {title: _measures(table) for title, table in tables.items()}
    return Listing(
        f"Diagnostic measures {when}",
        pd.DataFrame(measures).rename_axis("Measure").reset_index(),
        f"With 95% intervals. Predictive values hold only where {words.the_class} is this common.",
    )


def _counts(table: TwoByTwo) -> dict[str, int]:
    return {
        "Found (true positive)": table.found,
        "Missed (false negative)": table.missed,
        "False alarm (false positive)": table.needless,
        "Rightly cleared (true negative)": table.spared,
        "Flagged in all": table.positive,
    }


def _measures(table: TwoByTwo) -> dict[str, object]:
    return {
        "Sensitivity": table.sensitivity.cell(".0%"),
        "Specificity": table.specificity.cell(".0%"),
        "Positive predictive value": table.positive_predictive_value.cell(".0%"),
        "Negative predictive value": table.negative_predictive_value.cell(".0%"),
        "Positive likelihood ratio": table.positive_likelihood_ratio.cell(".2f"),
        "Negative likelihood ratio": table.negative_likelihood_ratio.cell(".2f"),
    }
