import numpy as np
import pandas as pd
import pytest

from core.data import ReadOptions, read_table
from core.messages.errors import InputError
from core.scoring.score import read_cases, score
from core.views.downloads import as_csv_file
from core.views.forms.values_form import questions_of
from tests.helpers import run

pytestmark = pytest.mark.usefixtures("without_rivals")

HEADER = "weight (kg),sex,stage,on_insulin"
OPTIONS = (
    ReadOptions()
    .with_column("weight (kg)", cuts=(60, 80), label="Body weight", group="Patient")
    .with_column("sex", level_names={"0": "female", "1": "male"}, group="Patient")
    .with_column("stage", level_names={"1": "early", "2": "early", "3": "late"})
    .with_column("on_insulin", level_names={"no": "tablets", "yes": "insulin"})
    .with_column("stay", cuts=(7,), level_names={"<7": "short", "≥7": "long"})
)


@pytest.fixture(scope="module")
def frame():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"weight (kg)": random.normal(70, 15, 200).round(1)})
    frame[["sex", "stage", "on_insulin"]] = random.integers([0, 1, 0], [2, 4, 2], (200, 3))
    load = frame["weight (kg)"] / 10 + 2 * (frame["sex"] + frame["stage"] + frame["on_insulin"])
    return frame.assign(stay=(load - 6 + random.normal(size=200)).round())


@pytest.fixture(scope="module")
def result(frame):
    return run("own", read_table(as_csv_file(frame), OPTIONS), "stay", model="penalised")


@pytest.fixture(scope="module")
def model(result):
    return result.to_model("m")


def scored(model, text):
    return score(model, read_cases(model, text.encode(), ReadOptions()))


def test_the_training_file_is_scored_as_it_was_fitted(frame, result, model):
    scores = scored(model, frame.to_csv(index=False))
    expected = result.learner.predict_proba(result.cohort.X)
    assert scores.frame[["p_short", "p_long"]].to_numpy() == pytest.approx(expected)
    assert scores.validation is not None


@pytest.mark.parametrize(
    "text",
    [
        f"{HEADER}\n60 to <80 kg,male,early,insulin\n",
        f"{HEADER}\n79.9,1,1,TRUE\n",
        "weight (lb),sex,stage,on_insulin\n150,MALE,2,yes\n",
    ],
)
def test_codes_names_and_other_units_give_one_result(model, text):
    expected = scored(model, f"{HEADER}\n60,1,2,1\n").frame["p_long"].iloc[0]
    assert scored(model, text).frame["p_long"].tolist() == [expected]
    assert scored(model, f"{HEADER}\n59.9,1,2,1\n").frame["p_long"].iloc[0] < expected


def test_a_code_that_was_never_named_refuses_its_row(model):
    notes = scored(model, f"{HEADER}\n70,1,4,1\n70,2,1,1\n70,1,1,1\n").frame["note"].tolist()
    assert ["“4” in “stage”" in notes[0], "“2” in “sex”" in notes[1], notes[2]] == [True, True, ""]


def test_a_unit_that_cannot_be_converted_is_refused(model):
    with pytest.raises(InputError, match="cannot be converted"):
        scored(model, f"{HEADER}\n70 cm,1,1,1\n")


def test_the_form_has_the_labels_groups_and_names(model):
    fields = [(f.group, f.label, f.levels) for f in questions_of(model)]
    assert fields == [
        ("Patient", "Body weight", ("<60 kg", "60 to <80 kg", "≥80 kg")),
        ("Patient", "Sex", ("female", "male")),
        ("Other", "Stage", ("early", "late")),
        ("Other", "On insulin", ("tablets", "insulin")),
    ]
