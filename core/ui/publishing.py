"""The dialogs in which a publisher words a form, previews it and publishes it."""

import secrets
from collections.abc import Collection

import streamlit as st

from core.messages.errors import InputError
from core.scoring.model import SavedModel
from core.storage.publication import NO_IMPRINT, Imprint, Publication, title_of
from core.studies import STUDIES
from core.studies.form_page import form_of, phrases_of, suggestions_of, wording_of
from core.studies.model_store import ModelStore
from core.studies.sites import as_published, at_site, site_of
from core.studies.validation_store import ValidationStore
from core.ui.embedding import embed_form
from core.ui.form_actions import as_actions, ask_actions
from core.ui.session import workspace
from core.ui.site import ask_site
from core.ui.text import bullets, escaped, say, showing_refusal
from core.views.forms.form import Form


@st.dialog("Publish the form", width="medium")
def publish_form(store: ModelStore, model: SavedModel, withdrawn: Publication | None) -> None:
    compose(store, model, withdrawn, "Publish the form")


@st.dialog("Edit the form", width="medium", on_dismiss="rerun")
def edit_form(store: ModelStore, model: SavedModel, record: Publication) -> None:
    compose(store, model, record, "Save the changes", was_published=True)


def compose(
    store: ModelStore,
    model: SavedModel,
    earlier: Publication | None,
    button: str,
    *,
    was_published: bool = False,
) -> None:
    """Starts from the ``earlier`` words. If those are of another model, this one replaces it."""
    try:
        form = form_of(model)  # refuses a model that no phone could work out
    except InputError as error:
        say(str(error), "bad")
        return
    replaced = store.load(earlier.model_id) if earlier and earlier.model_id != model.id else None
    # Outside the form, so that the thresholds' figures follow the answer.
    site = ask_site(model, site_of(model, earlier), is_new_model=replaced is not None)
    used = model if isinstance(site, InputError) else at_site(model, site)
    before = as_published(replaced or model, earlier)
    changed = before if replaced or before.shift != used.shift else None
    with st.form(f"publication.{model.id}", border=False, enter_to_submit=False):
        title = st.text_input("Title", title_of(replaced or model, earlier), max_chars=120)
        audience = _ask_audience(model, earlier)
        attached = earlier.actions if earlier else ()
        has_actions = form.possibilities or form.conditions
        typed = ask_actions(used, form, attached, changed) if has_actions else {}
        with st.expander("Wording, in any language"):
            tested = ValidationStore(store).for_a_form(model.id)
            stated = None if isinstance(site, InputError) else site
            phrases = phrases_of(used, form_of(used) if used.shift else form, typed, stated, tested)
            wording = _ask_wording(model, phrases, wording_of(form, earlier))
        imprint = _ask_imprint(model, earlier.imprint if earlier else NO_IMPRINT)
        if earlier and replaced:
            _tell_differences(earlier, form_of(replaced), form, typed, wording)
        if suggestions := suggestions_of(form):
            st.markdown("**Which signs are safe to test for**")
            bullets(suggestions)
        st.markdown("**What anyone with the link can read**")
        results = f", {form.counts}, and the held-out results" if form.counts else ""
        always = (
            f"The names of the variables and their levels{results}. It holds no identifier and "
            "no row of the table."
        )
        bullets([always, form.contains])
        with st.container(horizontal=True):
            is_saving = st.form_submit_button(button, type="primary")
            is_previewing = st.form_submit_button("Preview")
    title = "" if title.strip() == model.name else title
    if not (is_saving or is_previewing):
        return
    with showing_refusal():
        if isinstance(site, InputError):
            raise site
        actions = as_actions(typed, form)
        words = Publication.as_typed(audience, title, wording, actions, imprint, site)
        form_id = earlier.id if earlier else model.id
        if is_saving:
            if was_published and not store.record(form_id):
                raise InputError("The form has been withdrawn meanwhile, so nothing was saved.")
            if earlier and replaced:
                store.replace(earlier, model.id, words)
            else:
                store.put(form_id, words, seen=earlier)
            st.rerun()
        else:
            workspace().previews[model.id] = words
            # A new address each time, or the frame would keep the last preview.
            embed_form(f"/draft/{model.id}/?preview={secrets.token_hex(4)}")


def _ask_audience(model: SavedModel, record: Publication | None) -> str:
    study = STUDIES[model.study]
    default = study.audience if model.outcome.term else ""  # the paper's fits only its outcome
    if model.literature:
        default = model.literature.population[:600]
    audience = st.text_area(
        "Whom is this model for?",
        record.audience if record else default,
        max_chars=600,
        placeholder=f"Say which {study.unit}s it was trained on, and where it must not be used.",
    )
    papers = f" The paper's model was for: {study.audience}" if study.audience else ""
    say(f"The form shows this to everyone who uses it.{papers}", "aside")
    return audience


def _ask_imprint(model: SavedModel, earlier: Imprint) -> Imprint:
    own = model.literature.citation[:600] if model.literature else ""
    with st.expander("Contact, citation and review date"):
        contact = st.text_input("Contact", earlier.contact, max_chars=200)
        citation = st.text_input("Citation", earlier.citation or own, max_chars=600).strip()
        review = st.date_input(
            "Review date",
            earlier.review,
            format="YYYY-MM-DD",
            help="After this day the form still works, and says that its review is overdue.",
        )
    return Imprint(
        contact=contact.strip(), citation="" if citation == own else citation, review=review
    )


def _tell_differences(
    earlier: Publication, old: Form, new: Form, acted_on: Collection[str], phrases: Collection[str]
) -> None:
    before, after = ({own.variable: own.label for own in form.questions} for form in (old, new))
    differences = {
        "It no longer asks for": [before[name] for name in before if name not in after],
        "It now asks for": [after[name] for name in after if name not in before],
        "These actions no longer apply": [
            a.text for a in earlier.actions if a.when not in acted_on
        ],
        "This wording no longer applies": [
            own for phrase, own in earlier.wording.items() if phrase not in phrases
        ],
    }
    for lead, own in differences.items():
        if own:
            say(f"{lead}: {'; '.join(own)}.", "caution")
    if old.works_offline and not new.works_offline:
        say("The new version needs the server. Without signal it gives no result.", "caution")


def _ask_wording(model: SavedModel, phrases: list[str], wording: dict[str, str]) -> dict[str, str]:
    say(
        "A phrase that you leave blank stays as it is. Keep each one's meaning, and any "
        " word in {braces}: the form fills it in.",
        "aside",
    )
    with st.container(height=320, border=False):
        return {
            phrase: st.text_input(
                escaped(phrase),
                wording.get(phrase, ""),
                max_chars=max(300, 2 * len(phrase)),
                key=f"words.{model.id}.{phrase}",
            )
            for phrase in phrases
        }
