"""One link, open on a phone, while its owner replaces the model and goes back."""

import re
from datetime import date

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from core.storage.publication import Imprint, Publication
from core.studies.model_store import ModelStore
from core.views.downloads import as_csv_file
from tests.browsing import LONG, PHONE, press, settle, tap, upload
from tests.helpers import run

pytestmark = pytest.mark.usefixtures("without_rivals")


@pytest.fixture
def store(server):
    return ModelStore(server.log.parent / "home")


def await_version(phone, version):
    phone.evaluate("dispatchEvent(new Event('online'))")
    expect(phone.locator("#version")).to_contain_text(f"Version {version},")
    expect(phone.locator("#handover")).to_contain_text(f", version {version},")


def test_an_open_form_follows_a_recalibration_and_the_way_back(server, store, new_page, shared):
    frame = pd.read_csv(shared / "data/panel/heart_two_hospitals.csv")
    outcome = frame.columns[-1]
    tables = {
        name: rows[["age", "sex", "st_depression", outcome]]
        for name, rows in frame.groupby("hospital")
    }
    model = run("own", tables["Cleveland"], outcome, model="logistic").to_model("Heart")
    store.save(model)
    page, phone = new_page(), new_page(**PHONE)
    page.goto(f"{server.url}/models")
    press(page, "Publish")
    page.get_by_label("Whom is this model for?").fill("Adults with chest pain")
    page.get_by_text("Actions at a threshold").click()
    page.get_by_label("Action for").fill("Refer")
    page.wait_for_timeout(700)  # a list closes while its expander is still opening
    page.get_by_role("combobox", name="Threshold for").fill("30% or")
    page.get_by_role("option", name="30% or above").click()
    page.get_by_text("Contact, citation and review date").click()
    page.get_by_role("textbox", name="Contact").fill("Dr <b>Roth</b>")
    press(page, "Publish the form")

    phone.goto(f"{server.url}/form/{model.id}/")
    expect(phone.locator("header")).to_contain_text("Contact: Dr <b>Roth</b>")
    phone.get_by_label("Age", exact=True).fill("60")
    phone.get_by_label("St depression").fill("2")
    chance = phone.locator("td.chance")
    first = chance.inner_text()

    press(page, "Score a file")
    upload(page, ("Budapest.csv", as_csv_file(tables["Budapest"])))
    page.get_by_role("tab", name="Recalibrate").click(timeout=LONG)
    press(page, "Recalibrate to these patients")
    page.get_by_role("button", name="Save the recalibrated model").click(timeout=LONG)
    expect(page.get_by_role("heading", name="Heart, recalibrated")).to_be_visible()
    settle(page)
    press(page, "Use it in the form")
    press(page, "Publish version 2")
    expect(page.get_by_text("Confirm the threshold")).to_be_visible()
    page.get_by_text("is right for the new model").click()
    press(page, "Publish version 2")
    expect(page.get_by_text("It is version 2 of the form")).to_be_visible()

    await_version(phone, 2)
    expect(phone.get_by_label("Age", exact=True)).to_have_value("60")
    row = model.blank_row({"age": [60.0], "st_depression": [2.0]})
    recalibrated = store.served(model.id)[0].predict(row).iloc[0, 1]
    expect(chance).to_have_text(f"{recalibrated:.0%}")
    assert chance.inner_text() != first
    expect(phone.locator(".action b")).to_have_text("Refer")

    press(page, "Go back to version 1")
    press(page, "Go back to it")
    await_version(phone, 3)
    expect(chance).to_have_text(first)


@pytest.fixture(scope="module")
def signs_and_values():
    """Two models of one outcome, whose questions differ in their places, answers and units."""
    random = np.random.default_rng(0)
    is_ill = random.random(300) < 0.4
    signs = {name: np.where(random.random(300) < 0.2 + 0.5 * is_ill, "yes", "no") for name in "ABC"}
    size, dose = (random.normal(50 + 8 * is_ill, 8).round(1) for _ in range(2))
    state = np.where(is_ill, "ill", "well")
    first = {"Sign A": signs["A"], "Sign B": signs["B"], "Girth (cm)": size, "Zeta (mm)": dose}
    second = {"Zeta (mm)": dose, "Sign C": signs["C"], "Girth (cm)": size, "Sign B": signs["B"]}
    typed = run("own", pd.DataFrame(second | {"state": state}), "state", model="logistic")
    model = typed.to_model("Values")
    zeta = model.variables[0].model_copy(update={"stated_unit": "mg"})
    return (
        run("pelvic", pd.DataFrame(first | {"state": state}), "state", networks=2).to_model(
            "Signs"
        ),
        model.changed(variables=(zeta, *model.variables[1:])),
    )


@pytest.mark.parametrize("has_storage", [True, False])
def test_entries_follow_their_variables(server, store, new_page, signs_and_values, has_storage):
    signs, values = (own.changed(name=f"{own.name} {has_storage}") for own in signs_and_values)
    for model in (signs, values):
        store.save(model)
    store.publish(signs.id, "Adults")
    phone = new_page(**PHONE)
    if not has_storage:
        phone.add_init_script("Storage.prototype.setItem = () => { throw new Error() }")
    phone.goto(f"{server.url}/form/{signs.id}/")
    expect(phone.get_by_text("Kept on this device")).to_be_visible()
    tap(phone, "Sign A", "Absent")
    tap(phone, "Sign B", "Present")
    phone.get_by_role("textbox", name="Girth").fill("55")
    phone.get_by_role("textbox", name="Zeta").fill("60")
    handover, result = phone.locator("#handover"), phone.locator("#figures").inner_text()

    words = Publication(audience="Adults", imprint=Imprint(review=date(2020, 1, 1)))
    store.replace(store.form(signs.id), values.id, words)
    await_version(phone, 2)
    unused = re.compile("not used by this version: Sign A: no; Zeta.*: 60 mm")
    for place in (phone.locator("#changed"), handover):
        expect(place).to_contain_text(unused)
    expect(handover).to_contain_text(
        re.compile("Girth.*: 55 cm\n  Sign B: yes\nNot entered: Zeta.*; Sign C")
    )
    expect(phone.locator("td.chance").first).to_be_visible()
    expect(phone.locator("#overdue")).to_have_text("This form is past its review date.")
    kept = "caches.match(location.href).then((page) => page.text())"
    assert "Version 2," in phone.evaluate(kept)

    store.go_back(store.form(signs.id), 1)
    await_version(phone, 3)
    expect(handover).to_contain_text("Sign A: absent")
    expect(handover).not_to_contain_text("not used")
    assert phone.locator("#figures").inner_text() == result
    phone.get_by_role("button", name="New patient").click()
    expect(phone.locator("#changed")).to_be_empty()
