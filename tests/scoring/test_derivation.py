import numpy as np
import pandas as pd
import pytest

from core.data import ReadOptions, read_table
from core.execution.runner import Runner
from core.outcomes.classes.saved.recalibrate import recalibrate
from core.scoring.score import read_cases, score
from core.studies.form_page import answer_to
from core.studies.opening import load_model
from core.views.downloads import as_csv_file
from core.views.forms.values_form import questions_of
from tests.helpers import run

pytestmark = pytest.mark.usefixtures("without_rivals")

FORMULAS = {
    "age (years)": "years(born, enrolled)",
    "metres": "[Height (cm)] / 100",
    "BMI (kg/m2)": "[Weight (kg)] / metres^2",
    "load": 'if(sex = 1, 2, 1) * dose / visits + (ward = "B")',
    "stay (days)": "days(enrolled, discharged)",
    "long": "[stay (days)] > 12",
}
OPTIONS = (
    ReadOptions(derived=FORMULAS)
    .with_column("sex", level_names={"0": "female", "1": "male"})
    .with_column("Weight (kg)", cuts=(70,))
    .with_column("load", cuts=(3,), level_names={"<3": "light", "≥3": "heavy"})
)
PREDICTORS = ["age (years)", "BMI (kg/m2)", "load", "sex", "Weight (kg)"]
PATIENT = {"Age": 60, "Weight": 81, "Height": 180, "Sex": "male", "Dose": 4, "Visits": 2}
PATIENT |= {"Ward": "A"}
HEADER = "age (years),Weight (kg),Height (cm),sex,dose,visits,ward"


def clinic(seed=0, rows=150):
    random = np.random.default_rng(seed)
    age, weight = random.uniform(30, 85, rows), random.normal(78, 13, rows).round(1)
    height, start = random.normal(170, 9, rows).round(), random.integers(0, 900, rows)
    stay = (age / 6 + 4000 * weight / height**2 - 9 + random.normal(0, 2, rows)).clip(1).round()

    def dates(days):
        return (pd.Timestamp("2015-01-01") + pd.to_timedelta(np.round(days), "D")).date

    return pd.DataFrame(
        {
            "born": dates(start - age * 365.25),
            "enrolled": dates(start),
            "discharged": dates(start + stay),
            "Weight (kg)": weight,
            "Height (cm)": height,
            "sex": random.integers(0, 2, rows),
            "dose": random.uniform(1, 8, rows).round(1),
            "visits": random.integers(1, 5, rows),
            "ward": ["Zanzibar", *random.choice(["A", "B"], rows - 1)],
            "home": random.choice(["yes", "no"], rows, p=[0.8, 0.2]),
        }
    )


def fitted(outcome="long", options=OPTIONS, predictors=PREDICTORS, **settings):
    table = read_table(as_csv_file(clinic()), options)
    others = set(table.names) - {outcome, settings.get("time")}
    roles = {name: "predictor" if name in predictors else "left out" for name in others}
    return run("own", table, outcome, roles=roles, **{"model": "penalised"} | settings)


@pytest.fixture(scope="module")
def result():
    return fitted(where=("[BMI (kg/m2)] < 36",))


@pytest.fixture(scope="module")
def model(result):
    return load_model(result.to_model("m").to_bytes())


def scored(model, text, options=None):
    data = text.encode() if isinstance(text, str) else as_csv_file(text)
    return score(model, read_cases(model, data, options or ReadOptions()))


def answered(model, **changes):
    keys = {question.label: question.key for question in questions_of(model)}
    entries = {}
    for name, value in (PATIENT | changes).items():
        label, _, unit = name.partition("_")
        if label in keys:
            entries[keys[label] + ".unit" * bool(unit)] = str(value)
    return answer_to(model, entries)


