"""What a form says of where it is used, and of where its model was tested."""

import json
import pickle
import shutil
from dataclasses import replace
from datetime import date
from pathlib import Path

import numpy as np
import pytest
from scipy.special import expit, logit
from starlette.applications import Starlette
from starlette.testclient import TestClient

from core.data.variable import Variable
from core.execution.runner import Runner
from core.messages.errors import InputError
from core.outcomes import external_sections
from core.server.routes import routes
from core.storage.literature import Literature
from core.storage.publication import Action, Publication
from core.storage.site import Site
from core.studies.form_page import form_page
from core.studies.literature.entry import Horizon, entered_model
from core.studies.sites import as_in_use, where_tested
from core.studies.validation_store import ValidationStore
from tests.outcomes.classes.test_shifting import RARE, case_control, patients, stored
from tests.outcomes.number.test_saved import analysed, scored, ward
from tests.server.test_publishing import saved_models_page, warnings_on
from tests.storage.test_owners import files_in, store_of

pytestmark = pytest.mark.usefixtures("without_rivals")

DAY = date(2026, 5, 4)
FROZEN = Path(__file__).parents[1] / "storage" / "sites"  # never write it again
SHIFTED = Site(shares=RARE, is_case_control=True)


@pytest.fixture
def store(home):
    store = store_of("ann")
    store.save(case_control())
    return store


@pytest.fixture
def client():
    return TestClient(Starlette(routes=routes()))


def data_of(page):
    return json.loads(page.partition('id="data">')[2].partition("</script>")[0])


def validation(frame, model=None):
    return external_sections(scored(model or case_control(), frame).external)


def record(store, frame, place, day=DAY):
    ValidationStore(store).add(case_control().id, validation(frame).as_record(place, day))


ALIKE, RARER = patients([0, 1] * 60, 5), patients([1] * 12 + [0] * 228, 6)


def test_a_link_gives_shifted_chances_once_its_table_is_called_case_control(store, client):
    link, found = f"/form/{case_control().id}/", []
    for site in None, Site(shares=RARE), SHIFTED:
        words = Publication(audience="Adults", site=site)
        store.put(case_control().id, words, seen=store.form(case_control().id))
        data = data_of(client.get(link).text)
        answer = client.post(f"{link}predict?stamp={data['stamp']}", json={"0": "12"}).json()
        found.append((data, answer["chances"][-1]["chance"]))
    (plain, chance), (cohort, same), (shifted, less) = found
    assert (plain["standing"], same) == ([], chance)
    assert "do not allow for that" in cohort["standing"][0]
    assert less == pytest.approx(expit(logit(chance) - np.log(19)))
    assert "(“Shock” 5%) from that of a case-control table (“Shock” 50%)" in shifted["standing"][0]
    assert plain["stamp"] == cohort["stamp"] != shifted["stamp"]  # an open form starts afresh


def test_an_action_beyond_the_tested_cut_points_has_no_figures():
    def tested(percent):
        actions = (Action(when="yes", percent=percent, text="Go"),)
        words = Publication(audience="Adults", site=SHIFTED, actions=actions)
        return data_of(form_page(case_control(), words))["actions"][0]["tested"]

    assert ("sensitivity" in tested(10), tested(90)) == (True, "")


@pytest.mark.parametrize("percents", [[None, 100], [0, 100], [50, 30, 10]])
def test_shares_that_are_missing_or_do_not_add_up_are_refused(percents):
    with pytest.raises(InputError, match="100"):
        Site.as_typed(dict(zip("ABC", percents, strict=False)), True)


