"""For pelvic injury, only signs that are known to be safe, or ticked as safe, are suggested."""

import html
import json
import re

import numpy as np
import pandas as pd
import pytest

from core.studies.form_page import form_of, suggestions_of
from core.studies.opening import load_model
from core.studies.pelvic.picture import network_drawing
from core.studies.pelvic_injury import sort_signs
from core.views.forms.form import DO_NOT_TEST, NOT_KNOWN_SAFE
from tests.helpers import run
from tests.serving import ROOT

pytestmark = pytest.mark.usefixtures("without_rivals")

SIGNS = ["Lateral compression test", "blood at meatus", "head injury", "FABER test"]


def injuries(outcome="Tile"):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.integers(0, 2, (150, 4)), columns=SIGNS)
    frame[outcome] = np.where(frame[SIGNS[0]] ^ (random.random(150) < 0.1), "C", "B")
    return frame


def cautions(model):
    form = form_of(model)
    labels = {question.key: question.label for question in form.questions}
    return {labels[key]: caution["text"] for key, caution in form.cautions.items()}


@pytest.mark.parametrize(
    "name",
    [
        *("Lateral compression test", "pelvic instability", "log roll", "骨盆不稳", "s4"),
        *("hip tenderness (on log roll)", "pelvic tenderness on springing", "pulse after a roll"),
    ],
)
def test_no_other_name_or_label_is_safe_until_ticked(name):
    assert sort_signs([name]).unchecked == (name,)
    assert sort_signs([name], ticked=[name.upper()]).safe == (name,)
    assert not sort_signs(["head injury"], labels={"head injury": name}).safe


def test_what_moves_nobody_is_safe_and_a_harmful_sign_cannot_be_ticked():
    safe = ("Iliac_Tenderness", "chest compression", "Age", "gender", "heart rate (bpm)", "SBP")
    harmful = ("Patrick test", "sacral tenderness", "s4", "s5")
    found = sort_signs(
        safe + harmful, terms_by_column={"s4": "FABER test"}, ticked=harmful, never=["s5"]
    )
    assert (found.safe, found.harmful) == (safe, harmful)


def test_the_form_the_picture_and_the_dialog_agree():
    result = run("pelvic", injuries(), "Tile", networks=2, safe_signs=["Blood at meatus"])
    model = load_model(result.to_model("m").to_bytes())
    faber = "Pain with the leg in a figure 4 (FABER test)"
    assert cautions(model) == {SIGNS[0]: NOT_KNOWN_SAFE, faber: DO_NOT_TEST}
    live = json.loads(html.unescape(re.search('data-live="(.*?)"', network_drawing(result))[1]))
    assert {live["names"][node] for node in live["safe"]} == {"Blood at meatus", "Head injury"}
    assert suggestions_of(form_of(model))[:2] == [
        "May be suggested: Blood at meatus; Head injury.",
        f"Not known to be safe, so marked and never suggested: {SIGNS[0]}.",
    ]
    assert model.why_not_publishable() is None
    assert f"not known to be safe ({SIGNS[0]})" in form_of(model).quality[0]


@pytest.mark.parametrize("learner", ["penalised", "naive_bayes"])
@pytest.mark.parametrize(
    ("outcome", "title", "marked"),
    [("pelvic_fracture", "", 2), ("type", "Pelvic ring injuries", 2), ("Tertile", "", 0)],
)
def test_your_own_study_is_as_careful_if_it_is_of_pelvic_injury(learner, outcome, title, marked):
    settings = {"model": learner, "title": title, "safe_signs": [SIGNS[1]]}
    model = run("own", injuries(outcome), outcome, **settings).to_model("m")
    expected = {SIGNS[0]: NOT_KNOWN_SAFE, "FABER test": DO_NOT_TEST}
    assert cautions(model) == (expected if marked else {})


@pytest.mark.parametrize(
    ("outcome", "sign", "is_careful"),
    [
        ("Ring unstable", "Rocking the pelvis", True),
        ("Unstable pelvis", "Springing", True),
        ("Endometriosis", "Pelvic pain", False),
        ("Ankle fracture", "Squeeze", False),
    ],
)
def test_any_of_a_tables_names_may_tell_of_pelvic_injury(outcome, sign, is_careful):
    frame = injuries(outcome).iloc[:, [0, 1, -1]].set_axis([sign, "skin abrasion", outcome], axis=1)
    model = run("own", frame, outcome, model="naive_bayes").to_model("m")
    assert cautions(model) == ({sign: NOT_KNOWN_SAFE} if is_careful else {})


@pytest.mark.parametrize("study", ["pelvic", "own"])
def test_a_short_form_asks_for_a_sign_only_once_it_is_ticked(study):
    for ticked, kept in (([], SIGNS[2]), (SIGNS[:1], SIGNS[0])):
        settings = {"model": "naive_bayes", "networks": 2, "keep": 1, "safe_signs": ticked}
        assert run(study, injuries(), "Tile", **settings).learner.kept_ == [kept]


def test_a_saved_model_is_judged_by_what_is_known_today(pelvic_model):
    old = load_model((ROOT / "tests/storage/format_1/pelvic.bedside.json").read_bytes())
    assert len(old.never_suggest) == 3
    needs_a_roll = ["Tender lower back", "Tender buttock", "Tender base of the spine (sacrum)"]
    quality = form_of(old).quality[0]
    assert list(cautions(old).values()) == [DO_NOT_TEST] * 6
    assert all(label in cautions(old) and label in quality for label in needs_a_roll)
    assert "not assessed" not in quality
    assert "with the unsafe signs not assessed" in form_of(pelvic_model).quality[0]

    first, *rest = old.variables[::-1]
    relabelled = old.changed(variables=(*rest[::-1], first.model_copy(update={"label": SIGNS[0]})))
    assert cautions(relabelled)[SIGNS[0]] == NOT_KNOWN_SAFE