def test_the_training_file_is_scored_as_it_was_fitted(result, model):
    scores, frame = scored(model, clinic()), clinic()
    expected = result.learner.predict_proba(result.cohort.X)[:, 1]
    assert scores.frame.loc[result.cohort.X.index, "p_yes"].to_numpy()[1:] == pytest.approx(
        expected[1:]
    )
    bmi = frame["Weight (kg)"] / (frame["Height (cm)"] / 100) ** 2
    assert scores.frame["BMI (kg/m2)"].to_numpy() == pytest.approx(bmi)
    assert scores.frame["note"].str.contains("does not meet").tolist() == (bmi >= 36).tolist()
    assert (bmi >= 36).any()


def test_the_form_asks_for_each_measured_part_once_and_for_no_date(model):
    asked = {question.label: question.levels for question in questions_of(model)}
    assert sorted(question.label for question in questions_of(model)) == sorted(PATIENT)
    assert (asked["Sex"], asked["Weight"]) == (("female", "male"), ())
    assert asked["Ward"] == ("A", "B", "other")


def test_the_form_and_a_file_agree_in_any_unit(model):
    [expected] = scored(model, f"{HEADER}\n60,81,180,1,4,2,A\n").frame["p_yes"]
    answer = answered(model, Weight=81 / 0.45359237, Weight_unit="lb", Height=1.8, Height_unit="m")
    assert answer["chances"][0]["chance"] == pytest.approx(expected)
    assert dict(answer["derived"]) == {"Metres": "1.8", "BMI": "25 kg/m²", "Load": "4"}
    for text in [
        f"{HEADER.replace('(cm)', '(m)')}\n60,81,1.8,male,4,2,A\n",
        f"{HEADER.replace('age (years)', 'born,enrolled')}\n1960-01-01,2020-01-01,81,180,1,4,2,A\n",
        "age (years),Weight (kg),BMI (kg/m2),sex,load\n60,81,25,1,heavy\n",
    ]:
        assert scored(model, text).frame["p_yes"].tolist() == pytest.approx([expected])


def test_a_part_is_checked_and_an_unknown_is_explained(model):
    assert "Height cannot be" in answered(model, Height=-3)["refusal"]
    assert "divides by zero" in scored(model, f"{HEADER}\n60,81,180,1,4,0,A\n").frame["note"].item()
    assert "BMI is unknown without Weight." in answered(model, Weight="")["notes"]


def test_a_file_that_disagrees_with_its_parts_is_noted(model):
    rows = [f"60,81,180,1,4,2,A,{load}" for load in (4, 1)]
    frame = scored(model, "\n".join([f"{HEADER},load", *rows])).frame
    assert frame["p_yes"].nunique() == 1
    assert frame["note"].str.contains("differs from what its parts give").tolist() == [False, True]


def test_the_user_may_derive_a_part(model):
    text = f"{HEADER.replace('dose', 'morning,night')}\n60,81,180,1,1.5,2.5,2,A\n"
    scores = scored(model, text, ReadOptions(derived={"dose": "morning + night"}))
    assert scores.frame["load"].tolist() == [4]


def test_no_date_or_rare_level_is_stored(model):
    text = model.to_bytes().decode()
    assert "Zanzibar" not in text
    assert not any(str(day) in text for day in clinic()[["born", "enrolled"]].stack())
    dates = [part for part in model.parts if part.kind == "date"]
    assert len(dates) == 3
    assert not any(part.range or part.median or part.levels for part in dates)


@pytest.mark.parametrize("private", ['ward = "Zanzibar"', f"born = {clinic()['born'][3]}"])
def test_a_formula_that_may_name_a_patient_is_not_saved(private):
    options = ReadOptions(derived={"own": f"dose + ({private})"})
    model = fitted("home", options, ["own"]).to_model("m")
    assert (model.parts, model.variables[0].formula) == ((), "")


def test_a_derived_outcome_validates_and_recalibrates(model):
    frame = clinic(seed=1)
    scores = scored(model, frame)
    stay = (pd.to_datetime(frame["discharged"]) - pd.to_datetime(frame["enrolled"])).dt.days
    assert (scores.frame["long"] == "yes").tolist() == (stay > 12).tolist()
    new, _ = recalibrate(scores.external, Runner())
    assert answered(load_model(new.to_bytes()))["derived"] == answered(model)["derived"]


