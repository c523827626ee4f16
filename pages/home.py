"""What people come to do, and below it the four papers."""

import base64
import tomllib

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core import ASSETS
from core.server.libraries import await_libraries
from core.studies import PAPERS, SIMULATED_EXAMPLE, STUDIES, Study
from core.ui.session import desk_of
from core.views.templates import asset, render

_CARDS = tomllib.loads((ASSETS / "home" / "cards.toml").read_text("utf-8"))


def card(place: DeltaGenerator, key: str, title: str, icon: str) -> DeltaGenerator:
    box = place.container(border=True, height="stretch", gap="xsmall", key=key)
    box.header(title, icon=icon, anchor=False)
    return box


def example_button(study: Study, name: str, label: str) -> None:
    if st.button(label, key=f"example.{study.key}.{name}"):
        desk_of(study.key).view["try_example"] = name
        st.switch_page(f"pages/{study.key}.py")


def has_example(study: Study) -> bool:
    upload = desk_of(study.key).upload
    return bool(upload and upload.table.is_example)


def continuing(study: Study) -> bool:
    """Whether there is a table to go back to."""
    if is_open := bool(desk_of(study.key).file_name):
        label = "Continue with " + ("the example" if has_example(study) else "your table")
        st.page_link(f"pages/{study.key}.py", label=label, icon=":material/arrow_forward:")
    return is_open


def own_table(study: Study) -> None:
    st.write(study.purpose)
    if continuing(study) and not has_example(study):  # an example would take its place
        return
    if st.button("Upload a table", type="primary", icon=":material/upload:"):
        desk_of(study.key).view |= {"step": "Data", "wants_upload": True}
        st.switch_page(f"pages/{study.key}.py")
    st.caption("Or see a result on real, public data")
    for name, label in study.real_examples.items():
        example_button(study, name, label)


def paper(study: Study) -> None:
    image = base64.b64encode((ASSETS / "home" / f"{study.key}.webp").read_bytes()).decode()
    st.html(render("home/picture.html", image=image, shows=_CARDS[study.key]["picture"]))
    st.write(study.purpose)
    st.caption(_CARDS[study.key]["paper"])
    st.space("stretch")
    if not continuing(study):
        example_button(study, SIMULATED_EXAMPLE, "See it on an example")
        st.page_link(f"pages/{study.key}.py", label="Use your own table")


st.title("Bedside", anchor=False)
st.write("Clinical prediction from your own table, tested on patients the model has not seen.")
st.html(f"<style>{asset('home/home.css')}</style>")
left, middle, right = st.container(key="bedside-cards-first").columns(3)
forms = card(left, "home-forms", "A patient in front of me", ":material/smartphone:")
with card(middle, "study-own", "A table of my own", STUDIES["own"].icon):
    own_table(STUDIES["own"])
saved = card(right, "home-saved", "My saved studies", ":material/folder_open:")

st.markdown("**Four published methods**, to run on your table. Their examples are simulated.")
places = st.container(key="bedside-cards-papers").columns(len(PAPERS))
for study, place in zip(PAPERS, places, strict=True):
    with card(place, f"study-{study.key}", study.title, study.icon):
        paper(study)
st.caption(
    "Tables stay in the server's memory and are never written to disk. Bedside is a research "
    "tool, not a certified medical device."
)

# Imported late, so that all above is on screen before the numerical libraries have loaded.
await_libraries()
from core.ui.home import list_forms, list_saved_studies  # noqa: E402

with forms:
    list_forms()
with saved:
    list_saved_studies()
