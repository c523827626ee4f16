"""The publisher's question of how common the outcome is where a form will be used."""

import streamlit as st

from core.messages.errors import InputError
from core.messages.wording import quote
from core.scoring.model import SavedModel
from core.storage.site import Site, as_percent, in_words
from core.studies.sites import asked_shares
from core.ui.text import escaped, say


def ask_site(
    model: SavedModel, earlier: Site | None, *, is_new_model: bool
) -> Site | InputError | None:
    """None for as in the table. An error is for the caller to raise, once the form is sent."""
    if not (table := model.table_shares):
        return None
    asked, key = asked_shares(model), f"site.{model.id}"
    is_other = st.radio(
        "How common is the outcome where the form will be used?",
        [False, True],
        int(earlier is not None),
        format_func=lambda is_other: (
            "More or less common"
            if is_other
            else escaped(f"As in the table: {in_words(table, asked)}")
        ),
        horizontal=True,
        key=key,
    )
    if not is_other:
        return None
    with st.container(horizontal=True):
        percents = {
            name: st.number_input(
                escaped(f"Share with {quote(asked[name])} (%)"),
                0.0,
                100.0,
                round(100 * earlier.shares[name], 6) if earlier else None,
                step=1.0,
                format="%g",
                placeholder=f"In the table: {as_percent(table[name]):g}",
                width=200,
                key=f"{key}.share.{at}",
            )
            for at, name in enumerate(asked)
        }
    is_case_control = st.checkbox(
        "The table is case-control: its patients were picked by their outcome",
        # A recalibrated model's table is no longer the one of which that was said.
        bool(earlier and earlier.is_case_control) and not (is_new_model and model.is_recalibrated),
        key=f"{key}.case_control",
    )
    if len(asked) == 1:
        percents = dict.fromkeys(table, 100 - sum(filter(None, percents.values()))) | percents
    try:
        site = Site.as_typed(percents, is_case_control)
    except InputError as error:
        return error
    if is_case_control:
        say("The form's chances are shifted to this, and it says so.", "aside")
    elif site.differs_much(table):
        say(
            "That is far from the table, so the chances may be wrong there, and the form says so. "
            "They are not adjusted, since the patients may differ in other ways too. Use Score a "
            "file to validate and recalibrate the model on patients from there.",
            "caution",
        )
    return site
