"""The models of times as they are read, against R and against a calculation by hand."""

import json
import re

import numpy as np
import pandas as pd
import pytest

from core.execution.runner import Runner
from core.learners.survival.likelihood import Likelihood, RiskSets
from core.outcomes.time.models import equation
from core.outcomes.time.results.sample_size import largest_r2, patients_needed, r2_from_c
from core.views.blocks import settled
from tests.helpers import run
from tests.outcomes.time.cohorts import fitted, followed, said, sections_of, table_in, texts
from tests.outcomes.time.test_scores import assessed, simulated


@pytest.fixture(scope="module")
def oracle(shared):
    return json.loads((shared / "oracle/followup.json").read_text())


@pytest.fixture(scope="module")
def cox():
    """Its reading puts the patient whose every value is zero absurdly far away."""
    frame = followed(300)
    return fitted(frame.assign(reading=20_000 - frame.pop("age")))


def test_hazard_ratios_and_their_check_equal_rs(shared, oracle):
    frame = pd.read_csv(shared / "data/followup/gbsg.csv").drop(columns=["meno", "grade", "er"])
    result = run("own", frame, "status", time="rfstime", horizon=1826, model="cox")
    summary, theirs = json.loads(json.dumps(result.summary())), oracle["gbsg"]
    assert summary["hazard_ratios"].keys() == theirs["hazard_ratios"].keys()
    for name, figures in theirs["hazard_ratios"].items():
        ours = {key: summary["hazard_ratios"][name][key] for key in figures}
        assert ours == pytest.approx(figures, rel=1e-5)
    check = summary["cox"]["proportional_hazards"]
    found = check["by_predictor"] | {"GLOBAL": check["p"]}
    assert found == pytest.approx(theirs["proportional_hazards_p"], rel=1e-3)
    risk, (low, high) = theirs["kaplan_meier_risk"], theirs["its_interval"]
    headline = f"{risk:.0%}. By Kaplan–Meier. 95% interval {low:.0%} to {high:.0%}."
    assert headline in said(result.headline())
    words = said(sections_of(result)["Proportional hazards"].at_defaults())
    assert "does not hold (P = 0.004), most clearly for “Age” and “pgr”." in words


def test_competing_events_have_rs_ratios_and_no_equation(shared, oracle):
    frame = pd.read_csv(shared / "data/followup/mgus2.csv")
    frame = frame[["age", "mspike", "months", "first_event"]].dropna()
    question = {"time": "months", "horizon": 240, "event": "progression", "competing": ("death",)}
    result = run("own", frame, "first_event", model="cox", **question)
    summary, sections = result.summary(), sections_of(result)
    ours = {
        f"{cause}: {name}": ratio["value"]
        for cause, key in [("progression", "hazard_ratios"), ("death", "competing_hazard_ratios")]
        for name, ratio in summary[key].items()
    }
    assert ours == pytest.approx(oracle["mgus2"]["cause_specific_hazard_ratios"], rel=1e-6)
    assert "Nomogram" not in sections
    assert "no one-line equation" in said(sections["Equation"].at_defaults())
    assert "competing events (“death”)" in said(sections["Hazard ratios"].at_defaults())


def test_the_printed_equation_gives_the_models_risk(cox):
    rule, terms, *_ = texts(sections_of(cox)["Equation"].at_defaults())
    risks = cox.to_model("m").learned.predict(cox.cohort.X)[:, 1]
    for (_, patient), risk in zip(cox.cohort.X.head(30).iterrows(), risks, strict=False):

        def value(found, patient=patient):
            name, _, level = found[1].lower().partition(": ")
            return str(int(patient[name] == level) if level else patient[name])

        formula = rule.split(" is ")[1].removesuffix(", where").replace("L", terms[4:])
        formula = re.sub(r"\[(.*?)\]", value, formula).replace("×", "*").replace("−", "-")
        assert eval(formula, {"exp": np.exp}) == pytest.approx(risk, abs=1e-4)


