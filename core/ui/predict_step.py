"""Predict: one patient in the form, or a file of them."""

from functools import partial

import streamlit as st

from core.scoring.model import SavedModel
from core.studies.run import Run
from core.ui.page import Parts, StudyPage
from core.ui.scoring import score_file
from core.ui.session import workspace
from core.ui.text import say
from core.views.templates import asset


def draft_model(page: StudyPage, run: Run) -> SavedModel:
    """The run's model, which the form's address serves to this browser alone."""
    model = page.desk.remembered("draft", run, partial(run.result.to_model, run.title))
    workspace().offer(model)
    return model


def embed_form(path: str) -> None:
    form = st.components.v2.component(
        "form",
        html='<iframe title="The form"></iframe>',
        css="iframe { display: block; width: 100%; height: 720px; border: 0; }",
        js=str(asset("page/embed.js")),
    )
    form(data=path)


def predict_step(page: StudyPage, parts: Parts, run: Run) -> None:
    verdict = run.verdict()
    if verdict.tone == "bad":
        say(verdict.text, "bad")
    if parts.predict:
        parts.predict(page, run)
        return
    model = draft_model(page, run)

    def one() -> None:
        if source := run.sections.prediction_source():
            say(source, "aside")
        embed_form(f"/draft/{model.id}/")

    many = partial(score_file, page.desk, model, page.study.key)
    page.tabs("predict", {"One patient": one, "A file of patients": many})
