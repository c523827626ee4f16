"""The app: navigation and the frame round every page."""

import streamlit as st
from starlette.middleware import Middleware

from core import ASSETS
from core.server.access import Access
from core.server.config import apply_settings
from core.server.gate import Gate
from core.server.libraries import await_libraries
from core.server.routes import routes
from core.server.state import lifespan
from core.studies import PAPERS, STUDIES
from core.ui.frame import admit, dress_page, greet, show_fault


def main() -> None:
    st.set_page_config(page_icon=ASSETS / "icon.svg", layout="wide")
    studies = {
        key: st.Page(f"pages/{key}.py", title=study.title, icon=study.icon)
        for key, study in STUDIES.items()
    }
    pages = {
        "": [
            st.Page("pages/home.py", title="Home", icon=":material/home:", default=True),
            st.Page("pages/forms.py", title="Forms", icon=":material/smartphone:"),
            studies["own"],
            st.Page("pages/models.py", title="Saved models", icon=":material/inventory_2:"),
        ],
        "The papers": [studies[paper.key] for paper in PAPERS],
    }
    page = st.navigation(pages, position="top")
    dress_page(page.title)
    admit()
    greet(page.url_path)
    if page.url_path:  # the home page shows its cards first
        await_libraries()
    page.run()


apply_settings()
app = st.App(
    main,
    routes=routes(),
    middleware=[Middleware(Gate, access=Access.from_settings())],
    lifespan=lifespan,
    on_script_error=show_fault,
)
