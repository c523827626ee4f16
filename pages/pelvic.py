"""The pelvic study's page."""

import streamlit as st

from core.messages.wording import listing
from core.studies.pelvic import study
from core.studies.pelvic_injury import cohort_safety, sort_signs
from core.studies.run import Run
from core.ui.model_controls import model_settings
from core.ui.page import Parts, StudyPage
from core.ui.pelvic.expert_network import expert_panel, expert_weight
from core.ui.pelvic.network import explore_network, network_downloads
from core.ui.pelvic.network_rules import edit_rules
from core.ui.safe_signs import tick_safe_columns
from core.ui.study_page import study_page
from core.ui.text import say


def settings(page: StudyPage) -> None:
    model_settings(page)
    table, chosen = page.upload.table, page.settings()
    signs = [name for name in table.names if name != chosen.outcome]
    always = sort_signs(signs, terms_by_column=chosen.terms_in(table, "pelvic")).harmful
    st.multiselect(
        "Signs that must not be tested for",
        [name for name in signs if name not in always],
        placeholder="none" if not always else "no others",
        help="The form takes them only as findings already made, and is tested without them.",
        **page.setting("never_suggest"),
    )
    if always:
        say(f"In any case: {listing(always, most=len(always))}.", "aside")
    st.markdown("**Tiers and arcs: what you know already**")
    edit_rules(page, "data")


def data(page: StudyPage) -> None:
    expert_weight(page)
    table, never = page.upload.table, page.desk.choices.get("never_suggest", ())
    tick_safe_columns(
        page,
        lambda cohort: cohort_safety(cohort, page.settings().terms_in(table, "pelvic"), (), never),
    )


def export(page: StudyPage, run: Run) -> None:
    st.subheader("Network", anchor=False)
    st.write(
        "The drawn network, for GeNIe, Hugin, pgmpy or pyAgrum. Names are spelt in plain letters, "
        "as these formats require."
    )
    network = run.result_as(study.Result).network
    network_downloads(network, key="pelvic.export", simulated=run.simulated)


study_page("pelvic", Parts(data=data, settings=settings, picture=explore_network, export=export))
if (opened := StudyPage.open("pelvic")).desk.view.get("step", "Data") == "Data":
    expert_panel(opened)
