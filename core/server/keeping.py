"""Between a desk and its saved study: adding states to it, and opening any of them."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import datetime
from functools import partial

from pydantic import ValidationError

from core.analysis.settings import StudySettings
from core.data import read_table
from core.execution.jobs import Job
from core.execution.runner import Runner
from core.messages.errors import InputError
from core.messages.wording import quote
from core.server import gathering
from core.server.desk import Desk
from core.storage.studies import SavedStudy, StudyStore, new_id
from core.studies import STUDIES
from core.studies.report import report_of
from core.studies.run import Run
from core.studies.specification import Specification
from core.studies.withholding import without_identifiers
from core.views.report.html import as_html


def settings_of(desk: Desk) -> StudySettings:
    method = STUDIES[desk.page].method
    if "outcome" not in desk.choices:
        assert desk.upload
        outcome = method.default_outcome(table := desk.upload.table)
        desk.choices.update(method.Settings.suggested(outcome, table), outcome=outcome)
    choices = desk.choices
    if desk.upload:
        choices = method.Settings.suited(choices, desk.upload.table)
    return method.Settings(**choices)


def specification_of(desk: Desk) -> Specification:
    assert desk.upload
    return Specification(study=desk.page, reading=desk.upload.options, settings=settings_of(desk))


def start_saving(desk: Desk) -> None:
    desk.saved_as = desk.saved_as or new_id()


def keep(desk: Desk, store: StudyStore) -> bool:
    """Add what this tab has changed. Returns whether the desk's work is now on disk."""
    if not (study_id := desk.saved_as):
        return False
    if desk.state_id and not store.exists(study_id):
        desk.saved_as = desk.state_id = desk.written = None
        desk.reports = {}
        still_here = " Your work is still here, unsaved." if desk.upload else ""
        desk.view["failure"] = f"The saved study was deleted.{still_here}"
        return False
    state = _state_of(desk)
    # A tab that changes nothing adds nothing, or it would bury another tab's later work.
    if not (state.is_like(desk.written) and store.holds(study_id, desk.state_id or "", state)):
        for record in desk.records.values():
            store.add_run(study_id, record)
        desk.state_id, desk.written = store.add_state(study_id, state), state
    return not desk.awaited or desk.choices == _choices_in(desk.awaited)


def start_reports(
    desk: Desk, store: StudyStore, submit: Callable[[Callable[[Runner], None]], Job]
) -> None:
    """Of the runs in memory that have none. One that failed is not tried again."""
    assert desk.saved_as
    due = [
        run
        for run in desk.runs.values()
        if run.id not in desk.reports and not store.has_report(desk.saved_as, run.id)
    ]
    if due:
        job = submit(partial(_add_reports, store, desk.saved_as, due))
        desk.reports |= {run.id: job for run in due}


def reopen(desk: Desk, store: StudyStore, study_id: str, state_id: str | None = None) -> None:
    """Put a state on a desk, by default the latest. There it waits for its table."""
    state_id = state_id or max(store.state_ids(study_id), default=None)
    state = store.load(study_id, state_id)
    if state.study != desk.page:
        raise InputError("It is a study of another kind.")
    records = {run.id: run for run in store.runs(study_id, state)}
    is_own = desk.saved_as == study_id
    if is_own and desk.state_id == state_id:
        desk.records |= records | desk.records
        return
    opened = Desk(
        desk.page,
        choices=_choices_in(state),
        records=records,
        saved_as=study_id,
        state_id=state_id,
        written=state.model_copy(update={"runs": {run.id: run.name for run in records.values()}}),
        awaited=state,
    )
    told = f"This saved study took the place of {quote(desk.file_name)}."
    if is_own:
        runs = {run_id: run for run_id, run in desk.runs.items() if run_id in records}
        shown = desk.run if desk.run and desk.run.id in runs else None
        opened = replace(opened, reports=desk.reports, written=None)
        told = f"The study is as it was on {state.made:%d %b %Y at %H:%M}. No run is lost."
        if desk.upload:
            gathering.give_from(opened, desk.upload)
        if (
            desk.upload
            and desk.upload.sha256 == state.file_sha256
            and not gathering.missing(opened)
        ):
            opened = replace(_with_the_table_of(desk, opened), runs=runs, run=shown)
    desk.turn_to(opened, told)


def _with_the_table_of(desk: Desk, opened: Desk) -> Desk:
    """The state is of the files that are loaded, so they need not be asked for."""
    assert desk.upload
    assert opened.awaited
    file, reading = desk.upload, gathering.reading_of(opened)
    if reading != file.options:
        file = replace(file, options=reading, table=read_table(file.data, reading))
    choices = opened.choices
    if attached := desk.choices.get("attachments"):
        names = opened.awaited.attached
        choices["attachments"] = {name: data for name, data in attached.items() if name in names}
    return replace(opened, upload=file, choices=choices, view={}, awaited=None)


def _choices_in(state: SavedStudy) -> dict[str, object]:
    try:
        return dict(Specification.model_validate(state.specification).settings)
    except ValidationError:
        raise InputError("It has settings that this Bedside lacks. Upgrade Bedside.") from None


def _state_of(desk: Desk) -> SavedStudy:
    runs = {run.id: run.name for run in desk.records.values()}
    if desk.awaited:
        return desk.awaited.model_copy(update={"made": datetime.now(), "runs": runs})
    specification, upload = specification_of(desk), desk.upload
    assert upload
    return SavedStudy(
        name=(desk.choices.get("title") or f"{STUDIES[desk.page].title}: {upload.name}")[:120],
        study=desk.page,
        file_name=upload.name,
        file_sha256=upload.sha256,
        joined_sha256=upload.joined_sha256,
        columns=tuple(upload.table.names),
        checksums=upload.checksums,
        attached=tuple(specification.settings.attached_names()),
        specification=without_identifiers(specification, upload.table).stored(),
        runs=runs,
    )


def _add_reports(store: StudyStore, study_id: str, due: Sequence[Run], runner: Runner) -> None:
    for run in reversed(due):
        runner.report(0, "Writing the reports")
        if store.exists(study_id):
            tried = len(store.runs(study_id, store.load(study_id)))
            store.add_report(study_id, run.id, as_html(report_of(run, tried=tried), runner))
