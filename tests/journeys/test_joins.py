"""Three files, by clicking: age and follow-up from dates, results as of a date, and a Cox model."""

import json
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from core.data import read_table
from core.studies import STUDIES
from core.studies.specification import Specification
from tests.browsing import LONG, await_result, choose, go_to, press, settle, upload


def derive(page, name, formula, unit):
    for label, text in (("Name of the variable", name), ("Its unit", unit), ("Formula", formula)):
        page.get_by_role("textbox", name=label, exact=True).fill(text)
        page.keyboard.press("Enter")
        settle(page)
    press(page, "Add the variable")


def add_results(page, files):
    page.get_by_text("Add another file or sheet").click(timeout=LONG)
    settle(page)
    upload(page, files / "labs.csv", nth=1)
    choose(page, "Latest results as of", "reviewed")
    expect(page.get_by_text("Not used, being after “reviewed”")).to_be_visible()
    press(page, "Join them")


@pytest.mark.usefixtures("one_split")
def test_from_three_files_to_a_cox_model_and_its_form(server, new_page, shared):
    files = shared / "data/joins"
    oracle = json.loads((shared / "oracle/followup.json").read_text())["joins"]
    page = new_page()
    page.goto(f"{server.url}/own")
    upload(page, files / "patients.csv")
    expect(page.get_by_text("312 rows and 5 columns")).to_be_visible(timeout=LONG)

    upload(page, files / "outcomes.csv")  # on the main uploader, which offers to add it
    expect(page.get_by_text("The table: 312 of 312 rows matched.")).to_be_visible()
    press(page, "Join them")

    add_results(page, files)

    page.get_by_text("Add a variable by a formula").click()
    derive(page, "age", "years(born, enrolled)", "years")
    derive(page, "followed", "days(enrolled, last_seen)", "days")
    press(page, "It is the time to the event")
    press(page, "dead (140 rows)")
    page.get_by_text("Settings", exact=True).click()
    choose(page, "Model that gives", "Cox regression with hazard ratios")
    page.get_by_role("button", name="Run the study").click(timeout=LONG)
    await_result(page)
    press(page, "Save this study")

    # The page ran on the very values that its saved choices give, and those are the oracle's.
    [stored] = (server.log.parent / "home").glob("studies/*/*/runs/*.json")
    record = json.loads(stored.read_text())
    chosen = Specification.model_validate(record["specification"])
    joins = [replace(j, data=(files / j.file_name).read_bytes()) for j in chosen.reading.joins]
    reading = replace(chosen.reading, joins=tuple(joins))
    table = read_table((files / "patients.csv").read_bytes(), reading)
    assert STUDIES["own"].method.prepare(table, chosen.settings).sha256 == record["table_sha256"]
    assert record["patients"] == oracle["patients"]
    for name, mean in (
        ("age", "mean_age_at_enrolment"),
        ("followed", "mean_days_followed"),
        ("bili", "mean_latest_bili_as_of_reviewed"),
    ):
        assert table[name].values.mean() == pytest.approx(oracle[mean], rel=1e-6)

    go_to(page, "Predict")
    form = page.frame_locator("iframe").first
    form.get_by_role("textbox", name="bili").fill("1")
    expect(form.locator("td.chance")).to_contain_text("%")
    low = form.locator("td.chance").inner_text()
    form.get_by_role("textbox", name="bili").fill("15")
    form.get_by_role("button", name="15 mg/dL is right").click()
    expect(form.locator("td.chance")).not_to_have_text(low)

    press(page, "A file of patients", "tab")
    upload(page, files / "patients.csv")
    add_results(page, files)
    expect(page.get_by_text("scored 312 of 312 rows")).to_be_visible(timeout=LONG)

    later = new_page()
    later.goto(server.url)
    press(later, "Continue")
    expect(
        later.get_by_text("upload “patients.csv”, “outcomes.csv” and “labs.csv”")
    ).to_be_visible()
    upload(later, files / "labs.csv", nth=2)
    expect(later.get_by_text("upload “patients.csv” and “outcomes.csv”")).to_be_visible()
    upload(later, files / "patients.csv")
    expect(later.get_by_text("upload “outcomes.csv” again")).to_be_visible()
    upload(later, files / "outcomes.csv", nth=1)
    await_result(later)
