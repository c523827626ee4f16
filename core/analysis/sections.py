"""What a result says, on its page, in its report and in the command."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar, Generic

from typing_extensions import TypeVar

from core.analysis.analysis import Analysis
from core.analysis.findings import Findings
from core.analysis.for_reviewers import (
    reviewers_findings,
    reviewers_methods,
    reviewers_sections,
    with_unadjusted,
)
from core.analysis.models.picking import picked_from
from core.analysis.models.short_form import short_form_methods, short_form_sections
from core.evaluation.held_out import MODEL, rival_key
from core.messages.wording import count, listing, quote
from core.views.blocks import Block, Choice, Group, Hint, Listing, Section, Tab, Text, flat
from core.views.quality import (
    in_a_sentence,
    models_compared,
    splitting,
    verdict_block,
    with_shortfall,
)
from core.views.report.account import Account, titled
from core.views.report.document import Exhibit, Passage
from core.views.report.prose import clear_effects, equal_rows, many_blanks

R = TypeVar("R", bound=Findings, default=Findings, covariant=True)
A = TypeVar("A", bound=Analysis, default=Analysis, covariant=True)


@dataclass(frozen=True)
class Sections(Generic[R]):
    """This much can be said of any result. Kinds of outcome, and then studies, say more."""

    result: R

    picture_title: ClassVar[str] = "Models"  # of the first tab
    limits: ClassVar[tuple[str, ...]] = (
        "The model shows what goes with the outcome in this table, not what causes it.",
    )
    model_holds: ClassVar[str] = (  # what a researcher should know before passing one on
        "A saved model holds what was learned, each variable's range and the held-out results, and "
        "no patient's row."
    )
    has_checklist: ClassVar[bool] = True  # TRIPOD+AI, which is for patients
    also_to_supply: ClassVar[Mapping[str, str]] = {}  # by the author, for these of its items

    def headline(self) -> list[Block]:
        """Its first text is the verdict."""
        return [verdict_block(self.result.held_out)]

    def opening(self) -> list[Block]:
        """The headline of a finished run, whose verdict also tells of too small a sample."""
        blocks = self.headline()
        at, verdict = next((at, own) for at, own in enumerate(blocks) if isinstance(own, Text))
        blocks[at] = with_shortfall(verdict, self.size_verdict())
        return blocks

    def picture(self) -> list[Block]:
        return self.comparison()

    def picture_choices(self) -> list[Choice]:
        """What a page lets the user vary, and hands to ``picture``."""
        return []

    def comparison(self) -> list[Block]:
        return models_compared(self.result.held_out)

    def tabs(self) -> list[Tab]:
        return []

    def methods(self) -> list[str]:
        return [f"Quality was measured by {splitting(self.result.held_out)}."]

    def account(self) -> Account:
        """For the paper. What it leaves of the picture and the tabs goes into the supplement."""
        cohort, verdict = self.result.cohort, flat(self.headline())[0]
        assert isinstance(verdict, Text)
        outcome = quote(cohort.label(cohort.y.name), longest=120)
        return Account(
            aim=outcome,
            outcome=f"The outcome was {outcome}.",
            analysis=[Passage("Statistical analysis", self.methods())],
            observed="",
            key_results="",
            findings=[Passage("Performance", [verdict.text], self.picture())],
        )

    def design(self) -> str:
        """The model and its test, for the abstract."""
        held_out = self.result.held_out
        model = in_a_sentence(held_out.labels[MODEL])
        return f"The model ({model}) was tested by {splitting(held_out)}."

    def sample_size(self) -> Section | None:
        """Its first text says whether the sample is large enough, as a caution if it is not."""
        return None

    def size_verdict(self) -> Text | None:
        section = self.sample_size()
        blocks = section.default_blocks() if section else []
        return next((block for block in blocks if isinstance(block, Text)), None)

    def shortfall(self) -> str:
        """That the sample is too small, if it is."""
        verdict = self.size_verdict()
        return verdict.text if verdict and verdict.tone == "caution" else ""

    def own_limits(self) -> list[str]:
        """Of this run, whatever its kind of outcome: the headline's cautions, and many blanks."""
        _, *rest = (own for own in self.headline() if isinstance(own, Text))
        return [
            *(own.text for own in rest if own.tone == "caution"),
            *equal_rows(self.result.cohort),
            *many_blanks(self.result.cohort),
        ]

    def prediction_source(self) -> str:
        """What to know of the model behind a form."""
        return ""


