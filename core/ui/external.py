"""An external validation on the page: its views, its report, and recalibration."""

from dataclasses import replace
from functools import partial

import streamlit as st

from core.analysis.external import ExternalSections
from core.analysis.validation_paper import validation_paper
from core.execution.runner import Runner
from core.messages.wording import quote
from core.outcomes import external_sections
from core.scoring.model import SavedModel
from core.scoring.score import Scores
from core.ui.downloads import model_download, report_downloads
from core.ui.show import show, show_section
from core.ui.text import say, showing_refusal
from core.ui.user import model_store
from core.ui.validations import offer_recording
from core.ui.versions import offer_replacing
from core.ui.widgets import tabs
from core.views.blocks import Later
from core.views.tables import file_stem

_RECALIBRATE = "Recalibrate"


def show_external(
    scores: Scores, file_name: str, flags: list[str], view: dict[str, object], scope: str
) -> None:
    external, scope = scores.external, f"{scope}.external"
    assert external
    external = replace(external, are_new="are_new" in view)
    content, simulated = external_sections(external), external.is_simulated
    st.header("External validation", anchor=False)
    show(content.headline(), key=f"{scope}.headline", simulated=simulated)
    if external.doubt:
        vouch = partial(view.update, are_new=True)
        st.button("All of these are new patients", key=f"{scope}.new", on_click=vouch)
        return
    report_downloads(
        partial(validation_paper, content, scores, file_name, flags),
        "Download the validation report",
        file_stem("external validation", simulated=simulated),
        key=scope,
    )
    section = partial(show_section, view=view, scope=scope, simulated=simulated)
    views = {tab.title: partial(section, tab) for tab in content.tabs()}
    views[_RECALIBRATE] = partial(_offer_recalibration, content, scope, simulated)
    views["Record"] = partial(offer_recording, model_store(), content, scope)
    tabs(views, view, "tab", scope)


def _offer_recalibration(content: ExternalSections, scope: str, simulated: bool) -> None:
    say(
        "Recalibration adjusts the model's predictions to suit these patients, and makes a new "
        "model. It does not change how the variables are weighed against each other."
    )
    if obstacle := content.why_not_recalibrate():
        say(obstacle, "caution")
        return
    memo, button = content.external.held_out.memo, "Recalibrate to these patients"
    later = Later(memo, _RECALIBRATE, content.recalibrate, lambda done: done[1], button)
    show([later], key=f"{scope}.recalibration", simulated=simulated)
    if later.is_ready:
        _offer_saving(content.external.model, later.work_out(Runner())[0], scope)


def _offer_saving(first: SavedModel, model: SavedModel, scope: str) -> None:
    store = model_store()
    with st.container(horizontal=True):
        is_saving = st.button(
            "Save the recalibrated model",
            key=f"{scope}.save",
            type="primary",
            icon=":material/save:",
        )
        model_download(model, "Download the recalibrated model", key=f"{scope}.download")
    if is_saving:
        with showing_refusal():
            store.save(model)
            st.rerun()  # so that it is listed
    if store.is_saved(model.id):
        say(f"It is saved as {quote(model.name, longest=120)}, beside the first.", "good")
        offer_replacing(store, first, model)
