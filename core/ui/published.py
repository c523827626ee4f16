"""The newest published forms, on the home page."""

import streamlit as st

from core.storage.publication import title_of
from core.studies.model_store import ModelStore
from core.ui.text import escaped

_MOST = 5


def list_published() -> None:
    forms = sorted(ModelStore().published(), key=lambda form: form[0].created, reverse=True)
    st.caption("The newest forms" if forms else "No model has been published yet.")
    for model, publication in forms[:_MOST]:
        st.link_button(
            escaped(f"{title_of(model, publication)}, {model.created:%d %b %Y}"),
            f"/form/{model.id}/",
            icon=":material/open_in_new:",
        )
