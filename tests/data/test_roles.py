import numpy as np
import pandas as pd
import pytest

from core.data import Role, correct_roles, make_cohort, suggest_roles
from core.data.quantities.vocabulary import STUDIES, recognise, terms
from core.data.words import loose
from core.messages.errors import InputError
from core.outcomes.classes.outcome import Classes
from tests.helpers import cohort_of, table_of


@pytest.fixture
def frame():
    outcome = np.tile(["A", "B", "C"], 20)
    return pd.DataFrame(
        {
            "patient_id": np.repeat(np.arange(30) * 7, 2),
            "seen": "2024-01-0" + pd.Series(np.arange(60) % 9 + 1).astype(str),
            "wbc": np.random.default_rng(0).normal(7, 1, 60).round(2),
            "leak": np.char.add(outcome, np.repeat(["1", "2"], 30)),
            "strong": ["b", *np.char.lower(outcome[1:])],
            "tile": outcome,
        }
    )


def test_default_roles(frame):
    cohort = cohort_of(frame, "TILE")
    assert list(cohort.X) == ["wbc", "strong"]
    assert cohort.groups.tolist() == np.repeat(np.arange(30), 2).tolist()


def test_every_default_can_be_reversed(frame):
    table = table_of(frame)
    corrections = {"leak": Role.PREDICTOR, "patient_id": Role.PREDICTOR, "wbc": Role.LEFT_OUT}
    cohort = make_cohort(
        table, correct_roles(table, suggest_roles(table, "tile"), corrections), Classes
    )
    assert list(cohort.X) == ["patient_id", "leak", "strong"]
    assert cohort.X["patient_id"].dtype == float
    assert len(set(cohort.groups)) == 60


def test_rows_without_an_identifier_are_not_one_patient(frame):
    frame["patient_id"] = frame["patient_id"].mask(frame.index < 4)
    assert len(set(cohort_of(frame, "tile").groups)) == 28 + 4


def test_one_class_only(frame):
    with pytest.raises(InputError, match="only “B”"):
        cohort_of(frame.assign(tile="B"), "tile")


@pytest.mark.parametrize(
    ("study", "name", "term"),
    [
        ("pelvic", "Lower_Limb_Pain", "lower-limb pain"),
        ("pelvic", "④ 骨盆分离试验阳性", "pelvic distraction test"),
        ("pelvic", "FABER (figure-4) test", "FABER test"),
        ("blood", "Гемоглобин, г/л", "HGB"),
        ("blood", "LYMPH%", "lymphocyte %"),
        ("blood", "Lymphocytes (%)", "lymphocyte %"),
        ("blood", "Lymphocytes (10^9/L)", "lymphocyte count"),
        ("atherosclerosis", "糖化血紅蛋白", "HbA1c"),
        ("atherosclerosis", "ldl_mg_dl", "LDL cholesterol"),
        ("bone", "Laju pembentukan tulang (%)", "bone formation rate"),
    ],
)
def test_the_papers_variables_are_recognised(study, name, term):
    assert recognise(study, [name, "something else"]) == {name: term}


def test_two_columns_that_fit_one_variable_are_left_to_the_user():
    assert recognise("blood", ["Hb (day 1)", "Hb (day 2)"]) == {}


@pytest.mark.parametrize("study", STUDIES)
def test_no_name_stands_for_two_variables(study):
    names = [
        key for term in terms(study).values() for key in {*map(loose, [term.name, *term.also])}
    ]
    assert len(names) == len(set(names))


@pytest.mark.parametrize(
    "name", ["Cholesterol (remnant)", "Creatinine (urine)", "Albumin, urine", "WBC (CSF)"]
)
def test_a_qualifier_makes_it_another_variable(name):
    assert recognise("atherosclerosis", [name]) == {}


@pytest.mark.parametrize("name", ["patient_id", "Pt No", "Hosp No.", "patnr", "patient_key"])
def test_a_doubled_sample_number_does_not_displace_the_patient(frame, name):
    frame = frame.rename(columns={"patient_id": name}).assign(sample_id=[1, *range(1, 60)])
    assert cohort_of(frame, "tile").groups.tolist() == np.repeat(np.arange(30), 2).tolist()
