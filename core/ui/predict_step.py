"""Predict: one patient in the form, or a file of them."""

from functools import partial

from core.scoring.model import SavedModel
from core.studies.run import Run
from core.ui.embedding import embed_form
from core.ui.page import Parts, StudyPage
from core.ui.scoring import score_file
from core.ui.session import workspace
from core.ui.text import say


def draft_model(page: StudyPage, run: Run) -> SavedModel:
    """The run's model, which the form's address serves to this browser alone."""
    model = page.desk.remembered("draft", run, partial(run.result.to_model, run.model_name))
    workspace().offer(model)
    return model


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
