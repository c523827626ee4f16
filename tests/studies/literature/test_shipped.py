"""The shipped models give their published risks, on a form and from a file."""

import pytest

from core.data import ReadOptions
from core.messages.errors import InputError
from core.scoring.cases import read_cases
from core.scoring.score import score
from core.studies.literature.shipped import shipped_models
from core.studies.opening import load_model
from core.views.forms.values_form import read_entries

FRAMINGHAM, ROTTERDAM = shipped_models()
PUBLISHED = [0.1048, 0.1562]
US = ["female,61,180,47,124,no,yes,no", "male,53,161,55,125,yes,no,yes"]
SI = ["female,61,4.655,1.2154,124,no,yes,no", "male,53,4.1635,1.4223,125,yes,no,yes"]
BARE = "sex,age,cholesterol,hdl,sbp,treated,smoker,diabetes"
NAMED = "Sex,Age,Total cholesterol ({0}),HDL-C ({0}),Systolic BP,treated,smoker,diabetes"


def scored(model, *lines):
    return score(model, read_cases(model, "\n".join(lines).encode(), ReadOptions())).frame


def typed(row, unit):
    entries = {str(at): text for at, text in enumerate(row.split(","))}
    return read_entries(FRAMINGHAM, entries | {"2.unit": unit, "3.unit": unit})


def test_their_ids_do_not_change():
    ids = [load_model(model.to_bytes()).id for model in shipped_models()]
    assert ids == ["a734f536a94efa95", "6fc93d26b360ec53"]


@pytest.mark.parametrize(("rows", "unit"), [(US, "mg/dL"), (SI, "mmol/L")])
def test_framinghams_examples_hold_in_either_unit(rows, unit):
    on_a_form = [FRAMINGHAM.predict(typed(row, unit)[0])["risk"][0] for row in rows]
    assert on_a_form == pytest.approx(PUBLISHED, abs=5e-5)
    for header in (BARE, NAMED.format(unit)):
        frame = scored(FRAMINGHAM, header, *rows)
        assert list(frame["risk"]) == pytest.approx(PUBLISHED, abs=5e-5)
        assert list(frame) == ["risk", "note"]


def test_a_form_queries_the_wrong_unit_and_names_the_papers_range():
    X, answer = typed(SI[0], "mg/dL")
    assert X is None
    assert "did you mean 4.655 mmol/L" in answer["refusal"]
    _, answer = typed(US[0].replace("61", "80"), "mg/dL")
    assert answer["notes"] == ["Age 80 years is outside the paper's range, 30 to 74 years."]


def test_a_blank_or_an_impossible_value_gives_no_risk():
    frame = scored(FRAMINGHAM, BARE, US[0].replace("47", ""), US[0].replace("124", "1240"), *US * 3)
    assert frame["risk"].isna().tolist() == [True] * 2 + [False] * 6
    blank, impossible, *_ = frame["note"]
    assert blank == "Not scored: it needs hdl"
    assert impossible.startswith("Not scored: Systolic blood pressure cannot be 1240 mmHg")


def test_rotterdam_gives_the_risks_from_r(shared):
    first = (shared / "data/followup/gbsg.csv").read_text().splitlines()[:4]
    risks = scored(ROTTERDAM, *first)["risk"]
    assert list(risks) == pytest.approx([0.3123, 0.7333, 0.6004], abs=5e-5)


def test_sizes_in_centimetres_are_converted_or_asked_about():
    rows = "1.8,2,2", "2.0,16,3", "4.0,-1,3"
    frame = scored(ROTTERDAM, "size (cm),nodes,grade", *rows)
    assert list(frame["risk"][:2]) == pytest.approx([0.3123, 0.7333], abs=5e-5)
    assert "never negative" in frame["note"].iloc[2]
    with pytest.raises(InputError, match="Which unit is “size” in"):
        scored(ROTTERDAM, "size,nodes,grade", *rows)
