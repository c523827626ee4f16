"""What a model's card says of its source: a paper, or a public example."""

import streamlit as st

from core.scoring.model import SavedModel
from core.ui.text import say


def show_source(model: SavedModel) -> None:
    if model.credit:
        say(model.whose_data, "aside")
    if not (literature := model.literature):
        return
    if literature.citation:
        say(f"Source: {literature.citation}", "aside")
    if literature.population:
        say(f"The paper's patients: {literature.population}", "aside")
    say(
        literature.how_checked(model.is_recalibrated), "aside" if literature.examples else "caution"
    )
    with st.expander("Its formula" + ", before recalibration" * model.is_recalibrated):
        st.code(f"risk = {model.parameters['formula']}", language=None, wrap_lines=True)