def test_publishing_asks_advises_and_has_thresholds_confirmed_after_a_shift(store):
    model_id = case_control().id
    store.publish(model_id, "Adults", actions=[Action(when="yes", percent=30, text="Go")])
    page = saved_models_page()

    def in_dialog(*labels):  # here a click runs the whole page, not only the dialog
        for label in ("Edit the form", *labels):
            next(each for each in page.button if each.label == label).click()
        page.run()

    in_dialog()
    page.radio[0].set_value(True)
    in_dialog("Save the changes")
    assert "Say how common" in page.error[0].value
    page.number_input[0].set_value(5)
    in_dialog()
    assert "validate and recalibrate the model on patients from there" in warnings_on(page)
    page.checkbox[0].check()
    in_dialog("Save the changes")
    assert "Confirm the threshold" in page.error[0].value
    page.checkbox[1].check()
    in_dialog("Save the changes")
    assert store.form(model_id).site == SHIFTED


def test_an_open_form_learns_of_each_record_and_puts_a_poor_one_first(store, client):
    link = f"/form/{case_control().id}/"
    store.publish(case_control().id, "Adults")
    assert "No validation on other patients" in client.get(link).text
    editions = {client.get(f"{link}status").json()["edition"]}
    for frame, place, day in (RARER, "<b>Leeds", date(2025, 1, 1)), (ALIKE, "York", DAY):
        record(store, frame, place, day)
        editions.add(latest := client.get(f"{link}status").json()["edition"])
    page = client.get(link).text
    data = data_of(page)
    assert (len(editions), data["edition"]) == (3, latest)
    assert data["standing"] == ["Did poorly when tested on: <b>Leeds. Also tested on: York."]
    assert data["warning"].startswith("It did poorly")
    assert "&lt;b&gt;Leeds, 01 Jan 2025: 240 patients, 12 with" in page
    assert "<b>Leeds" not in page


def test_what_is_no_fair_test_or_tells_of_a_few_is_not_recorded(store):
    fair = validation(ALIKE)
    simulated = replace(fair.external.cohort, simulated=True)
    refused = {
        "learned from cannot test it": validation(patients([0, 1] * 600, 0)),
        "seems to overlap": external_sections(replace(fair.external, overlap="of this")),
        "simulated": external_sections(replace(fair.external, cohort=simulated)),
        "needs 5 patients": validation(patients([1] * 4 + [0] * 60, 7)),
    }
    for reason, content in refused.items():
        with pytest.raises(InputError, match=reason):
            content.as_record("York", DAY)
    record(store, ALIKE, "York")
    with pytest.raises(InputError, match="are on record: York"):
        record(store, ALIKE.iloc[::-1, ::-1], "Hull")
    with pytest.raises(InputError, match="differs by under 5"):
        record(store, ALIKE[1:], "york")


def test_records_are_the_owners_and_go_only_when_the_model_is_erased(store, home):
    model_id, records = case_control().id, ValidationStore(store)
    record(store, ALIKE, "York")
    [york] = records.read(model_id)
    with pytest.raises(InputError, match="owner"):
        record(store_of("ben"), RARER, "Leeds")
    with pytest.raises(InputError, match="owner"):
        ValidationStore(store_of("ben")).remove(model_id, york.fingerprint)
    record(store, RARER, "Leeds")
    records.remove(model_id, validation(RARER).fingerprint)
    store.delete(model_id)
    with pytest.raises(InputError, match="Save this one first"):
        record(store, RARER, "Leeds")
    store.restore(model_id)
    assert records.read(model_id) == (york,)
    store.delete(model_id)
    store.erase(model_id)
    assert files_in(home) == {}


def test_a_card_lists_the_validations_of_all_versions(store, client):
    first, refit = case_control(), case_control().changed(name="Refit")
    record(store, RARER, "Leeds")
    store.publish(first.id, "Adults")
    store.save(refit)
    store.replace(store.form(first.id), refit.id, Publication(audience="Adults"))
    assert "Version 1. Leeds, 04 May 2026" in warnings_on(saved_models_page())
    assert "Leeds" not in client.get(f"/form/{first.id}/").text  # it is of another model


