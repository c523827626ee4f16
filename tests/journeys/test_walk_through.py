"""The manual's walk-through: from Home, by a real example, to a published form."""

import html
import re

import pytest
from playwright.sync_api import expect

from tests.browsing import LONG, PHONE, await_result, download, go_to, press

LAPTOP = {"width": 1024, "height": 768}
AUTHORS = "Wolberg, Street and Mangasarian"
TITLE = "Malignancy of a breast mass"


def check_the_first_screen(page):
    page.get_by_role("button", name="Import a saved study").wait_for(timeout=LONG)
    for card in ("home-forms", "study-own", "home-saved"):
        expect(page.locator(f".st-key-{card}")).to_be_in_viewport(ratio=0.99)
    for name in ("Forms", "Your own study", "Saved models", "The papers"):
        expect(page.get_by_test_id("stHeader").get_by_text(name).first).to_be_in_viewport()


@pytest.mark.usefixtures("one_split")
def test_from_a_real_example_to_a_published_form(server, new_page):
    page = new_page(viewport=LAPTOP, color_scheme="dark")
    page.goto(server.url)
    check_the_first_screen(page)
    press(page, "Is a breast mass malignant?")
    await_result(page)
    expect(page.get_by_text("the model beats the base rate")).to_be_visible()
    expect(page.get_by_text(AUTHORS)).to_be_visible()
    assert "simulated" not in page.locator("body").inner_text().lower()
    page.set_viewport_size(PHONE["viewport"])
    page.wait_for_function(
        "main => main.scrollWidth <= main.clientWidth",
        arg=page.get_by_test_id("stMain").element_handle(),
    )
    page.set_viewport_size(LAPTOP)

    go_to(page, "Data")
    expect(page.get_by_text("569 patients in 569 rows, 212 of them with the event")).to_be_visible()
    go_to(page, "Explore")
    press(page, "Table 1", "tab")
    expect(page.get_by_role("columnheader", name="benign (n = 357)")).to_be_visible()
    go_to(page, "Export")
    assert AUTHORS in html.unescape(download(page, "Download the report").decode())
    press(page, "Save this study")
    press(page, "Save the model")
    press(page, "Go to the saved models", "link")

    press(page, "Publish")
    page.get_by_label("Whom is this model for?").fill("An exercise. Not for patients.")
    page.get_by_text("Actions at a threshold").click()
    page.get_by_label("Action for malignant").fill("Discuss at the breast meeting")
    expect(page.locator('details[style*="overflow"]')).to_have_count(0)  # as in ``choose``
    threshold = page.get_by_role("combobox", name="Threshold for malignant")
    threshold.click()
    threshold.fill("20%")
    page.get_by_role("option", name=re.compile("^20% or above")).click()
    press(page, "Publish the form")
    link = page.get_by_role("link", name="Open the form").get_attribute("href")

    phone = new_page(**PHONE)
    phone.goto(server.url + link)
    for label, value in {"radius": "18", "texture": "22", "concave points": "0.1"}.items():
        phone.get_by_role("textbox", name=f"Mean {label}").fill(value)
    expect(phone.locator(".action")).to_contain_text("Discuss at the breast meeting")
    for part in ("header", "#handover"):
        expect(phone.locator(part)).to_contain_text(AUTHORS)

    press(page, "Home", "link")
    check_the_first_screen(page)
    expect(page.get_by_role("link", name=TITLE)).to_have_attribute("href", link)
    expect(page.locator(".st-key-home-saved")).to_contain_text(TITLE)
