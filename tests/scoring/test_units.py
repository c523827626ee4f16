"""A number keeps its unit from the training table to the form and to a scored file."""

import io

import numpy as np
import pandas as pd
import pytest

from core.cli import main
from core.data import ColumnOptions, ReadOptions
from core.messages.errors import InputError
from core.outcomes.classes.results.variables import effect_figure
from core.scoring.score import checked_predictors, read_cases, score
from core.studies.form_page import answer_to
from core.views.forms.values_form import questions_of
from tests.helpers import run

pytestmark = pytest.mark.usefixtures("without_rivals")

# Label on the form -> its names in files, the median in the first unit, and for each unit its
# spellings and how to get there from the first. The factors are from laboratories' tables.
MEASURES = {
    "LDL cholesterol": (["LDL", "ldl_c", "低密度脂蛋白胆固醇"], 110, {
        ("mg/dL", "mg_dl", "mg%"): lambda x: x,
        ("mmol/L", "mmol_l", "ммоль/л"): lambda x: x * 0.02586,
    }),
    "Haemoglobin": (["Hb", "HGB", "hemoglobin"], 135, {
        ("g/L", "G/L"): lambda x: x,
        ("g/dL", "gm/dl", "g per dl"): lambda x: x / 10,
        ("mmol/L",): lambda x: x / 16.11,
    }),
    "White cell count": (["WBC", "leukocytes"], 7, {
        ("10⁹/L", "G/L", "thou/uL", "x10^3/mm3", "10e9/l"): lambda x: x,
        ("/µL", "per mm3", "cells/mcL"): lambda x: x * 1000,
    }),
    "HbA1c": (["HbA1c", "glycated haemoglobin"], 7.5, {
        ("%",): lambda x: x,
        ("mmol/mol", "mmol_mol"): lambda x: (x - 2.152) / 0.09148,
    }),
    "Urea": (["Urea", "serum urea"], 6, {
        ("mmol/L",): lambda x: x,
        ("mg/dL",): lambda x: x * 6.006,
    }),
    "Grip": (["Grip", "grip"], 60, {("lb", "lbs"): lambda x: x}),
}  # fmt: skip


def patients(random, rows):
    return pd.DataFrame(
        {
            label: median * random.lognormal(0, 0.1, rows)
            for label, (_, median, _) in MEASURES.items()
        }
    ).round(2)


@pytest.fixture(scope="module")
def result():
    random = np.random.default_rng(0)
    frame = patients(random, 80)
    risk = ((frame - frame.mean()) / frame.std()).sum(axis="columns")
    frame.columns = [
        f"{names[0]} ({next(iter(units))[0]})" for names, _, units in MEASURES.values()
    ]
    female = random.integers(0, 2, 80)
    frame = frame.assign(
        female=female,
        age=random.integers(40, 80, 80),
        BMI=random.normal(26, 3, 80).round(1),
        TG=random.lognormal(0.4, 0.3, 80).round(2),
        HDL=random.lognormal(0.2, 0.2, 80).round(2),
        ill=risk + 2 * female > 1,
    )
    frame["bilirubin"] = random.lognormal(2.4, 0.3, 80).round(1)
    frame["neutrophils"] = random.lognormal(1.4, 0.2, 80).round(1)
    frame["ferritin"] = random.lognormal(4, 0.5, 80).round(1)
    frame["CD4+"] = random.lognormal(6, 0.3, 80).round()
    return run("atherosclerosis", frame, "ill", model="penalised")


@pytest.fixture(scope="module")
def model(result):
    return result.to_model("m")


def as_read(model, text, **units):
    options = ReadOptions(columns={name: ColumnOptions(unit=unit) for name, unit in units.items()})
    X, _, _ = checked_predictors(model, read_cases(model, text.encode(), options))
    return {v.term or v.name: X[v.name].iloc[0] for v in model.variables}


def answer(model, typed, **raw):
    """``typed`` is label -> text, or (text, unit)."""
    keys = {field.label: field.key for field in questions_of(model)}
    entries = {}
    for label, entry in typed.items():
        text, unit = entry if isinstance(entry, tuple) else (entry, None)
        entries |= {keys[label]: text, f"{keys[label]}.unit": unit}
    return answer_to(model, entries | raw)


