import json

import numpy as np
import pandas as pd
import pytest

from core.data import ReadOptions, read_table
from core.evaluation.held_out import MODEL
from core.learners.coding import Coding
from core.learners.neural.classifiers import BlendedNetworks, paper_recipe
from core.learners.neural.layers import log_odds
from core.learners.neural.training import train
from core.messages.errors import InputError
from core.outcomes.classes.measures.validation import Validation
from core.scoring.score import read_cases, score
from core.studies.atherosclerosis.cohort import (
    OUTCOME,
    PAPER_INPUTS,
    default_outcome,
    measured,
    prepare,
)
from core.studies.atherosclerosis.depths import paper_split
from core.studies.atherosclerosis.example import example, template
from core.studies.atherosclerosis.study import Settings
from core.studies.opening import load_model
from core.views.downloads import as_csv_file
from tests.helpers import against_base_rate, cohort_of, keep_rivals, run, shuffled, table_of


@pytest.fixture(scope="module")
def result():
    return run("atherosclerosis", example().head(1000))


@pytest.fixture
def without_the_papers_networks(monkeypatch):
    keep_rivals(monkeypatch, "atherosclerosis", "boosting")
    monkeypatch.setattr("core.studies.atherosclerosis.study.compare_depths", lambda *_, **__: None)


@pytest.mark.usefixtures("without_the_papers_networks")
@pytest.mark.parametrize("name", ["nhanes_low_abi_2001_2004", "nhanes_diabetes_ascvd_2005_2018"])
@pytest.mark.slow
def test_real_cohorts_match_the_better_yardstick_and_are_calibrated(shared, name):
    result = run("atherosclerosis", read_table((shared / f"data/cohorts/{name}.csv").read_bytes()))
    auc = {model: scores["auc"].value for model, scores in result.held_out.scores().items()}
    assert auc[MODEL] >= max(auc["linear"], auc["boosting"]) - 0.005
    assert 0.85 <= Validation.of(result.held_out, result.event).calibration[0].value <= 1.15
    assert next(iter(result.influence.importance)) == "age"

    # Leaving out a value that was never missing, or every value, does not skew the risk.
    X, model = result.cohort.X, result.learner.model_
    assert X["age"].notna().all()
    for hidden in (X.assign(age=np.nan), X.mask(np.ones(X.shape, bool))):
        assert model.predict(hidden)[:, 1].mean() == pytest.approx(
            model.predict(X)[:, 1].mean(), rel=0.1
        )


@pytest.mark.usefixtures("without_the_papers_networks")
@pytest.mark.slow
def test_networks_find_interactions_that_logistic_regression_cannot():
    random = np.random.default_rng(0)
    X = random.normal(size=(1500, 10)).round(3)
    frame = (
        pd.DataFrame(X)
        .add_prefix("x")
        .assign(y=0.5 * X[:, 0] + 1.5 * X[:, 1] * X[:, 2] + random.logistic(size=1500) > 0)
    )
    result = run("atherosclerosis", frame)
    assert result.held_out.difference(MODEL, "linear", "auc").value >= 0.05
    assert set(list(result.influence.importance)[:3]) == {"x0", "x1", "x2"}
    assert np.all(np.diff(result.influence.effects["x0"].probabilities[:, 1]) > 0)


@pytest.mark.slow
def test_shuffled_outcomes_do_not_beat_the_base_rate(shared):
    frame = pd.read_csv(shared / "data/cohorts/nhanes_diabetes_ascvd_2005_2018.csv").iloc[
        :1000, -15:
    ]
    results = (
        against_base_rate(BlendedNetworks(), cohort_of(shuffled(frame, "ascvd", seed), "ascvd"))
        for seed in range(20)
    )
    assert sum(held_out.beats(MODEL, "base_rate") for held_out in results) <= 2


def test_the_example_and_the_template_have_the_papers_49_inputs():
    table, settings = table_of(example()), Settings(outcome=OUTCOME)
    cohort, terms = prepare(table, settings), measured(table, settings).terms
    assert {terms[name] for name in cohort.X} == set(PAPER_INPUTS)
    assert (len(PAPER_INPUTS), cohort.y.value_counts().tolist()) == (49, [2196, 1431])
    filled = table_of(example().reindex(columns=template().columns))
    assert prepare(filled, Settings(outcome=default_outcome(filled))).X.shape == (3627, 49)


