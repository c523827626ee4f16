"""What every study of a class outcome says, on its page and in its report."""

from collections.abc import Sequence
from functools import partial
from typing import ClassVar

from typing_extensions import TypeVar

from core.analysis.sections import Sections
from core.evaluation.held_out import MODEL
from core.messages.wording import listing
from core.outcomes.classes.analysis import Classification
from core.outcomes.classes.measures.influence import Influence, influence
from core.outcomes.classes.models.learned import learned_sections
from core.outcomes.classes.models.short_form import short_form_methods, short_form_sections
from core.outcomes.classes.naming import class_choice
from core.outcomes.classes.results.instability import instability_section
from core.outcomes.classes.results.quality import quality_blocks, quality_methods
from core.outcomes.classes.results.sample_size import sample_size_section
from core.outcomes.classes.results.subgroups import level_blocks
from core.outcomes.classes.results.validation_sections import (
    curves_section,
    subgroups_section,
    threshold_tab,
)
from core.outcomes.classes.results.variables import importance_listing, influence_row
from core.views.blocks import Block, Choice, Group, Later, Section, Tab, Text
from core.views.quality import in_a_sentence

R = TypeVar("R", bound=Classification, default=Classification, covariant=True)
READABLE = ("logistic", "additive")  # the models that can be read in full


class ClassSections(Sections[R]):
    """As they stand, these are those of a researcher's own study."""

    readable: ClassVar[tuple[str, ...]] = READABLE
    limits: ClassVar[tuple[str, ...]] = (
        *Sections.limits,
        "It only chooses among the table's classes, for patients like the table's.",
    )

    def headline(self) -> list[Block]:
        return [*self.result.headline()]

    def picture(self) -> list[Block]:
        return self.comparison(_given_up(self.result, self.readable))

    def comparison(self, notes: Sequence[Text] = ()) -> list[Block]:
        """The models side by side, after any levels that were held out in turn."""
        held_out = self.result.held_out
        levels = level_blocks(held_out, self.result.cohort) if held_out.scheme.levels else []
        return [*levels, *self.quality([*notes, *_unsafe_signs(self.result)])]

    def quality(self, notes: Sequence[Text]) -> list[Block]:
        return quality_blocks(self.result.held_out, notes)

    def sample_size(self) -> Section:
        return sample_size_section(self.result.held_out, self.result.cohort)

    def tabs(self) -> list[Tab]:
        cohort = self.result.cohort
        variable = Choice(
            "Show the effect of",
            ["", *cohort.X],
            "",
            lambda name: cohort.label(name) if name else "the one that matters most",
        )
        return [
            *self.quality_tabs(with_comparison=False),
            Section(
                "Variables", partial(_variables, self.result), [class_choice(cohort), variable]
            ),
            *self.model_tab(),
        ]

    def quality_tabs(self, *, with_comparison: bool = True) -> list[Tab]:
        """Quality and Threshold. A study whose picture is the comparison leaves that out."""
        held_out, cohort = self.result.held_out, self.result.cohort
        sections = [
            curves_section(held_out, cohort),
            subgroups_section(held_out, cohort),
            self.sample_size(),
            instability_section(self.result.learner, cohort, held_out.memo),
        ]
        if with_comparison:
            comparison = Section("The models compared", self.comparison)
            sections.insert(0 if held_out.scheme.levels else 1, comparison)
        return [Group("Quality", sections), threshold_tab(held_out, cohort, self.result.rehearse)]

    def model_sections(self) -> list[Section]:
        """What the fitted learner has to show of itself, and how few predictors would do."""
        result = self.result
        learner, cohort, memo = result.learner, result.cohort, result.held_out.memo
        return [
            *learned_sections(learner, cohort, result.model_views),
            *short_form_sections(
                result.study, learner, cohort, memo, result.picks, result.size_curve
            ),
        ]

    def model_tab(self) -> list[Tab]:
        sections = self.model_sections()
        return [Group("The model", sections)] if sections else []

    def methods(self) -> list[str]:
        held_out = self.result.held_out
        return [
            f"The model that gives probabilities is: {held_out.labels[MODEL]}.",
            *self.learning_methods(),
            quality_methods(held_out),
        ]

    def learning_methods(self) -> list[str]:
        result = self.result
        kind = type(result.learner)
        rivals = (
            entry.learner for entry in result.rivals.values() if type(entry.learner) is not kind
        )
        paragraphs = [
            *result.learner.methods(),
            *short_form_methods(result.learner, result.cohort),
            *(paragraph for learner in rivals for paragraph in learner.methods()),
        ]
        return list(dict.fromkeys(paragraphs))

    def prediction_source(self) -> str:
        return (
            f"These probabilities come from the model “{self.result.held_out.labels[MODEL]}”, "
            "fitted to all rows."
        )


def _unsafe_signs(analysis: Classification) -> list[Text]:
    if not analysis.never_suggest:
        return []
    signs = listing(map(analysis.cohort.label, analysis.never_suggest), most=10)
    note = (
        f"The form says not to test for the unsafe signs ({signs}). The check for publishing and "
        "the form's own figures treat them as not assessed."
    )
    return [Text(note, "aside")]


def _given_up(result: Classification, models: Sequence[str]) -> list[Text]:
    """What the best readable model loses against a chosen one that cannot be read."""
    held_out = result.held_out
    readable = [key for key in models if key in held_out.labels]
    if result.settings.model in (*models, "points") or not readable:
        return []
    best = min(readable, key=lambda key: held_out.score(key, "log_loss").value or 0)
    if held_out.beats(MODEL, best):
        standing = "does clearly worse than the chosen one"
    elif held_out.beats(best, MODEL):
        standing = "does clearly better than the chosen one"
    else:
        standing = "cannot be told apart from the chosen one"
    sentence = (
        f"The best model that can be read in full ({in_a_sentence(held_out.labels[best])}) "
        f"{standing}. Its AUC differs by {held_out.difference(best, MODEL, 'auc'):+.3f}, and its "
        f"log-loss by {held_out.difference(best, MODEL):+.3f}. It can be chosen under Settings."
    )
    return [Text(sentence)]


def _variables(result: Classification, event: int, name: str) -> list[Block]:
    held_out, cohort = result.held_out, result.cohort

    def blocks(found: Influence) -> list[Block]:
        return [influence_row(found, cohort, event, name), importance_listing(found, cohort)]

    work = partial(influence, held_out, result.learner.model_, cohort.X)
    return [Later(held_out.memo, Influence, work, blocks)]