def write(frame, path):
    if path.suffix == ".xlsx":
        frame.to_excel(path, index=False)
    elif path.suffix == ".txt":
        frame.to_csv(path, index=False, sep=";", decimal=",", encoding="utf-16")
    else:
        frame.to_csv(path, index=False)


@pytest.mark.parametrize("seed", range(12))
def test_any_units_names_and_format_give_one_risk_on_the_form_and_from_the_command(
    model, seed, tmp_path, capsys
):
    random = np.random.default_rng(seed)

    def any_of(choices):
        return list(choices)[random.integers(len(choices))]

    true, is_female = patients(random, 4), random.random(4) < 0.5
    sex, cells = any_of(
        [
            ("female", 1 * is_female),
            ("male", 1 * ~is_female),
            ("Sex", np.where(is_female, "F", "M")),
        ]
    )
    file, flags, on_form = {sex: cells}, [], {}
    for label, (names, _, units) in MEASURES.items():
        spellings, convert = any_of(units.items())
        name, unit = any_of(names), any_of(spellings)
        heading = any_of([f"{name} ({unit})", f"{name} [{unit}]", f"{name}, {unit}", name])
        file[heading] = convert(true[label]).round(6)
        if heading == name:
            flags += ["--unit", f"{name}={unit}"]
        spellings, convert = any_of(units.items())
        on_form[label] = [(f"{value:.6f}", spellings[0]) for value in convert(true[label])]
    path = tmp_path / any_of(["new.csv", "new.txt", "new.xlsx"])
    write(pd.DataFrame(file)[random.permutation(list(file))], path)
    (tmp_path / "m.json").write_bytes(model.to_bytes())
    main(["predict", str(tmp_path / "m.json"), str(path), *flags])
    from_command = pd.read_csv(io.StringIO(capsys.readouterr().out))["p_yes"]

    plain = model.blank_row().reindex(true.index)
    plain.iloc[:, : len(MEASURES)] = true.to_numpy() * [0.02586, 1, 1, 1, 1, 1]
    plain["female"] = pd.Categorical.from_codes(1 * is_female, ["no", "yes"])
    expected = model.predict(plain)["p_yes"].to_numpy()
    from_form = [
        answer(
            model,
            {label: typed[row] for label, typed in on_form.items()}
            | {"Female": "yes" if is_female[row] else "no"},
        )["chances"][0]["chance"]
        for row in range(4)
    ]
    assert np.ptp(expected) > 0.02
    assert from_command.to_numpy() == pytest.approx(expected, abs=2e-4)
    assert from_form == pytest.approx(expected, abs=2e-4)


@pytest.mark.parametrize(
    ("text", "term", "value"),
    [
        ("age,Height (cm),Weight (lb)\n60,175,154\n", "BMI", 22.81),
        ("age,Height,Weight\n60,69,180\n", "BMI", 26.58),
        ("age,hgb_g_dl\n60,13\n", "haemoglobin", 130),
        ("age,Hb\n60,13\n", "haemoglobin", 130),
        ("age,Total bilirubin\n60,5.0 mg/dL\n", "total bilirubin", 85.5),
        ("age,Total bilirubin\nyears,mg/dL\n60,5.0\n61,1.0\n", "total bilirubin", 85.5),
        ('age,"Cholesterol, HDL"\n60,1.2\n', "HDL cholesterol", 1.2),
        ("age,BUN (mg/dL)\n60,14\n", "urea", 5),
        ("age,Grip (kg)\n60,30\n", "Grip (lb)", 66.14),
        ('age,"female (0=yes, 1=no)"\n60,1\n', "sex", "no"),
        ("age,male\n60,1\n", "sex", "no"),
        ("age,gender\n60,Female\n", "sex", "yes"),
        ('age,"Sex (1=male, 2=female)"\n60,2\n', "sex", "yes"),
    ],
)
def test_a_column_is_read_in_its_own_unit_and_coding(model, text, term, value):
    assert as_read(model, text)[term] == pytest.approx(value, abs=0.01)


