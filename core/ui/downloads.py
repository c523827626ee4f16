"""The buttons that download something. Nothing is made until one is pressed."""

from collections.abc import Callable
from functools import partial
from typing import Literal

import pandas as pd
import streamlit as st

from core.execution.runner import Runner
from core.scoring.model import SavedModel
from core.server.state import jobs
from core.storage.format import SUFFIX
from core.views.downloads import as_csv_file, as_excel
from core.views.report import files
from core.views.report.document import Document
from core.views.tables import file_stem, marked


def download(
    label: str,
    data: bytes | Callable[[], bytes | str],
    name: str,
    key: str | None = None,
    *,
    icon: str = "download",
    type: Literal["secondary", "tertiary"] = "secondary",
    help: str | None = None,
) -> None:
    st.download_button(
        label,
        data,
        name,
        key=key,
        help=help,
        on_click="ignore",
        type=type,
        icon=f":material/{icon}:",
    )


def table_downloads(
    frame: pd.DataFrame, title: str, *, key: str, prefix: str = "", simulated: bool = False
) -> None:
    frame, stem = marked(frame, simulated=simulated), file_stem(title, simulated=simulated)
    with st.container(horizontal=True, width="content"):
        for name, end, write in (("CSV", ".csv", as_csv_file), ("Excel", ".xlsx", as_excel)):
            download(prefix + name, partial(write, frame), stem + end, key + end, type="tertiary")


def model_download(model: SavedModel, label: str, *, key: str) -> None:
    download(label, model.to_bytes, file_stem(model.name, simulated=model.simulated) + SUFFIX, key)


def report_downloads(describe: Callable[[], Document], label: str, stem: str, *, key: str) -> None:
    def made(write: Callable[[Document, Runner], bytes]) -> bytes:
        return jobs().at_once(partial(write, describe()))

    with st.container(horizontal=True):
        for text, icon, write, ending in (
            (label, "description", files.html, ".html"),
            ("As a Word file", "edit_document", files.word, ".docx"),
            ("All figures and tables", "folder_zip", files.figures, "-figures.zip"),
        ):
            download(text, partial(made, write), stem + ending, f"{key}.report{ending}", icon=icon)
