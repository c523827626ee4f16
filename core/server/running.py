"""The work of a desk's run: with its choices, or with an earlier run's."""

from collections.abc import Callable, Hashable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial

from pydantic import ValidationError

from core.execution.runner import Runner
from core.messages.errors import InputError
from core.messages.wording import quote
from core.server.desk import Desk, Upload
from core.server.keeping import settings_of, specification_of
from core.storage.studies import RunRecord
from core.studies.carrying import Earlier, read_like, with_files_of
from core.studies.run import Run, run_study
from core.studies.specification import Specification
from core.studies.withholding import filled_from

_FITS_IN_MEMORY = 300

Work = Callable[[Runner], tuple[Run, RunRecord]]


def next_run(desk: Desk) -> Work:
    assert desk.upload
    return partial(_run, specification_of(desk), desk.upload, desk.memory)


def earlier_run(desk: Desk, run_id: str) -> Work:
    """On the table that is loaded. If that has changed, this makes a new run."""
    return partial(_run_again, desk.records[run_id], desk.snapshot())


def varied_run(desk: Desk, changes: Mapping[str, object]) -> Work:
    """The run that is shown, with other settings. Choices that were its own change with it."""
    assert desk.run
    if desk.run.settings == settings_of(desk):
        desk.choices.update(changes)
        return next_run(desk)
    record = desk.records[desk.run.id]
    stored = record.specification
    varied = {"specification": stored | {"settings": stored["settings"] | dict(changes)}}
    return partial(_run_again, record.model_copy(update=varied), desk.snapshot())


def _run_again(record: RunRecord, desk: Desk, runner: Runner) -> tuple[Run, RunRecord]:
    assert desk.upload
    file, memory = desk.upload, desk.memory
    try:
        stored = Specification.model_validate(record.specification)
        wanted = filled_from(stored, specification_of(desk), file.table)
        settings = wanted.settings
        if attachments := desk.choices.get("attachments"):
            settings = settings.model_copy(update={"attachments": attachments})
        if (reading := with_files_of(wanted.reading, file.options)) != file.options:
            options, table = read_like(file.data, Earlier(reading, file.table.names))
            if lacking := reading.joins[len(options.joins) :]:
                raise InputError(f"It needs {quote(lacking[0].title)} joined as it was then.")
            file, memory = replace(file, options=options, table=table), {}
        wanted = wanted.model_copy(update={"settings": settings, "reading": file.options})
        return _run(wanted, file, memory, runner)
    except (InputError, ValidationError) as error:
        why = error if isinstance(error, InputError) else "It has settings that this Bedside lacks."
        raise InputError(
            f"{quote(record.name)} cannot be run on {quote(file.name)}. {why} "
            "Your choices are as they were."
        ) from None


def _run(
    specification: Specification, file: Upload, memory: dict[Hashable, object], runner: Runner
) -> tuple[Run, RunRecord]:
    for key in list(memory)[:-_FITS_IN_MEMORY]:
        memory.pop(key, None)
    runner = replace(runner, memory=memory)
    run = run_study(specification, file.name, file.table, runner, data=file.data)
    # Here, so that Predict opens at once. If it fails, it does so again there, and says why.
    with suppress(ValueError):
        run.result.prepare_model()
    hashes = {"file_sha256": file.sha256, "joined_sha256": file.joined_sha256}
    return run, run.record("").model_copy(update=hashes)
