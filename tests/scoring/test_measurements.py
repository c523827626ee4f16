"""Every known measurement, in every study, is converted, queried or refused."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from core.data import ColumnOptions, ReadOptions, read_table
from core.data.quantities.vocabulary import analytes
from core.messages.errors import InputError
from core.scoring.matching import Matches
from core.scoring.score import read_cases, score
from core.studies.bone.candidates import NAME, grid_for, rank_candidates, with_file
from core.studies.form_page import answer_to
from core.studies.opening import load_model
from core.views.downloads import as_csv_file
from core.views.forms.values_form import questions_of, read_entries
from tests.helpers import run

pytestmark = pytest.mark.usefixtures("without_rivals")

FROZEN = Path(__file__).parents[1] / "storage"


def ward(rows=80):
    random = np.random.default_rng(0)

    def around(median, spread):
        return (median * random.lognormal(0, spread, rows)).round(2)

    frame = pd.DataFrame(
        {
            "Age": random.integers(20, 80, rows),
            "CREA": around(80, 0.3),
            "Calcium (mg/dL)": around(9.4, 0.05),
            "Temp": around(37.2, 0.02),
            "Weight": around(115, 0.1),  # kg or lb
            "marker": np.geomspace(8, 1079, rows).round(),
            "Drain (mL)": around(300, 0.3),
            "Burn area (%)": around(30, 0.3),
            "FEV1 (% predicted)": around(70, 0.1),
            "Weight change (%)": around(5, 0.3),
        }
    )
    return frame.assign(ill=frame["CREA"] + random.normal(0, 15, rows) > 85)


@pytest.fixture(scope="module")
def model():
    return run("own", ward(), "ill", model="penalised").to_model("m")


def scored(model, text, **units):
    options = ReadOptions(columns={name: ColumnOptions(unit=unit) for name, unit in units.items()})
    return score(model, read_cases(model, text.encode(), options))


def entries_for(model, typed):
    keys = {field.label: field.key for field in questions_of(model)}
    entries = {}
    for label, entry in typed.items():
        text, _, unit = str(entry).partition(" ")
        entries |= {keys[label]: text, f"{keys[label]}.unit": unit or None}
    return entries


def answer(model, typed):
    return answer_to(model, entries_for(model, typed))


def as_old(model, table):
    """As format 2 described a number: by its exact range alone."""
    return model.changed(
        variables=[
            v.model_copy(
                update={
                    "range": (table[v.name].values.min(), table[v.name].values.max()),
                    "median": None,
                    "least": None,
                }
            )
            if v.range
            else v
            for v in model.variables
        ]
    )


def test_bilirubin_and_creatinine_in_mg_dl_give_the_same_cirrhosis(shared):
    table = read_table((shared / "data/blood/hcv_uci.csv").read_bytes())
    new = run("own", table, "Category", model="penalised").to_model("m")
    for model in (new, as_old(new, table)):
        rest = {"ALB": 32, "AST": 90, "CHE": 3}
        si = answer(model, rest | {"BIL": 2.5 * 17.1, "CREA": 1.2 * 88.4})["chances"]
        chosen = answer(model, rest | {"BIL": "2.5 mg/dL", "CREA": "1.2 mg/dL"})["chances"]
        assert [row["chance"] for row in chosen] == pytest.approx([row["chance"] for row in si])
        slipped = answer(model, rest | {"BIL": 2.5, "CREA": 1.2})
        assert "chances" not in slipped
        assert re.search(r"did you mean [\d.]+ mg/dL\?", slipped["refusal"])
        assert answer(model, rest | {"BIL": 2.5})["query"]["unit"] == "mg/dL"
        frame = scored(model, "ALB,AST,CHE,BIL,CREA\n32,90,3,2.5,1.2\n", BIL="mg/dL", CREA="mg/dL")
        assert frame.frame.filter(like="p_").iloc[0].tolist() == pytest.approx(
            [row["chance"] for row in si]
        )


@pytest.mark.parametrize("study", ["own", "pelvic", "atherosclerosis"])
def test_a_stated_unit_is_converted_wherever_it_is_stated(study):
    frame = ward()[["Age", "Calcium (mg/dL)", "ill"]].assign(Lactate=ward()["CREA"] / 50)
    model = run(study, frame, "ill", model="penalised").to_model("m")
    expected = scored(model, "Age,Lactate\n50,1.998\n").frame["p_yes"].item()
    assert abs(scored(model, "Age,Lactate\n50,18\n").frame["p_yes"].item() - expected) > 0.05
    for scores in [
        scored(model, "Age,Lactate (mg/dL)\n50,18\n"),
        scored(model, "Age,serum_lactic_acid_mg_dl\n50,18\n"),
        scored(model, "Age,Lactate\n50,18 mg/dL\n"),
        scored(model, "Age,Lactate\n50,18\n", Lactate="mg/dL"),
    ]:
        assert scores.frame["p_yes"].item() == pytest.approx(expected)
        assert any("mmol/L was inferred" in note for note in scores.notes)


@pytest.mark.parametrize(
    ("text", "units", "message"),
    [
        ("Age,marker\n50,20\n", {"marker": "mg/dL"}, "did not state its unit"),
        ("Age,marker (mg/dL)\n50,20\n", {}, "did not state its unit"),
        ("Age,marker\n50,20 mg/dL\n", {}, "did not state its unit"),
        ("Age,Weight (kg)\n50,90\n", {}, "did not state its unit"),
        ("Age,Drain (mL)\n50,2 pints\n", {}, "say “pints”"),
        ("Age,CREA\n50,80\n", {"CREA": "cm"}, "cannot be converted"),
        ("Age,CREA\n50,80 µmol/L\n", {"CREA": "mg/dL"}, "its cells say µmol/L"),
    ],
)
def test_a_stated_unit_that_cannot_be_used_is_refused(model, text, units, message):
    with pytest.raises(InputError, match=message):
        scored(model, text, **units)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("Glukose (mmol/l)", ["glucose"]),
        ("Kreatinin", ["creatinine"]),
        ("créatinine", ["creatinine"]),
        ("lactato", ["lactate"]),
        ("Kreatin", []),
        ("KRP", []),
    ],
)
def test_a_cognate_names_a_measurement(name, expected):
    assert [term.name for term in analytes(name)] == expected


def test_the_files_name_tells_what_is_measured_where_the_models_does_not():
    frame = ward()[["Age", "CREA"]].rename(columns={"CREA": "Nierenwert (µmol/L)"})
    frame["ill"] = frame["Nierenwert (µmol/L)"] + frame["Age"] > 130
    model = run("own", frame, "ill", model="logistic").to_model("m")
    matches = Matches({"Nierenwert (µmol/L)": "Creatinine (mg/dL)"})
    cases = read_cases(model, b"Age,Creatinine (mg/dL)\n50,1.1\n", ReadOptions(), {}, matches)
    assert cases.units["Nierenwert (µmol/L)"].factor == pytest.approx(88.4, rel=1e-3)


def test_the_user_can_say_that_a_unit_is_that_of_training(model):
    assert scored(model, "Age,marker\n50,20 mg/dL\n", marker="unknown").scored == 1


def test_a_bare_number_does_not_take_its_neighbours_unit_against_the_heading(model):
    frame = scored(model, "Age,Drain (L)\n50,300 mL\n51,250 mL\n52,0.3\n").frame
    assert frame["p_yes"].notna().tolist() == [True, True, False]


def test_questions_offer_units_and_say_which_were_inferred(model):
    fields = {f.label: (list(f.units[:2]), f.is_inferred) for f in questions_of(model)}
    assert fields["CREA"] == (["µmol/L", "mg/dL"], True)
    assert fields["Calcium"] == (["mg/dL", "mmol/L"], False)
    assert fields["Temp"] == (["°C", "°F"], True)
    assert fields["Drain"] == (["mL", "L"], False)
    assert fields["Weight"] == fields["Marker"] == ([], False)


@pytest.mark.parametrize(
    ("label", "typed", "name", "value"),
    [
        ("Calcium", "2.5 mmol/L", "Calcium (mg/dL)", 10.02),
        ("Calcium", "5 mEq/L", "Calcium (mg/dL)", 10.02),
        ("Temp", "98.6 °F", "Temp", 37),
        ("Drain", "0.3 L", "Drain (mL)", 300),
    ],
)
def test_a_form_converts_to_the_training_tables_unit(model, label, typed, name, value):
    X, _ = read_entries(model, entries_for(model, {label: typed}))
    assert X[name].item() == pytest.approx(value, abs=0.005)


@pytest.mark.parametrize("typed", [1.1, 0, -3, 5000])
def test_a_far_value_is_queried_though_the_range_is_shown_from_zero(model, typed):
    [field] = (field for field in questions_of(model) if field.label == "Marker")
    assert field.hint == "0 to 1200"
    entries = entries_for(model, {"Marker": typed})
    X, said = read_entries(model, entries)
    assert X is None
    assert "far from all training values" in said["query"]["text"]
    X, said = read_entries(model, entries | {f"{field.key}.sure": said["query"]["sure"]})
    assert "far" in said["notes"][0]
    assert "far" in scored(model, f"Age,marker\n50,{typed}\n").frame["note"].item()


def test_a_forms_answers_do_not_tell_the_exact_ends_of_an_old_range():
    model = load_model((FROZEN / "format_1/blood.bedside.json").read_bytes())
    [platelets] = (v for v in model.variables if v.term == "PLT")

    def answers(low, high):
        moved = platelets.model_copy(update={"range": (low, high)})
        other = model.changed(variables=[moved if v is platelets else v for v in model.variables])
        typed = (entries_for(other, {"PLT": value}) for value in range(5, 800, 7))
        return [read_entries(other, entries)[1] for entries in typed]

    assert answers(103, 452) == answers(141, 489)


@pytest.mark.parametrize(
    ("label", "name", "value", "is_possible"),
    [
        ("Age", "Age", -5, False),
        ("Age", "Age", 200, False),
        ("Temp", "Temp", 370, False),
        ("Weight", "Weight", -70, False),
        ("Burn area", "Burn area (%)", 780, False),
        ("Burn area", "Burn area (%)", -1, False),
        ("FEV1 (% predicted)", "FEV1 (% predicted)", 112, True),
        ("Weight change", "Weight change (%)", -4, True),
    ],
)
def test_an_impossible_value_gets_no_result(model, label, name, value, is_possible):
    said = answer(model, {label: value})
    assert ("cannot be" not in said.get("refusal", "")) == is_possible
    assert scored(model, f"{name},CREA\n{value},80\n").scored == is_possible


def test_an_impossible_value_is_not_put_in_a_band():
    options = ReadOptions(columns={"Age": ColumnOptions(cuts=(40, 65))})
    table = read_table(as_csv_file(ward()[["Age", "CREA", "ill"]]), options)
    model = run("own", table, "ill", model="penalised").to_model("m")
    frame = scored(model, "Age,CREA\n-5,80\n5,80\n").frame
    assert frame["p_yes"].notna().tolist() == [False, True]


def test_no_unit_is_inferred_against_the_users_word():
    options = ReadOptions(columns={"CREA": ColumnOptions(unit="unknown")})
    table = read_table(as_csv_file(ward()[["CREA", "ill"]]), options)
    [field] = questions_of(run("own", table, "ill", model="penalised").to_model("m"))
    assert field.units == ()


def test_a_standardised_age_is_no_age():
    frame = ward()[["Age", "CREA", "ill"]]
    frame = frame.assign(Age=(frame["Age"] - frame["Age"].mean()) / frame["Age"].std())
    model = run("own", frame, "ill", model="penalised").to_model("m")
    assert "chances" in answer(model, {"Age": -1.2})


@pytest.mark.parametrize("heading", ["porosity", "porosity (%)", "HA content (wt%)"])
def test_a_percentage_of_780_gets_no_result_for_a_material(heading):
    model = load_model((FROZEN / "format_1/bone.bedside.json").read_bytes())
    [density] = (v for v in model.variables if v.term == "relative density")
    renamed = density.model_copy(update={"name": heading, "term": "", "stated_unit": None})
    model = model.changed(variables=[renamed if v is density else v for v in model.variables])
    key = str(model.variables.index(renamed))
    assert "cannot be 780" in answer_to(model, {key: "780"})["refusal"]

    file = f"material,{heading},implantation time (weeks)\na,780,8\nb,50,8\n"
    cases = read_cases(model, file.encode(), ReadOptions())
    assert score(model, cases).frame["mean"].notna().tolist() == [False, True]
    grid = with_file(model, grid_for(model), cases)
    assert grid[NAME].tolist() == ["a", "b"]
    ranked = rank_candidates(model, grid, 20).set_index("candidate")
    assert ranked["chance"].notna().to_dict() == {"a": False, "b": True}