@pytest.mark.parametrize(
    ("column", "term"),
    [("Hemoglobin (A1c)", "haemoglobin"), ("neutrophils(%)", "neutrophil count"), ("CD4-", "CD4+")],
)
def test_a_column_of_another_meaning_is_not_read(model, column, term):
    assert np.isnan(as_read(model, f"age,{column}\n60,12\n")[term])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("age,Urea\n60,16\n", "Which unit is “Urea” in"),
        ("age,Grip\n60,30\n", "Which unit is “Grip” in"),
        ("age,Hb (g/L)\n60,13\n61,12\n62,14\n", "said to be in g/L"),
        ("age,Grip (lb)\n60,30 cm\n", "cannot be converted"),
        ("age,sex\n60,1\n", "may code the sexes differently"),
    ],
)
def test_what_the_file_does_not_settle_is_not_guessed(model, text, message):
    with pytest.raises(InputError, match=message):
        as_read(model, text)


def test_a_slip_in_one_row_goes_unscored_until_the_user_states_the_unit(model):
    text = b"Hb (g/L)\n" + b"130\n" * 8 + b"22\n13.5\n"
    frame = score(model, read_cases(model, text, ReadOptions())).frame
    assert frame["p_yes"].notna().tolist() == [True] * 9 + [False]
    assert ["did you mean 13.5 g/dL?" in note for note in frame["note"][-2:]] == [False, True]
    sure = ReadOptions(columns={"Hb (g/L)": ColumnOptions(unit="g/L")})
    assert score(model, read_cases(model, text, sure)).scored == 10


def test_a_value_in_the_wrong_field_is_queried_and_one_tap_settles_it(model):
    queried = answer(model, {"LDL cholesterol": "4.5"})
    query = queried["query"]
    assert "chances" not in queried
    assert (query["unit"], query["sure"]) == ("mmol/L", "4.5 mg/dL")
    sure = {f"{query['key']}.sure": query["sure"]}
    assert "chances" in answer(model, {"LDL cholesterol": "4.5"}, **sure)
    assert "query" in answer(model, {"LDL cholesterol": "4.4"}, **sure)
    assert "chances" in answer(model, {"LDL cholesterol": ("3.5", "mmol/L")})


@pytest.mark.parametrize(
    "typed",
    [{"Haemoglobin": "22"}, {"Haemoglobin": ("6.0", "g/dL")}, {"White cell count": "620"}],
)
def test_a_very_sick_patient_is_not_taken_for_a_slip_of_unit(model, typed):
    query = answer(model, typed)["query"]
    assert "unit" not in query
    assert "chances" in answer(model, typed, **{f"{query['key']}.sure": query["sure"]})


def test_a_negative_value_is_refused_or_queried(model):
    assert "cannot be -40" in answer(model, {"Total bilirubin": "-40"})["refusal"]
    assert "cannot be -40" in answer(model, {"Ferritin": "-40"})["refusal"]
    assert "far from all training values" in answer(model, {"Grip": "-40"})["query"]["text"]


def test_values_come_back_in_the_unit_that_they_were_typed_in(model):
    found = answer(model, {"Haemoglobin": ("9.0", "g/dL"), "Grip": "60"})
    assert found["notes"][0].startswith("Haemoglobin 9 g/dL is outside the training range, 1")
    assert found["notes"][0].endswith(" g/dL.")
    assert {"Haemoglobin 9 g/dL", "Grip 60 lb"} <= {r["name"] for r in found["details"]["rows"]}


def test_an_unknown_unit_is_refused_and_not_taken_for_the_usual_one(model):
    assert "is not a unit of" in answer(model, {"Haemoglobin": ("130", "cm")})["refusal"]


def test_the_effect_curves_are_in_the_tables_units(result):
    curve = effect_figure(result.influence, result.cohort, result.event, "LDL (mg/dL)").data[-1]
    assert 70 < min(curve.x) < max(curve.x) < 160


def test_a_label_has_the_unit_that_the_size_of_the_values_told(result):
    assert result.cohort.label("bilirubin") == "Total bilirubin (µmol/L)"


def test_every_field_says_its_unit(model):
    units = {field.label: list(field.units) for field in questions_of(model)}
    assert units["LDL cholesterol"][:2] == ["mg/dL", "mmol/L"]
    assert (units["Grip"], units["TG/HDL ratio"]) == (["lb", "kg"], ["both in mmol/L"])
