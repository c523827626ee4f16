"""Where a researcher vouches for the signs that Bedside does not know to be safe."""

from collections.abc import Callable, Sequence

import streamlit as st

from core.data import Cohort
from core.data.words import find_name
from core.ui.page import StudyPage
from core.views.forms.form import Safety


def tick_safe_columns(page: StudyPage, safety_of: Callable[[Cohort], Safety | None]) -> None:
    """``safety_of`` sorts the signs as if none were ticked."""
    if (cohort := page.cohort_if_any()) and (safety := safety_of(cohort)):
        tick_safe(page, safety.unchecked, "Signs that are safe to test for")


def tick_safe(page: StudyPage, unchecked: Sequence[str], label: str) -> None:
    if not unchecked:
        return
    choices = page.desk.choices
    here = {name: find_name(name, unchecked) for name in choices.get("safe_signs", ())}

    def keep(ticked: list[str]) -> None:
        choices["safe_signs"] = (*(name for name in here if not here[name]), *ticked)

    st.multiselect(
        label,
        unchecked,
        placeholder=f"Until ticked, these are never suggested ({len(unchecked):,})",
        help=(
            "Springing the pelvis or rolling the patient can worsen bleeding, so only signs that "
            "Bedside knows to be safe, and those that you tick, are suggested. The others still "
            "count when they are entered."
        ),
        **page.bound(label, list(filter(None, here.values())), keep),
    )
