"""A number: from a table to a published form, and on to a file of other patients."""

import re

import pandas as pd
import pytest
from playwright.sync_api import expect

from core.views.downloads import as_csv_file
from tests.browsing import LONG, PHONE, await_result, choose, go_to, press, upload

BILIRUBIN = "Bilirubin (mg/dL)"


@pytest.mark.usefixtures("one_split")
def test_from_a_table_to_a_published_form_with_its_distribution(server, new_page, shared):
    frame = pd.read_csv(shared / "data/followup/pbc.csv").sample(frac=1, random_state=0)
    frame = frame[["age", "albumin", "copper", "ast", "protime", "bili"]]
    frame = frame.rename(columns={"bili": BILIRUBIN})
    page = new_page()
    page.goto(f"{server.url}/own")
    upload(page, ("first.csv", as_csv_file(frame[:260])))
    choose(page, "Outcome", BILIRUBIN)
    page.get_by_role("button", name="Run the study").click(timeout=LONG)
    await_result(page)
    go_to(page, "Export")
    press(page, "Save the model")

    page.goto(f"{server.url}/models")
    expect(page.get_by_text(re.compile(r"mean error of [\d.]+ mg/dL"))).to_be_visible()
    press(page, "Publish")
    page.get_by_label("Whom is this model for?").fill("Adults with primary biliary cholangitis")
    page.get_by_text("Actions at a threshold").click()
    page.wait_for_timeout(1500)  # a list closes while its expander is still opening
    page.get_by_role("combobox", name="Act on the chance of").fill("over 3 mg")
    page.get_by_role("option", name="Bilirubin over 3 mg/dL").click()
    page.get_by_text("Actions at a threshold").hover()
    page.get_by_role("combobox", name="Act on the chance of").blur()
    press(page, "Set their actions")
    page.get_by_label("Action for Bilirubin over 3 mg/dL").fill("Measure it today")
    threshold = page.get_by_role("combobox", name="Threshold for")
    threshold.click()
    threshold.fill("40%")
    page.get_by_role("option", name=re.compile("^40% or above: sensitivity")).click()
    press(page, "Publish the form")
    link = page.get_by_role("link", name="Open the form").get_attribute("href")

    phone = new_page(**PHONE)
    phone.goto(server.url + link)
    for label, value in {"Albumin": "2.8", "Copper": "250", "AST": "200"}.items():
        phone.get_by_role("textbox", name=label).fill(value)
    phone.get_by_role("textbox", name="Chance of more than").fill("3")
    expect(phone.locator("#figures")).to_contain_text("Chance of more than 3 mg/dL")
    expect(phone.locator(".action")).to_contain_text("Measure it today")
    handover = phone.locator("#handover")
    expect(handover).to_contain_text(re.compile(r"90% interval: [\d.]+ to [\d.]+ mg/dL"))
    expect(handover).to_contain_text("2 of 5 values are blank")
    expect(handover).to_contain_text("ACTION: Measure it today")
    expect(phone.get_by_role("img", name="Where the value may lie. Median")).to_be_visible()
    phone.get_by_label("Unit of Chance of more than").select_option("µmol/L")
    expect(handover).to_contain_text(re.compile(r"Median: \d+ µmol/L"))
    assert phone.evaluate("document.documentElement.scrollWidth <= innerWidth")

    press(page, "Score a file")
    expect(page.get_by_text("Upload a file to score")).to_be_visible()
    second = frame[260:].assign(**{"Bilirubin (µmol/L)": frame[BILIRUBIN] * 17.1})
    upload(page, ("second.csv", as_csv_file(second.drop(columns=BILIRUBIN))))
    expect(page.get_by_text("On these patients, the model beats")).to_be_visible(timeout=LONG)
    above = page.get_by_label("Add the chance of more than this value (mg/dL)")
    above.fill("3")
    above.press("Enter")
    expect(page.get_by_role("columnheader", name="chance_above_3")).to_be_attached(timeout=LONG)