@pytest.mark.parametrize("horizon", [None, Horizon(time="days", length=365, unit="days")])
def test_an_entered_model_is_not_validated_until_it_has_a_record(horizon):
    risk, marker = "1 / (1 + exp(16.125 - 1.5 * marker))", Variable(name="marker", kind="number")
    model = entered_model("M", risk, [marker], "shock", Literature(citation="A 2020"), horizon)
    frame = ALIKE.assign(days=np.arange(120) + np.where(ALIKE["shock"] == "yes", 100, 400))
    tested = validation(frame, model).as_record("York", DAY)
    assert (tested.patients, *tested.events.values(), model.table_shares) == (120, 60, {})
    assert ("Harrell's C" in str(tested)) == bool(horizon)
    before, after = (data_of(form_page(model, None, own)) for own in ((), [tested]))
    assert before["warning"].startswith("Not validated on your patients.")
    assert "Not validated" not in after["warning"]
    assert "York" in after["standing"][0]


def test_a_number_has_its_own_figures():
    model, frame = analysed(ward(80), "penalised").to_model("Stay"), ward(60, seed=3)
    tested = validation(frame, model).as_record("York", DAY)
    errors = scored(model, frame).frame["mean"].to_numpy() - frame[model.outcome.name].to_numpy()
    figures = {own.title: own.estimate.value for own in tested.figures}
    assert (tested.events, figures["Bias"]) == ({}, pytest.approx(errors.mean(), abs=1e-3))


def test_released_records_open_whole_and_a_damaged_one_is_kept(store, home):
    model = stored("format_2/logistic")
    store.save(model)
    shutil.copytree(FROZEN, home, dirs_exist_ok=True)
    published, path = (home / own / f"{model.id}.json" for own in ("published", "validations"))
    [tested] = ValidationStore(store).read(model.id)
    assert [tested.model_dump(mode="json")] == json.loads(path.read_bytes())["tested"]
    assert store.form(model.id).model_dump(mode="json") == json.loads(published.read_bytes())
    assert store.form(model.id).site.is_case_control
    path.write_text("{")
    with pytest.raises(InputError, match="cannot be read"):
        ValidationStore(store).add(model.id, tested)
    assert path.read_text() == "{"


def test_a_damaged_record_does_not_pass_for_none(store, client, home):
    model_id = case_control().id
    store.publish(model_id, "Adults")
    before = data_of(client.get(f"/form/{model_id}/").text)
    record(store, RARER, "Leeds")
    (home / "validations" / f"{model_id}.json").write_text("{")
    page = client.get(f"/form/{model_id}/").text
    assert "No validation on other patients" not in page
    assert "may hold a poor result" in data_of(page)["warning"]
    assert data_of(page)["edition"] != before["edition"]


def test_a_shifted_form_is_validated_as_it_is_used(store):
    model = case_control()
    store.put(model.id, Publication(audience="Adults", site=SHIFTED), seen=None)
    used = as_in_use(model, store.forms_of(model.id))
    plain, shifted = validation(RARER), validation(RARER, pickle.loads(pickle.dumps(used)))
    chances = expit(logit(model.predict(plain.external.X).iloc[:, 1]) - np.log(19))
    assert shifted.estimates()["observed_over_expected"].value == pytest.approx(12 / chances.sum())
    old, new = plain.as_record("Leeds", DAY), shifted.as_record("York", DAY)
    assert (old.is_poor, new.is_poor) == (True, False)
    assert "the base rate on its form" in new.verdict
    assert ["unchanged" in each.methods() for each in (plain, shifted)] == [True, False]
    ValidationStore(store).add(model.id, new)
    [new] = ValidationStore(store).read(model.id)
    assert where_tested(used, [old, new]) == (
        "Did poorly when tested on: Leeds (before the shift). Also tested on: York."
    )
    assert where_tested(model, [new]) == "Tested on: York (with an earlier shift)."
    first, second = (own.recalibrate(Runner())[0] for own in (plain, shifted))
    X = plain.external.X
    assert second.shift is None
    assert np.allclose(first.predict(X), second.predict(X), atol=1e-4)
