"""Recording an external validation, and listing those of a model."""

from collections.abc import Sequence
from datetime import date

import streamlit as st

from core.analysis.external import ExternalSections
from core.messages.errors import InputError
from core.storage.publication import Publication
from core.storage.validations import Tested
from core.studies.model_store import ModelStore
from core.studies.validation_store import ValidationStore
from core.ui.text import say, showing_refusal
from core.ui.widgets import confirm_button


def offer_recording(store: ModelStore, content: ExternalSections, scope: str) -> None:
    model, records = content.external.model, ValidationStore(store)
    if recorded := st.session_state.pop(f"{scope}.recorded", None):
        say(f"Recorded. {recorded}", "good")
        return
    say("A record goes on the model's card and its form. It holds only the main figures.")
    try:
        if obstacle := content.why_not_record():
            raise InputError(obstacle)
        records.check_can_add(model.id, content.fingerprint)
    except InputError as error:
        say(str(error), "caution")
        return
    with st.form(f"{scope}.record", border=False):
        with st.container(horizontal=True):
            place = st.text_input(
                "Place or cohort", max_chars=120, placeholder="St Mary's, admissions of 2024"
            )
            day = st.date_input("Date", max_value=date.today(), format="YYYY-MM-DD", width=160)
        is_recording = st.form_submit_button("Record this validation", type="primary")
    if is_recording:
        with showing_refusal():
            tested = content.as_record(place, day or date.today())
            records.add(model.id, tested)
            st.session_state[f"{scope}.recorded"] = tested.heading
            st.rerun()  # the card above has been drawn without it


def list_validations(store: ModelStore, model_id: str, forms: Sequence[Publication]) -> None:
    """With those of the other versions of the ``forms`` that use the model."""
    versions = (own for form in forms for own in form.versions)
    titles = {own.model_id: f"Version {own.version}. " for own in versions} | {model_id: ""}
    found: list[tuple[str, Tested]] = []
    for key in titles:
        with showing_refusal(titles[key]):
            found += ((key, tested) for tested in ValidationStore(store).read(key))
    if not found:
        return
    poor = sum(tested.is_poor for _, tested in found)
    with st.expander(f"Validations: {len(found)}" + f", of which {poor} poor" * bool(poor)):
        for key, tested in sorted(found, key=lambda pair: pair[1].date, reverse=True):
            with st.container(horizontal=True, vertical_alignment="center"):
                with st.container():
                    say(f"{titles[key]}{tested}", "caution" if tested.is_poor else "plain")
                if key == model_id and store.may_change(key):
                    name = f"unrecord.{key}.{tested.fingerprint}"
                    if st.button("Remove", key=name, type="tertiary"):
                        _remove(store, key, tested)


@st.dialog("Remove the validation")
def _remove(store: ModelStore, model_id: str, tested: Tested) -> None:
    say(tested.heading)
    say("The form will no longer tell of it. To bring it back, score its file again.")
    confirm_button("Remove it", lambda: ValidationStore(store).remove(model_id, tested.fingerprint))
