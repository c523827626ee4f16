"""In the publishing dialog: the actions, and their thresholds."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

import streamlit as st

from core.messages.errors import InputError
from core.messages.wording import quote
from core.scoring.model import SavedModel
from core.storage.publication import Action
from core.storage.thresholds import PERCENTS, Thresholds
from core.studies.form_page import may_act_on
from core.ui.text import escaped, say
from core.views.forms.form import Form


class Typed(NamedTuple):
    """An action, as far as it is filled in."""

    text: str
    percent: int | None
    is_confirmed: bool


def ask_actions(
    model: SavedModel, form: Form, earlier: Sequence[Action], replaced: SavedModel | None
) -> dict[str, Typed]:
    """By possibility. Thresholds that were chosen for a ``replaced`` model must be confirmed."""
    by_key = {action.when: action for action in earlier}
    typed = {}
    with st.expander("Actions at a threshold", expanded=bool(replaced and earlier)):
        if not (model.thresholds or model.literature):
            say(
                "This model was saved without held-out results by threshold. Run it again.", "aside"
            )
            return {}
        waits = (
            " They wait until the entries have doubled the odds, or most of the form is filled in."
        )
        say(
            "Your own words, from your protocol. The form shows them once the chance is this "
            f"high, and says nothing below that.{'' if model.literature else waits}",
            "aside",
        )
        offered = [own.key for own in form.possibilities if own.takes_action]
        offered += _ask_conditions(model, form, by_key) if form.conditions else []
        for key in (key for key in offered if may_act_on(model, key)):
            old, name, at = (
                by_key.get(key),
                _name(form, key),
                list(model.thresholds or offered).index(key),
            )
            text = st.text_input(
                escaped(f"Action for {name}"),
                old.text if old else "",
                max_chars=120,
                key=f"action.{model.id}.{at}",
            ).strip()
            percent = st.selectbox(
                escaped(f"Threshold for {name}"),
                PERCENTS,
                PERCENTS.index(old.percent) if old else None,
                placeholder="Choose one"
                + ". Its figures are for whole records" * bool(model.thresholds),
                format_func=partial(_threshold_label, model.thresholds.get(key)),
                key=f"threshold.{model.id}.{at}{model.shift or ''}",
            )
            is_confirmed = not (replaced and old) or _confirm(model, replaced, old, name)
            typed[key] = Typed(text, percent, is_confirmed)
    return typed


def _name(form: Form, key: str) -> str:
    return {**{own.key: own.name for own in form.possibilities}, **form.conditions}[key]


def _confirm(model: SavedModel, replaced: SavedModel, action: Action, name: str) -> bool:
    before = _threshold_label(replaced.thresholds.get(action.when), action.percent)
    untested = "" if model.thresholds else " The new model has no held-out figures."
    say(f"Until now, {before}.{untested}", "aside")
    return st.checkbox(
        escaped(f"The threshold for {name} is right for the new model"),
        key=f"confirmed.{model.id}.{action.when}{model.shift or ''}",
    )


def _ask_conditions(model: SavedModel, form: Form, earlier: Iterable[str]) -> list[str]:
    chosen = st.multiselect(
        "Act on the chance of",
        list(form.conditions),
        [key for key in earlier if key in form.conditions],
        format_func=form.conditions.__getitem__,
        placeholder="Type a value",
        help="Only round values are offered, and only as many as single out no patient.",
        select_all=False,
        key=f"conditions.{model.id}",
    )
    st.form_submit_button("Set their actions")
    return chosen


def as_actions(typed: Mapping[str, Typed], form: Form) -> list[Action]:
    actions = []
    for key, (text, percent, is_confirmed) in typed.items():
        if not text:
            continue
        name = _name(form, key)
        if percent is None:
            raise InputError(f"Choose a threshold for the action for {quote(name)}.")
        if not is_confirmed:
            raise InputError(
                f"Confirm the threshold for {quote(name)}. The same percentage can catch other "
                "patients under another model."
            )
        actions.append(Action(when=key, percent=percent, text=text))
    return actions


def _threshold_label(thresholds: Thresholds | None, percent: int) -> str:
    if not thresholds:
        return f"{percent}% or above"
    if not thresholds.is_known_at(percent):
        return f"{percent}% or above: sensitivity and specificity not known after the shift"
    at = PERCENTS.index(percent)
    return (
        f"{percent}% or above: sensitivity {thresholds.sensitivities[at]:.0%}, specificity "
        f"{thresholds.specificities[at]:.0%}"
    )
