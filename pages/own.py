"""The page of a researcher's own study."""

import streamlit as st

from core.studies.own.study import Settings, safety_of
from core.ui.follow_up import choose_time
from core.ui.model_controls import model_settings
from core.ui.page import Parts, StudyPage
from core.ui.safe_signs import tick_safe_columns
from core.ui.study_page import study_page


def data(page: StudyPage) -> None:
    unticked = Settings.model_validate(dict(page.settings()) | {"safe_signs": ()})
    tick_safe_columns(page, lambda cohort: safety_of(cohort, page.upload.table, unticked))


def settings(page: StudyPage) -> None:
    st.text_input(
        "Title of the study", max_chars=100, placeholder=page.study.title, **page.setting("title")
    )
    model_settings(page)
    if (
        page.settings().kind == "classes"
    ):  # a time has it in its question, and a number is no status
        choose_time(page, "Follow-up time, for a time to an event")


study_page("own", Parts(data=data, settings=settings))