@pytest.mark.parametrize("per_mm", [1, 0.1])
def test_the_outcome_and_the_ratios_are_derived(per_mm):
    frame = pd.DataFrame(
        {
            "CIMT left": np.array([0.9, 0.91, 0.7, np.nan, np.nan]) * per_mm,
            "right IMT": np.array([0.9, 0.6, 0.7, 0.7, 1.2]) * per_mm,
            "plaque": ["no", "no", "yes", "no", "no"],
            "height (m)": [1.6, 2, 1.7, 1.7, 1.7],
            "weight": [64, 80, 70, 70, 70],
            "TG (mg/dL)": [177.15, 90, 100, 100, 100],
            "HDL (mmol/L)": [1, 1.2, 1.1, 1.1, 1.1],
        }
    ).round(4)
    table = measured(table_of(frame), Settings(outcome=OUTCOME)).table
    assert table[OUTCOME].values.cat.codes.tolist() == [0, 1, 1, -1, -1]
    assert table["BMI"].values.tolist()[:2] == pytest.approx([25, 20])
    assert table["TG/HDL ratio"].values.iloc[0] == pytest.approx(2, abs=1e-3)


def test_the_class_with_too_few_patients_is_named_however_many_rows_it_has():
    patient = np.r_[np.repeat(np.arange(4), 10), np.arange(4, 24)]
    score = np.random.default_rng(0).normal(size=60)
    frame = pd.DataFrame({"MRN": patient, "score": score, "ill": 1 * (patient < 4)})
    with pytest.raises(InputError, match="too few patients in the class “yes”"):
        prepare(table_of(frame), Settings(outcome="ill"))


def test_the_papers_coding_and_split():
    X = pd.DataFrame({"a": [10, 20, np.nan, 30.0], "b": pd.Categorical(["no", "yes", "no", None])})
    assert Coding.fit(X, "paper").transform(X).tolist() == [
        [0, 0],
        [0.5, 1],
        [-1, 0],
        [1, -1],
    ]
    assert paper_split(np.arange(3627) < 2196, np.arange(3627), 0).sum() == 600


def test_the_residual_layer_by_hand():
    # h = ReLU(2x) = 6; q = h + ReLU(h - 1) = 11; the outputs are q and 3q.
    layers = [(np.array([[[2.0]]]), 0), (np.array([[[1.0]]]), -1), (np.array([[[1.0, 3]]]), 0)]
    assert log_odds(layers, np.array([[3.0], [-3]])).tolist() == [[22, 0]]


def test_numpy_equals_torch():
    X = np.random.default_rng(0).normal(size=(300, 4))
    y, split = (X[:, 0] > 0).astype(int), [(np.arange(200), np.arange(200, 300))]
    trained = train(paper_recipe(2), X, y, split, seed=0)
    assert np.logaddexp(
        0, log_odds(trained.best, X[200:])[0] * (1 - 2 * y[200:])
    ).mean() == pytest.approx(trained.best_loss, rel=1e-5)


def test_the_result_is_also_shown_without_fatty_liver(result):
    probabilities = result.held_out.predictions
    assert not np.allclose(probabilities[MODEL], probabilities["without_fatty_liver"])
    assert list(result.depths.curves) == [0, 1, 2, 3, 4]


def test_reasons_add_up_to_the_risk(result):
    model, X = result.learner.model_, result.cohort.X
    for row in (X.iloc[:1], X.iloc[1:2].mask(np.arange(49)[None] > 5)):
        explanation = model.explain(row, 1)
        assert explanation.start + sum(
            explanation.effects.values()
        ) + explanation.unknown == pytest.approx(model.predict(row)[0, 1])
        assert len(explanation.effects) == row.count(axis=1).item()
    old, young = (
        model.explain(X.iloc[:1].assign(**{"age (years)": age}), 1).effects["age (years)"]
        for age in (85.0, 30.0)
    )
    assert old > 0.1 > -0.1 > young


def test_a_saved_model_reads_other_units_refuses_the_impossible_and_holds_no_rows(result):
    data = result.to_model("m").to_bytes()
    model, frame = load_model(data), example().head(3)
    frame["fasting glucose (mg/dL)"] = frame.pop("fasting glucose (mmol/L)") / 0.0555
    frame.loc[2, "age (years)"] = 300
    found = score(model, read_cases(model, as_csv_file(frame), ReadOptions())).frame
    assert found["p_yes"].iloc[:2].tolist() == pytest.approx(
        result.learner.predict_proba(result.cohort.X[:2])[:, 1], abs=1e-6
    )
    assert "age cannot be 300" in found["note"].iloc[2]
    assert b"SIM-" not in data
    assert (
        sum(json.dumps(bmi).encode() in data for bmi in result.cohort.X["BMI"]) == 2
    )  # the ends of its range
