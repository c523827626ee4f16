"""``bedside fit``."""

from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from core.analysis.model_settings import ModelSettings
from core.cli.files import check_writable, model_name, write
from core.cli.inputs import study_settings
from core.cli.joins import joined_paths, table_and_options
from core.cli.output import print_json, tell
from core.cli.showing import as_text, write_report
from core.data import read_table
from core.execution.runner import Runner
from core.execution.workers import Workers
from core.messages.errors import InputError
from core.messages.wording import count, quote
from core.outcomes import kind_of
from core.studies import STUDIES
from core.studies.report import report_of
from core.studies.run import open_offer, run_study
from core.studies.specification import Specification
from core.views.blocks import KeyFigures, Text, flat
from core.views.downloads import as_csv
from core.views.report import files
from core.views.tables import marked


def fit(arguments: Namespace, pool: Workers | None) -> None:
    """With no pool, the work runs in this process."""
    study = STUDIES[arguments.study]
    if arguments.held_out and not issubclass(study.method.Settings, ModelSettings):
        raise InputError("This study takes no --held-out.")
    check_writable(
        [arguments.save, arguments.report, arguments.figures, arguments.held_out],
        arguments.file,
        *joined_paths(arguments),
    )
    data, reading = table_and_options(arguments)
    table = read_table(data, reading)
    settings = study_settings(study.method.Settings, arguments, table)
    cohort = study.method.prepare(table, settings)
    if arguments.save and (obstacle := kind_of(cohort.outcome).why_not_saveable(cohort)):
        if not kind_of(cohort.outcome).can_merge(cohort):
            raise InputError(obstacle)
        if "merge_rare" in settings.model_fields_set:
            raise InputError(obstacle, "Give --set merge_rare=true, or do without --save.")
        tell([obstacle])
        settings = settings.model_copy(update={"merge_rare": True})
        cohort = study.method.prepare(table, settings)
    tell([*table.notes, *cohort.notes])
    tell(
        f"The rule {quote(step.requirement)} sets aside {count(step.rows, 'row')}."
        for step in cohort.exclusions[: len(settings.where)]
    )
    if offer := open_offer(table, cohort, settings):
        tell([f"{offer.text} {offer.flag}"])
    specification = Specification(study=study.key, reading=reading, settings=settings)

    with _runner(pool) as runner:
        run = run_study(specification, arguments.file.name, table, runner, cohort, data)
        tell(run.result.cohort.notes[len(cohort.notes) :])
        if cohort.is_event_a_guess:
            event = quote(str(cohort.outcome.event))
            tell([f"The event is taken to be {event}: a guess. Name it with --event."])
        if arguments.save:
            name = model_name(arguments.save)
            write(arguments.save, run.result.to_model(name or study.title).to_bytes())
        if arguments.report:
            write_report(arguments.report, report_of(run), runner)
        if arguments.figures:
            write(arguments.figures, files.figures(report_of(run), runner))
    if arguments.held_out:
        frame = marked(run.result.held_out_frame(), simulated=run.simulated)
        write(arguments.held_out, as_csv(frame).encode())
    headline = run.sections.opening()
    if run.simulated:
        headline.insert(0, Text("Simulated data: these results say nothing about real cases."))
    if arguments.json:
        tell(block.text for block in flat(headline) if isinstance(block, Text | KeyFigures))
        print_json(run.result.summary() | {"simulated": run.simulated})
    else:
        print(as_text([*headline, *run.sections.comparison()]))


@contextmanager
def _runner(pool: Workers | None) -> Iterator[Runner]:
    report = partial(_report_stage, set())
    if pool is None:
        yield Runner(report=report)
        return
    with pool.lease() as (executor, number):
        tell([f"Work runs {pool.place}."])
        yield Runner(report=report, executor=executor, workers=number)


def _report_stage(told: set[str], _share: float, doing: str) -> None:
    if doing not in told:
        told.add(doing)
        tell([f"{doing}…"])
