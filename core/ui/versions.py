"""Replacing a form's model, and going back to an earlier version."""

import streamlit as st

from core.messages.errors import InputError
from core.messages.wording import quote
from core.scoring.model import SavedModel
from core.storage.publication import Publication, title_of
from core.studies.model_store import ModelStore
from core.ui.publishing import compose
from core.ui.text import escaped, say, showing_refusal
from core.ui.widgets import confirm_button


def _named(model: SavedModel) -> str:
    return f"{model.name}, made {model.created:%d %b %Y} ({model.id[:8]})"


@st.dialog("Replace the model", width="medium")
def replace_model(
    store: ModelStore, form: Publication, chosen: str | None = None, *, was_published: bool = True
) -> None:
    others = {model.id: model for model in store.contents()[0] if model.id != form.model_id}
    chosen = chosen or st.selectbox(
        "New model",
        sorted(others, key=lambda own: bool(store.why_not_replace(form, own))),
        None,
        format_func=lambda own: _named(others[own]),
        placeholder="Choose a saved model" if others else "No other model is saved",
    )
    say(
        "The link and its QR code stay. Open forms change over within a minute, and keep their "
        "entries. Files that were downloaded do not change: tell their users.",
        "aside",
    )
    if not chosen:
        return
    if reason := store.why_not_replace(form, chosen):
        say(reason, "bad")
        return
    with showing_refusal():
        button = f"Publish version {form.version + 1}"
        compose(store, others[chosen], form, button, was_published=was_published)


def offer_replacing(store: ModelStore, first: SavedModel, model: SavedModel) -> None:
    """For each published form of the ``first``, from which ``model`` was made."""
    for form in store.forms_of(first.id):
        if not ((served := store.served(form.id)) and store.may_change(form.id)):
            continue
        title = quote(title_of(*served), longest=120)
        if form.model_id == model.id:
            say(f"It is version {form.version} of the form {title}.", "good")
        elif st.button(escaped(f"Use it in the form {title}"), key=f"use.{model.id}.{form.id}"):
            replace_model(store, form, model.id)


def list_versions(store: ModelStore, form: Publication) -> None:
    if form.earlier:
        with st.expander("Earlier versions"):
            for old in reversed(form.versions[:-1]):
                try:
                    model = _named(store.load(old.model_id))
                except InputError as error:
                    model = str(error)
                text = f"Version {old.version}, of {old.published:%d %b %Y}: {model}"
                _offer_going_back(store, form, old, text, "list")


def tell_of_former_use(store: ModelStore, form: Publication, model: SavedModel) -> None:
    old = [own for own in form.versions if own.model_id == model.id][-1]
    now = f"is now at version {form.version}" if store.record(form.id) else "is withdrawn"
    title = quote(title_of(model, old), longest=120)
    text = f"It was version {old.version} of the form {title}, which {now}."
    _offer_going_back(store, form, old, text, "former")


def _offer_going_back(
    store: ModelStore, form: Publication, old: Publication, text: str, place: str
) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        say(text)
        if (
            store.may_change(form.id)
            and store.is_saved(old.model_id)
            and st.button(
                f"Go back to version {old.version}", key=f"back.{place}.{form.id}.{old.version}"
            )
        ):
            _go_back(store, form, old)


@st.dialog("Go back")
def _go_back(store: ModelStore, form: Publication, old: Publication) -> None:
    say(
        f"The model, wording and actions of version {old.version} are published at the same link, "
        f"as version {form.version + 1}. Version {form.version} is kept."
    )
    confirm_button("Go back to it", lambda: store.go_back(form, old.version))
