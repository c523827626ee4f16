"""The saved models and studies, as whoever is at this page may see and change them."""

import streamlit as st

from core.server import sign_in
from core.server.access import Access
from core.storage.owners import Owner, User
from core.storage.studies import StudyStore
from core.studies.model_store import ModelStore


def model_store() -> ModelStore:
    if not Access.from_settings().is_public:
        return ModelStore()
    name = sign_in.researcher(st.user)
    owner = Owner(subject=str(st.user["sub"]), name=name) if name else None
    return ModelStore(user=User(owner, sign_in.is_administrator(st.user)))


def study_store() -> StudyStore:
    """With sign-in, each researcher has their own."""
    return StudyStore(str(st.user["sub"]) if Access.from_settings().is_public else None)
