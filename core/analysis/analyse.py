"""The order of a run: the chosen model is tested and shown first, and its rivals after it."""

from collections.abc import Callable, Hashable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import TypeVar

from core.analysis.analysis import Analysis
from core.analysis.first_results import narrowed, sample_rows
from core.analysis.holding_out import identifying_columns, splits_for
from core.analysis.model_settings import ModelSettings
from core.analysis.short_forms import always_kept
from core.data import Cohort, Role, Table
from core.data.orders import is_order_chosen
from core.data.parts import describe_parts
from core.evaluation.evaluate import Entry, cohort_key, evaluate, fit_identity
from core.evaluation.held_out import AS_ON_FORM, BASE_RATE, LINEAR, MODEL, rival_key
from core.evaluation.splits import Splits
from core.execution.memo import Memo
from core.execution.runner import Runner
from core.learners.base import Learner
from core.messages.errors import InputError

A = TypeVar("A", bound=Analysis)


def analyse(
    kind: type[A],
    study: str,
    cohort: Cohort,
    settings: ModelSettings,
    chosen: Entry,
    rivals: Mapping[str, Entry],
    runner: Runner,
    *,
    span: tuple[float, float],
    table: Table,
    never_suggest: tuple[str, ...] = (),
    never_kept: tuple[str, ...] = (),  # by a short form or a points score, besides those
) -> A:
    start, early, halfway, end = (span[0] + (span[1] - span[0]) * at for at in (0, 0.2, 0.5, 1))
    facts = {
        "conversions": cohort.conversions,
        "groups_are_patients": cohort.grouped_by == "patient",
        "ordered": tuple(name for name in cohort.X if is_order_chosen(cohort.sources.get(name))),
        "inapplicable": cohort.inapplicable,
        "ceiling": 100 if cohort.outcome.stated_unit == "%" else None,
        "is_reported": False,
        "never_kept": never_suggest + never_kept,
    }
    kept = always_kept(settings.always_keep, cohort)
    chosen = replace(
        chosen, learner=chosen.learner.given(**facts, always_kept=kept, splines=tuple(cohort.bends))
    )
    chosen.learner.check_always_kept()
    rivals = {
        rival_key(key): replace(e, learner=e.learner.given(**facts)) for key, e in rivals.items()
    }
    first = {MODEL: chosen}
    if never_suggest:
        label = f"{chosen.label}, without the unsafe signs"
        first[AS_ON_FORM] = Entry(label, chosen.learner, unassessed=never_suggest)
    yardsticks = kind.yardsticks_for(cohort)
    taken = [*first, *rivals, *yardsticks]
    scores = kind.comparators(cohort, table, settings, taken)
    first |= scores
    within = {
        key: replace(rival, learner=chosen.learner, part=rival.learner.title)
        for key, rival in rivals.items()
        if type(rival.learner) is chosen.learner.contains and not chosen.learner.keep
    }
    alone = first | within | {BASE_RATE: yardsticks[BASE_RATE]}
    splits = splits_for(table, cohort, settings)

    final = cohort_key(cohort), fit_identity(chosen.learner), settings.seed
    final_fit: dict[Hashable, Callable[[], Learner]] = {
        final: partial(
            chosen.learner.given(is_reported=True).fit, cohort.X, cohort.response, cohort.groups
        )
    }
    result = partial(
        kind,
        study=study,
        cohort=cohort,
        settings=settings,
        chosen=chosen,
        scores=scores,
        splits=splits,
        identifiers=identifying_columns(table, cohort, settings),
        never_suggest=never_suggest,
        parts=describe_parts(table, cohort, settings.chosen(table, Role.PATIENT)),
    )

    def tested(entries: Mapping[str, Entry], on: Splits, until: float) -> A:
        nonlocal start
        held_out = evaluate(entries, cohort, on, runner, (start, until), final_fit)
        [learner] = runner.run_once(final_fit, "Fitting the final model", (until, until))
        start = until
        return result(learner=learner, held_out=held_out)

    memo = Memo()
    # Each stage waits for its last task, so there are stages only for someone who watches.
    if runner.is_watched:
        if (rows := sample_rows(cohort, splits)) is not None:
            sample, folds, entries = narrowed(cohort, splits, alone, rows)
            with suppress(InputError):  # all the rows may yet suffice
                held_out = evaluate(entries, sample, folds, runner, (start, start))
                look = result(learner=chosen.learner, held_out=held_out, sampled_from=len(cohort.y))
                _preview(replace(look, cohort=sample, splits=folds), runner)
        if len(splits.folds) > 1:
            _preview(tested(alone, splits.first_repeat, early), runner)
        analysis = tested(alone, splits, halfway)
        _preview(analysis, runner)
        memo = analysis.held_out.memo
    entries = {**first, **rivals, **within, **yardsticks}
    if entries[LINEAR].label == chosen.label:
        entries[LINEAR] = replace(entries[LINEAR], label="The linear yardstick, which is the same")
    analysis = tested(entries, splits, end)
    return replace(analysis, rivals=rivals, held_out=replace(analysis.held_out, memo=memo))


def _preview(analysis: Analysis, runner: Runner) -> None:
    analysis.work_out_headline()
    runner.preview(analysis)
