"""Spectra and images on the bone page: their upload, their matches, and the peak list."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial

import streamlit as st

from core.data import limits
from core.data.spectra.meaning import FTIR, READINGS, XRD, Spectrum
from core.messages.errors import InputError
from core.messages.wording import listing, quote
from core.scoring.model import SavedModel
from core.server.desk import Desk
from core.studies.bone import attachment_figures
from core.studies.bone.cohort import prepare
from core.studies.bone.instruments.attachments import (
    Attachment,
    Peak,
    only_of,
    reference_peaks,
    with_files,
)
from core.studies.bone.instruments.images import Micrograph
from core.studies.bone.saved import BoneModel
from core.studies.bone.settings import Settings
from core.ui.page import StudyPage
from core.ui.session import desk_of
from core.ui.text import escaped, say
from core.ui.upload import file_input
from core.ui.widgets import bound, close_button
from core.views.blocks import Chart
from core.views.tables import table_html


def attachment_input(desk: Desk, scope: str) -> dict[str, bytes]:
    """Keeps the files among the desk's choices, and returns them."""
    store, notice = desk.choices, f"{scope}.attachments.notice"

    def add(files: dict[str, bytes]) -> None:
        held = store.get("attachments", {})
        together = with_files(held, files)
        if sum(map(len, together.values())) > limits.MAX_BYTES:
            st.session_state[notice] = (
                f"Not added: the files may hold {limits.MAX_BYTES // limits.MEGABYTE} MB in all."
            )
            return
        store["attachments"] = together
        if twins := [quote(name) for name in files if together[name] != files[name]]:
            st.session_state[notice] = (
                f"Kept both files named {listing(twins)}. Remove any that is outdated."
            )

    def remove_all() -> None:
        for name in ("attachments", "matches", "readings"):
            store.pop(name, None)

    file_input(
        "Add FT-IR spectra, XRD patterns and SEM images, named after their materials",
        f"{scope}.attachments",
        add,
        accept_multiple_files=True,
        help=(
            "Columns of text or Excel, JCAMP-DX, .xrdml, .uxd, .ras or .asp. Images as PNG, TIFF, "
            "JPEG or BMP."
        ),
    )
    if told := st.session_state.pop(notice, None):
        st.toast(escaped(told))
    if files := store.get("attachments", {}):
        label = f"Remove all {len(files)} files" if len(files) > 1 else "Remove the file"
        close_button(label, remove_all, f"{scope}.detach")
    return files


def files_to_score(model: SavedModel, scope: str) -> dict[str, bytes]:
    """The spectra and images of a file's materials, if the model uses any."""
    if not (isinstance(model, BoneModel) and model.derived):
        return {}
    return attachment_input(desk_of(f"{scope}.files.{model.id}"), scope)


def attach_files(page: StudyPage) -> None:
    settings = page.settings()
    assert isinstance(settings, Settings)
    with st.expander("Spectra and images", expanded=bool(settings.attachments)):
        attachment_input(page.desk, "bone")
        if not settings.attachments:
            return
        with suppress(InputError):  # the page says what is wrong, further down
            cohort = prepare(page.upload.table, settings)
            if cohort.material_column is None:
                say(
                    "Files are matched by the material's name. Give a column the role "
                    "“material”, under Variables.",
                    "caution",
                )
            attachments = only_of(cohort.attachments, settings.blocks)
            review_files(page, page.desk, "bone", attachments, cohort.materials, settings.peaks)


def review_files(
    page: StudyPage,
    desk: Desk,
    scope: str,
    attachments: Sequence[Attachment],
    materials: Sequence[str],
    peaks: Sequence[Peak],
) -> None:
    """How each file was read, and one of them to look at, correct or remove."""
    title = "Files and their materials"
    st.html(table_html(attachment_figures.matches_table(attachments), title))
    by_label = {a.label: a for a in sorted(attachments, key=lambda a: not a.problem)}
    store, view, shown = desk.choices, page.desk.view, f"{scope}.file_shown"
    chosen = by_label.get(view.get(shown, ""), next(iter(by_label.values())))

    def correct(setting: str, value: str | None) -> None:
        store[setting] = store.get(setting, {}) | {chosen.label: value or ""}
        if setting == "readings" and not value:
            del store[setting][chosen.label]
        view[shown] = chosen.label

    def remove() -> None:
        labels = {a.label for a in attachments if a.file == chosen.file}
        for setting, gone in (
            ("attachments", {chosen.file}),
            ("matches", labels),
            ("readings", labels),
        ):
            store[setting] = {k: v for k, v in store.get(setting, {}).items() if k not in gone}

    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.selectbox(
            "Look at a file",
            by_label,
            width=300,
            **bound(shown, chosen.label, partial(view.__setitem__, shown)),
        )
        if chosen.content:
            st.selectbox(
                "Its material",
                materials,
                index=None,
                placeholder="none",
                width=180,
                **bound(f"{scope}.match", chosen.material, partial(correct, "matches")),
            )
        if chosen.is_curve:
            reading = chosen.content.reading if isinstance(chosen.content, Spectrum) else None
            st.selectbox(
                "What it holds",
                READINGS,
                index=0 if reading else None,
                format_func=READINGS.__getitem__,
                placeholder="not understood",
                width=320,
                **bound(f"{scope}.reading", reading, partial(correct, "readings")),
            )
        st.button(
            "Remove this file",
            key=f"{scope}.remove",
            type="tertiary",
            icon=":material/delete:",
            on_click=remove,
        )
    if chosen.problem:
        say(f"Not used. {chosen.problem}", "caution")
    _show_content(page, chosen.content, peaks)


def _show_content(
    page: StudyPage, content: Spectrum | Micrograph | None, peaks: Sequence[Peak]
) -> None:
    if isinstance(content, Micrograph):
        caption = "The part of the image that is used"
        st.image(content.thumbnail, caption, alt="The SEM image without its bar")
        figure = attachment_figures.histogram_figure(content)
        page.show([Chart("Its local binary patterns", figure)], "attachment")
    elif content:
        figure = attachment_figures.spectrum_figure(content, peaks)
        caption = f"Read as {content.technique}: {content.how}. The marks are the peak list."
        page.show([Chart("The spectrum as it was understood", figure, caption)], "attachment")


def edit_peaks(page: StudyPage) -> None:
    peaks = page.desk.choices.get("peaks", reference_peaks())

    def change(technique: str, phase: str, text: str) -> None:
        try:
            positions = [float(word) for word in text.replace(";", " ").replace(", ", " ").split()]
        except ValueError:
            st.toast("Positions are numbers with a decimal point, separated by spaces.")
            return
        others = tuple(peak for peak in peaks if peak[:2] != (technique, phase))
        page.desk.choices["peaks"] = others + tuple(
            (technique, phase, at) for at in dict.fromkeys(positions)
        )

    for technique, unit in ((FTIR, "cm⁻¹"), (XRD, "degrees 2θ, Cu Kα")):
        for phase, column in zip(("HAp", "β-TCP", "other"), st.columns([2, 2, 1]), strict=True):
            text = " ".join(f"{at:g}" for *key, at in peaks if key == [technique, phase])
            column.text_input(
                f"{technique}, {phase} ({unit})",
                **bound(f"bone.peaks.{technique}.{phase}", text, partial(change, technique, phase)),
            )
