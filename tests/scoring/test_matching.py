"""A file that spells its headings, units and levels otherwise than the training table did."""

import io

import numpy as np
import pandas as pd
import pytest

from core.cli import main
from core.data import ReadOptions
from core.messages.errors import InputError
from core.outcomes.classes.measures.by_class import rows_by_class
from core.scoring.matching import Matches
from core.scoring.score import read_cases, score
from core.studies.atherosclerosis.example import example
from core.views.downloads import as_csv_file
from tests.helpers import run

pytestmark = pytest.mark.usefixtures("without_rivals")


def clinic(seed, rows=150):
    random = np.random.default_rng(seed)
    is_ill = random.random(rows) < 0.5
    frame = pd.DataFrame(
        {
            "Sex": np.where(random.random(rows) < 0.3 + 0.4 * is_ill, "M", "F"),
            "WBC": random.normal(7 + is_ill, 1.2).round(1),
            "Ca": random.normal(2.3 + is_ill / 10, 0.1).round(2),
            "Grip (kg)": random.normal(30 - 3 * is_ill, 5).round(),
            "Ward": random.choice(["North wing", "South wing"], rows),
            "Cath": np.where(is_ill, "Cad", "Normal"),
        }
    )
    frame.loc[:1, "Ward"] = "Annex" if seed == 0 else "North wing"
    return frame


NEW = clinic(1)


@pytest.fixture(scope="module")
def model():
    return run("own", clinic(0), "Cath", model="logistic").to_model("m")


def scored(model, frame, options=None, matches=None):
    cases = read_cases(model, as_csv_file(frame), options or ReadOptions(), matches=matches)
    return score(model, cases)


def assert_as_plain(model, frame, *choices):
    risks = scored(model, frame, *choices).frame["p_Cad"]
    # A molar factor has four digits, as in laboratories' tables.
    assert risks.to_numpy() == pytest.approx(scored(model, NEW).frame["p_Cad"], abs=1e-3)


def test_sexes_and_punctuation_are_matched_under_the_same_heading(model):
    frame = NEW.replace({"M": "Male", "F": "Female", "North wing": "north-wing"})
    assert_as_plain(model, frame)


def test_f_is_no_false_under_female():
    def coded(frame, female, male):
        return frame.rename(columns={"Sex": "Female"}).replace({"F": female, "M": male})

    model = run("own", coded(clinic(0), "yes", "no"), "Cath", model="logistic").to_model("m")
    letters, words = (scored(model, coded(NEW, *pair)).frame for pair in ("FM", ("yes", "no")))
    assert letters.equals(words)


@pytest.mark.parametrize(
    ("old", "new", "factor"),
    [
        ("WBC", "White blood cell count (per mm3)", 1000),
        ("Ca", "Calcium (mg/dL)", 4.0078),
        ("Ca", "Serum calcium level (mg/dL)", 4.0078),
    ],
)
def test_a_measurement_in_other_words_and_units(model, old, new, factor):
    assert_as_plain(model, NEW.assign(**{new: NEW[old] * factor}).drop(columns=old))


@pytest.mark.parametrize(("old", "new"), [("Grip (kg)", "Grip (kPa)"), ("Ca", "Calcium (U/L)")])
def test_a_unit_that_cannot_be_converted_is_refused(model, old, new):
    frame = NEW.rename(columns={old: new})
    with pytest.raises(InputError, match="cannot be converted") as refusal:
        scored(model, frame)
    assert "--ignore" in refusal.value.flag
    without = scored(model, frame, matches=Matches(ignored=(new,)))
    assert without.frame.equals(scored(model, NEW.drop(columns=old)).frame)


def test_rare_levels_do_not_hide_a_misspelt_column(model):
    for wrong in ({"North wing": "N", "South wing": "S"}, {"North wing": "N"}):
        frame = NEW.replace(wrong)
        assert scored(model, frame).scored == (frame["Ward"] == "South wing").sum()
    frame = NEW.copy()
    frame.loc[0, "Ward"] = "Annex"
    assert scored(model, frame).scored == len(NEW)
    frame.loc[:40, "Ward"] = "Annex"  # commoner at this clinic, beside both of the others
    assert scored(model, frame).scored == len(NEW)


