"""Scoring a file of new cases, on a study's page and on the page of saved models."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from core.data import ReadOptions
from core.execution.runner import Runner
from core.messages.errors import InputError
from core.messages.wording import count
from core.outcomes import kind_of
from core.scoring.matching import Matches
from core.scoring.model import SavedModel
from core.scoring.new_cases import NewCases
from core.scoring.score import Scores, read_cases, score
from core.server.desk import Desk, Upload
from core.ui import progress, upload
from core.ui.external import show_external
from core.ui.matching import Matching, matching_grid
from core.ui.show import show
from core.ui.text import bullets, escaped, say
from core.views.blocks import Listing


def score_file(
    desk: Desk, model: SavedModel, scope: str, attachments: Mapping[str, bytes] | None = None
) -> Scores | None:
    attached = dict(attachments or {})
    state: dict[str, Any] = desk.view.get("scoring", {})
    if state.get("model") != model.id:
        state = desk.view["scoring"] = {"model": model.id}

    def start(name: str, data: bytes, options: ReadOptions, matches: Matches) -> None:
        state.update(matches=matches, attached=attached, turn=state.get("turn", 0) + 1)
        state.update(file=Upload(name, data, options, None), outcome=None, error=None, views={})
        task = partial(_read_and_score, model, data, options, attached, matches)
        progress.start(desk, "score", lambda runner: runner.run([task], "Scoring")[0])

    upload.file_input(
        "Upload a file to score",
        f"{scope}.cases",
        lambda files: start(*files.popitem(), ReadOptions(), Matches()),
        help=(
            "It needs the model's columns, in any order. If it also has the outcome, the model "
            "is validated on it."
        ),
    )
    if "file" not in state:
        return None
    file = state["file"]
    rescore = partial(start, file.name, file.data)
    if attached != state["attached"]:
        rescore(file.options, state["matches"])
    if job := progress.collect(desk, "score"):
        state.update(outcome=job.result, error=job.error)

    def reread(options: ReadOptions) -> None:
        is_same_table = replace(options, columns={}) == replace(file.options, columns={})
        rescore(options, state["matches"] if is_same_table else Matches())

    if "score" in desk.jobs:
        progress.follow(desk.jobs["score"], "score")
        return None
    if state["error"]:
        say(state["error"], "bad")
    with st.expander("Sheet, header row and encoding"):
        upload.file_options(file, f"{scope}.cases", reread)
    if not state["outcome"]:
        return None
    cases, scores = state["outcome"]
    if refusal := cases.refusal or (scores and scores.unmatched):
        say(str(refusal), "bad")
    matching = Matching(model, cases, file.options, state["matches"], rescore)
    matching_grid(matching, f"{scope}.matching.{model.id}.{state['turn']}")
    if not upload.ask_questions(cases.table, cases.used, file.options, scope, reread) and scores:
        _show_scores(model, file.name, scores, desk, scope)
    return scores


def _read_and_score(
    model: SavedModel,
    data: bytes,
    options: ReadOptions,
    attachments: Mapping[str, bytes],
    matches: Matches,
) -> tuple[NewCases, Scores | None]:
    cases = read_cases(model, data, options, attachments, matches)
    if cases.refusal or any(cases.table[name].question for name in cases.used):
        return cases, None
    try:
        return cases, score(model, cases, Runner())
    except InputError as error:  # the grid stays, since another match may mend it
        return replace(cases, refusal=error), None


def _show_scores(model: SavedModel, name: str, scores: Scores, desk: Desk, scope: str) -> None:
    st.markdown(
        f"**{escaped(name)}**: scored {scores.scored:,} of {count(len(scores.frame), 'row')}."
    )
    if scores.notes:
        bullets(scores.notes)
    if scores.external:
        show_external(model, scores, name, desk.view["scoring"]["views"], scope)
    frame = scores.frame.rename_axis("row in the file").reset_index()
    predictions = Listing("Predictions", frame, decimals=kind_of(model.outcome).decimals)
    show([predictions], key=f"{scope}.scores", simulated=model.simulated)
