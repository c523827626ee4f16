"""The forms that someone with a patient can open: those published here, and those that ship."""

from collections import Counter

import streamlit as st

from core.scoring.model import SavedModel
from core.storage.publication import title_of
from core.studies.model_store import ModelStore
from core.ui.text import showing_refusal
from core.ui.user import model_store


def published_forms() -> dict[str, str]:
    """Address -> title, newest first. Forms of one title are told apart by their date and id."""
    forms = ModelStore().published()
    forms.sort(key=lambda pair: (pair[1].published, pair[0].created), reverse=True)
    alike = Counter(title_of(*pair) for pair in forms)
    titles = {}
    for model, form in forms:
        title = title_of(model, form)
        apart = f", {model.created:%d %b %Y} ({form.id[:8]})" if alike[title] > 1 else ""
        titles[f"/form/{form.id}/"] = title + apart
    return titles


def offer_to_save(model: SavedModel) -> None:
    use = "There you can validate it on your own file, or publish it."
    if st.button("Add to Saved models", help=use, type="tertiary", icon=":material/add:"):
        with showing_refusal("It was not added."):
            model_store().save(model)
            st.switch_page("pages/models.py")
