"""``bedside fit`` and ``bedside predict``."""

import sys
from argparse import Namespace
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

from core.analysis.model_settings import ModelSettings
from core.analysis.validation_paper import validation_paper
from core.cli.files import check_writable, model_name, write
from core.cli.inputs import attachments, matches, read_bytes, study_settings
from core.cli.joins import joined_paths, table_and_options
from core.cli.output import print_json, tell
from core.data import read_table
from core.execution.runner import Runner
from core.execution.workers import Workers
from core.messages.errors import InputError
from core.messages.wording import count, quote
from core.outcomes import external_sections, kind_of
from core.scoring.cases import read_cases
from core.scoring.score import score
from core.studies import STUDIES
from core.studies.opening import load_model
from core.studies.report import report_of
from core.studies.run import open_offer, run_study
from core.studies.specification import Specification
from core.views.blocks import Block, KeyFigures, Listing, Text, flat
from core.views.downloads import as_csv
from core.views.quality import scores_table
from core.views.report import files
from core.views.report.document import Document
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
            _write_report(arguments.report, report_of(run), runner)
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
        print(_as_text([*headline, *run.sections.comparison()]))


def predict(arguments: Namespace) -> None:
    check_writable(
        [arguments.report, arguments.recalibrate],
        arguments.file,
        arguments.model,
        *joined_paths(arguments),
    )
    model = load_model(read_bytes(arguments.model))
    data, options = table_and_options(arguments)
    cases = read_cases(model, data, options, attachments(arguments), matches(arguments))
    scores = score(model, cases, above=arguments.above)
    if not arguments.json:
        sys.stdout.write(as_csv(scores.frame))
    tell(scores.notes)
    external = scores.external and replace(scores.external, are_new=arguments.new_patients)
    needs_verdict = arguments.report or arguments.recalibrate or arguments.json
    if obstacle := scores.unmatched or (external and external.doubt):
        if needs_verdict:
            raise obstacle
        tell([f"{obstacle} {obstacle.flag}"])
        return
    if external is None:
        if needs_verdict:
            raise InputError(
                "--report, --recalibrate and --json take a file with the model's outcome, and no "
                "bone model."
            )
        return
    quality = Listing("External validation", scores_table(external.held_out))
    content = external_sections(external)
    print(_as_text([*content.headline(), quality]), file=sys.stderr)
    if arguments.json:
        print_json({"validation": content.summary(), "simulated": external.is_simulated})
    if arguments.report:
        _write_report(
            arguments.report, validation_paper(content, scores, arguments.file.name), Runner()
        )
    if arguments.recalibrate:
        new, blocks = content.recalibrate(Runner())
        print(_as_text(blocks), file=sys.stderr)
        write(arguments.recalibrate, new.to_bytes())


@contextmanager
def _runner(pool: Workers | None) -> Iterator[Runner]:
    report = partial(_report_stage, set())
    if pool is None:
        yield Runner(report=report)
        return
    with pool.lease() as (executor, number):
        tell([f"Work runs {pool.place}."])
        yield Runner(report=report, executor=executor, workers=number)


def _write_report(path: Path, document: Document, runner: Runner) -> None:
    render = files.word if path.suffix.lower() == ".docx" else files.html
    write(path, render(document, runner))


def _report_stage(told: set[str], _share: float, doing: str) -> None:
    if doing not in told:
        told.add(doing)
        tell([f"{doing}…"])


def _as_text(blocks: Iterable[Block]) -> str:
    paragraphs = []
    for block in flat(blocks):
        if isinstance(block, Text | KeyFigures):
            paragraphs.append(block.text)
        elif isinstance(block, Listing):
            paragraphs.append(f"{block.title}\n{block.frame.to_string(index=False)}")
    return "\n\n".join(paragraphs)
