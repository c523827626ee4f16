import pytest
from playwright.sync_api import expect

from tests.browsing import LONG, choose, go_to, press, settle, upload


@pytest.fixture
def page(server, new_page):
    page = new_page()
    page.goto(f"{server.url}/own")
    return page


def test_from_two_dates_to_a_result(page, shared):
    upload(page, shared / "data/followup/stroke_data.csv")
    question = page.locator(".st-key-bedside-question")
    press(page, "No, leave it out")  # time2, which the dates give too
    press(page, "Study the time to the event")
    expect(question).to_contain_text("Horizon: the risk by (a guess)")
    expect(question).to_contain_text("Censored “alive”")

    go_to(page, "Explore")
    expect(page.get_by_text("reverse Kaplan–Meier")).to_be_visible()
    choose(page, "Curves by", "Stroke type")
    expect(page.get_by_text("Log-rank test")).to_be_visible()

    go_to(page, "Data")
    press(page, "Run the study")
    page.get_by_role("tab", name="Models").wait_for(timeout=LONG)
    settle(page)
    expect(page.get_by_text("by 7 days").first).to_be_visible()


def test_the_time_is_offered_first_and_there_is_a_way_back(page, shared):
    upload(page, shared / "data/followup/gbsg.csv")
    run = page.get_by_role("button", name="Run the study")
    page.get_by_text("Settings", exact=True).click()
    choose(page, "Model that gives", "Logistic regression with odds ratios")
    press(page, "It is the time to the event")
    expect(page.get_by_role("spinbutton", name="Horizon")).to_have_value("1826")
    expect(run).to_be_disabled()
    choose(page, "Unit of the time", "days")
    expect(run).to_be_enabled(timeout=LONG)
    choose(page, "Model that gives", "Cox regression with hazard ratios")
    page.get_by_role("spinbutton", name="Horizon").fill("1000")
    page.keyboard.press("Enter")
    settle(page)
    press(page, "Ignore the time")
    expect(page.get_by_role("button", name="It is the time to the event")).to_be_visible()
    press(page, "It is the time to the event")
    expect(page.get_by_role("spinbutton", name="Horizon")).to_have_value("1000")
