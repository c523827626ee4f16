"""Validating a column of risks that were worked out elsewhere, with no model."""

from dataclasses import replace
from functools import partial

import streamlit as st

from core.data import Kind, ReadOptions
from core.data.times import time_unit
from core.messages.errors import InputError
from core.messages.wording import quote
from core.server.desk import Desk, File
from core.studies.literature.entry import Horizon
from core.studies.literature.risk_column import SCALES, RiskFile, RiskQuestion, evident_scale
from core.ui import progress, upload
from core.ui.scoring import score_file
from core.ui.session import desk_of
from core.ui.text import escaped, say
from core.ui.widgets import Binding, kept

_SCOPE = "risks"
_UNITS = ("days", "weeks", "months", "years")


def validate_risks() -> None:
    desk = desk_of(_SCOPE)
    if not st.toggle("Validate a column of risks", **kept(desk.view, "is_open", False, _SCOPE)):
        return

    def read(name: str, data: bytes, options: ReadOptions) -> None:
        task = partial(RiskFile.read, data, options)
        progress.start_task(desk, "read", task, "Reading the file")
        desk.view = {"is_open": True, "file": File(name, data, options), "job": desk.jobs["read"]}

    upload.file_input(
        "Upload a file with each patient's risk and outcome",
        _SCOPE,
        lambda files: read(*files.popitem(), ReadOptions()),
        help="The risks may come from any calculator or device. No model is needed or saved.",
    )
    if not (file := desk.view.get("file")):
        return
    if not (job := desk.view["job"]).is_over:
        progress.follow(job, "read")
        return
    reread = partial(read, file.name, file.data)
    if job.error:
        say(job.error, "bad")
    if "scoring" not in desk.view:
        with st.expander("Sheet, header row and encoding"):
            upload.file_options(file, f"{_SCOPE}.file", reread)
    if not (found := job.result):
        return
    if not found.risk_columns:
        upload.ask_questions(found.table, found.table.names, file.options, _SCOPE, reread)
        say(f"{quote(file.name)} has no column of numbers from 0 to 1, or to 100.", "bad")
        return
    question = _ask(desk, found)
    if question != desk.view.get("question"):
        desk.view.pop("scoring", None)
        desk.view["question"] = question
    if not question:
        return
    try:
        model = desk.remembered("model", question, partial(question.model, found))
    except InputError as error:
        say(str(error), "bad")
        return
    score_file(desk, model, _SCOPE, given=replace(file, options=question.reading(found)))


def _ask(desk: Desk, found: RiskFile) -> RiskQuestion | None:
    """An answer about a column is kept under that column's name, so none outlasts it."""

    def answer(name: str, default: object = None) -> Binding:
        return kept(desk.view, f"answer.{name}", default, _SCOPE)

    table, select = found.table, partial(st.selectbox, index=None, width=240)
    with st.container(horizontal=True):
        risks = select("Column of risks", found.risk_columns, **answer("risks"))
        scale = risks and select(
            "They are",
            SCALES,
            format_func=SCALES.__getitem__,
            **answer(f"scale.{risks}", evident_scale(table[risks])),
        )
    with st.container(horizontal=True):
        outcome = select("Outcome, or status", list(found.levels), **answer("outcome"))
        if not outcome:
            return None
        levels = sorted(set(found.levels[outcome].values()))
        event = select(
            escaped(f"They are the risk that {quote(outcome)} is"),
            levels,
            **answer(f"event.{outcome}", "yes" if "yes" in levels else None),
        )
        numbers = [column.name for column in table.columns if column.kind is Kind.NUMBER]
        time = select("Follow-up time", numbers, placeholder="none", **answer("time"))
    horizon, competing = None, []
    if time:
        stated = time_unit(table, time)
        with st.container(horizontal=True):
            unit = select(
                "It is in",
                list(dict.fromkeys(filter(None, [*_UNITS, stated]))),
                **answer(f"unit.{time}", stated or None),
            )
            label = escaped(f"The risks are by this many {unit or 'of those'}")
            length = st.number_input(
                label, 0.0, value=None, format="%g", width=240, **answer(f"horizon.{time}.{unit}")
            )
            if event and len(levels) > 2:
                competing = st.multiselect(
                    "Competing events",
                    [level for level in levels if level != event],
                    placeholder="none: the rest are censored",
                    width=240,
                    **answer(f"competing.{outcome}.{event}", []),
                )
        if not (unit and length):
            return None
        horizon = Horizon(time=time, length=length, unit=unit)
    if not (risks and scale and event):
        return None
    return RiskQuestion(
        risks=risks,
        scale=scale,
        outcome=outcome,
        event=event,
        horizon=horizon,
        competing=tuple(competing),
    )
