"""The blood study's page."""

import streamlit as st

from core.analysis.settings import columns_for
from core.data import Kind
from core.studies.blood.cohort import APART, POOLED
from core.ui.model_controls import model_settings
from core.ui.page import Parts, StudyPage
from core.ui.study_page import study_page


def settings(page: StudyPage) -> None:
    model_settings(page)
    table = page.upload.table
    ways = {APART: "Fitted apart, where each class has 10 of each", POOLED: "Pooled"}
    for name in columns_for(page.settings().terms_in(table, "blood"), ["sex"]):
        levels = table[name].values.dropna().unique()[:5]
        ways |= {
            (text := f"{v:g}" if table[name].kind is Kind.NUMBER else v): f"Only {name} = {text}"
            for v in levels
        }
    page.select("Sexes", "sexes", ways)
    st.checkbox("Every triple and pair, even above five classes", **page.setting("all_subsets"))


study_page("blood", Parts(settings=settings))
