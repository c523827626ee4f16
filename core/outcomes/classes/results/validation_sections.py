"""The validation views that every classifier shows, on its own table or on another."""

from collections.abc import Callable, Hashable
from functools import partial
from itertools import chain
from typing import TypeVar

import pandas as pd

from core.analysis.subgroups import subgroup_choice
from core.data import Cohort
from core.evaluation.estimate import Estimate
from core.evaluation.held_out import BASE_RATE, HeldOut
from core.evaluation.splits import Way
from core.execution.runner import Runner
from core.messages.wording import rounded
from core.outcomes.classes.measures.by_class import has_both_sides
from core.outcomes.classes.measures.diagnostic import Rehearsal
from core.outcomes.classes.measures.validation import MEASURES, Validation
from core.outcomes.classes.naming import class_choice, class_name, words_for
from core.outcomes.classes.results import validation_figures as figures
from core.outcomes.classes.results.subgroups import subgroup_blocks
from core.outcomes.classes.results.threshold import at_threshold, for_sensitivity
from core.views.blocks import Block, Chart, Choice, Group, Later, Listing, Row, Section, Text
from core.views.quality import averaged_over, in_a_sentence

T = TypeVar("T")
_MOST_PREDICTIONS_AT_ONCE = 30_000  # with more, a page works the views out in a job


def curves_section(held_out: HeldOut, cohort: Cohort) -> Section:
    def build(event: int) -> list[Block]:
        return _with_curves(held_out, cohort, event, _roc_and_calibration)

    return Section("ROC and calibration", build, [class_choice(cohort)])


def subgroups_section(held_out: HeldOut, cohort: Cohort) -> Section:
    def build(event: int, name: str) -> list[Block]:
        work = partial(subgroup_blocks, Validation.of(held_out, event), cohort, name)
        return _when_ready(held_out, ("subgroups", event, name), lambda _: work(), list)

    return Section("Subgroups", build, [class_choice(cohort), subgroup_choice(cohort)])


def threshold_tab(
    held_out: HeldOut, cohort: Cohort, rehearse: Callable[[Runner], Rehearsal]
) -> Group:
    def at_probability(event: int, percent: float) -> list[Block]:
        return _with_curves(held_out, cohort, event, partial(at_threshold, threshold=percent / 100))

    def at_sensitivity(event: int, percent: int) -> list[Block]:
        def then(rehearsal: Rehearsal) -> list[Block]:
            blocks = partial(for_sensitivity, rehearsal=rehearsal, wanted=percent / 100)
            return _with_curves(held_out, cohort, event, blocks)

        if held_out.scheme.way is Way.EXTERNAL:  # nothing is refitted
            return _when_ready(held_out, Rehearsal, rehearse, then)
        return [Later(held_out.memo, Rehearsal, rehearse, then)]

    which, chance = class_choice(cohort), words_for(cohort.outcome).chance
    usual = round(100 * Validation.of(held_out, which.default).usual_threshold, 10)
    percents = sorted({usual, *map(float, range(1, 100))})
    scale = partial(Choice, describe=lambda percent: f"{rounded(percent)}%", is_scale=True)
    return Group(
        "Threshold",
        [
            Section(
                "At a threshold",
                at_probability,
                [which, scale(f"Flag at this {chance} or above", percents, usual)],
            ),
            Section(
                "For a wanted sensitivity",
                at_sensitivity,
                [which, scale("Wanted sensitivity", range(50, 101), 90)],
                is_in_report=False,
            ),
        ],
    )


def _when_ready(
    held_out: HeldOut,
    key: Hashable,
    work: Callable[[Runner], T],
    then: Callable[[T], list[Block]],
) -> list[Block]:
    """A small table's views are quick, and must not queue behind other people's runs."""
    later = Later(held_out.memo, key, work, then)
    return [later] if held_out.folds.size > _MOST_PREDICTIONS_AT_ONCE else later.blocks()


def _with_curves(
    held_out: HeldOut,
    cohort: Cohort,
    event: int,
    blocks: Callable[[list[Validation], str], list[Block]],
) -> list[Block]:
    name = class_name(cohort, event)
    if not has_both_sides(held_out, event):
        return [Text(f"This needs patients with {name} and patients without.", "caution")]

    def work(runner: Runner) -> list[Validation]:
        curves = figures.compared(held_out, event)
        every = list(chain(curves, *figures.compared_apart(held_out, event).values()))
        for at, curve in enumerate(every):
            runner.report(at / len(every), "Working out the curves")
            curve.work_out()
        return curves

    return _when_ready(held_out, ("curves", event), work, lambda curves: blocks(curves, name))


def _roc_and_calibration(curves: list[Validation], name: str) -> list[Block]:
    chosen, words = curves[0], words_for(curves[0].held_out.outcome)
    slope, intercept = chosen.calibration
    parts = averaged_over(chosen.held_out)
    averaged = f"Averaged over {parts}. " if parts else ""
    return [
        Row(
            [
                Chart(
                    f"ROC curve for {name}",
                    figures.roc_figure(curves),
                    f"{averaged}The band is the model's 95% interval.",
                ),
                Chart(
                    f"Calibration for {name}",
                    figures.calibration_figure(chosen),
                    f"Slope {slope:.2f}: ideally 1, and lower when the risks are too extreme. "
                    f"It is that of a {words.slope}. "
                    f"Intercept {intercept:.2f}: ideally 0, and lower when they are too high. "
                    f"Beneath is the spread of the risks: {words.the_class} upward, "
                    f"{words.the_rest} downward.",
                ),
            ]
        ),
        Listing(
            f"Scores for {name}",
            _scores_table([*curves, Validation.of(chosen.held_out, chosen.event, BASE_RATE)]),
            "A higher AUC, and a lower Brier score and log-loss, are better. Differences are on "
            f"the same patients. {words.weighting}".rstrip(),
        ),
        *(
            Row(
                [
                    Chart(f"ROC curve {whom}", figures.roc_figure(pair)),
                    Listing(f"Scores {whom}", _scores_table(pair)),
                ]
            )
            for whom, pair in figures.compared_apart(chosen.held_out, chosen.event).items()
        ),
    ]


def _scores_table(validations: list[Validation]) -> pd.DataFrame:
    def row(title: str, figure: Callable[[str], Estimate], spec: str) -> dict[str, object]:
        return {"Model": title} | {
            own.title: figure(key).cell(spec) for key, own in MEASURES.items()
        }

    chosen, *others = validations
    rows = [row(each.held_out.labels[each.model], each.score, ".3f") for each in validations]
    for other in others:
        title = f"The model minus {in_a_sentence(other.held_out.labels[other.model])}"
        rows.append(row(title, partial(chosen.difference, other), "+.3f"))
    return pd.DataFrame(rows)
