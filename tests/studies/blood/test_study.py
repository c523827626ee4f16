import numpy as np
import pandas as pd
import pytest

from core.data import ReadOptions, read_table
from core.outcomes.classes.yardsticks import YARDSTICKS
from core.scoring.score import read_cases, score
from core.studies.blood.cohort import Settings, prepare
from core.studies.blood.example import example
from core.studies.form_page import answer_to
from core.studies.opening import load_model
from core.studies.run import sections_of
from core.views.downloads import as_csv_file
from core.views.forms.values_form import questions_of
from tests.helpers import as_if_real, keep_rivals, run, shuffled, table_of

OUTCOME = "organ system"
PATIENT = {
    "RBC": "4.5",
    "HGB": "135",
    "PLT": "250",
    "WBC": "7",
    "Lymphocyte %": "25",
    "Granulocyte %": "68",
    "Sex": "male",
}


@pytest.fixture(scope="module")
def result():
    return run("blood", as_if_real("blood"))


@pytest.fixture(scope="module")
def model(result):
    return load_model(result.to_model("m").to_bytes())


def scored(model, frame):
    return score(model, read_cases(model, as_csv_file(frame), ReadOptions())).frame


def answer(model, changes=None, **raw):
    keys = {field.label: field.key for field in questions_of(model)}
    return answer_to(
        model, {keys[label]: text for label, text in (PATIENT | (changes or {})).items()} | raw
    )


@pytest.mark.slow
def test_liver_chemistry_is_no_worse_than_the_linear_yardstick(shared, monkeypatch):
    keep_rivals(monkeypatch, "blood")
    held_out = run(
        "blood", pd.read_csv(shared / "data/blood/hcv_uci.csv").drop(columns=["Age", "Sex"])
    ).held_out
    assert held_out.score("model", "log_loss").value <= held_out.score("linear", "log_loss").value


@pytest.mark.slow
def test_a_table_with_no_signal_says_so(shared):
    result = run(
        "blood", read_table((shared / "data/blood/nhanes_cbc_men_4_systems.csv").read_bytes())
    )
    assert len(result.values) == 8
    assert "should not be used for a patient" in sections_of(result).headline()[0].text


@pytest.mark.slow
def test_shuffled_outcomes_fit_their_training_rows_and_win_nothing(monkeypatch):
    keep_rivals(monkeypatch, "blood")
    monkeypatch.setitem(YARDSTICKS, "linear", YARDSTICKS["base_rate"])  # slow, and not read here
    results = [run("blood", shuffled(example(), OUTCOME, seed)) for seed in range(20)]
    assert sum(result.held_out.beats("model", "base_rate") for result in results) <= 2
    papers = [result.paper["male"] for result in results]
    assert {paper.training[paper.everything][5] for paper in papers} == {1}
    assert np.mean(
        [paper.held_out[paper.everything][5].value for paper in papers]
    ) == pytest.approx(0.25, abs=0.03)
    assert len(papers[0].training) == 1 + 4 + 6


def test_an_analysers_export_gives_the_papers_eight_values(result):
    X = example()
    export = pd.DataFrame(
        {
            "Эритроциты": X["RBC (10¹²/L)"],
            "Hb": X["HGB (g/L)"] / 10,
            "Platelets": X["PLT (10⁹/L)"] * 1000,
            "WBC (K/uL)": X["WBC (10⁹/L)"],
            "LYM%": X["lymphocyte %"],
            "NEU%": X["granulocyte %"] - 3,
            "EOS%": np.tile([2, 2.5], 60)[1:],
            "BASO%": np.tile([1, 0.5], 60)[1:],
            OUTCOME: X[OUTCOME],
        }
    ).round(4)
    cohort = prepare(table_of(export), Settings(outcome=OUTCOME))
    ours, theirs = (c.X.rename(columns=c.measured.terms) for c in (cohort, result.cohort))
    assert ours.shape[1] == 8
    assert ours.to_numpy() == pytest.approx(theirs[ours.columns].to_numpy(), abs=0.06)
    model = result.to_model("m")
    assert scored(model, export).filter(like="p_").to_numpy() == pytest.approx(
        scored(model, X).filter(like="p_").to_numpy(), abs=0.02
    )


