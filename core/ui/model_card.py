"""One saved model on its page: what it is, and what can be done with it."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from core.data.rare import FEWEST_ALIKE
from core.messages.wording import count, listing, quote
from core.scoring.model import SavedModel
from core.server.desk import Desk
from core.storage.owners import belongs_to
from core.studies import STUDIES
from core.studies.model_store import ModelStore
from core.studies.sites import as_in_use, where_tested
from core.studies.validation_store import ValidationStore
from core.ui.downloads import model_download
from core.ui.form_card import COPIES_LIVE_ON, form_buttons, show_form
from core.ui.literature.card import show_source
from core.ui.literature.editor import correct_button
from core.ui.text import escaped, say, showing_refusal
from core.ui.validations import list_validations
from core.ui.versions import tell_of_former_use


def model_card(store: ModelStore, model: SavedModel, desk: Desk) -> None:
    forms = store.forms_of(model.id)
    current = [form for form in forms if form.model_id == model.id]
    is_published = any(store.record(form.id) for form in current)
    obstacle = model.why_not_publishable()
    with st.container(border=True, key=f"model-{model.id}"):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.subheader(escaped(model.name), anchor=False, width="content")
            if model.simulated:
                st.badge("Simulated", color="orange")
            if not is_published:
                st.badge("Not published", color="gray")
            elif obstacle:
                st.badge("Not served", color="red")
            else:
                st.badge("Published", color="green")
        tested = where_tested(as_in_use(model, forms), ValidationStore(store).for_a_form(model.id))
        say(f"{_description(model, tested)} {_ownership(store, model)}".strip(), "aside")
        show_source(model)
        if formulas := model.derivation.formulas:
            with st.expander("Its formulas"):
                for name, formula in formulas.items():
                    st.code(f"{name} = {formula.text}", language=None, wrap_lines=True)
        if model.may_hold_rare_values:
            _advise_refitting(model)
        if obstacle and not is_published:
            say(f"It cannot be published. {obstacle}")
        for form in forms:
            if form not in current:
                tell_of_former_use(store, form, model)
        for at, form in enumerate(current, 1):
            show_form(store, model, form, desk)
            if at < len(current):  # the last one's are beside the model's own
                with st.container(horizontal=True):
                    form_buttons(store, model, form, desk)
        list_validations(store, model.id, current)
        with st.container(horizontal=True):
            if current:
                form_buttons(store, model, current[-1], desk)
            elif not store.form(model.id):  # or else its link is taken
                form_buttons(store, model, None, desk)
            if obstacle or not is_published:
                st.link_button("Try the form", f"/draft/{model.id}/")
            _model_actions(store, model, desk, is_published=is_published)


def deleted_models(store: ModelStore, desk: Desk) -> None:
    if not (models := store.deleted()):
        return
    with st.expander("Deleted models", expanded=desk.view.get("has_deleted", False)):
        for model in models:
            with st.container(horizontal=True, vertical_alignment="center"):
                say(f"{model.name}, made {model.created:%d %b %Y} ({model.id[:8]})")
                if st.button("Restore", key=f"restore.{model.id}"):
                    _change(store.restore, model)
                if st.button("Erase", key=f"erase.{model.id}", type="tertiary"):
                    _erase(store, model)


def _advise_refitting(model: SavedModel) -> None:
    advice = "Run its study again, and save the new model in its place."
    if rare := model.withheld:
        say(
            f"Under {FEWEST_ALIKE} patients had a value of {listing(map(quote, rare))}, and the "
            "model's file can give their records away. Its form no longer asks for those values. "
            f"Do not pass the file on, and recall any offline forms. {advice}",
            "caution",
        )
    else:
        say(f"It was saved before rare values were kept out of models. {advice}", "aside")


def _ownership(store: ModelStore, model: SavedModel) -> str:
    owner = store.owner(model.id)
    return belongs_to(owner) if owner or not store.may_change(model.id) else ""


def _description(model: SavedModel, tested: str) -> str:
    if model.literature:
        held_out = f"Held-out {model.quality()}. " if model.patients else ""
        quality = f"{held_out}{tested}".strip() or "Not validated on your patients."
        return (
            f"Made {model.created:%d %b %Y} ({model.id[:8]}). Predicts {model.predicts} from "
            f"{count(len(model.variables), 'variable')}. {model.trained_on()} {quality}"
        )
    return (
        f"{STUDIES[model.study].title}, made {model.created:%d %b %Y} ({model.id[:8]}). Predicts "
        f"{model.predicts} from {count(len(model.variables), 'variable')}. "
        f"{model.trained_on()} Held-out {model.quality()}. {tested}"
    ).strip()


def _model_actions(store: ModelStore, model: SavedModel, desk: Desk, *, is_published: bool) -> None:
    score = partial(desk.view.update, scored_model=model.id)
    st.button("Score a file", key=f"score.{model.id}", on_click=score)
    model_download(model, "Model file", key=f"download.{model.id}")
    correct_button(desk, model)
    if store.may_change(model.id) and st.button(
        "Delete", key=f"delete.{model.id}", type="tertiary"
    ):
        desk.view["has_deleted"] = True
        if is_published:
            _delete_published(store, model)
        else:
            _change(store.delete, model)


@st.dialog("Delete the model")
def _delete_published(store: ModelStore, model: SavedModel) -> None:
    say(f"“{model.name}” moves to Deleted models, from where you can restore it.")
    say(f"Its form is withdrawn. {COPIES_LIVE_ON}")
    if st.button("Delete it", type="primary"):
        _change(store.delete, model)


@st.dialog("Erase the model")
def _erase(store: ModelStore, model: SavedModel) -> None:
    say(
        f"“{model.name}” will be erased, and so will its form's wording, unless that form has "
        "had another model that is still here. This cannot be undone."
    )
    if st.button("Erase it for good", type="primary"):
        _change(store.erase, model)


def _change(change: Callable[[str], None], model: SavedModel) -> None:
    with showing_refusal("That did not work."):
        change(model.id)
        st.rerun()
