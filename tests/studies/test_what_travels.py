"""What a saved model and a report take with them of the table, and what they leave behind."""

import numpy as np
import pandas as pd
import pytest

from core.data import ReadOptions, read_table
from core.data.rules import in_words, select
from core.execution.runner import Runner
from core.messages.errors import InputError
from core.scoring.score import read_cases, score
from core.studies.form_page import form_page
from core.studies.opening import load_model
from core.studies.report import report_of
from core.studies.run import run_study
from core.studies.specification import Specification
from core.studies.withholding import filled_from, without_identifiers
from core.views.downloads import as_csv_file
from core.views.report import files
from tests.helpers import column, run, table_of, values


@pytest.fixture
def clinic():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(50, 9, (120, 2)).round(1), columns=["pulse", "marker"])
    frame["Patient ID"] = [f"ZQ{number:05}" for number in range(120)]
    frame["Sex"] = np.resize(["F", "F", "M"], 120)
    return frame.assign(ill=random.choice(["yes", "no"], 120))


def saved(frame, **settings):
    return load_model(
        run("own", frame, "ill", model="penalised", **settings).to_model("m").to_bytes()
    )


def scored(model, text):
    return score(model, read_cases(model, text.encode(), ReadOptions()))


def test_a_missing_column_is_not_taken_for_a_test_that_nobody_ordered(clinic):
    clinic.loc[::2, "marker"] = np.nan
    model = saved(clinic, informative_blanks=["marker"])
    with pytest.raises(InputError, match="lacks “marker”"):
        scored(model, "pulse,Sex\n50,F\n")
    assert scored(model, "pulse,marker,Sex\n50,,F\n").scored == 1


def test_a_report_does_not_name_the_patients_in_a_rule(clinic):
    held_out = "Patient ID in " + ", ".join(clinic["Patient ID"][60:])
    settings = {"where": ["Patient ID != ZQ00003"], "hold_out_where": held_out}
    specification = Specification(
        study="own", settings={"outcome": "ill", "model": "penalised", **settings}
    )
    done = run_study(specification, "clinic.csv", table_of(clinic), Runner())
    assert "ZQ00003" in done.command()
    assert b"ZQ00" not in files.html(report_of(done), Runner())


def test_a_report_tells_only_of_the_columns_used_and_quotes_no_cell(clinic):
    clinic["spare"] = clinic["marker"] = clinic["marker"].astype(str)
    clinic.loc[3, ["marker", "spare"]] = "ask ZQ00003"
    reading = ReadOptions().with_column("marker", strays="missing")
    table = read_table(as_csv_file(clinic), reading.with_column("spare", strays="missing"))
    settings = {"outcome": "ill", "model": "penalised", "roles": {"spare": "left out"}}
    done = run_study(Specification(study="own", settings=settings), "a", table, Runner())
    assert "“marker” and “spare”: " in "".join(table.notes)
    page = files.html(report_of(done), Runner()).decode()
    assert "<li>“marker”: " in page
    assert "“spare”: " not in page
    assert "ZQ00" not in page


def test_patients_are_not_held_out_by_name(clinic):
    clinic["Patient ID"] = np.resize(clinic["Patient ID"][:20], 120)
    with pytest.raises(InputError, match="names the patient"):
        saved(clinic, roles={"Patient ID": "patient"}, hold_out_by="Patient ID")


def test_a_model_remembers_whom_it_was_trained_on(clinic):
    model = saved(clinic, where=["sex = F", "Patient ID != ZQ00003", "ill is known"])
    assert model.criteria == ("Sex = F",)
    assert "Trained only where:</b> Sex = F" in form_page(model, None)
    notes = scored(model, "pulse,marker,Sex\n50,50,F\n50,50,M\n50,50,\n").frame["note"]
    assert notes.str.contains("does not meet “Sex = F”").tolist() == [False, True, False]
    assert "only where Sex = F" in scored(model, "pulse,marker\n50,50\n").notes[0]


@pytest.mark.parametrize(
    ("rule", "shown"),
    [
        ("age_years >= 18", "Age (years) ≥ 18"),
        ("chest_pain in typ_angina, none", "Chest pain is one of typ angina, none"),
        ("on_insulin != no or age_years < 5", "On insulin ≠ no or Age (years) < 5"),
        ("WBC in urine = yes", "WBC in urine = yes"),
        ("WBC in urine is known", "WBC in urine is known"),
        ("weight / height^2 >= 30", "weight / height^2 ≥ 30"),
    ],
)
def test_a_rule_is_told_in_words(rule, shown):
    assert in_words(rule, {"age_years": "Age (years)"}) == shown