@pytest.mark.parametrize(("women", "fitted"), [(119, ["female", "male"]), (30, [""])])
def test_the_sexes_are_fitted_apart_only_when_every_class_has_ten_of_each(women, fitted):
    frame = pd.concat([example(), example(1).assign(sex="female").head(women)]).drop(
        columns="patient ID"
    )
    result = run("blood", frame, degree=2)
    assert list(result.learner.model_.by_level) == fitted
    assert any("pooled" in note.text for note in result.cohort.notes) == (fitted == [""])
    notes = scored(result.to_model("m"), frame.head(2).assign(sex=["", "female"]))["note"]
    assert ["sex is needed" in note for note in notes] == [len(fitted) == 2, False]


def test_a_saved_model_predicts_as_before_and_holds_no_rows(result, model):
    X = result.cohort.X
    assert model.predict(X).to_numpy() == pytest.approx(result.learner.predict_proba(X), abs=1e-12)
    marked = example().iloc[:, 2:-1].set_axis([*"abcdefgh", OUTCOME], axis=1)
    marked["a"] = np.random.default_rng(0).uniform(1, 2, 119).round(9)
    data = run("blood", marked, degree=3).to_model("m").to_bytes()
    assert sum(str(value).encode() in data for value in marked["a"]) <= 3  # its range and median


@pytest.mark.parametrize(
    ("changes", "refusal"),
    [
        ({"HGB": "13.5"}, "did you mean 13.5 g/dL?"),
        ({"WBC": "7000"}, "did you mean 7000 /µL?"),
        ({"Lymphocyte count": "4"}, "the other values make it 1.75"),
        ({"Granulocyte %": "80"}, "more than 100%"),
        ({"PLT": "1500"}, "far outside the training range"),
        ({"PLT": "1,250"}, "could mean two numbers"),
        ({"PLT": "many"}, "not a number"),
        ({"Sex": "other"}, "only for sex “male”"),
        ({"RBC": "", "HGB": "", "WBC": ""}, "at least half"),
    ],
)
def test_the_form_refuses_what_is_wrong(model, changes, refusal):
    found = answer(model, changes)
    assert refusal in found["refusal"]
    assert "chances" not in found


def test_a_model_of_men_refuses_a_woman_in_a_file(model):
    assert (
        "“female” in “sex”" in scored(model, example().head(1).assign(sex="female"))["note"].iloc[0]
    )


def test_narrowing_keeps_the_odds_between_the_classes_in_doubt(model):
    whole, narrowed = (
        [row["chance"] for row in found["chances"]]
        for found in (answer(model), answer(model, **{"excluded.0": "yes", "excluded.2": "yes"}))
    )
    assert sum(whole) == pytest.approx(1)
    assert narrowed == pytest.approx(np.array(whole[1::2]) / sum(whole[1::2]))
    assert (
        answer(model, {"HGB": "13,5"}, **{"1.unit": "g/dL"})["chances"] == answer(model)["chances"]
    )


@pytest.mark.parametrize("solver", ["exact", "recurrent"])
def test_the_papers_solutions_can_be_chosen_by_name(solver):
    result = run("blood", example(), model=solver, degree=2)
    probabilities = result.held_out.predictions["model"]
    assert probabilities.min() > 0
    assert probabilities.sum(axis=-1) == pytest.approx(1)
    assert "tuned" in result.held_out.labels


def test_many_rows_of_few_patients_give_no_percentiles():
    patient = np.repeat(np.arange(34), 3)
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(102, 2)), columns=["u", "v"])
    frame = frame.assign(MRN=patient, site=np.where(patient < 4, "few", "many"))
    model = run("blood", frame, "site", degree=1).to_model("m")
    few, many = model.profiles.by_level[""].percentiles["u"]
    assert few == ()
    assert many[2] == pytest.approx(frame["u"][12:].median(), rel=0.01)