def test_a_derived_time_is_derived_again_and_keeps_no_range():
    result = fitted("home", time="stay (days)", horizon=12, event="yes", model="cox")
    model = load_model(result.to_model("m").to_bytes())
    assert scored(model, clinic()).external.cohort.follow_up["time"] == pytest.approx(
        result.cohort.follow_up["time"]
    )
    assert model.derivation.given["stay (days)"].range is None
    assert "curves" in answered(model)


def test_a_derived_number_is_derived_again_and_a_short_form_asks_for_less():
    result = fitted("stay (days)", model="linear", outcome_kind="number", keep=2)
    model = load_model(result.to_model("m").to_bytes())
    assert sorted(q.label for q in questions_of(model)) == ["Age", "Height", "Weight"]
    assert scored(model, clinic()).external.cohort.y.tolist() == result.cohort.y.tolist()
    assert any("BMI 25" in row["name"] for row in answered(model)["details"]["rows"])


def test_a_network_with_parts_is_worked_out_by_the_server():
    model = fitted(model="k2").to_model("m")
    [expected] = scored(model, f"{HEADER}\n60,81,180,1,4,2,A\n").frame["p_yes"]
    assert answered(model)["chances"][0]["chance"] == pytest.approx(expected)


def test_a_formula_reads_the_tables_unit_where_a_study_has_converted_its_part():
    frame = clinic()[["sex", "home"]].assign(**{"age (years)": np.linspace(30, 80, 150)})
    frame["weight (lb)"] = (clinic()["Weight (kg)"] / 0.45359237).round()
    frame["glucose (mg/dL)"] = np.random.default_rng(0).normal(100, 12, 150).round()
    options = ReadOptions(derived={"score": "[glucose (mg/dL)] * [weight (lb)] / 1000"})
    table = read_table(as_csv_file(frame), options)
    result = run(
        "atherosclerosis",
        table,
        "home",
        model="penalised",
        roles={"score": "predictor", "weight (lb)": "predictor"},
    )
    model = load_model(result.to_model("m").to_bytes())
    assert model.quantities["weight (lb)"].as_trained.factor != 1
    found = scored(model, frame).frame
    assert found["score"].to_numpy() == pytest.approx(table["score"].values)
    assert found["p_yes"].to_numpy() == pytest.approx(
        result.learner.predict_proba(result.cohort.X)[:, 1]
    )


def test_the_time_between_dates_is_asked_for_in_its_unit():
    options = ReadOptions(derived={"lived": "days(born, enrolled)"})
    [question] = questions_of(fitted("home", options, ["lived"]).to_model("m"))
    assert (question.label, question.units[0]) == ("Lived", "days")


def test_a_formula_that_reads_the_patients_column_is_not_saved():
    frame = clinic().assign(bed=np.arange(150) // 2 + 0.5)
    table = read_table(as_csv_file(frame), ReadOptions(derived={"own": "dose * (bed != 7.5)"}))
    result = run("own", table, "home", model="penalised", roles={"bed": "patient"})
    model = result.to_model("m")
    assert "own" in model.derivation.given
    assert not model.derivation.formulas
    assert any("not keep the formula of “own”" in note.text for note in result.cohort.notes)


def test_formulas_that_are_saved_need_no_note(result):
    assert not any("not keep the formula" in note.text for note in result.cohort.notes)


def test_a_word_that_is_said_to_be_missing_is_scored_as_a_blank(model):
    def risks(dose, **said):
        rows = "".join(f"60,81,180,1,{cell},2,A\n" for cell in (4, 5, 6, 7, dose))
        return scored(model, f"{HEADER}\n{rows}", ReadOptions(**said)).frame["p_yes"].tolist()

    assert np.isnan(risks("spilt")[-1])
    assert risks("spilt", strays="missing") == pytest.approx(risks(""))
