"""A published model, from its paper's table to its validation, and those on the home page."""

from playwright.sync_api import expect

from tests.accessibility import faults
from tests.browsing import LONG, PHONE, choose, press, settle, tap, upload
from tests.journeys.test_validation import key_figure

ROTTERDAM = """20 < size <= 50\t0.34184
size > 50\t0.57355
min(nodes, 19)\t0.30397
(min(nodes,19)^3 - 9/8*max(min(nodes,19)-1, 0)^3 + 1/8*max(min(nodes,19)-9, 0)^3) / 81\t−0.81117
grade = 3\t0.36171"""


def enter(page, texts):
    for label, text in texts.items():
        box = page.locator("input, textarea").and_(page.get_by_label(label)).first
        box.fill(text)
        box.blur()
        settle(page)


def test_the_rotterdam_model_is_entered_and_validated(server, new_page, shared):
    page = new_page()
    page.goto(f"{server.url}/models")
    page.get_by_role("button", name="Enter a model").click(timeout=LONG)
    enter(page, {"Name of the model": "Rotterdam", "Citation": "McLernon et al., 2023"})
    page.get_by_text("Cox", exact=True).click()
    settle(page)
    enter(page, {"The paper's table": ROTTERDAM, "Baseline survival": "0.8038"})
    enter(page, {"What it predicts": "Recurrence or death", "Within": "1826"})
    choose(page, "Unit of time", "days")
    page.get_by_text("Its columns in your own files").click()
    enter(page, {"Column of the outcome": "status", "Column of the follow-up time": "rfstime"})
    enter(page, {"size": "18", "nodes": "2", "grade": "2"})
    enter(page, {"Its risk in percent": "32.13"})
    press(page, "Save the model")
    expect(page.get_by_text("It is not saved yet")).to_contain_text("31.23%")

    press(page, "Home", "link")
    press(page, "Saved models", "link")
    enter(page, {"Its risk in percent": "31.23"})
    expect(page.get_by_text("as the paper does")).to_be_visible()
    assert faults(page) == []
    press(page, "Save the model")
    expect(page.get_by_text("Not validated on your patients")).to_be_visible()

    press(page, "Score a file")
    upload(page, shared / "data/followup/gbsg.csv")
    expect(key_figure(page, "Harrell's C")).to_contain_text("0.65", timeout=LONG)
    expect(key_figure(page, "AUC")).to_contain_text("0.68")
    expect(key_figure(page, "Calibration slope")).to_contain_text("1.06")


def test_framingham_opens_from_home_and_is_not_served_to_others(server, new_page):
    page = new_page()
    page.goto(server.url)
    link = page.get_by_role("link", name="Framingham").get_attribute("href", timeout=LONG)
    assert page.request.get(server.url + link.replace("draft", "form")).status == 410

    form = new_page(**PHONE)
    form.goto(server.url + link)
    woman = {"Age": "61", "Total cholesterol": "180", "HDL": "47", "Systolic": "124"}
    for label, value in woman.items():
        form.get_by_role("textbox", name=label).fill(value)
    for sign, answer in {"Sex": "female", "Treated": "no", "Smoker": "yes"}.items():
        tap(form, sign, answer)
    expect(form.locator("#figures")).to_have_text("Still needed: Diabetes.")
    tap(form, "Diabetes", "no")
    expect(form.locator("#figures .chance")).to_have_text("10%")
    expect(form.locator("#handover")).to_contain_text("Not validated on your patients")
    expect(form.locator("#handover")).to_contain_text("Circulation 2008")
    assert "base rate" not in form.locator("body").inner_text()
    assert faults(form) == []

    press(page, "All forms", "link")
    press(page, "Add to Saved models")
    expect(page.get_by_role("heading", name="Framingham")).to_be_visible()
