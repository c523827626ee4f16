"""A study's examples: offering them, loading one, and giving one back to its saved study."""

from hashlib import sha256

import streamlit as st

from core.server import gathering
from core.server.desk import Desk
from core.studies import SIMULATED_EXAMPLE, STUDIES
from core.ui import loading
from core.views.downloads import as_csv_file


def offer_examples(desk: Desk) -> None:
    labels = {**STUDIES[desk.page].real_examples, SIMULATED_EXAMPLE: "Use the simulated example"}
    st.markdown("**No table at hand?**")
    with st.container(horizontal=True):
        for name, label in labels.items():
            st.button(label, on_click=load_example, args=(desk, name))


def load_example(desk: Desk, name: str) -> None:
    study = STUDIES[desk.page]
    desk.turn_to(Desk(desk.page))
    loading.load(desk, _file_name(desk, name), _file(desk, name))
    if name != SIMULATED_EXAMPLE:
        desk.choices |= study.real_example(name).question
    elif files := study.example_files():
        desk.choices["attachments"] = files


def give_awaited_example(desk: Desk) -> None:
    """A saved study holds no row, and nobody has an example's file to upload."""
    study, saved = STUDIES[desk.page], desk.awaited
    names = {_file_name(desk, name): name for name in (*study.real_examples, SIMULATED_EXAMPLE)}
    if not saved or saved.file_name not in names:
        return
    data = _file(desk, names[saved.file_name])
    if sha256(data).hexdigest() not in gathering.missing(desk):
        return
    if saved.attached:
        files = study.example_files()
        desk.choices["attachments"] = {own: files[own] for own in saved.attached if own in files}
    change = desk.change  # Undo still leads to the work before the study was opened
    loading.receive(desk, saved.file_name, data)
    if set(saved.attached) <= set(desk.choices.get("attachments", ())):
        desk.change = change


def _file_name(desk: Desk, name: str) -> str:
    return f"simulated-{desk.page}.csv" if name == SIMULATED_EXAMPLE else f"{name}.csv"


def _file(desk: Desk, name: str) -> bytes:
    study = STUDIES[desk.page]
    is_simulated = name == SIMULATED_EXAMPLE
    return as_csv_file(study.example.example() if is_simulated else study.real_example(name).table)
