"""Explore: the cohort as it stands, before any model."""

from functools import partial

import streamlit as st

from core.data import Cohort
from core.data.exploring.explored import Explored
from core.messages.errors import InputError
from core.messages.wording import count, percent, quote
from core.outcomes import kind_of
from core.ui.page import StudyPage
from core.ui.rows import show_rows
from core.ui.show import show_section
from core.ui.text import escaped, say
from core.ui.variables.edits import Aspect, change_columns
from core.views.blocks import Block, Row, Section
from core.views.exploring.associations import leak_text, with_outcome_chart
from core.views.exploring.distributions import distribution_blocks
from core.views.exploring.flow import flow_drawing
from core.views.exploring.sections import Exploration

_MOST_LEAKS = 3  # the rest are under Associations


def explore_step(page: StudyPage) -> None:
    if page.desk.upload is None:
        st.write("There is nothing to explore yet. Load a table under Data.")
        return
    cohort = None
    with st.container():
        try:
            cohort = page.cohort()
        except InputError as error:
            say(f"The study cannot run yet, so all the file's rows are shown. {error}", "caution")
    exploration = _exploration(page, cohort)
    if exploration is None:
        show_rows(page, page.upload.table.index)
        return

    def show(section: Section) -> None:
        scope, simulated = f"{page.study.key}.explore", exploration.explored.simulated
        choices = page.desk.view.setdefault("explore.choices", {})
        show_section(section, choices, scope, simulated=simulated)

    def section(name: str) -> None:
        show(getattr(exploration, name))

    views = {
        **{own.title: partial(show, own) for own in exploration.leading},
        "Overview": partial(_overview, page, exploration, can_run=cohort is not None),
        "Rows": partial(show_rows, page, exploration.explored.rows),
        "Table 1": partial(section, "table_one"),
        "Distributions": partial(section, "distributions"),
        "Blanks": partial(section, "blanks"),
        "Associations": partial(section, "pairs"),
    }
    page.tabs(f"explore.tab.{next(iter(views))}" if exploration.leading else "explore.tab", views)


def _exploration(page: StudyPage, cohort: Cohort | None) -> Exploration | None:
    table, outcome = page.upload.table, page.settings().outcome

    def explore() -> Exploration | None:
        explored = Explored.of(table, cohort) if cohort else Explored.whole(table, outcome)
        if explored is None:
            return None
        leading = kind_of(cohort.outcome).explore(explored, cohort) if cohort else ()
        return Exploration(explored, page.study.unit, leading)

    return page.desk.remembered("explore.kept", (table, cohort, outcome), explore)


def _overview(page: StudyPage, exploration: Exploration, *, can_run: bool) -> None:
    explored = exploration.explored
    blank = explored.frame[list(explored.predictors)].isna().to_numpy()
    say(
        f"{count(explored.rows.nunique(), 'row')} and "
        f"{count(len(explored.predictors), 'predictor')} in the table. "
        f"{percent(blank.mean()) if blank.any() else 'None'} of their values are blank."
    )
    page.show(exploration.gap_texts(), "explore.gaps")
    for leak in exploration.leaks[:_MOST_LEAKS]:
        with st.container(horizontal=True, vertical_alignment="center"):
            say(leak_text(explored, leak).text, "caution")
            st.button(
                escaped(f"Leave out {quote(explored.labels[leak.name], longest=30)}"),
                key=f"{page.study.key}.leak.{leak.name}",
                on_click=partial(change_columns, page, [(leak.name, Aspect.USE, False)]),
            )
    if more := exploration.leaks[_MOST_LEAKS:]:
        say(f"Associations lists {count(len(more), 'more such column')}.", "aside")
    pictures: list[Block] = [
        flow_drawing(explored, exploration.unit),
        with_outcome_chart(explored, exploration.associations),
    ]
    blocks: list[Block] = [*exploration.duplicate_texts(), Row(pictures)]
    if explored.is_number(explored.outcome):
        blocks += distribution_blocks(explored, explored.outcome, "", explored.outcome)
    page.show(blocks, "explore.overview")
    if can_run:
        page.run_button()
