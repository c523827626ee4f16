import numpy as np
import pytest

from core.data import ColumnOptions, read_table
from core.data.labels import titles_of
from core.data.quantities.measures import measure
from core.data.quantities.terms import terms
from core.data.quantities.unit_names import same_unit, split_unit, symbol
from core.data.quantities.units import Conversion, conversion, offered
from core.data.quantities.vocabulary import recognise, recognise_columns
from tests.helpers import read

STUDY = "atherosclerosis"


def measured(name, *cells, study=STUDY, unit=None):
    rows = "".join(f"{cell},{'ab'[at % 2]}\n" for at, cell in enumerate(cells))
    table = read(f'"{name}",other\n{rows}', columns={name: ColumnOptions(unit=unit)})
    return measure(table, study, recognise_columns(study, table), [], [])


@pytest.mark.parametrize(
    ("name", "written", "value"),
    [
        ("Urea (mg/dL)", 32.4, 5.395),
        ("BUN (mg/dL)", 32.4, 11.57),
        ("WBC(10/uL)", 1820, 18.2),
        ("WBC (per mm3)", 7200, 7.2),
        ("WBC (thou/uL)", 7.2, 7.2),
        ("WBC (G/L)", 7.2, 7.2),
        ("Hb (G/L)", 135, 135),
        ("RBC (million/µL)", 4.5, 4.5),
        ("RBC (T/L)", 4.5, 4.5),
        ("C-peptide (pmol/L)", 700, 0.7),
        ("c_peptide_ng_ml", 2, 0.662),
        ("HbA1c (mmol/mol)", 53, 7),
        ("ALT (µkat/L)", 0.5, 30),
        ("TSH (µIU/mL)", 2, 2),
        ("UAER (mg/24h)", 144, 100),
        ("SBP (kPa)", 16, 120),
        ("Diabetes duration (months)", 24, 2),
        ("Weight", 180, 81.65),
        ("Weight", 80, 80),
        ("Height", 67, 170.2),
    ],
)
def test_a_column_is_converted_to_the_papers_unit(name, written, value):
    found = measured(name, written, written * 0.99, written * 1.01)
    assert found.table[name].values.iloc[0] == pytest.approx(value, rel=1e-3)
    assert found.conversions[name].undo(value) == pytest.approx(written, rel=1e-3)


@pytest.mark.parametrize(
    ("name", "unit", "factor"),
    [
        ("total bilirubin", "mg/dL", 17.1), ("urea nitrogen", "mg/dL", 0.357),
        ("creatinine", "mg/dL", 88.4), ("uric acid", "mg/dL", 59.48),
        ("triglycerides", "mg/dL", 0.01129), ("LDL cholesterol", "g/L", 2.586),
        ("haemoglobin", "mmol/L", 16.11), ("free T3", "pg/mL", 1.536), ("free T4", "ng/dL", 12.87),
        ("fasting glucose", "mg/dL", 0.0555), ("fasting C-peptide", "ng/mL", 0.331),
    ],
)  # fmt: skip
def test_molar_masses_give_the_factors_that_saved_models_were_trained_with(name, unit, factor):
    term = terms(STUDY)[name]
    assert conversion(unit, term.unit, term).factor == factor


def test_an_offset_is_applied():
    assert conversion("°F", "°C").apply(np.array([32, 98.6])) == pytest.approx([0, 37])


@pytest.mark.parametrize("study", ["blood", STUDY])
def test_every_offered_unit_converts_and_is_printed_as_listed(study):
    for term in terms(study).values():
        listed = [term.unit, *term.other_units, *term.rare_units]
        assert [unit.unit for unit in offered(term)] == listed


@pytest.mark.parametrize(
    "name", ["CIMT L", "vitamin D", "max_hr", "glucose 120 min", "C-peptide (2h)", "sloe gin"]
)
def test_an_ordinary_word_is_no_unit(name):
    assert split_unit(name) == (name, None)


@pytest.mark.parametrize(
    "name", ["progression at one year", "eGFR_after_thirty_days", "falls in the last month"]
)
def test_when_it_was_measured_is_no_unit(name):
    assert split_unit(name) == (name, None)


@pytest.mark.parametrize("name", ["Pack years", "smoking_pack_yrs", "person years"])
def test_a_product_with_time_is_not_a_time(name):
    assert split_unit(name) == (name, None)


