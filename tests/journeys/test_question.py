import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from core.views.downloads import as_csv_file
from tests.browsing import LONG, PHONE, choose, go_to, press, settle, upload


@pytest.fixture
def registry():
    random = np.random.default_rng(0)
    age = random.normal(65, 11, 240).round()
    to_death, to_the_end = random.exponential(900, 240), random.uniform(100, 1500, 240)
    frame = pd.DataFrame({"MRN": [f"MR{700000 + 7 * at}" for at in range(240)], "age": age})
    frame["marker"] = np.where(np.arange(240) < 8, 999, random.normal(30, 6, 240).round(1))
    frame["Tage"] = np.minimum(to_death, to_the_end).round()
    frame["status"] = np.where(to_death < to_the_end, 2, 1)
    return frame.assign(smoking=random.choice(["never", "former", "current"], 240))


@pytest.mark.parametrize("device", [{}, PHONE], ids=["desktop", "phone"])
def test_the_question_is_shown_and_its_doubts_hold_the_run(server, new_page, registry, device):
    page = new_page(**device)
    page.goto(f"{server.url}/own")
    upload(page, ("registry.csv", as_csv_file(registry)))
    question = page.locator(".st-key-bedside-question")
    run = page.get_by_role("button", name="Run the study")
    expect(question).to_contain_text("Outcome: the column to predict (a guess)")
    expect(question).to_contain_text("For 240 patients in 240 rows.")
    expect(question).to_contain_text("Left out MRN (identifier).")
    expect(run).to_be_disabled()

    deaths = int((registry["status"] == 2).sum())
    press(page, f"2 ({deaths} rows)")
    expect(question).to_contain_text(f"{deaths} of them with the event")
    go_to(page, "Explore")
    press(page, "Run the study")  # which leads back to the questions
    press(page, "Yes, missing")
    expect(run).to_be_disabled()
    press(page, "No, leave it out")
    expect(question).to_contain_text("From 3 columns: age, marker and smoking.")
    expect(run).to_be_enabled()

    press(page, "Change the columns")
    choose(page, "Columns to predict from", "Tage")
    expect(question).to_contain_text("From 4 columns")
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_a_list_that_was_opened_earlier_does_not_undo_an_answer(server, new_page, registry):
    page = new_page()
    page.goto(f"{server.url}/own")
    registry = registry.drop(columns="marker").replace({"status": {1: "alive", 2: "dead"}})
    upload(page, ("registry.csv", as_csv_file(registry)))
    press(page, "Change the columns")
    columns = page.get_by_role("combobox", name="Columns to predict from")
    columns.wait_for()
    page.keyboard.press("Escape")
    expect(columns).to_have_count(0)
    press(page, "No, leave it out")
    go_to(page, "Explore")  # any click reports every widget
    go_to(page, "Data")
    expect(page.locator(".st-key-bedside-question")).to_contain_text("From 2 columns: age and")


def test_home_still_leads_to_an_upload_after_an_example(server, new_page):
    page = new_page()
    page.goto(f"{server.url}/own")
    press(page, "Use the simulated example")
    go_to(page, "Explore")
    press(page, "Home", "link")
    press(page, "Upload a table")
    expect(page.get_by_text("A corrected table, or a new one")).to_be_visible()


def test_a_renamed_column_is_asked_about_when_choices_carry_over(server, new_page, registry):
    registry = registry.drop(columns=["Tage", "marker"]).replace(
        {"status": {1: "alive", 2: "dead"}}
    )
    page = new_page()
    page.goto(f"{server.url}/own")
    upload(page, ("registry.csv", as_csv_file(registry)))
    expect(page.get_by_role("button", name="Run the study")).to_be_enabled()
    upload(page, ("registry 2.csv", as_csv_file(registry.rename(columns={"smoking": "tobacco"}))))
    expect(page.get_by_text("“tobacco” is new in this table, or renamed.")).to_be_visible()
    expect(page.get_by_role("button", name="Run the study")).to_be_disabled()
    press(page, "Leave it out")
    expect(page.locator(".st-key-bedside-question")).to_contain_text("From 1 column: age.")
    press(page, "Run the study")
    page.get_by_role("tab", name="Models").wait_for(timeout=LONG)


def test_a_list_that_loads_late_still_shows_the_outcome(server, new_page, registry):
    page, held = new_page(), []
    page.route("**/Selectbox*.js", lambda route: held.append(route))
    page.goto(f"{server.url}/own")
    upload(page, ("registry.csv", as_csv_file(registry)))
    page.get_by_role("button", name="Run the study").wait_for(timeout=LONG)
    press(page, "Save this study")  # which draws the page again
    expect(page.get_by_role("button", name="Save this study")).to_have_count(0)
    settle(page)
    [script] = held
    script.continue_()
    expect(page.get_by_role("combobox", name="Outcome")).to_have_value("status")
