"""Widgets whose values live outside Streamlit, and the few that many pages share."""

from collections.abc import Callable, Container, Iterable, Mapping
from functools import partial
from typing import TypedDict, TypeVar

import streamlit as st
from streamlit.delta_generator import DeltaGenerator
from streamlit.runtime.state import get_session_state

from core.ui.text import escaped, showing_refusal
from core.views.plotting import columns_taken

T = TypeVar("T")


class Binding(TypedDict):
    key: str
    on_change: Callable[[], None]


def bound(key: str, value: object, on_change: Callable[[T], object]) -> Binding:
    """Widget arguments that show ``value`` and hand any change to ``on_change``.

    Streamlit forgets a widget on a reload or a page switch, so it never holds the only copy.
    """

    def changed() -> None:
        on_change(st.session_state[key])

    # A value is sent only in the run that sets it. A widget that the browser drew after the next
    # run would show its default and report that as a change, so it is set until it is reported.
    unreported = st.session_state.setdefault("unreported_widgets", set())
    if key not in st.session_state or st.session_state[key] != value:
        unreported.add(key)
    elif key in unreported and _is_reported(key):
        unreported.discard(key)
    if key in unreported:
        st.session_state[key] = value
    return {"key": key, "on_change": changed}


def _is_reported(key: str) -> bool:
    """Whether the browser sent this widget's state with this run. Streamlit has no public way."""
    state = get_session_state()._state
    return state._get_widget_id(key) in state._new_widget_state.states


def kept(
    store: dict[str, object], name: str, default: object, scope: str, among: Container[object] = ()
) -> Binding:
    """Widget arguments that keep its value in ``store[name]``, while it is ``among`` any given."""
    if among and store.get(name) not in among:
        store[name] = default
    return bound(f"{scope}.{name}", store.get(name, default), partial(store.__setitem__, name))


def tabs(
    views: Mapping[str, Callable[[], object]], store: dict[str, object], name: str, scope: str
) -> None:
    """Only the open one is drawn."""
    titles = list(views)
    places = st.tabs(titles, **kept(store, name, titles[0], scope, titles))
    for view, place in zip(views.values(), places, strict=True):
        if place.open:
            with place:
                view()


def line_with_control(lead: str, text: str, action: str, key: str) -> DeltaGenerator | None:
    """Returns the place for the control that changes it, while that is open.

    In a closed popover a widget takes no new value, and would report its old one as a change.
    """
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.markdown(f"**{lead}** {escaped(text)}", width="content")
        folded = st.popover(action, type="tertiary", key=key, on_change="rerun")
    return folded if folded.open else None


def width_for(cells: Iterable[object], least: int, most: int = 560) -> int:
    """In pixels, for a grid's column to show these whole."""
    longest = max((columns_taken(str(cell or "")) for cell in cells), default=0)
    return min(max(least, 18 + 7 * longest), most)


def confirm_button(label: str, change: Callable[[], object]) -> None:
    """For a dialog, which closes unless the change is refused."""
    if st.button(label, type="primary"):
        with showing_refusal():
            change()
            st.rerun()


def close_button(label: str, on_click: Callable[[], None], key: str | None = None) -> None:
    st.button(label, key=key, type="tertiary", icon=":material/close:", on_click=on_click)
