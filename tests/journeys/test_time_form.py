"""A time to an event: from a table to a published form, and on to another site's file."""

import re

import pandas as pd
import pytest
from playwright.sync_api import expect

from core.views.downloads import as_csv_file
from tests.browsing import LONG, PHONE, await_result, choose, go_to, press, upload
from tests.helpers import run


@pytest.mark.usefixtures("one_split")
def test_from_a_table_to_a_published_form_with_its_curve(server, new_page, shared):
    page = new_page()
    page.goto(f"{server.url}/own")
    upload(page, shared / "data/followup/gbsg.csv")
    press(page, "It is the time to the event")
    choose(page, "Unit of the time", "days")
    page.get_by_role("button", name="Run the study").click(timeout=LONG)
    await_result(page)
    go_to(page, "Export")
    press(page, "Save the model")

    page.goto(f"{server.url}/models")
    expect(page.get_by_text("Predicts the risk of “Event by 5 years”")).to_be_visible()
    press(page, "Publish")
    page.get_by_label("Whom is this model for?").fill("Women with node-positive breast cancer")
    page.get_by_text("Actions at a threshold").click()
    page.get_by_label("Action for Event by 5 years").fill("Discuss at the meeting")
    threshold = page.get_by_role("combobox", name="Threshold for")
    threshold.scroll_into_view_if_needed()
    page.wait_for_timeout(1500)  # a list closes while its expander is still opening
    threshold.click()
    threshold.fill("60%")
    page.get_by_role("option", name=re.compile("^60% or above")).click()
    press(page, "Publish the form")
    link = page.get_by_role("link", name="Open the form").get_attribute("href")

    phone = new_page(**PHONE | {"viewport": {"width": 320, "height": 640}}, color_scheme="dark")
    phone.goto(server.url + link)
    for label, value in {"Nodes": "15", "pgr": "0", "Size": "40", "Grade": "3"}.items():
        phone.get_by_role("textbox", name=label).fill(value)
    expect(phone.locator(".action")).to_contain_text("Discuss at the meeting")
    risk = phone.locator("td.chance").inner_text()
    # Kaplan–Meier has 49% of this cohort free of the event at five years.
    expect(phone.locator("#handover")).to_contain_text(
        re.compile(rf"Event by 5 years +{risk} \(90% range \d+–\d+%, base rate 51%\)")
    )
    curves = phone.get_by_role("img", name=re.compile(f"This patient: .* {risk} by 5.* 51% by 5"))
    own, usual = (curves.locator(line).bounding_box() for line in (".own", ".usual"))
    assert own["y"] < usual["y"]
    assert phone.evaluate("document.documentElement.scrollWidth") == 320


def test_a_file_in_another_unit_is_scored_at_once_and_validated_once_answered(
    server, new_page, shared
):
    frame = pd.read_csv(shared / "data/followup/gbsg.csv").sample(frac=1, random_state=0)
    first, second = frame[:340].rename(columns={"rfstime": "rfstime (days)"}), frame[340:]
    result = run("own", first, "status", time="rfstime (days)", horizon=1826, model="cox")
    page = new_page()
    page.goto(f"{server.url}/models")
    upload(page, ("first.bedside.json", result.to_model("First half").to_bytes()))
    card = page.locator('[class*="st-key-model-"]', has_text="First half")
    card.get_by_role("button", name="Score a file").click()
    expect(page.get_by_text("Upload a file to score")).to_be_visible()
    upload(page, ("second.csv", as_csv_file(second.assign(rfstime=second["rfstime"] / 30.4375))))
    expect(page.get_by_text("which unit is “rfstime” in?")).to_be_visible(timeout=LONG)
    expect(page.get_by_text("scored 346 of 346 rows")).to_be_visible()
    expect(page.get_by_role("heading", name="External validation")).to_have_count(0)
    press(page, "In months")
    expect(page.get_by_role("heading", name="ROC curve")).to_be_visible(timeout=LONG)
    press(page, "Recalibrate", role="tab")
    press(page, "Recalibrate to these patients")
    expect(page.get_by_role("button", name="Save the recalibrated")).to_be_visible(timeout=LONG)