def test_a_column_in_another_unit_is_said_to_be_converted(clinic):
    clinic["Creatinine (umol/L)"] = np.resize(np.arange(60, 130), len(clinic))
    notes = scored(saved(clinic), "pulse,marker,Creatinine (mg/dL)\n50,50,1.1\n").notes
    assert "“Creatinine (mg/dL)” was read in mg/dL, and converted." in notes
    assert "Read “Creatinine (mg/dL)” as “Creatinine”." in notes


def test_a_form_tells_its_rules_in_words(clinic):
    assert "only where:</b> Pulse ≥ 1<" in form_page(saved(clinic, where=["pulse >= 1"]), None)


def test_a_remark_becomes_a_level_only_if_the_user_says_so():
    cells = [*["medical", "surgical"] * 10, "ICU", "moved, ring the family on 07700 900123"]
    assert column(*cells).question.option == "strays"
    assert values(column(*cells, strays="missing"))[-2:] == ["ICU", None]
    assert values(column(*cells, strays="levels")) == cells


@pytest.mark.parametrize(
    ("rule", "shown"),
    [
        ("born != 1950-03-17", "born != …"),
        ("born not in 1950-03-17, 1950-03-28", "born not in …"),
        ("born > 1950-03-17", "born > …"),
        ("born > 1950-03-18", "born > 1950-03-18"),
        ("born < 1953", "born < 1953"),
        ("born != 1951-02", "born != 1951-02"),
        ("serial day != 18339", "serial day != …"),
        ("pulse != 999", "pulse != 999"),
        ("kin != Ann Berg", "kin != …"),
    ],
)
def test_a_rule_that_may_name_a_patient_keeps_its_values_to_itself(clinic, rule, shown):
    clinic["born"] = pd.date_range("1950-03-17", periods=120, freq="11D")
    clinic["serial day"] = np.random.default_rng(0).permutation(18339 + 11 * np.arange(120))
    clinic["kin"] = ["Ann Berg", *(f"Kin {a}{b}" for a in "abcdefghijklmnopq" for b in "rstuvwx")]
    [step] = select(table_of(clinic), [rule]).exclusions
    assert step.requirement == shown
    assert step.is_criterion == (shown == rule)


def test_a_date_of_birth_reaches_no_model_form_or_report(clinic):
    clinic["born"] = pd.date_range("1950-03-17", periods=120, freq="11D")
    settings = {"outcome": "ill", "model": "penalised", "where": ["born != 1950-03-28"]}
    done = run_study(Specification(study="own", settings=settings), "a", table_of(clinic), Runner())
    model = done.result.to_model("m")
    assert model.rows == 119
    for text in model.to_bytes(), form_page(model, None).encode():
        assert b"1950-03" not in text
    assert b"1950-03" not in files.html(report_of(done), Runner())


def test_rules_on_a_column_chosen_as_the_patient_keep_their_values(clinic):
    names = [f"Quux{a}{b}" for a in "abcde" for b in "fghijk"]
    clinic["who"] = np.random.default_rng(0).permutation(np.resize(names, 120))
    table = table_of(clinic.drop(columns="Patient ID"))
    settings = {"outcome": "ill", "model": "penalised", "where": ["who != Quuxaf"]}
    assert select(table, settings["where"]).exclusions[0].is_criterion  # it is not found unaided
    settings |= {"roles": {"Who": "patient"}, "hold_out_where": "who in " + ", ".join(names[15:])}
    specification = Specification(study="own", settings=settings)
    done = run_study(specification, "a", table, Runner())
    stored = without_identifiers(specification, table)
    assert "Quux" not in str(stored.stored())
    assert b"Quux" not in done.result.to_model("m").to_bytes()
    assert b"Quux" not in files.html(report_of(done), Runner())
    assert filled_from(stored, specification, table).settings == specification.settings


def test_a_model_does_not_name_the_levels_of_rows_set_aside(clinic):
    clinic["ward"] = np.resize(["east", "west", "Hospice"], 120)
    options = (
        ReadOptions()
        .with_column("ward", level_names={"east": "medical"})
        .with_column("pulse", cuts=(50, 60), level_names={"≥60": "racing"})
    )
    table = read_table(as_csv_file(clinic), options)
    model = saved(table, where=["ward in east, west", "pulse < 60"])
    assert b"Hospice" not in model.to_bytes()
    assert b"racing" not in model.to_bytes()
    assert scored(model, "pulse,marker,Sex,ward\n55,50,F,east\n").scored == 1
