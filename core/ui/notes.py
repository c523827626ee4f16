"""The notes on how a file was read: decisions first, and the routine ones folded away."""

from collections.abc import Container, Sequence

import streamlit as st

from core.messages.notes import Note, Topic
from core.messages.wording import count, quote
from core.ui.page import StudyPage
from core.ui.text import bullets, escaped, say
from core.ui.variables.levels import ask_for_names

_SHOWN = 5  # decisions


def show_decisions(page: StudyPage, notes: Sequence[Note]) -> None:
    """A likely missing code is not among them: it is asked about where its column is used."""
    open_notes = (n for n in notes if n.topic is Topic.DECISION and "missing" not in n.values)
    decisions = list(enumerate(open_notes))
    if not decisions:
        return
    with st.container(border=True):
        st.markdown(f"**{Topic.DECISION}**")
        for place, note in decisions[:_SHOWN]:
            _show_decision(page, note, place)
        if rest := decisions[_SHOWN:]:
            with st.expander(count(len(rest), "more decision")):
                for place, note in rest:
                    _show_decision(page, note, place)


def show_notes(notes: Sequence[Note]) -> None:
    own = [n for topic in Topic if topic is not Topic.DECISION for n in notes if n.topic is topic]
    list_notes([str(note) for note in own], {str(note) for note in own if note.is_routine})


def list_notes(notes: Sequence[str], routine: Container[str]) -> None:
    if weighty := [note for note in notes if note not in routine]:
        bullets(weighty)
    if folded := [note for note in notes if note in routine]:
        with st.expander(count(len(folded), "routine note")):
            bullets(folded)


def _show_decision(page: StudyPage, note: Note, place: int) -> None:
    say(str(note))
    key = f"{page.study.key}.decision{place}"
    if note.values.get("unnamed") and isinstance(columns := note.values.get("columns"), tuple):
        for name in columns:
            label = escaped(f"Name the levels of {quote(name)}")
            st.button(label, key=f"{key}.{name}", on_click=ask_for_names, args=(page, name))
