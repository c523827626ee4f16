"""A saved model of times, and its form."""

import json

import numpy as np
import pandas as pd
import pytest
from sksurv.nonparametric import cumulative_incidence_competing_risks

from core.data.follow_up import CENSORED, COMPETING, had_event
from core.messages.errors import InputError
from core.outcomes.time.saved import why_not_saveable
from core.storage.publication import Action, Publication
from core.studies.form_page import answer_to, form_of, form_page, phrases_of
from core.studies.opening import load_model
from core.studies.own import study
from tests.helpers import table_of
from tests.outcomes.time.sites import HORIZON, TIME, scored, site, trained, true_risks
from tests.storage.test_format import longest_list

FRAME = site(0, competing=True)


@pytest.fixture(scope="module")
def model():
    return load_model(trained(FRAME, competing=("death",)).to_bytes())


def test_the_cohorts_curve_is_the_cumulative_incidence(model):
    causes = FRAME["status"].map({"censored": 0, "relapse": 1, "death": 2}).to_numpy()
    times, incidence = cumulative_incidence_competing_risks(causes, FRAME[TIME].to_numpy())
    expected = np.r_[0, incidence[1]][times.searchsorted(np.linspace(0, HORIZON, 61), "right")]
    assert model.curve == pytest.approx(expected)
    assert answer_to(model, {})["chances"][0]["chance"] == pytest.approx(expected[-1])
    assert form_of(model).possibilities[1].base_rate == pytest.approx(expected[-1])


def test_the_form_gives_the_files_risk_with_its_range_reasons_and_curve(model):
    row = pd.DataFrame({"marker": [1.0], "other": [-0.5]})
    answer, frame = answer_to(model, {"0": "1", "1": "-0.5"}), scored(model, row).frame
    [chance], curve = answer["chances"], answer["curves"]["patient"]
    assert list(frame) == ["risk", "note"]
    assert chance["chance"] == pytest.approx(frame["risk"].item())
    assert chance["low"] < true_risks(row, competing=True)[0] < chance["high"] < chance["low"] + 0.2
    assert answer["details"]["rows"][-1]["text"] == f"{chance['chance']:.1%}"
    assert curve == sorted(curve)
    assert (curve[0], curve[-1]) == pytest.approx((0, chance["chance"]), abs=1e-4)
    assert [text for _, text in answer["curves"]["ticks"]] == list("012345")


def test_the_form_names_the_event_the_horizon_and_what_competes(model):
    form, name = form_of(model), "Relapse by 5 years"
    events = ((FRAME["status"] == "relapse") & (FRAME[TIME] <= HORIZON)).sum()
    assert f"Of these, {events} had the event" in form.quality[0]
    assert any("allows for “death”" in line for line in form.text.limits)
    assert {name, "This patient", "Years"} <= set(phrases_of(model, form))
    action = Action(when=name, percent=40, text="Refer")
    assert f"{name} at 40% or above" in form_page(
        model, Publication(audience="A", actions=[action])
    )
    assert model.why_not_publishable() is None
    assert name in model.predicts


def test_a_card_gives_its_points_and_a_curve():
    answer = answer_to(trained(site(0, 200), "points"), {"0": "1.5", "1": "0"})
    assert answer["details"]["title"] == "This patient's points"
    assert answer["curves"]["patient"][-1] == pytest.approx(
        answer["chances"][0]["chance"], abs=1e-4
    )


def test_the_file_holds_no_patients_time(model):
    def numbers(content):
        if isinstance(content, dict | list):
            parts = content.values() if isinstance(content, dict) else content
            return [number for part in parts for number in numbers(part)]
        return [content] if isinstance(content, float) else []

    file = json.loads(model.to_bytes())
    times = np.r_[FRAME[TIME], FRAME[TIME] / HORIZON]
    assert not np.isclose(times[:, None], numbers(file), rtol=1e-9, atol=0).any()
    larger = trained(site(0, 1000, competing=True), competing=("death",))
    assert longest_list(json.loads(larger.to_bytes())) == longest_list(file)


@pytest.mark.parametrize(
    "damage",
    [
        lambda model: {"curve": model.curve[:-1]},
        lambda model: {"curve": model.curve[::-1]},
        lambda model: {"curve": 0 * model.curve},
        lambda model: {"class_counts": (1, 2, 3)},
        lambda model: {"learner": "trees"},
    ],
)
def test_parts_that_do_not_fit_are_refused_despite_a_right_checksum(model, damage):
    fields = {name: getattr(model, name) for name in type(model).model_fields}
    with pytest.raises(InputError, match="damaged"):
        load_model(type(model).model_construct(**fields | damage(model)).to_bytes())


def test_few_patients_with_the_event_or_known_to_be_without_it_give_no_form(model):
    for patients in (4, 200), (200, 4):
        assert "could give away" in model.changed(class_patients=patients).why_not_publishable()
    is_censored_early = (FRAME["status"] == "censored") & (FRAME[TIME] < HORIZON)
    assert sum(model.class_patients) == (~is_censored_early).sum()

    settings = study.Settings(outcome="status", time=TIME, horizon=HORIZON, event="relapse")
    cohort = study.prepare(table_of(FRAME), settings)
    assert why_not_saveable(cohort) == ""
    causes, events = cohort.follow_up["cause"], np.flatnonzero(had_event(cohort.follow_up))
    causes[events[-4:]] = COMPETING
    assert "5 patients with a competing event" in why_not_saveable(cohort)
    causes[events[4:]] = CENSORED
    assert "There are 4 and" in why_not_saveable(cohort)
