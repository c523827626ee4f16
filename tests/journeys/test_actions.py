"""What a form advises: when an action fires, what not to test for, and the room it takes."""

import re

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from core.outcomes.classes.form.classifier_form import respond
from core.storage.publication import Action, Publication
from core.studies.form_page import form_of, form_page
from core.views.forms.form import DO_NOT_TEST, NOT_KNOWN_SAFE
from tests.browsing import PHONE, tap
from tests.helpers import run
from tests.studies.pelvic.test_safe_signs import injuries
from tests.views.test_wording import clinic

pytestmark = pytest.mark.usefixtures("without_rivals")

ADDRESS = "http://127.0.0.1/form/"


def open_form(page, model, actions, **more):
    """The page and its answers are the server's own, without the time that it takes to start."""
    form = form_page(model, Publication(audience="Adults", actions=actions, **more), is_draft=True)

    def answer(route):
        if route.request.method == "POST":
            route.fulfill(json=respond(model, route.request.post_data_json))
        else:
            route.fulfill(body=form, content_type="text/html")

    page.route(f"{ADDRESS}**", answer)
    page.goto(ADDRESS)


@pytest.mark.parametrize(
    ("learner", "yes", "no"), [("naive_bayes", "Present", "Absent"), ("logistic", "yes", "no")]
)
def test_an_action_takes_a_telling_finding_or_most_of_a_record(new_page, learner, yes, no):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.integers(0, 2, (600, 4)), columns=["Itch", "Cough", "Rash", "sex"])
    frame["Collapse"] = (random.random(600) < 0.15).astype(int)
    frame["ill"] = random.random(600) < 0.05 + 0.45 * frame["sex"] + 0.45 * frame["Collapse"]
    frame["sex"] = frame["sex"].map({0: "female", 1: "male"})
    model = run("own", frame, "ill", model=learner).to_model("m")
    page = new_page(**PHONE)
    open_form(page, model, [Action(when=model.outcome.event, percent=25, text="Refer today")])
    action, handover = page.locator(".action"), page.locator("#handover")

    for question, answer in (("Sex", "male"), ("Itch", no), ("Collapse", no)):
        tap(page, question, answer)
        expect(handover).to_contain_text("Too little is entered")
        expect(action).to_have_count(0)
        expect(handover).not_to_contain_text("Refer")
    tap(page, "Cough", no)
    expect(action).to_contain_text("On whole records: sensitivity")

    page.get_by_role("button", name="New patient").click()
    tap(page, "Collapse", yes)
    expect(action).to_contain_text("Few findings are entered")
    expect(action).not_to_contain_text("ensitivity")
    expect(handover).to_contain_text("ACTION: Refer today")


def test_the_action_and_the_handover_name_the_outcome_and_a_level_in_words(new_page):
    model = run("own", clinic(0), "heart_disease", model="penalised").to_model("m")
    page = new_page(**PHONE)
    open_form(page, model, [Action(when="yes", percent=10, text="Refer")])
    tap(page, "Pain", "typ angina")
    page.get_by_label("Marker", exact=True).fill("2")
    expect(page.locator(".action")).to_contain_text("Heart disease at 10% or above")
    expect(page.locator("#handover")).to_contain_text("Pain: typ angina")
    open_ended = r"Heart disease +>?9\d% \(90% range \d+% to >99%"
    expect(page.locator("#handover")).to_contain_text(re.compile(open_ended))


def test_classes_that_are_worded_alike_keep_their_own_actions(new_page):
    model = run("own", clinic(0), "heart_disease", model="penalised").to_model("m")
    wording = {own.name: "Herz" for own in form_of(model).possibilities}
    page = new_page(**PHONE)
    open_form(page, model, [Action(when="yes", percent=60, text="Refer")], wording=wording)
    tap(page, "Pain", "typ angina")
    page.get_by_label("Marker", exact=True).fill("-2")
    expect(page.locator("#handover")).to_contain_text(re.compile(r"Marker: -2.*Herz", re.DOTALL))
    expect(page.locator(".action")).to_have_count(0)


@pytest.mark.parametrize("learner", ["naive_bayes", "logistic"])
def test_a_caution_stands_beside_each_sign_that_is_not_safe(new_page, learner):
    frame = injuries().assign(gap=np.linspace(0, 30, 150))
    page = new_page(**PHONE)
    open_form(page, run("own", frame, "Tile", model=learner).to_model("m"), [])
    expect(page.get_by_role("group", name="FABER")).to_contain_text(DO_NOT_TEST)
    expect(page.get_by_role("group", name="Lateral compression")).to_contain_text(NOT_KNOWN_SAFE)
    expect(page.locator(".field", has_text="gap")).to_contain_text(NOT_KNOWN_SAFE)
    expect(page.locator(".caution")).to_have_count(4)
    expect(page.locator("#next")).not_to_contain_text(re.compile("…|Lateral"))


@pytest.mark.parametrize("size", [(320, 568), (360, 640)])
@pytest.mark.parametrize("length", [30, 120])
def test_three_actions_leave_half_of_a_small_phone(new_page, pelvic_model, size, length):
    width, height = size
    page = new_page(**PHONE | {"viewport": {"width": width, "height": height}})
    words = ("Go to the major trauma centre " * 4)[:length]
    open_form(page, pelvic_model, [Action(when=name, percent=1, text=words) for name in "ABC"])
    tap(page, "Head injury", "Absent")
    expect(page.locator(".action")).to_have_count(0)
    for sign in ("Grazed skin", "Swollen arm", "Tender shoulder", "Tender hip", "Pain in a leg"):
        page.get_by_role("group", name=sign, exact=True).get_by_label("Absent").check()
    tap(page, "Tender abdomen", "Present")
    expect(page.locator(".action")).to_have_count(3)
    expect(page.locator("#next a")).to_be_visible()
    assert page.locator("#result").bounding_box()["height"] <= height / 2
    for part in page.locator(".action, td.chance, .warning, #to-handover").all():
        expect(part).to_be_in_viewport(ratio=0.99)
    page.get_by_role("button", name="More").click()
    expect(page.locator(".action span").first).to_be_visible()
