"""The forms, for whoever has a patient in front of them."""

import streamlit as st

from core.studies.literature.shipped import shipped_models
from core.ui.embedding import embed_form
from core.ui.forms import offer_to_save, published_forms

st.title("Forms", anchor=False)
published = published_forms()
shipped = {f"/draft/{model.id}/": model for model in shipped_models()}
titles = (
    published
    | {address: f"{model.name}, from the literature" for address, model in shipped.items()}
    | {"/form/practice/": "Practice form (simulated, not for patients)"}
)
if not published:
    st.caption("No model has been published yet. A researcher publishes one under Saved models.")
with st.container(horizontal=True, vertical_alignment="center"):
    chosen = st.selectbox(
        "Form", titles, format_func=titles.__getitem__, width=640, label_visibility="collapsed"
    )
    st.link_button("Open on its own", chosen, type="tertiary", icon=":material/open_in_new:")
    if chosen in shipped:
        offer_to_save(shipped[chosen])
embed_form(chosen)
