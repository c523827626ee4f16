"""What a study of a number says, against scikit-learn and calculations by hand."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.metrics import mean_absolute_error, mean_pinball_loss, r2_score

from core.data.outcome import IN_UNIT
from core.evaluation.estimate import Estimate
from core.evaluation.held_out import MODEL
from core.execution.runner import Runner
from core.outcomes.number.results import agreement
from core.outcomes.number.results.sample_size import patients_needed
from core.outcomes.number.results.variables import importance
from core.outcomes.number.sections import NumberSections
from core.views.blocks import Chart, Listing, flat, reported
from core.views.tables import cell_text
from tests.helpers import run
from tests.papers import prose_of

STAY = "stay (days)"


def patients(scale=1.0, rows=240):
    random = np.random.default_rng(0)
    age, noise = random.normal(60, 10, rows).round(), random.normal(size=rows).round(2)
    ward = random.choice(["east", "west", "north"], rows)
    expected = 20 + 0.5 * age + 6 * (ward == "west")
    stay = (expected + random.normal(0, 4, rows)).round(2) * scale
    return pd.DataFrame({"age": age, "noise": noise, "ward": ward, STAY: stay})


def fitted(frame, model="linear", **settings):
    """A rule holds out once, which is quick."""
    settings = {"hold_out_where": "noise > 0"} | settings
    return run("own", frame, STAY, outcome_kind="number", model=model, **settings)


def sections_of(result):
    return {section.title: section for section in reported(NumberSections(result).tabs())}


def said(blocks):
    words = []
    for block in flat(blocks):
        words.append(block.caption if isinstance(block, Chart | Listing) else block.text)
        if isinstance(block, Listing):
            words += map(cell_text, block.frame.to_numpy().ravel())
    return " ".join(words)


@pytest.fixture(scope="module")
def linear():
    return fitted(patients())


@pytest.fixture(scope="module")
def additive():
    return fitted(patients(), "additive")


def test_the_figures_are_those_of_the_held_out_file(linear):
    frame = linear.held_out_frame().dropna()
    assert list(frame)[-5:] == [STAY, "mean", "median", "lower", "upper"]
    y, found = frame[STAY], linear.summary()["held_out"][MODEL]
    error, quantiles = mean_absolute_error(y, frame["mean"]), linear.held_out.predictions[MODEL][0]
    losses = [mean_pinball_loss(y, quantiles[:, at], alpha=at / 20) for at in range(1, 20)]
    assert found["mae"] == pytest.approx(error)
    assert found["r2"] == pytest.approx(r2_score(y, frame["mean"]))
    assert found["quantile_loss"] == pytest.approx(np.mean(losses))
    assert found["coverage"] == pytest.approx(y.between(frame["lower"], frame["upper"]).mean())
    assert f"off by {error:.2f} days on average" in NumberSections(linear).headline()[0].text
    differences = frame["mean"] - y
    limits = differences.mean() + np.array([-1.96, 0, 1.96]) * differences.std()
    assert agreement.limits_of_agreement(linear.held_out) == pytest.approx(limits, abs=1e-3)


def test_rectangles_are_the_means_and_sds_of_each_tenth_or_level(linear):
    frame = linear.held_out_frame().join(patients()["ward"]).dropna()
    for choice, by in [((), pd.qcut(frame["mean"], 10)), (["ward"], "ward")]:
        chart, *_, table = NumberSections(linear).picture(*choice)
        expected = frame.groupby(by)[[STAY, "mean"]].agg(["mean", "std"]).to_numpy()
        expected, shown = (it[it[:, 2].argsort()] for it in (expected, table.frame.values[:, -4:]))
        assert shown.astype(float) == pytest.approx(expected)
        right = max(np.nanmax(trace.x) for trace in chart.figure.data if trace.fill)
        assert right == pytest.approx(expected[:, :2].sum(1).max())


def test_a_patient_with_several_measurements_can_have_a_rectangle():
    frame = patients().assign(patient_id=[f"P{n}" for n in [*range(200), *range(40)]])
    result = fitted(frame, hold_out_where="", hold_out_by="ward", roles={"patient_id": "patient"})
    content = NumberSections(result)
    [choice] = content.picture_choices()
    options = {choice.describe(option): option for option in choice.options}
    dots = content.picture(options["patient"])[0].figure.data[-1]
    twice = frame[frame.duplicated("patient_id", keep=False)].groupby("patient_id")[STAY].mean()
    assert sorted(dots.x) == pytest.approx(sorted(twice))
    by_ward = content.picture(options["level of Ward"])[0].figure.data
    assert [trace.name for trace in by_ward if trace.showlegend] == ["east", "north", "west"]
    table, held = content.comparison()[1].download.set_index("Held out"), result.held_out_frame()
    west = held[held["ward"] == "west"]
    bias = table.loc["west", "Estimated minus measured"]
    assert bias == pytest.approx((west["mean"] - west[STAY]).mean())
    assert bias < -4


def test_no_dot_of_the_bland_altman_plot_is_a_patients_own(linear):
    held_out = linear.held_out
    dots = [own for own in agreement.bland_altman_chart(held_out).figure.data if own.text]
    assert sum(int(text.split()[0]) for own in dots for text in own.text) == len(held_out.y)
    assert len({y for own in dots for y in own.y}) < 60 < len(held_out.y)


def test_the_coefficients_and_the_printed_equation_are_least_squares(linear):
    frame, found = patients(), json.loads(json.dumps(linear.summary()))["coefficients"]
    reference = next(own["reference"] for name, own in found.items() if "ward" in name)
    X = pd.get_dummies(frame.drop(columns=STAY), prefix_sep="=").drop(columns=f"ward={reference}")
    theirs = LinearRegression().fit(X, frame[STAY])
    assert [found[name]["value"] for name in X] == pytest.approx(theirs.coef_)
    assert found["age"]["low"] < 0.5 < found["age"]["high"]
    printed = sections_of(linear)["Equation"].at_defaults()[0].text.replace("−", "-")
    numbers = [float(it.replace(" ", "")) for it in re.findall(r"[-+=] ([-\d.]+)", printed)]
    assert sorted(np.abs(numbers)) == pytest.approx(
        sorted(np.abs([theirs.intercept_, *theirs.coef_])), rel=1e-4
    )


def test_the_predictors_that_matter_are_found_and_picked(linear):
    assert list(importance(linear.held_out, linear.cohort.X, Runner())) == ["age", "ward", "noise"]
    assert linear.picks(Runner()).on_all_rows == ["age", "ward"]
    assert linear.size_curve(Runner()).enough == 2


def test_the_linear_model_is_a_rival_besides_the_linear_yardstick(additive, linear):
    found = additive.summary()["held_out"]
    assert found["unpenalised"]["mae"] == linear.summary()["held_out"][MODEL]["mae"]
    assert found["linear"]["mae"] != found["unpenalised"]["mae"]


def test_a_curve_is_in_the_outcomes_unit(additive):
    blocks = flat(sections_of(additive)["Curves"].at_defaults())
    curve = next(block for block in blocks if isinstance(block, Chart)).figure.data[-1]
    assert np.polyfit(curve.x, curve.y, 1)[0] == pytest.approx(0.5, abs=0.07)


def test_a_formula_is_judged_as_stated_and_a_score_is_rescaled():
    frame = patients()
    frame = frame.assign(formula=27 + 0.5 * frame["age"], points=(frame["age"] / 10).round(1))
    result = fitted(frame, compare_with=("formula", "points"))
    found, tested = result.summary()["held_out"], frame[frame["noise"] > 0]
    assert found["formula"]["mae"] == pytest.approx(
        mean_absolute_error(tested[STAY], tested["formula"])
    )
    assert found["formula (recalibrated)"]["mae"] < 0.8 * found["formula"]["mae"]
    assert found["points"]["mae"] == pytest.approx(found["formula (recalibrated)"]["mae"], rel=0.02)
    assert result.held_out.labels["points"] == "“Points” alone"


@pytest.mark.parametrize(("scale", "model"), [(1e-5, "linear"), (1e4, "combined")])
def test_every_sentence_suits_a_number_of_any_size(scale, model):
    result = fitted(patients(scale), model, keep=2)
    content = NumberSections(result)
    blocks = [block for own in sections_of(result).values() for block in own.at_defaults()]
    words = " ".join(
        [said([*content.headline(), *content.picture(), *blocks]), prose_of(content.account())]
    )
    assert not re.findall(r"\de[-+]\d|base rate|\bclass|probabilit|\brisk|log-loss|\bnan\b", words)


@pytest.mark.parametrize(
    ("numbers", "text"),
    [
        ((25137.2, 1200.4, 26000), "25,137 (1,200 to 26,000)"),
        ((0.00003, -0.00001, 0.0000712), "0.0000300 (−0.0000100 to 0.0000712)"),
    ],
)
def test_an_estimate_in_a_unit_has_no_exponent(numbers, text):
    assert format(Estimate(*numbers), IN_UNIT) == text


def test_the_sample_size_is_that_of_pmsampsizes_example():
    assert list(patients_needed(25, 0.2).values()) == [918, 401, 259]


def test_the_headline_names_a_unit_that_was_inferred():
    frame = patients(scale=2.5).rename(columns={STAY: "haemoglobin"})
    settings = {"outcome_kind": "number", "model": "linear", "hold_out_where": "noise > 0"}
    result = run("own", frame, "haemoglobin", **settings)
    verdict = NumberSections(result).headline()[0].text
    assert re.search(r"off by [\d.]+ g/L on average.*unit is inferred", verdict)
