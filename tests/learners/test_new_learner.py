"""A new learner is one small class and one line in the catalogue."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
import pandas as pd
import pytest
from pydantic import Field
from scipy.special import softmax

from core.data import ReadOptions
from core.data.records import Array
from core.learners.catalogue import LEARNERS
from core.learners.classifier import Classifier
from core.learners.coding import Coding
from core.learners.fitted import FittedClassifier
from core.outcomes.classes.form.classifier_form import respond
from core.scoring.score import read_cases, score
from core.studies.form_page import form_page
from core.studies.model_store import ModelStore
from core.views.downloads import as_csv_file
from tests.helpers import as_if_real, run


class Centres(FittedClassifier):
    coding: Coding
    centres: Array

    def members(self, X):
        squares = (self.coding.transform(X)[:, None] - self.centres) ** 2
        return softmax(-np.nansum(squares, axis=2) / 2, axis=1)[None]


@dataclass(kw_only=True, eq=False, repr=False)
class NearestCentre(Classifier):
    title = "Nearest centre"
    stored = Centres

    shrinkage: Annotated[float, Field(ge=0, le=1, title="Shrinkage")] = 0

    def learn(self, sample):
        coding = Coding.fit(sample.X, "standard")
        centres = pd.DataFrame(coding.transform(sample.X)).groupby(sample.y).mean().to_numpy()
        return Centres(coding=coding, centres=centres * (1 - self.shrinkage))


def test_it_is_evaluated_saved_scored_and_published(monkeypatch):
    monkeypatch.setitem(LEARNERS, "centre", NearestCentre)
    frame = as_if_real("blood")
    result = run("blood", frame, model="centre", shrinkage=0.4, degree=1)
    assert result.held_out.labels["model"] == "Nearest centre"
    assert result.held_out.beats("model", "base_rate")

    store, saved = ModelStore(), result.to_model("Centres")
    store.save(saved)
    store.publish(saved.id, "Adults")
    [(model, publication)] = store.published()
    assert model.settings["shrinkage"] == 0.4
    assert "Centres" in form_page(model, publication)

    expected = result.learner.predict_proba(result.cohort.X)
    scores = score(model, read_cases(model, as_csv_file(frame), ReadOptions())).frame
    assert scores.filter(like="p_").to_numpy() == pytest.approx(expected)
    typed = {str(at): str(frame[v.name][0]) for at, v in enumerate(model.variables)}
    chances = [row["chance"] for row in respond(model, typed)["chances"]]
    assert chances == pytest.approx(expected[0])
