"""The browser's workspace, and this tab's desks."""

import secrets

import streamlit as st
from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

from core.server.desk import Desk
from core.server.gate import COOKIE, workspace_key
from core.server.state import STARTED, WORKSPACES
from core.server.workspace import BrowserTab, Workspace
from core.views.templates import asset


def workspace() -> Workspace:
    # A browser that refuses cookies keeps its work until the tab is reloaded.
    fallback = st.session_state.setdefault("workspace", secrets.token_urlsafe(32))
    return WORKSPACES.open(workspace_key(str(st.context.cookies.get(COOKIE)), st.user) or fallback)


def tab() -> BrowserTab:
    if "tab" not in st.session_state:
        context = get_script_run_ctx()
        started, _, was = st.query_params.get("tab", STARTED).partition("-")
        session = context.session_id if context else ""
        st.session_state["tab"] = workspace().new_tab(session, was, _is_open)
        st.session_state["was_restarted"] = started != STARTED
        if was:
            st.session_state["lost_study"] = st.query_params.get("study")
    workspace().use(st.session_state["tab"])
    return st.session_state["tab"]


def desk_of(page: str) -> Desk:
    return tab().desks.setdefault(page, Desk(page))


def name_tab(key: str, study: str | None = None) -> None:
    """Put the tab, and the saved study that it works on, in the page's address."""
    parameters = {"tab": f"{STARTED}-{tab().id}"} | ({"study": study} if study else {})
    with st.container(key=f"bedside-hidden-{key}"):
        naming = st.components.v2.component("name_tab", js=str(asset("page/tab.js")))
        naming(data={"parameters": parameters}, key=key)


def _is_open(session: str) -> bool:
    return runtime.exists() and runtime.get_instance().is_active_session(session)