def test_the_users_levels_have_the_last_word(model):
    swapped = ReadOptions().with_column("sex", level_names={"M": "F", "f": "M"})
    assert_as_plain(model, NEW.replace({"M": "F", "F": "M"}), swapped)
    with pytest.raises(InputError, match="has no level “X”"):
        scored(model, NEW, ReadOptions().with_column("Sex", level_names={"M": "X"}))


def test_the_command_gives_no_verdict_until_all_is_matched(model, tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "m.json").write_bytes(model.to_bytes())
    frame = NEW.replace({"Normal": "No CAD"}).rename(columns={"Grip (kg)": "Hand"})
    frame.assign(Hand=frame["Hand"] / 0.45359237, Ca=0).to_csv("new.csv", index=False)
    command = ["predict", "m.json", "new.csv", "--match=Hand=Grip (kg)", "--unit=Hand=lb"]
    command.append("--ignore=Ca")
    assert main(command) == 0
    out, err = capsys.readouterr()
    assert "--level 'Cath=No CAD=CLASS'" in err
    assert "base rate" not in err
    assert pd.read_csv(io.StringIO(out))["Cath"].equals(frame["Cath"])
    assert main([*command, "--report=r.html"]) == 2
    capsys.readouterr()

    assert main([*command, "--level=Cath=No CAD=Normal"]) == 0
    out, err = capsys.readouterr()
    written, expected = pd.read_csv(io.StringIO(out)), scored(model, NEW.drop(columns="Ca")).frame
    assert "base rate" in err
    assert written["Cath"].equals(NEW["Cath"])
    assert written["p_Cad"].to_numpy() == pytest.approx(expected["p_Cad"])
    for wrong in ("--match=Hand=Foot", "--match=Foot=WBC", "--match=Hand=WBC", "--match=Hand"):
        assert main([*command, wrong]) == 2


def test_the_outcome_is_derived_from_a_second_clinics_scans():
    def with_scans(seed):
        frame = example(seed=seed).iloc[:200, :6].drop(columns="source", errors="ignore")
        random = np.random.default_rng(seed)
        thickness = random.normal(0.85, 0.1, 200).round(2)
        return frame.assign(CIMT=thickness, plaque=random.choice(["yes", "no", "no"], 200))

    model = run("atherosclerosis", with_scans(0), model="logistic").to_model("m")
    second = with_scans(1)
    truth = (second["CIMT"] > 0.9) | (second["plaque"] == "yes")
    second["IMT (cm)"] = (second.pop("CIMT") / 10).round(3)
    scores = scored(model, second)
    assert (scores.frame["subclinical atherosclerosis"] == "yes").tolist() == truth.tolist()
    assert rows_by_class(scores.validation)[1] == truth.sum()


BIF = """network expert {}
variable ill { type discrete [ 2 ] { no, yes }; }
variable fever { type discrete [ 2 ] { no, yes }; }
variable rigors { type discrete [ 2 ] { no, yes }; }
probability ( ill ) { table 0.5, 0.5; }
probability ( fever | ill ) { (no) 0.8, 0.2; (yes) 0.3, 0.7; }
probability ( rigors | ill, fever ) {
  (no, no) 1.0, 0.0; (yes, no) 1.0, 0.0; (no, yes) 0.5, 0.5; (yes, yes) 0.5, 0.5;
}
"""


def test_a_row_that_contradicts_an_experts_zero_is_refused_alone():
    kinds = [("no", "no"), ("yes", "no"), ("yes", "yes")]
    frame = pd.DataFrame(kinds * 20, columns=["fever", "rigors"]).assign(ill=["no", "yes"] * 30)
    attached = {"expert.bif": BIF.encode()}
    model = run("pelvic", frame, "ill", attachments=attached, networks=1).to_model("m")
    scores = scored(model, pd.DataFrame([*kinds, ("no", "yes")], columns=["fever", "rigors"]))
    assert scores.frame["p_yes"].tolist()[:3] == pytest.approx([3 / 11, 7 / 9, 7 / 9])
    assert scores.scored == 3
    assert "impossible" in scores.frame["note"][5]
    assert any("row 5" in note for note in scores.notes)
