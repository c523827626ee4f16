"""The file's rows as they were read. They are shown on the page, and go nowhere else."""

import re

import numpy as np
import pandas as pd
import streamlit as st

from core.data import Column, Kind, Table
from core.data.cells.dates import possible_days
from core.data.labels import titles_of
from core.messages.wording import count
from core.ui.page import StudyPage
from core.ui.text import say

_ANALYSED, _SET_ASIDE = "Analysed", "Set aside"


def show_rows(page: StudyPage, analysed: pd.Index) -> None:
    table = page.upload.table
    is_analysed = table.index.isin(analysed)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        wanted = st.text_input(
            "Search",
            placeholder="A word, an identifier or a number",
            icon=":material/search:",
            width=320,
            **page.viewing("explore.search", ""),
        )
        shown: str | None = _ANALYSED
        if not is_analysed.all():
            shown = st.pills(
                "Rows",
                [_ANALYSED, _SET_ASIDE],
                required=True,
                label_visibility="collapsed",
                **page.viewing("explore.which", _ANALYSED),
            )
    among = is_analysed if shown == _ANALYSED else ~is_analysed
    frame = page.desk.remembered(
        "explore.rows",
        (table, among.tobytes(), wanted),
        lambda: _as_frame(table, among & rows_with(table, wanted)),
    )
    found = f"{len(frame):,} of " if wanted.strip() else ""
    say(f"{found}{count(int(among.sum()), 'row')}. Click a heading to sort.", "aside")
    titles = titles_of(table.columns)
    st.dataframe(
        frame,
        height=min(560, 38 + 35 * max(len(frame), 1)),
        column_config={"_index": "Row"}
        | {str(at): titles[name] for at, name in enumerate(table.names)},
        placeholder="",
        lazy=True,
        alt="The rows of the table",
    )


def rows_with(table: Table, text: str) -> np.ndarray:
    """The rows that hold every word: within a text, or as a whole number."""
    found = np.ones(len(table), bool)
    for word in text.split():
        found &= np.any([_cells_with(column, word) for column in table.columns], axis=0)
    return found


def _cells_with(column: Column, word: str) -> np.ndarray:
    if column.kind is Kind.NUMBER:
        return (column.values == pd.to_numeric(word, errors="coerce")).to_numpy()
    levels = column.values.cat.categories.astype("str")
    # "male" must not find "female".
    start = "(?:^|[^a-z])" if word[0].isalpha() else ""
    has_word = levels.str.contains(start + re.escape(word), case=False)
    return np.append(has_word, False)[column.values.cat.codes]


def _as_frame(table: Table, rows: np.ndarray) -> pd.DataFrame:
    """The columns are numbered, since Streamlit gives some names a meaning."""
    return pd.DataFrame(
        {str(at): _sortable(column)[rows] for at, column in enumerate(table.columns)}
    )


def _sortable(column: Column) -> pd.Series:
    if column.kind is Kind.NUMBER:
        return column.values
    if column.kind is Kind.DATE:
        first, *others = possible_days(column.values)
        has_times = column.values.cat.categories.str.contains(":").any()
        if not (others or has_times) and first.count() == column.values.count():
            return first.dt.date
    return column.values.astype("str")
