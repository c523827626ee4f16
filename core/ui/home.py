"""The lists on the home page: the newest forms, and the saved studies."""

from functools import partial

import streamlit as st

from core.messages.errors import InputError
from core.messages.wording import count, quote
from core.server.keeping import reopen
from core.storage.studies import SUFFIX, RunRecord, SavedStudy, StudyStore
from core.studies import STUDIES
from core.studies.literature.shipped import shipped_models
from core.ui.downloads import download
from core.ui.forms import published_forms
from core.ui.session import desk_of
from core.ui.text import escaped, say, showing_refusal
from core.ui.upload import file_input
from core.ui.user import study_store
from core.ui.widgets import confirm_button
from core.views.tables import file_stem

_MOST_FORMS = 4
_MOST_STUDIES = 3  # so that the card stays on a laptop's first screen


def list_forms() -> None:
    """Those from the literature fill any room that the published ones leave."""
    published = dict(list(published_forms().items())[:_MOST_FORMS])
    shipped = shipped_models()[: _MOST_FORMS - len(published)]
    st.write("Open a form, enter the patient, and read the result.")
    for address, title in published.items():
        st.link_button(escaped(title), address, width="stretch")
    if shipped:
        st.caption("From the literature, not validated on your patients")
    for model in shipped:
        st.link_button(escaped(model.name), f"/draft/{model.id}/", width="stretch")
    st.page_link("pages/forms.py", label="All forms", icon=":material/arrow_forward:")


def list_saved_studies() -> None:
    store, view = study_store(), desk_of("home").view
    studies, broken = store.contents()
    if not studies:
        st.markdown("None yet. **Save this study**, on any study's page, keeps it here.")
    earlier = list(studies)[_MOST_STUDIES:]
    for study_id in list(studies)[:_MOST_STUDIES]:
        _entry(store, study_id, *studies[study_id])
    if earlier:
        with st.expander(f"{len(earlier):,} more", type="compact"):
            for study_id in earlier:
                _entry(store, study_id, *studies[study_id])
    for name, reason in broken.items():
        say(f"{quote(name, longest=100)} cannot be opened. {reason}", "caution")

    def take_in(files: dict[str, bytes]) -> None:
        name, data = files.popitem()
        try:
            view["notice"] = f"Imported {quote(store.load(store.take_in(data)).name)}.", "good"
        except InputError as error:
            view["notice"] = f"{quote(name)} was not imported. {error}", "bad"

    with st.popover("Import a saved study", type="tertiary"):
        file_input("A study that was downloaded from Bedside", "home.import", take_in)
    if notice := view.pop("notice", None):
        say(*notice)


def _entry(store: StudyStore, study_id: str, study: SavedStudy, runs: list[RunRecord]) -> None:
    with st.container(gap="xxsmall", key=f"saved-{study_id}"):
        mark = " :orange-badge[Simulated]" * any(run.simulated for run in runs)
        st.markdown(f"**{escaped(study.name)}**{mark}")
        table = "" if study.file_name in study.name else f" on {study.file_name}"
        say(f"{count(len(runs), 'run')}{table}, {study.made:%d %b %Y}", "aside")
        with st.container(horizontal=True, vertical_alignment="center"):
            is_opening = study.study in STUDIES and st.button("Continue", key=f"open.{study_id}")
            with st.popover("More", type="tertiary"):
                _more(store, study_id, study, runs)
        if is_opening:
            with showing_refusal("It cannot be opened."):
                reopen(desk_of(study.study), store, study_id)
                st.switch_page(f"pages/{study.study}.py")


def _more(store: StudyStore, study_id: str, study: SavedStudy, runs: list[RunRecord]) -> None:
    if runs:
        say(f"The last run, on {runs[-1].made:%d %b %Y}: {runs[-1].verdict}")
    with st.container(horizontal=True):
        if reported := [run for run in runs if store.has_report(study_id, run.id)]:
            st.link_button("Latest report", f"/report/{study_id}/{reported[-1].id}")
        name = file_stem(study.name) + SUFFIX
        download("Download", partial(store.export, study_id), name, f"export.{study_id}")
        if st.button("Delete", key=f"delete.{study_id}", type="tertiary"):
            _delete(store, study_id, study)


@st.dialog("Delete the study")
def _delete(store: StudyStore, study_id: str, study: SavedStudy) -> None:
    say(
        f"{quote(study.name)} will be deleted for good, with its history and reports. "
        "Saved models stay."
    )
    confirm_button("Delete it", lambda: store.delete(study_id))
