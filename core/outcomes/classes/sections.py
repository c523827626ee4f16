"""What every study of a class outcome says, on its page and in its report."""

from collections.abc import Sequence
from typing import Any

from core.evaluation.held_out import MODEL
from core.messages.wording import listing
from core.outcomes.classes.analysis import Analysis
from core.outcomes.classes.models.learned import learned_sections
from core.outcomes.classes.models.short_form import short_form_methods, short_form_sections
from core.outcomes.classes.results.headline import headline_blocks
from core.outcomes.classes.results.instability import instability_section
from core.outcomes.classes.results.quality import quality_blocks, quality_methods
from core.outcomes.classes.results.subgroups import level_blocks
from core.outcomes.classes.results.validation_sections import (
    curves_section,
    sample_size_section,
    subgroups_section,
    threshold_tab,
)
from core.views.blocks import Block, Group, Section, Tab, Text

AnyAnalysis = Analysis[Any, Any]
HOLDS = (
    "A saved model holds what was learned, each variable's range and the held-out results, and "
    "no patient's row."
)


def headline(analysis: AnyAnalysis) -> list[Block]:
    return [*headline_blocks(analysis.held_out, analysis.cohort)]


def first_blocks(analysis: AnyAnalysis) -> list[Block]:
    """What a page shows of the chosen model while the rest of the run goes on."""
    repeats = len(analysis.splits.folds)
    if len(analysis.held_out.folds) == repeats:
        return headline(analysis)
    so_far = f"So far, from the first of {repeats} repeats of the folds. The figures may move."
    return [*headline(analysis), Text(so_far, "aside")]


def comparison_blocks(analysis: AnyAnalysis, notes: Sequence[Text] = ()) -> list[Block]:
    """The models side by side, after any levels that were held out in turn."""
    held_out = analysis.held_out
    levels = level_blocks(held_out, analysis.cohort) if held_out.scheme.levels else []
    return [*levels, *quality_blocks(held_out, [*notes, *_unsafe_signs(analysis)])]


def _unsafe_signs(analysis: AnyAnalysis) -> list[Text]:
    if not analysis.never_suggest:
        return []
    signs = listing(map(analysis.cohort.label, analysis.never_suggest), most=10)
    note = (
        f"The form says not to test for the unsafe signs ({signs}). The check for publishing and "
        "the form's own figures treat them as not assessed."
    )
    return [Text(note, "aside")]


def tabs(analysis: AnyAnalysis, *, with_comparison: bool = True) -> list[Tab]:
    """Quality and Threshold. A study whose picture is the comparison leaves that out."""
    held_out, cohort = analysis.held_out, analysis.cohort
    sections = [
        curves_section(held_out, cohort),
        subgroups_section(held_out, cohort),
        sample_size_section(held_out, cohort),
        instability_section(analysis.classifier, cohort, held_out.worked_out),
    ]
    if with_comparison:
        comparison = Section("The models compared", lambda: comparison_blocks(analysis))
        sections.insert(0 if held_out.scheme.levels else 1, comparison)
    return [Group("Quality", sections), threshold_tab(held_out, cohort, analysis.rehearse)]


def model_sections(analysis: AnyAnalysis) -> list[Section]:
    """What the fitted learner has to show of itself, and how few predictors it could do with."""
    learner, cohort, memory = analysis.classifier, analysis.cohort, analysis.held_out.worked_out
    return [
        *learned_sections(learner, cohort),
        *short_form_sections(analysis.study, learner, cohort, analysis.splits, memory),
    ]


def model_tab(analysis: AnyAnalysis) -> list[Tab]:
    sections = model_sections(analysis)
    return [Group("The model", sections)] if sections else []


def prediction_source(analysis: AnyAnalysis) -> str:
    return (
        f"These probabilities come from the model “{analysis.held_out.labels[MODEL]}”, fitted to "
        "all rows."
    )


def methods(analysis: AnyAnalysis) -> list[str]:
    kind = type(analysis.classifier)
    rivals = (
        entry.learner for entry in analysis.rivals.values() if type(entry.learner) is not kind
    )
    paragraphs = [
        f"The model that gives probabilities is: {analysis.held_out.labels[MODEL]}.",
        *analysis.classifier.methods(),
        *short_form_methods(analysis.classifier, analysis.cohort),
        *(paragraph for learner in rivals for paragraph in learner.methods()),
        quality_methods(analysis.held_out),
    ]
    return list(dict.fromkeys(paragraphs))
