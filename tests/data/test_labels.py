import pytest

from core.data import make_cohort, suggest_roles
from core.data.labels import labels_of, readable, readable_levels, titles_of
from core.outcomes.classes.outcome import Classes
from tests.helpers import read


@pytest.mark.parametrize(
    ("name", "label"),
    [
        ("LowerAbdominalPainRight", "Lower abdominal pain right"),
        ("on_insulin", "On insulin"),
        ("AppendixOnSono", "Appendix on sono"),
        ("WBCCount", "WBC count"),
        ("WBCInUrine", "WBC in urine"),
        ("HbA1cAtEntry", "HbA1c at entry"),
        ("PPIsTaken", "PPIs taken"),
        ("blood.pressure", "Blood pressure"),
        ("Serum_Na", "Serum Na"),
        ("BaselineHbA1c", "Baseline HbA1c"),
        ("bmi", "BMI"),
        ("st_slope", "ST slope"),
        ("age at Glasgow visit", "Age at Glasgow visit"),
        *(
            (same, same)
            for same in ["eGFR", "pH", "SpO2", "NTproBNP", "McBurney", "cp", "年龄", "_"]
        ),
    ],
)
def test_names_become_readable(name, label):
    assert readable(name) == label


@pytest.mark.parametrize(
    ("levels", "shown"),
    [
        (["atyp_angina", "stage_2", "T1a"], ["atyp angina", "stage 2", "T1a"]),
        (["50_59", "_", "a_"], ["50_59", "_", "a_"]),
        (["a_b", "a b", "a__b", "c_d"], ["a_b", "a b", "a__b", "c d"]),
    ],
)
def test_levels_become_readable_and_stay_apart(levels, shown):
    assert list(readable_levels(levels).values()) == shown


def test_columns_never_share_a_label():
    table = read("on_insulin,OnInsulin,body_mass\n1,0,70\n0,1,81\n")
    assert list(labels_of(table.columns).values()) == ["on_insulin", "OnInsulin", "Body mass"]


def test_a_label_has_its_unit_once():
    table = read("body_fat (%),weight,y\n31,70 kg,a\n45,81 kg,b\n28,64 kg,a\n")
    cohort = make_cohort(table, suggest_roles(table, "y"), Classes)
    assert [cohort.label(name) for name in cohort.X] == ["Body fat (%)", "Weight (kg)"]
    assert cohort.label("body_fat (%)", unit=False) == "Body fat"


def test_a_rate_is_not_in_the_unit_that_its_name_ends_in():
    table = read("breaths a minute,y\n18,a\n22,b\n30,a\n")
    assert table["breaths a minute"].unit is None
    assert titles_of(table.columns)["breaths a minute"] == "Breaths a minute"
