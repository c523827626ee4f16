"""What every study of a class outcome says, on its page and in its report."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import ClassVar

from typing_extensions import TypeVar

from core.analysis.importance import importance_chart, importance_listing, variable_choice
from core.analysis.sections import AnalysisSections, Sections
from core.evaluation.held_out import MODEL
from core.messages.wording import listing
from core.outcomes.classes.analysis import Classification
from core.outcomes.classes.measures.influence import Influence, influence
from core.outcomes.classes.naming import class_choice
from core.outcomes.classes.results.account import class_account
from core.outcomes.classes.results.instability import instability_section
from core.outcomes.classes.results.quality import quality_blocks, quality_methods
from core.outcomes.classes.results.sample_size import sample_size_section
from core.outcomes.classes.results.subgroups import level_blocks
from core.outcomes.classes.results.validation_sections import (
    curves_section,
    subgroups_section,
    threshold_tab,
)
from core.outcomes.classes.results.variables import influence_row
from core.views.blocks import Block, Group, Later, Section, Tab, Text
from core.views.report.account import Account
from core.views.report.document import Passage

R = TypeVar("R", bound=Classification, default=Classification, covariant=True)


class ClassSections(AnalysisSections[R]):
    """As they stand, these are those of a researcher's own study."""

    readable: ClassVar[tuple[str, ...]] = ("logistic", "additive")
    limits: ClassVar[tuple[str, ...]] = (
        *Sections.limits,
        "It only chooses among the table's classes, for patients like the table's.",
    )

    def picture(self) -> list[Block]:
        return self.comparison(self.given_up())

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
        return [
            *self.quality_tabs(with_comparison=False),
            Section(
                "Variables",
                partial(_variables, self.result),
                [class_choice(cohort), variable_choice(cohort)],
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

    def methods(self) -> list[str]:
        held_out = self.result.held_out
        return [
            f"The model that gives probabilities is: {held_out.labels[MODEL]}.",
            *self.learning_methods(),
            quality_methods(held_out),
        ]

    def account(self) -> Account:
        held_out, cohort = self.result.held_out, self.result.cohort
        analysis = [
            self.development(),
            Passage("Evaluation", [quality_methods(held_out)]),
        ]
        return class_account(held_out, cohort, analysis, [self.model_passage()])

    def what_mattered(self) -> list[Block]:
        result = self.result

        def blocks(found: Influence) -> list[Block]:
            clear = [name for name, own in found.importance.items() if own.is_above_zero]
            names = listing(map(result.cohort.label, clear))
            text = Text(
                f"Held-out predictions clearly depended on {names}, as shuffling each showed."
                if clear
                else "No single predictor was shown to matter when each was shuffled."
            )
            return [text, importance_chart(found.importance, result.cohort)]

        return [_when_influence_is_known(result, blocks)]


def _unsafe_signs(analysis: Classification) -> list[Text]:
    if not analysis.never_suggest:
        return []
    signs = listing(map(analysis.cohort.label, analysis.never_suggest), most=10)
    note = (
        f"The form says not to test for the unsafe signs ({signs}). The check for publishing and "
        "the form's own figures treat them as not assessed."
    )
    return [Text(note, "aside")]


def _variables(result: Classification, event: int, name: str) -> list[Block]:
    cohort = result.cohort

    def blocks(found: Influence) -> list[Block]:
        return [
            influence_row(found, cohort, event, name),
            importance_listing(found.importance, cohort),
        ]

    return [_when_influence_is_known(result, blocks)]


def _when_influence_is_known(
    result: Classification, then: Callable[[Influence], list[Block]]
) -> Block:
    work = partial(influence, result.held_out, result.learner.model_, result.cohort.X)
    return Later(result.held_out.memo, Influence, work, then)
