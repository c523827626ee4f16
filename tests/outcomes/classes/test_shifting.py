"""A model of a case-control table, shifted to the base rate where its form is used."""

from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit

from core.learners.shifting import weighed
from core.storage.thresholds import PERCENTS, Thresholds
from core.studies.form_page import answer_to, form_of
from core.studies.opening import load_model
from tests.helpers import run, stored_bytes

pytestmark = pytest.mark.usefixtures("without_rivals")

STORED = Path(__file__).parents[2] / "storage"
RARE = {"no": 0.95, "yes": 0.05}


def patients(ill, seed):
    random = np.random.default_rng(seed)
    ill = np.asarray(ill, bool)
    return pd.DataFrame(
        {
            "marker": (10 + random.normal(1.5 * ill, 1)).round(2),
            "pale": np.where(random.random(len(ill)) < 0.2 + 0.3 * ill, "yes", "no"),
            "shock": np.where(ill, "yes", "no"),
        }
    )


@cache
def case_control():
    return run("own", patients([0, 1] * 600, 0), "shock", model="logistic").to_model("Shock")


def stored(name):
    return load_model(stored_bytes(STORED / f"{name}.bedside.json"))


def some_entries(model):
    usual = {v.name: v.median or np.mean(v.range or 0) for v in model.variables}
    questions = form_of(model).questions
    return {q.key: q.levels[0] if q.levels else usual.get(q.variable, "") for q in questions}


def test_bayes_rule_by_hand():
    # Odds of 4 in a 1:1 table are a likelihood ratio of 4. At odds of 1:19, that gives 4:19.
    assert weighed([0.2, 0.8], [0.95 / 0.5, 0.05 / 0.5])[1] == pytest.approx(4 / 23)
    # From equal thirds to 70%, 20% and 10%: 0.14, 0.06 and 0.05 of 0.25.
    assert weighed([0.2, 0.3, 0.5], [2.1, 0.6, 0.3]) == pytest.approx([0.56, 0.24, 0.2])


def test_a_one_to_one_sample_is_calibrated_in_its_population_after_the_shift():
    model = case_control()
    people = patients(np.random.default_rng(1).random(100_000) < 0.05, 2)
    ill = (people["shock"] == "yes").to_numpy()
    X = people[["marker", "pale"]].astype({"pale": model.variables[1].dtype})
    shifted = model.shifted_to(RARE)
    risks = shifted.on_form.predict(X)[:, 1]
    assert ill.mean() / model.on_form.predict(X)[:, 1].mean() < 0.2
    assert ill.mean() / risks.mean() == pytest.approx(1, abs=0.1)
    for band in (risks < 0.02), (risks > 0.02) & (risks < 0.2), (risks > 0.2):
        assert ill[band].mean() / risks[band].mean() == pytest.approx(1, abs=0.2)
    for percent in 2, 5, 10, 30:
        acts = np.round(100 * risks) >= percent
        sensitivity, specificity = shifted.thresholds["yes"].at(percent)
        assert sensitivity.value == pytest.approx(acts[ill].mean(), abs=0.04)
        assert specificity.value == pytest.approx(1 - acts[~ill].mean(), abs=0.04)


@pytest.mark.parametrize("name", ["logistic", "points", "trees", "recalibrated", "additive"])
def test_all_of_an_answer_moves_by_the_same_odds(name):
    model = stored(f"format_2/{name}")
    shares = dict(zip(model.classes, RARE.values(), strict=True))
    shifted, entries = model.shifted_to(shares), some_entries(model)
    before, after = (answer_to(own, entries) for own in (model, shifted))
    old, new = before["chances"][-1], after["chances"][-1]
    move = logit(0.05) - logit(model.base_rates[1])
    for key in old.keys() & {"chance", "low", "high", "baseRate"}:
        assert new[key] == pytest.approx(expit(logit(old[key]) + move))
    assert new["grounds"]["before"] == pytest.approx(expit(logit(old["grounds"]["before"]) + move))
    assert form_of(shifted).possibilities[1].base_rate == pytest.approx(0.05)
    if name == "points":
        assert after["details"] == before["details"]
    else:
        shown = max(own["chance"] for own in after["chances"])
        assert after["details"]["rows"][-1]["text"] == f"{100 * shown:.1f}%"
    assert (shifted.id, shifted.to_bytes()) == (model.id, model.to_bytes())
    assert answer_to(model, entries) == before


def test_several_classes_are_shifted_and_have_no_sensitivity_at_a_threshold():
    model = stored("format_2/blood")
    shares = np.arange(1, len(model.classes) + 1) / sum(range(len(model.classes) + 1))
    shifted = model.shifted_to(dict(zip(model.classes, shares, strict=True)))
    old, new = (answer_to(own, some_entries(model))["chances"] for own in (model, shifted))
    products = np.array([own["chance"] for own in old]) * shares / model.base_rates
    assert [own["chance"] for own in new] == pytest.approx(products / products.sum())
    assert len(new) > 2
    assert not any(own.is_known_at(20) for own in shifted.thresholds.values())


def test_a_threshold_has_the_figures_of_its_unshifted_cut_point():
    cuts = np.array(PERCENTS) / 100
    table = Thresholds(sensitivities=1 - cuts, specificities=cuts, patients=(50, 50))
    shifted = table.shifted((1.9, 0.1), 1)
    # A form shows 10% from 9.5%, whose odds times 19 are 1.805 to 0.905.
    assert shifted.at(10)[1].value == pytest.approx(1.805 / 2.71)
    assert shifted.is_known_at(84)
    assert not shifted.is_known_at(85)  # beyond 99% before the shift


def test_only_classes_with_a_base_rate_can_be_shifted():
    assert case_control().table_shares == {"no": 0.5, "yes": 0.5}
    assert not stored("format_3/time_cox").table_shares
    assert not stored("format_3/bone").table_shares