def test_the_nomogram_gives_the_models_risk(cox):
    [chart] = equation.Equation.of(cox.learner, cox.cohort).nomogram()
    _, *predictors, totals, risks = (
        dict(zip(trace.customdata, trace.x, strict=True)) for trace in chart.figure.data
    )
    wards, readings = predictors
    patients = pd.DataFrame(
        [(w, float(y)) for w in wards for y in readings], columns=["ward", "reading"]
    )
    points = [wards[ward] + readings[at] for ward in wards for at in readings]
    places = np.interp(points, list(map(float, totals)), list(totals.values()))
    hazards = np.log(-np.log1p(-np.array([float(mark[:-1]) / 100 for mark in risks])))
    read = np.polyval(np.polyfit(list(risks.values()), hazards, 1), places)
    theirs = cox.learner.model_.predict(patients.astype(cox.cohort.X.dtypes))[:, 1]
    assert -np.expm1(-np.exp(read)) == pytest.approx(theirs, abs=0.002)


def test_a_short_form_has_no_intervals_and_its_curve_is_of_times():
    frame = followed(200).assign(noise=np.random.default_rng(1).normal(size=200))
    result = fitted(frame, keep=1)
    sections = sections_of(result)
    assert result.summary()["hazard_ratios"]["age"]["low"] is None
    words = said(sections["Short form"].at_defaults())
    assert "The short form keeps Age." in words
    assert "dotted line is Kaplan–Meier" in words
    assert "[Age]" in said(sections["Equation"].at_defaults())


@pytest.mark.parametrize(("keep", "charted"), [(1, False), (2, True)])
def test_a_predictor_that_is_always_kept_is_not_shown_as_picked(keep, charted):
    noise = np.random.default_rng(1).normal(size=200)
    result = fitted(followed(200).assign(noise=noise), keep=keep, always_keep=["noise"])
    blocks = sections_of(result)["Short form"].at_defaults()
    assert "Always kept, and so not picked: Noise." in said(blocks)
    picks = [own for own in settled(blocks, Runner()) if "was picked" in getattr(own, "title", "")]
    assert bool(picks) == charted
    for chart in picks:
        names = " ".join(chart.figure.layout.yaxis.ticktext)
        assert "Age" in names
        assert "Noise" not in names


@pytest.mark.parametrize(
    ("model", "title", "words"),
    [
        ("points", "Points card", "Risk of “Relapse by 1 year”"),
        ("additive", "Curves", "multiplies the hazard of “Relapse”"),
        ("combined", "Members", "toward Aalen–Johansen"),
    ],
)
def test_each_model_shows_itself(model, title, words):
    result = fitted(followed(300, rival=0.3), model, hold_out_where="age > 65")
    blocks = sections_of(result)[title].at_defaults()
    assert words in said(blocks)
    if model == "points":
        risks = set(table_in(blocks, "From total to risk").iloc[:, 1])
        assert {f"{p:.0%}" for p in result.learner.model_.predict(result.cohort.X)[:, 1]} <= risks


def test_rileys_criteria_give_his_published_example():
    """pmsampsize's: 30 parameters, R² 0.051, 0.065 events a year, followed 2.07, risk by 2."""
    share = 0.065 * 2.07
    shrinkage, optimism, for_risk = patients_needed(30, share, 2.07 / 2, 0.051).values()
    assert (shrinkage, optimism) == (5143, 1039)
    assert largest_r2(share) == pytest.approx(0.555, abs=0.001)
    lowest_rate = 0.065 - 1.96 * np.sqrt(0.065 / (for_risk * 2.07))
    assert np.exp(-2 * lowest_rate) - np.exp(-2 * 0.065) == pytest.approx(0.05, abs=0.001)


def test_the_r2_from_harrells_c_is_near_that_of_the_likelihood():
    y, risks = simulated(4000)
    scores, sets = np.log(-np.log1p(-risks.clip(max=1 - 1e-12))), RiskSets(y)
    gain = Likelihood(sets, scores).value - Likelihood(sets, 0 * scores).value
    c = assessed(y, risks).score("model", "c_index").value
    assert r2_from_c(c, y["cause"].mean()) == pytest.approx(1 - np.exp(-gain / 2000), rel=0.15)
