"""What an external validation says, on a page and in its report."""

from collections.abc import Mapping, Sequence
from datetime import date

import pandas as pd

from core.evaluation.estimate import Estimate
from core.evaluation.held_out import MODEL, HeldOut
from core.messages.wording import count, quote
from core.outcomes.classes.measures.diagnostic import Rehearsal
from core.outcomes.classes.measures.validation import Validation
from core.outcomes.classes.results.headline import class_name, headline_blocks
from core.outcomes.classes.results.quality import (
    differences_table,
    quality_blocks,
    quality_methods,
    scores_table,
    splitting,
)
from core.outcomes.classes.results.validation_figures import calibration_figure
from core.outcomes.classes.results.validation_sections import (
    class_choice,
    curves_section,
    subgroups_section,
    threshold_tab,
)
from core.outcomes.classes.saved.external import BEFORE, External
from core.scoring.score import Scores
from core.views.blocks import Block, Chart, Group, Listing, Row, Section, Tab, Text, reported
from core.views.forms.form import trained_on
from core.views.report.document import Bullets, Document, Part

_TRAINING_TABLE = (
    "This looks like the table that the model learned from, so it is no test of the model: the "
    "figures below flatter it."
)
_FAIR_ONLY_IF = "This is a fair test only if none of these patients was in the training table."
_LIMITS = (
    "The figures hold for patients like this file's, whose values were recorded as they were here.",
    "Bedside is a research tool, not a certified medical device.",
)


def headline(external: External) -> list[Block]:
    if external.doubt:
        return [Text(str(external.doubt), "bad")]
    verdict, *rest = headline_blocks(external.held_out, external.cohort)
    if external.is_training_table:
        return [Text(_TRAINING_TABLE, "bad"), *rest]
    if external.overlap:
        vouched = (
            "These patients were declared to be new. The file had seemed to overlap with those "
            f"that the model learned from, since {external.overlap}."
        )
        return [verdict, *rest, Text(vouched, "caution")]
    return [verdict, *rest, Text(_FAIR_ONLY_IF, "aside")]


def tabs(external: External) -> list[Tab]:
    held_out, cohort = external.held_out, external.cohort
    quality = [
        curves_section(held_out, cohort),
        Section("Against the base rate", lambda: quality_blocks(held_out)),
        Section("Against development", lambda: _beside_development(external)),
        subgroups_section(held_out, cohort),
    ]
    return [
        Group("Quality", quality),
        threshold_tab(held_out, cohort, lambda _: Rehearsal.of_fixed_model(held_out)),
    ]


def report(scores: Scores, file_name: str) -> Document:
    """It holds no row of the file, and quotes no cell."""
    external = scores.external
    assert external
    if external.doubt:
        raise external.doubt
    model, cohort = external.model, external.cohort
    made = (
        f"{quote(model.name, longest=120)} ({model.id}) was made on {model.created:%d %B %Y}, with "
        f"Bedside {model.bedside}. {trained_on(model)}"
    )
    flow = (
        f"Of the {count(cohort.rows_read, 'row')} read, {scores.scored:,} were scored. The "
        f"{len(cohort.y):,} of those with a known outcome were analysed."
    )
    return Document(
        title=f"External validation of {model.name}",
        subtitle=f"Bedside report on {file_name}, {date.today():%d %B %Y}",
        simulated=external.is_simulated,
        headline=headline(external),
        parts=[
            Part("The model", [Text(made)]),
            Part("Data", [Text(flow), Bullets(scores.travelling_notes)]),
            Part("Methods", [Text(quality_methods(external.held_out))]),
            *(Part(section.title, section.at_defaults()) for section in reported(tabs(external))),
            Part("Limits", [Bullets(_LIMITS)]),
        ],
    )


def _beside_development(external: External) -> list[Block]:
    model, held_out = external.model, external.held_out

    def column(
        patients: int, counts: Sequence[int], scores: Mapping[str, Estimate]
    ) -> list[object]:
        shares = [Estimate(rows / sum(counts), None, None).cell(".1%") for rows in counts]
        return [patients, *shares, scores["auc"].cell(".3f"), scores["log_loss"].cell(".3f")]

    classes = (class_name(external.cohort, k) for k in range(len(model.classes)))
    frame = pd.DataFrame(
        {
            "Figure": ["Patients", *(f"Share with {name}" for name in classes), "AUC", "Log-loss"],
            "Here": column(held_out.patients(), held_out.counts.tolist(), held_out.scores()[MODEL]),
            "In development": column(model.patients, model.class_counts, model.held_out[MODEL]),
        }
    )
    caption = "The figures from development are the held-out ones that were saved with the model."
    return [Listing("The patients and the model's quality", frame, caption)]


def recalibration_blocks(external: External, after: HeldOut) -> list[Block]:
    event = class_choice(external.cohort).default
    name, gain = class_name(external.cohort, event), after.difference(MODEL, BEFORE)
    if gain.is_below_zero:
        verdict = Text("Recalibration clearly improves the probabilities here.", "good")
    elif gain.is_above_zero:
        verdict = Text("Recalibration makes the probabilities worse. Keep the model.", "caution")
    else:
        verdict = Text("Recalibration makes no clear difference here.")

    def calibration(when: str, held_out: HeldOut) -> Chart:
        validation = Validation.of(held_out, event)
        slope, intercept = validation.calibration
        caption = f"Slope {slope:.2f}, and intercept {intercept:.2f}."
        return Chart(f"Calibration for {name}, {when}", calibration_figure(validation), caption)

    return [
        verdict,
        Row([calibration("as it was", external.held_out), calibration("recalibrated", after)]),
        Listing(
            "Quality before and after",
            scores_table(after),
            f"Measured among this file's patients by {splitting(after)}.",
        ),
        Listing("The recalibrated model less each of the others", differences_table(after)),
    ]
