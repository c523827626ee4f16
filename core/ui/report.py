"""The buttons that download a report."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from core.execution.runner import Runner
from core.server.state import jobs
from core.views.report import files
from core.views.report.document import Document


def report_downloads(describe: Callable[[], Document], label: str, stem: str, *, key: str) -> None:
    """Nothing is made until a button is pressed."""

    def made(write: Callable[[Document, Runner], bytes]) -> bytes:
        return jobs().at_once(partial(write, describe()))

    with st.container(horizontal=True):
        for text, icon, write, ending in (
            (label, "description", files.html, ".html"),
            ("As a Word file", "edit_document", files.word, ".docx"),
            ("All figures and tables", "folder_zip", files.figures, "-figures.zip"),
        ):
            st.download_button(
                text,
                partial(made, write),
                stem + ending,
                key=f"{key}.report{ending}",
                on_click="ignore",
                icon=f":material/{icon}:",
            )
