"""Enter a model: its table, its variables, its source, and a worked example to check it by."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import streamlit as st

from core.data.formulas.formula import FUNCTIONS
from core.data.variable import Variable
from core.messages.wording import quote
from core.scoring.model import SavedModel
from core.server.desk import Desk
from core.studies.model_store import ModelStore
from core.ui.literature.draft import (
    COEFFICIENTS,
    COX,
    FORMULA,
    KINDS,
    LOGISTIC,
    POINTS,
    RATIOS,
    TIME_UNITS,
    WAYS,
    Draft,
    fields_of,
)
from core.ui.text import escaped, say, show_refusal, showing_refusal
from core.ui.widgets import Binding, kept

_OPEN, _DRAFTS, _REFUSAL = "entry.open", "entry.drafts", "entry.refusal"  # in a desk's view
_NEW = "new"  # any other draft is under the id of the model that it corrects
_SAMPLES = {
    LOGISTIC: "Age, per 10 years   0.41\nsex = female   -0.32\nln(creatinine)   0.87",
    POINTS: "Confusion   1\nAge >= 65   1\nsex = female   2",
}
_LANGUAGE = f'Use + - * / ^, = < >, and, or, not, "a level", [a long name], {", ".join(FUNCTIONS)}.'


@dataclass(frozen=True)
class _Fields(Draft):
    scope: str

    def kept(self, name: str, default: object = "") -> Binding:
        return kept(self.fields, name, default, self.scope)

    def ask_number(self, label: str, name: str, help: str = "") -> None:
        binding = self.kept(name, None)
        st.number_input(label, value=None, format="%.12g", width=170, help=help or None, **binding)


def entry_button(desk: Desk) -> None:
    is_begun = any(desk.view.get(_DRAFTS, {}).get(_NEW, {}).values())
    label = "Go on entering a model" if is_begun else "Enter a model"
    st.button(label, icon=":material/edit_note:", on_click=partial(_open, desk, _NEW))


def correct_button(desk: Desk, model: SavedModel) -> None:
    def reopen() -> None:
        desk.view.setdefault(_DRAFTS, {}).setdefault(model.id, Draft.of(model).fields)
        _open(desk, model.id)

    if model.literature and not model.is_recalibrated:
        st.button("Correct the entry", key=f"correct.{model.id}", on_click=reopen)


def is_entering(desk: Desk) -> bool:
    return bool(desk.view.get(_OPEN))


def enter_model(store: ModelStore, desk: Desk) -> None:
    which = desk.view[_OPEN]
    draft = _Fields(desk.view.setdefault(_DRAFTS, {}).setdefault(which, {}), f"entry.{which}")
    back = partial(_open, desk, "")
    st.button("Back to saved models", type="tertiary", icon=":material/arrow_back:", on_click=back)
    st.title("Enter a model" if which == _NEW else "Correct the entry", anchor=False)
    with st.container(width=980):
        _ask_source(draft)
        _ask_model(draft)
        # Each part has its own container, so that a message does not move the fields below it.
        variables = None
        with st.container(), showing_refusal():
            if draft.is_begun:
                variables = _ask_variables(draft, draft.guessed())
        with st.container():
            if variables:
                _ask_example(draft, variables)
        # Never disabled, so that a click straight after typing reaches it.
        st.button("Save the model", type="primary", on_click=_save, args=(store, desk, draft))
        show_refusal(desk, _REFUSAL)


def _open(desk: Desk, which: str) -> None:
    desk.view[_OPEN] = which


def _save(store: ModelStore, desk: Desk, draft: Draft) -> None:
    with desk.noting_refusal(_REFUSAL, "It is not saved yet."):
        model = draft.model()
        store.save(model)
        which, drafts = desk.view.pop(_OPEN), desk.view[_DRAFTS]
        drafts[model.id] = drafts.pop(which)  # so that it opens again as its table
        earlier = " The entry as it was is still below, with any form that it has."
        said = f"Saved {quote(model.name)}.{earlier * (which not in (_NEW, model.id))}"
        desk.view["entered"] = said


def _ask_source(draft: _Fields) -> None:
    st.subheader("1. The paper", anchor=False)
    st.text_input("Name of the model", max_chars=120, **draft.kept("name"))
    st.text_input("Citation", max_chars=600, **draft.kept("citation"))
    st.text_input(
        "Whom it is for",
        max_chars=600,
        placeholder="Adults of 30 to 74 without heart disease",
        **draft.kept("population"),
    )


def _ask_model(draft: _Fields) -> None:
    st.subheader("2. The model", anchor=False)
    st.radio("Kind of model", WAYS, horizontal=True, **draft.kept("way", LOGISTIC))
    with st.container():
        if draft.way == FORMULA:
            st.text_area(
                "Formula for the risk, from 0 to 1",
                placeholder="1 / (1 + exp(-(-5.2 + 0.04 * age + 0.7 * smoker)))",
                **draft.kept("formula"),
            )
            say(_LANGUAGE, "aside")
        else:
            _ask_table(draft)
    _ask_outcome(draft)


def _ask_table(draft: _Fields) -> None:
    st.text_area(
        "The paper's table: on each line a term, then its number",
        placeholder=_SAMPLES.get(draft.way, _SAMPLES[LOGISTIC]),
        height=170,
        **draft.kept("table"),
    )
    say("Type it or paste it. Intervals and p-values after the number are ignored.", "aside")
    if draft.way == POINTS:
        st.text_area(
            "On each line a total, then its risk in percent",
            placeholder="0   0.6\n1 to 2   5\n3 or more   22",
            **draft.kept("bands"),
        )
        return
    names = {RATIOS: "Hazard ratios" if draft.way == COX else "Odds ratios"}
    with st.container(horizontal=True, gap="medium"):
        st.radio(
            "Its numbers are",
            (COEFFICIENTS, RATIOS),
            format_func=lambda numbers: names.get(numbers, numbers),
            horizontal=True,
            **draft.kept("numbers", COEFFICIENTS),
        )
        if draft.way == COX:
            draft.ask_number("Baseline survival", "survival", "At the horizon, from 0 to 1.")
            draft.ask_number("Mean sum, if any", "centre", "What the paper subtracts from the sum.")
        else:
            draft.ask_number("Intercept", "intercept", "As a coefficient, even beside odds ratios.")


def _ask_outcome(draft: _Fields) -> None:
    with st.container(horizontal=True):
        st.text_input(
            "What it predicts",
            max_chars=100,
            placeholder="Death",
            width=340,
            **draft.kept("outcome"),
        )
        if has_time := draft.way != LOGISTIC:
            draft.ask_number("Within", "horizon", "Leave it blank if follow-up plays no part.")
            st.selectbox(
                "Unit of time", TIME_UNITS, None, width=170, **draft.kept("time_unit", None)
            )
    with st.expander("Its columns in your own files (optional)"), st.container(horizontal=True):
        st.text_input("Column of the outcome", max_chars=100, **draft.kept("column"))
        if has_time:
            st.text_input("Column of the follow-up time", max_chars=100, **draft.kept("time"))


def _ask_variables(draft: _Fields, guessed: Sequence[Variable]) -> list[Variable]:
    st.subheader("3. Its variables", anchor=False)
    say("Give each number the unit that the paper's model takes. A range is optional.", "aside")
    for guess in guessed:
        with st.container(border=True, gap="xsmall", key=f"variable-{guess.name}"):
            _ask_variable(draft, guess)
    variables = [draft.variable(guess) for guess in guessed]
    if draft.way != FORMULA:
        say("The table was read as:", "aside")
        st.code(f"risk = {draft.risk(variables)}", language=None, wrap_lines=True)
    return variables


def _ask_variable(draft: _Fields, guess: Variable) -> None:
    defaults = fields_of(guess)

    def own(field: str) -> Binding:
        return draft.kept(name := f"{field}.{guess.name}", defaults[name])

    st.markdown(f"**{escaped(guess.name)}**")
    with st.container(horizontal=True):
        kind = st.selectbox("It is", KINDS, format_func=KINDS.__getitem__, width=140, **own("kind"))
        if kind == "number":
            st.text_input("Unit", max_chars=40, width=140, **own("unit"))
            for label, end in {"Lowest": "low", "Highest": "high"}.items():
                st.number_input(label, value=None, format="%.12g", width=140, **own(end))
        elif kind == "category":
            st.text_input("Levels, with ; between them", width=450, **own("levels"))
        st.text_input("Label on the form", max_chars=100, width=290, **own("label"))


def _ask_example(draft: _Fields, variables: Sequence[Variable]) -> None:
    st.subheader("4. A worked example from the paper", anchor=False)
    if st.checkbox("The paper has no worked example", **draft.kept("has_no_example", False)):
        say("Nothing will catch a slip in the entry, and its card and form will say so.", "caution")
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        for variable in variables:
            name, unit = f"example.{variable.name}", variable.stated_unit or ""
            label = escaped(variable.name + f" ({unit})" * (unit not in variable.name))
            if levels := variable.levels:
                binding = kept(draft.fields, name, None, f"{draft.scope}.level", levels)
                st.selectbox(label, levels, None, width=170, **binding)
            else:
                draft.fields[name] = draft.text(name)  # it may have been a level, left unchosen
                st.text_input(label, width=170, **draft.kept(name))
    st.text_input("Its risk in percent, as printed", width=260, **draft.kept("percent"))
    if draft.text("percent"):
        with showing_refusal():
            say(f"The entry gives {draft.example(variables).percent}%, as the paper does.", "good")
