"""What a researcher's own study says, on its page and in its report."""

from functools import partial

from core.evaluation.held_out import MODEL
from core.outcomes.classes import sections as shared
from core.outcomes.classes.measures.influence import Influence, influence
from core.outcomes.classes.results.quality import in_a_sentence
from core.outcomes.classes.results.validation_sections import class_choice
from core.outcomes.classes.results.variables import importance_listing, influence_row
from core.outcomes.classes.sections import headline as headline
from core.outcomes.classes.sections import methods as methods
from core.outcomes.classes.sections import prediction_source as prediction_source
from core.studies.own.study import READABLE, Result
from core.views.blocks import Block, Choice, Later, Section, Tab, Text

PICTURE = "Models"
LIMITS = (
    "The model shows what goes with the outcome in this table, not what causes it.",
    "It only chooses among the table's classes, for patients like the table's.",
)


def picture(result: Result) -> list[Block]:
    return shared.comparison_blocks(result, _given_up(result))


def sections(result: Result) -> list[Tab]:
    cohort = result.cohort
    variable = Choice(
        "Show the effect of",
        ["", *cohort.X],
        "",
        lambda name: cohort.label(name) if name else "the one that matters most",
    )
    return [
        *shared.tabs(result, with_comparison=False),
        Section("Variables", partial(_variables, result), [class_choice(cohort), variable]),
        *shared.model_tab(result),
    ]


def _given_up(result: Result) -> list[Text]:
    """What the best readable model loses against a chosen one that cannot be read."""
    held_out = result.held_out
    readable = [key for key in READABLE if key in held_out.labels]
    if result.settings.model in (*READABLE, "points") or not readable:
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


def _variables(result: Result, event: int, name: str) -> list[Block]:
    held_out, cohort = result.held_out, result.cohort

    def blocks(found: Influence) -> list[Block]:
        return [influence_row(found, cohort, event, name), importance_listing(found, cohort)]

    work = partial(influence, held_out, result.classifier.model_, cohort.X)
    return [Later(held_out.worked_out, Influence, work, blocks)]
