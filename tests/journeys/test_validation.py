import io

import pandas as pd
import pytest
from playwright.sync_api import expect

from core.views.downloads import as_csv_file
from tests.accessibility import faults
from tests.browsing import LONG, await_result, choose, download, go_to, press, settle, upload
from tests.journeys.grid import edit_cell
from tests.outcomes.classes.test_comparators import HAS_IT, RISK, WARD


def open_settings(page):
    page.get_by_text("Settings", exact=True).click()


def run_study(page):
    page.get_by_role("button", name="Run the study").click()
    await_result(page)


def key_figure(page, name):
    return page.locator(".bedside-keys > div").filter(has=page.locator("dt", has_text=name)).last


@pytest.mark.usefixtures("one_split")
def test_a_trial_against_its_risk_score(server, new_page, shared):
    page = new_page()
    page.goto(f"{server.url}/own")
    upload(page, shared / "data/panel/indo_rct_pep.dta")
    for known_afterwards in ("gibleed", "mspep"):
        edit_cell(page, known_afterwards, "Use")
    open_settings(page)
    choose(page, "Compare with a score", "risk")
    page.keyboard.press("Escape")
    run_study(page)
    expect(key_figure(page, "AUC")).to_contain_text("alone: 0.61")
    expect(page.get_by_text("The best model that can be read in full")).to_be_visible()
    scores = pd.read_csv(io.BytesIO(download(page, "CSV")))
    assert scores["AUC, lower limit"][1] < 0.6 < scores["AUC"][1] < scores["AUC, upper limit"][1]

    press(page, "Threshold", "tab")
    expect(page.locator(".legendtext", has_text="alone")).to_be_visible()
    assert faults(page) == []
    press(page, "For a wanted sensitivity", "radio")
    expect(page.get_by_text("To find 90% of the patients")).to_be_visible(timeout=LONG)
    press(page, "Variables", "tab")
    expect(page.get_by_role("heading", name="Which variables matter")).to_be_visible(timeout=LONG)

    go_to(page, "Export")
    command = page.get_by_test_id("stCode").inner_text()
    assert all(flag in command for flag in ("--compare-with=risk", "--ignore=gibleed", "=mspep"))
    predictions = pd.read_csv(io.BytesIO(download(page, "Predictions, CSV")))
    assert len(predictions) == 602
    assert "A comparator was not a predictor" in download(page, "Download the report").decode()


def test_two_hospitals_held_out_in_turn(server, new_page, shared):
    page = new_page()
    page.goto(f"{server.url}/own")
    upload(page, shared / "data/panel/heart_two_hospitals.csv")
    page.get_by_text("Rows to include").click()
    choose(page, "Keep the rows where", "age")
    page.get_by_role("spinbutton", name="Value").fill("40")
    page.keyboard.press("Enter")
    press(page, "Add the rule")
    open_settings(page)
    choose(page, "Test on", "Each level of a column in turn")
    choose(page, "Column to hold out by", "hospital")
    run_study(page)
    expect(page.get_by_text("With each “Hospital” held out in turn")).to_be_visible()
    expect(key_figure(page, "Patients").locator(".value")).to_have_text("529")
    by_hospital = page.get_by_role("region", name="Results with each Hospital held out")
    expect(by_hospital.locator("td:first-child")).to_have_text(["Budapest", "Cleveland", "Overall"])
    go_to(page, "Export")
    assert "AUC with each Hospital held out" in download(page, "Download the report").decode()


def test_validating_and_recalibrating_at_another_hospital(server, new_page, shared):
    frame, page = pd.read_csv(shared / "data/panel/heart_two_hospitals.csv"), new_page()
    files = {name: (f"{name}.csv", as_csv_file(rows)) for name, rows in frame.groupby("hospital")}
    page.goto(f"{server.url}/own")
    upload(page, files["Cleveland"])
    open_settings(page)
    choose(page, "Model that gives", "Logistic regression with odds ratios")
    choose(page, "Test on", "The rows that meet a rule")
    choose(page, "Hold out the rows where", "age")
    page.get_by_role("spinbutton", name="Value").fill("60")
    page.keyboard.press("Enter")
    press(page, "Hold these out")
    run_study(page)
    is_older = (frame["hospital"] == "Cleveland") & (frame["age"] >= 60)
    expect(key_figure(page, "Patients held out").locator(".value")).to_have_text(
        str(is_older.sum())
    )

    go_to(page, "Predict")
    press(page, "A file of patients", "tab")
    upload(page, files["Budapest"])
    expect(page.get_by_role("heading", name="ROC curve")).to_be_visible(timeout=LONG)
    expect(key_figure(page, "Patients").locator(".value")).to_have_text("294")
    assert "External validation of" in download(page, "Download the validation report").decode()
    press(page, "Recalibrate", "tab")
    press(page, "Recalibrate to these patients")
    page.get_by_role("button", name="Save the recalibrated model").click(timeout=LONG)
    settle(page)
    press(page, "Saved models", "link")
    expect(page.get_by_role("heading", name="Disease, recalibrated")).to_be_visible()
    expect(page.get_by_text("and recalibrated to 294 patients").first).to_be_visible()


@pytest.mark.usefixtures("one_split")
def test_a_physicians_estimate_is_read_as_a_risk_unless_told(server, new_page, tmp_path):
    file = tmp_path / "ward.csv"
    estimates = (100 * RISK).round().where(HAS_IT)
    file.write_bytes(as_csv_file(WARD.assign(**{"estimate (%)": estimates}).iloc[:, [0, 2, 1]]))
    page = new_page()
    page.goto(f"{server.url}/own")
    upload(page, file)
    open_settings(page)
    choose(page, "Model that gives", "Logistic regression with odds ratios")
    choose(page, "Compare with a score", "estimate (%)")
    page.keyboard.press("Escape")
    expect(page.get_by_role("combobox", name="“estimate (%)” is")).to_be_visible()
    expect(page.get_by_text("is taken as a risk in percent")).to_be_attached()
    run_study(page)
    expect(page.get_by_text("as stated, among the 240 patients with it.").first).to_be_visible()
    go_to(page, "Data")
    open_settings(page)
    choose(page, "“estimate", "a score or a measurement, not a risk")
    expect(page.get_by_text("is taken as a score or a measurement, not a risk.")).to_be_attached()
