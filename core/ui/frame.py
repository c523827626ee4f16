"""What surrounds every page."""

import logging

import streamlit as st

from core import ASSETS
from core.execution.jobs import log_without_data
from core.messages.errors import OUT_OF_MEMORY
from core.server import sign_in
from core.server.access import Access
from core.studies import STUDIES
from core.ui.session import name_tab, tab, workspace
from core.ui.text import escaped
from core.views.templates import asset

# Streamlit would log an exception's message, which may quote a patient's cell.
logging.getLogger("streamlit.error_util").addFilter(lambda record: not record.exc_info)


def dress_page(title: str) -> None:
    st.set_page_config(page_title=f"{title} · Bedside")
    st.logo(ASSETS / "icon.svg", size="large")
    st.html(f"<style>{asset('page/page.css')}{asset('page/blocks.css')}</style>")
    script = f"{asset('page/save.js')}\nexport default () => {{}};"
    with st.container(key="bedside-frame"):
        st.components.v2.component("save_figures", js=script)()


def admit() -> None:
    """The gate has checked the connection. This check ends a session when its user is unlisted."""
    if not Access.from_settings().is_public:
        return
    if not (name := sign_in.researcher(st.user)):
        st.error("Your sign-in has ended, or you are no longer listed as a researcher here.")
        st.stop()
    with st.container(horizontal=True, horizontal_alignment="right", vertical_alignment="center"):
        leave = st.components.v2.component("leave_in_time", js=str(asset("page/leave.js")))
        leave(data=sign_in.seconds_left(st.user), width="content")
        st.caption(escaped(name), width="content")
        if st.button("Sign out", type="tertiary"):
            workspace().clear()
            st.logout()
            st.stop()  # or the page would go on, for nobody


def greet(page: str) -> None:
    """Say what became of this tab's work, if the server has been restarted since it was open."""
    tab()
    with st.container():
        _run_on_reconnecting()
        if page not in STUDIES:  # a study's page names its saved study too
            name_tab(f"{page}.tab")
        if st.session_state.get("was_restarted"):
            with st.container(horizontal=True, vertical_alignment="center"):
                st.info(
                    "Bedside was restarted. Tables are held only in memory, so yours must be "
                    "uploaded again. Saved studies and saved models are as you left them.",
                    icon=":material/restart_alt:",
                )
                st.button("OK", on_click=st.session_state.pop, args=("was_restarted",))


@st.fragment(run_every="1d")
def _run_on_reconnecting() -> None:
    """A page that reconnects is run again only if it has a timed fragment. Else it stays stale."""


def show_fault(error: Exception) -> bool:
    if isinstance(error, MemoryError):
        st.error(OUT_OF_MEMORY)
        return True
    log_without_data(error)
    st.error(
        f"This page failed through a fault in Bedside ({type(error).__name__}). Your table is "
        "still loaded."
    )
    return True
