"""Naming a column's levels, merging them and putting them in order."""

import pandas as pd
import streamlit as st

from core.data import Column, Kind
from core.data.cells.kinds import MAX_LEVELS
from core.data.cells.recoding import unnamed_levels
from core.data.words import fold, trim
from core.messages.wording import count, quote
from core.ui.page import StudyPage
from core.ui.text import escaped, say
from core.ui.variables.edits import Aspect, change_columns

_MOST_FIELDS = 4 * MAX_LEVELS  # more than a model takes, so that merging can bring them under


def ask_for_names(page: StudyPage, name: str) -> None:
    page.desk.view["variables.naming"] = name


def show_naming(page: StudyPage) -> None:
    name = page.desk.view.pop("variables.naming", None)
    if name in page.upload.table.names:
        _dialog(page, name)


@st.dialog("Name and order the levels", on_dismiss="rerun")
def _dialog(page: StudyPage, name: str) -> None:
    column = page.upload.table[name]
    values = unnamed_levels(column.as_read or column)
    if values is None or len(values.cat.categories) > _MOST_FIELDS:
        say(f"{quote(name)} has too many different values to name them.")
        return
    say(f"Of {quote(name)}. Levels that get the same name are merged.", "aside")
    with st.form("variables.levels", border=False):
        typed = {
            level: st.text_input(
                f"{escaped(level)} ({count(size, 'row')})",
                column.options.level_names.get(level, ""),
                max_chars=60,
                placeholder="as it is",
            )
            for level, size in values.value_counts(sort=False).items()
        }
        order = _ask_for_order(column, values)
        if st.form_submit_button("Apply", type="primary"):
            names = {level: trim(text) for level, text in typed.items() if trim(text)}
            named = tuple(dict.fromkeys(names.get(level, level) for level in order))
            change_columns(page, [(name, Aspect.LEVEL_NAMES, names), (name, Aspect.ORDER, named)])
            st.rerun()


def _ask_for_order(column: Column, unnamed: pd.Series) -> list[str]:
    """Of the levels as they were before they were named."""
    options = column.options
    by_name = {fold(level): level for level in unnamed.cat.categories}
    if column.kind is not Kind.NUMBER:
        pairs = pd.DataFrame({"new": column.values, "old": unnamed}).dropna().drop_duplicates("new")
        by_name |= {fold(new): old for new, old in pairs.to_numpy()}
    chosen = [by_name[fold(level)] for level in options.order if fold(level) in by_name]
    order = st.multiselect(
        "Order",
        list(unnamed.cat.categories),
        list(dict.fromkeys(chosen)),
        format_func=lambda level: options.level_names.get(level, level),
        placeholder="as above",
    )
    text = (
        "Pick the levels in order. The first is the reference for odds ratios. With no order, "
        "the reference is a level such as “none”, or else the commonest."
    )
    if column.kind is Kind.NUMBER:
        text += " With names or an order, the numbers become a category."
    say(text, "aside")
    return order
