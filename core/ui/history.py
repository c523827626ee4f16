"""The way back: a saved study's earlier states, and unsaved work that was set aside."""

from itertools import pairwise

import streamlit as st

from core.messages.wording import count, listing, quote
from core.server import keeping
from core.server.desk import Desk
from core.storage.studies import SavedStudy, settings_in
from core.ui.text import say, showing_refusal
from core.ui.user import study_store
from core.views.setting_names import setting_name


def history(desk: Desk) -> None:
    """Shown only once there is something to go back to."""
    state_ids = study_store().state_ids(desk.saved_as) if desk.saved_as else []
    if len(state_ids) < 2 and not desk.set_aside:
        return
    key = f"{desk.page}.history"
    folded = st.popover(
        "History", icon=":material/history:", type="tertiary", key=key, on_change="rerun"
    )
    if not folded.open:
        return
    with folded:
        if len(state_ids) > 1:
            with showing_refusal("The history cannot be read."):
                _states(desk, state_ids, key)
        _set_aside(desk, key)


def _states(desk: Desk, state_ids: list[str], key: str) -> None:
    store, study_id = study_store(), desk.saved_as or ""
    states = [store.load(study_id, state_id) for state_id in state_ids]
    changes = [
        f"first saved, on {states[0].file_name}",
        *(_changes(*pair) for pair in pairwise(states)),
    ]
    labels = {
        state_id: f"{at + 1}. {states[at].made:%d %b %H:%M}: {changes[at]}"
        + (" (shown now)" if state_id == desk.state_id else "")
        for at, state_id in enumerate(state_ids)
    }

    def go_back(state_id: str) -> None:
        st.session_state[key] = False
        with desk.noting_refusal("failure", "That state cannot be opened."):
            keeping.reopen(desk, store, study_id, state_id)

    chosen = st.selectbox(
        "Earlier states of this study",
        state_ids[::-1],
        index=None,
        format_func=labels.__getitem__,
        width=440,
    )
    st.button(
        "Go back to it", disabled=chosen in (None, desk.state_id), on_click=go_back, args=(chosen,)
    )
    say("Later states, and all runs, are kept.", "aside")


def _changes(before: SavedStudy, state: SavedStudy) -> str:
    found = [state.file_name] if state.file_sha256 != before.file_sha256 else []
    if state.joined_sha256 != before.joined_sha256:
        found.append("joined files")
    found += [name for run_id, name in state.runs.items() if before.runs.get(run_id) != name]
    old, new = (settings_in(each.specification) for each in (before, state))
    found += [
        f"title {quote(state.name)}" if name == "title" else setting_name(name)
        for name, value in new.items()
        if old.get(name, value) != value
    ]
    if before.specification.get("reading") != state.specification.get("reading"):
        found.append("columns")
    return listing(found, most=3) if found else "opened again"


def _set_aside(desk: Desk, key: str) -> None:
    def go_back(earlier: Desk) -> None:
        st.session_state[key] = False
        desk.go_back_to(earlier)

    for at, earlier in reversed(list(enumerate(desk.set_aside))):
        say(f"{quote(earlier.file_name)}, with {count(len(earlier.records), 'run')}, not saved")
        with st.container(horizontal=True):
            st.button("Open it again", key=f"{key}.open.{at}", on_click=go_back, args=(earlier,))
            if st.button("Discard it for good", key=f"{key}.discard.{at}", type="tertiary"):
                desk.discard(earlier)
                st.rerun()
