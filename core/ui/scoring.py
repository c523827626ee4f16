"""Scoring a file of new cases, on a study's page and on the page of saved models."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial

import streamlit as st

from core.data import ReadOptions
from core.data.table import Unanswered
from core.execution.jobs import Job
from core.execution.runner import Runner
from core.messages.errors import InputError
from core.messages.wording import count
from core.outcomes import kind_of
from core.scoring.matching import Matches
from core.scoring.model import SavedModel
from core.scoring.new_cases import NewCases
from core.scoring.score import Scores, read_cases, score
from core.server.desk import Desk, File
from core.studies.scoring_flags import scoring_flags
from core.studies.sites import as_in_use
from core.ui import progress, upload
from core.ui.external import show_external
from core.ui.joins import Joining, joined_files
from core.ui.matching import Matching, matching_grid
from core.ui.notes import list_notes
from core.ui.show import show
from core.ui.text import escaped, say
from core.ui.user import model_store
from core.ui.widgets import kept
from core.views.blocks import Listing

_ADDITION = "scoring.addition"


@dataclass(frozen=True)
class _Scoring:
    """One try at a file. Each correction makes another."""

    model_id: str
    shift: tuple[float, ...] | None
    file: File
    attachments: dict[str, bytes]
    matches: Matches
    above: float | None
    job: Job


def score_file(
    desk: Desk,
    model: SavedModel,
    scope: str,
    attachments: Mapping[str, bytes] | None = None,
    given: File | None = None,
) -> None:
    """A ``given`` file takes the place of the uploader."""
    attached = dict(attachments or {})
    model = as_in_use(model, model_store().forms_of(model.id))

    store: dict[str, object] = desk.view.setdefault("above", {})

    def start(name: str, data: bytes, options: ReadOptions, matches: Matches) -> None:
        above = desk.view["above"].get(model.id)
        task = partial(_read_and_score, model, data, options, attached, matches, above)
        progress.start_task(desk, "score", task, "Scoring")
        file = File(name, data, options)
        desk.view["scoring"] = _Scoring(
            model.id, model.shift, file, attached, matches, above, desk.jobs["score"]
        )
        desk.view["scoring.views"] = {}
        desk.stop(_ADDITION)
        desk.view.pop(_ADDITION, None)

    if "scoring" in desk.view and desk.view["scoring"].model_id != model.id:
        del desk.view["scoring"]
    if not given:
        upload.file_input(
            "Upload a file to score",
            f"{scope}.cases",
            lambda files: start(*files.popitem(), ReadOptions(), Matches()),
            help=(
                "It needs the model's columns, in any order. If it also has the outcome, the model "
                "is validated on it."
            ),
        )
    elif "scoring" not in desk.view:
        start(given.name, given.data, given.options, Matches())
    if not (last := desk.view.get("scoring")):
        return
    file, matches = last.file, last.matches
    rescore = partial(start, file.name, file.data)
    if label := model.passing_label:
        binding = kept(store, model.id, None, f"{scope}.above")
        st.number_input(escaped(label), value=None, format="%g", width=360, **binding)
    if (attached, store.get(model.id), model.shift) != (last.attachments, last.above, last.shift):
        rescore(file.options, matches)

    def reread(options: ReadOptions) -> None:
        is_same_table = replace(options, columns={}) == replace(file.options, columns={})
        rescore(options, matches if is_same_table else Matches())

    if not (job := desk.view["scoring"].job).is_over:
        progress.follow(job, "score")
        return
    if job.error:
        say(job.error, "bad")
    with st.expander("Sheet, header row and encoding"):
        upload.file_options(file, f"{scope}.cases", reread)
    if not job.result:
        return
    cases, scores = job.result

    def rejoin(joined: File) -> None:
        if len(joined.options.joins) > len(file.options.joins):
            rescore(joined.options, matches)
        else:  # a column that was corrected or matched may be gone
            rescore(replace(joined.options, columns={}), Matches())

    # The sheet may have been found by the model's columns.
    read = replace(file, options=replace(file.options, sheet=cases.table.sheet))
    joined_files(Joining(desk, f"{scope}.cases", read, cases.table, rejoin, _ADDITION))
    if scores and isinstance(scores.unmatched, Unanswered):
        upload.ask_questions(cases.table, [scores.unmatched.name], file.options, scope, reread)
    elif refusal := cases.refusal or (scores and scores.unmatched):
        say(str(refusal), "bad")
    matching = Matching(model, cases, file.options, matches, rescore)
    matching_grid(
        matching, f"{scope}.matching.{model.id}.{job.number}", given.options if given else None
    )
    if not upload.ask_questions(cases.table, cases.used, file.options, scope, reread) and scores:
        flags = scoring_flags(cases.table, file.options, matches)
        _show_scores(model, file.name, flags, scores, desk, scope)


def _read_and_score(
    model: SavedModel,
    data: bytes,
    options: ReadOptions,
    attachments: Mapping[str, bytes],
    matches: Matches,
    above: float | None,
) -> tuple[NewCases, Scores | None]:
    cases = read_cases(model, data, options, attachments, matches)
    if cases.refusal or any(cases.table[name].question for name in cases.used):
        return cases, None
    try:
        return cases, score(model, cases, Runner(), above)
    except InputError as error:  # the grid stays, since another match may mend it
        return replace(cases, refusal=error), None


def _show_scores(
    model: SavedModel, name: str, flags: list[str], scores: Scores, desk: Desk, scope: str
) -> None:
    st.markdown(
        f"**{escaped(name)}**: scored {scores.scored:,} of {count(len(scores.frame), 'row')}."
    )
    with st.container():
        list_notes(scores.notes, scores.routine)
    if scores.external:
        show_external(scores, name, flags, desk.view["scoring.views"], scope)
    frame = scores.frame.rename_axis("row in the file").reset_index()
    predictions = Listing("Predictions", frame, decimals=kind_of(model.outcome).decimals)
    show([predictions], key=f"{scope}.scores", simulated=model.simulated)