class AnalysisSections(Sections[A]):
    """What can be said of any result that has a fitted learner."""

    readable: ClassVar[tuple[str, ...]] = ()  # the models that can be read in full
    what_comes: ClassVar[str] = "These probabilities come"  # from the model, on its form

    def prediction_source(self) -> str:
        label = self.result.held_out.labels[MODEL]
        return f"{self.what_comes} from the model “{label}”, fitted to all rows."

    def headline(self) -> list[Block]:
        return [*self.result.headline()]

    def model_sections(self) -> list[Section]:
        """What the fitted learner has to show of itself, and how few predictors would do."""
        result = self.result
        learner, cohort, memo = result.learner, result.cohort, result.held_out.memo
        return [
            *result.model_views.sections(learner, cohort),
            *reviewers_sections(result),
            *short_form_sections(
                result.study, learner, cohort, memo, result.picks, result.size_curve
            ),
        ]

    def model_tab(self) -> list[Tab]:
        sections = self.model_sections()
        return [Group("The model", sections)] if sections else []

    def what_mattered(self) -> list[Block]:
        """The paper's exhibit for a model that cannot be read."""
        return []

    def model_passage(self) -> Passage:
        """The model itself, by its first view's tables or else its figures."""
        result = self.result
        fitted = (
            f"The final model ({in_a_sentence(result.held_out.labels[MODEL])}) was fitted to all "
            f"rows, and used {count(len(result.learner.kept_), 'predictor')}."
        )
        further = reviewers_findings(result)
        views = result.model_views.sections(result.learner, result.cohort)
        if not views or result.settings.model not in (*self.readable, "points"):
            unread = "It has no equation, so the importance of each predictor is shown."
            return Passage("The model", [f"{fitted} {unread}"], [*self.what_mattered(), *further])
        blocks = views[0].at_defaults()
        exhibits = [leaf for leaf in flat(blocks) if isinstance(leaf, Exhibit)]
        tables = [leaf for leaf in exhibits if isinstance(leaf, Listing)]
        shown = [one for one in tables if one.title.startswith(views[0].title)] or tables[:1]
        effects = clear_effects(shown[0]) if len(shown) == 1 else ""
        titles = (leaf.title for leaf in shown or exhibits)
        model = with_unadjusted(result, titled(blocks, *titles))
        return Passage("The model", [fitted, effects], [*model, *further])

    def development(self) -> Passage:
        """How the chosen model was learned, and then those that it was compared with."""
        result = self.result
        own = [*result.learner.methods(), *short_form_methods(result.learner, result.cohort)]
        chosen = f"The model was {in_a_sentence(result.held_out.labels[MODEL])}."
        rivals = [in_a_sentence(entry.label) for entry in result.rivals.values()]
        others = [paragraph for paragraph in self.learning_methods() if paragraph not in own]
        if rivals:
            others.insert(0, f"These were fitted for comparison: {listing(rivals, most=20)}.")
        return Passage("Model development", [" ".join([chosen, *own]), " ".join(others)])

    def own_limits(self) -> list[str]:
        offered = picked_from(self.result.learner, self.result.cohort)
        picked = (
            f"The predictors were picked from {offered} in these same patients, so their effects "
            "look stronger than they are, and another sample may pick others. The held-out "
            "figures allow for the picking."
        )
        return [*super().own_limits(), *([picked] if offered else [])]

    def learning_methods(self) -> list[str]:
        result = self.result
        kind = type(result.learner)
        rivals = (
            entry.learner for entry in result.rivals.values() if type(entry.learner) is not kind
        )
        paragraphs = [
            *result.learner.methods(),
            *short_form_methods(result.learner, result.cohort),
            *reviewers_methods(result),
            *(paragraph for learner in rivals for paragraph in learner.methods()),
        ]
        return list(dict.fromkeys(paragraphs))

    def given_up(self) -> list[Text]:
        """What the best readable model loses against a chosen one that cannot be read."""
        result, models = self.result, self.readable
        held_out, outcome = result.held_out, result.held_out.outcome
        readable = [key for key in map(rival_key, models) if key in held_out.labels]
        if result.settings.model in (*models, "points") or not readable:
            return []
        best = min(readable, key=lambda key: held_out.score(key, outcome.loss).value or 0)
        if held_out.beats(MODEL, best):
            standing = "does clearly worse than the chosen one"
        elif held_out.beats(best, MODEL):
            standing = "does clearly better than the chosen one"
        else:
            standing = "cannot be told apart from the chosen one"
        lead, first = next((key, own) for key, own in outcome.measures.items() if own.meaning)
        loss, gap = outcome.measures[outcome.loss], held_out.difference(best, MODEL)
        sentence = (
            f"The best model that can be read in full ({in_a_sentence(held_out.labels[best])}) "
            f"{standing}. Its {first.title} differs by "
            f"{held_out.difference(best, MODEL, lead):{first.difference_spec}}, and its "
            f"{in_a_sentence(loss.title)} by {gap:{loss.difference_spec}}."
        )
        return [Text(sentence), Hint("It can be chosen under Settings.", "aside")]