@pytest.mark.parametrize("text", ["10^(-1)%", "mg/24h", "ml_min_1_73m2", "thou/cumm", "°f", "T/l"])
def test_a_printed_unit_reads_back_as_itself(text):
    assert same_unit(symbol(text), text)


def test_the_bare_keys_of_older_models_are_printed_as_units():
    assert [symbol(key) for key in ("mmoll", "109l", "mpa")] == ["mmol/L", "10⁹/L", "MPa"]


def test_an_analysers_tens_and_tenths(shared):
    table = read_table((shared / "hospital/sysmex_tens_high.csv").read_bytes())
    found = measure(table, "blood", recognise_columns("blood", table), [], [])
    means = {term: found.table[name].values.mean() for name, term in found.terms.items()}
    assert (means["WBC"], means["lymphocyte %"]) == pytest.approx((18.2, 11.875))
    assert found.conversions["WBC(10/uL)"].unit == "10/µL"


@pytest.mark.parametrize(
    ("name", "cells", "answers"),
    [
        ("Weight", (100, 120, 130), {"kg", "lb"}),
        ("Hb", (8.1, 8.6, 9.2), {"g/dL", "mmol/L"}),
        ("Hb (g/L)", (12.1, 13.6, 14.2), {"g/dL", "g/L"}),
        ("Creatinine (mg/dL)", (70, 85, 110), {"µmol/L"}),
    ],
)
def test_a_unit_in_doubt_is_asked_and_any_answer_settles_it(name, cells, answers):
    question = measured(name, *cells).table[name].question
    assert answers <= set(question.answers)
    for unit in question.answers:
        found = measured(name, *cells, unit=unit)
        assert found.table[name].question is None
        assert found.conversions.get(name, Conversion("unknown")).unit == unit
        assert found.table[name].values.count() == 3


def test_a_stated_unit_that_cannot_be_converted_is_never_replaced_by_a_guess():
    found = measured("Hb", 13, 14, 12, unit="Sahli")
    assert (found.conversions, titles_of(found.table.columns)["Hb"]) == ({}, "Hb (Sahli)")


@pytest.mark.parametrize(
    ("name", "cells", "values"),
    [("WBC", (620,), [620]), ("HGB", (22,), [22]), ("PLT", ("<1", 3400), [0.5, 3400])],
)
def test_very_sick_patients_are_kept(name, cells, values):
    typical = terms("blood")[name].typical
    found = measured(name, *cells, *range(typical, typical + 12), study="blood")
    assert found.table[name].values.tolist()[: len(values)] == values


@pytest.mark.parametrize(
    ("name", "term"),
    [
        ("Hemoglobin (A1c)", "HbA1c"),
        ("C-peptide (2h)", None),
        ("C-peptide (120 min)", None),
        ("Albumin (24h urine)", None),
        ("Albumin (urine, g/L)", None),
        ("Albumin (mg/24h)", None),
        ("Hb (day 1)", None),
        ("neutrophils(%)", None),
        ("Hb (pg)", None),
        ("Hypertension (1=yes)", "hypertension"),
        ("Smoking (0/1)", "smoking history"),
    ],
)
def test_a_qualifier_is_part_of_the_meaning(name, term):
    assert recognise(STUDY, [name]).get(name) == term


def test_labels_and_a_row_of_units_are_read_with_the_name():
    labels = {"v1": "Total cholesterol (mg/dL)", "hb": "Haemoglobin A1c", "age": "At screening"}
    assert recognise(STUDY, labels, labels) == {
        "v1": "total cholesterol",
        "hb": "HbA1c",
        "age": "age",
    }
    assert recognise("blood", ["LYMPH"], units={"LYMPH": "%"}) == {"LYMPH": "lymphocyte %"}


@pytest.mark.parametrize("unit", ["S/cm", "S/m", "mS/cm", "mM", "µM", "nM", "pA", "mPa"])
def test_a_unit_is_not_printed_as_another_of_the_same_letters(unit):
    [name] = titles_of(read(f"level ({unit}),ill\n1.5,yes\n2.5,no\n3.5,no\n").columns[:1]).values()
    assert name == f"Level ({unit})"
