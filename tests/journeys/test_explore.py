import html
import re

import pandas as pd
from playwright.sync_api import expect

from core.views.blocks import KeyFigure, KeyFigures
from core.views.downloads import as_csv_file
from core.views.tables import table_html
from core.views.templates import asset, render
from tests.browsing import PHONE, await_result, choose, download, go_to, press, upload
from tests.journeys.grid import edit_cell, grid_cell


def add_rule(page, column, value):
    page.get_by_text("Rows to include").click()
    choose(page, "Keep the rows where", column)
    page.get_by_role("spinbutton", name="Value").fill(value)
    press(page, "Add the rule")  # which is also what leaves the field


def test_from_the_grid_and_a_rule_to_the_form_and_the_report(server, new_page, shared):
    frame, page = pd.read_csv(shared / "data/panel/heart_two_hospitals.csv"), new_page()
    frame["sex"] = (frame["sex"] == "male").astype(int)
    page.goto(f"{server.url}/own")
    upload(page, ("heart.csv", as_csv_file(frame)))
    add_rule(page, "age", "40")
    expect(page.get_by_text("529 patients in 529 of the 597 rows")).to_be_visible()

    press(page, "Name the levels of")
    page.get_by_label("0 (177 rows)").fill("female")
    page.get_by_label("1 (420 rows)").fill("male")
    press(page, "Apply")
    expect(page.get_by_text("For you to decide")).to_have_count(0)
    edit_cell(page, "age", "Label", "Age at entry")
    edit_cell(page, "cholesterol", "Cut-points", "high")
    expect(page.get_by_text("is not a list of cut-points")).to_be_visible()
    edit_cell(page, "cholesterol", "Cut-points", "200,240")
    expect(grid_cell(page, "cholesterol", "Values")).to_contain_text("200 to <240")
    press(page, "Select several")
    for name in ("age", "sex", "chest_pain", "cholesterol"):
        page.get_by_role("dialog").get_by_text(name, exact=True).click()
    press(page, "Use only these")
    expect(page.get_by_text("From 4 columns")).to_be_visible()

    go_to(page, "Explore")
    expect(page.get_by_text("is “Budapest”, 3 columns are mostly blank")).to_be_visible()
    expect(page.get_by_role("img", name=re.compile("Age at entry ≥ 40"))).to_be_visible()
    press(page, "Table 1", "tab")
    choose(page, "Group by", "Hospital")
    expect(page.get_by_role("columnheader", name="Budapest (n = 242)")).to_be_visible()
    expect(page.get_by_role("row", name="Sex: female")).to_be_visible()
    press(page, "Rows", "tab")
    page.get_by_label("Search", exact=True).first.fill("budapest male")
    page.keyboard.press("Enter")
    found = len(frame.query("age >= 40 and hospital == 'Budapest' and sex == 1"))
    expect(page.get_by_text(f"{found} of 529 rows")).to_be_visible()

    press(page, "Overview", "tab")
    press(page, "Run the study")
    await_result(page)
    go_to(page, "Predict")
    form = page.frame_locator("iframe").last
    for text in ("Age at entry", "female", "200 to <240"):
        expect(form.get_by_text(text).first).to_be_attached()
    go_to(page, "Export")
    report = html.unescape(download(page, "Download the report").decode())
    for text in ("529 rows analysed", "Sex: male", "--where='age >= 40'", "--level=sex=1=male"):
        assert text in report


def test_every_view_fits_a_phone_and_a_leak_is_left_out_with_a_tap(server, new_page, shared):
    page = new_page(**PHONE)
    page.goto(f"{server.url}/own")
    upload(page, shared / "data/panel/indo_rct_pep.dta")
    go_to(page, "Explore")
    expect(page.get_by_text("In all 40 rows where “Mspep” is “yes”")).to_be_visible()
    press(page, "Leave out")
    expect(page.get_by_text("602 rows and 22 predictors")).to_be_visible()
    for view in ("Rows", "Distributions", "Blanks", "Associations", "Table 1"):
        press(page, view, "tab")
        main = page.get_by_test_id("stMain")
        assert main.evaluate("main => main.scrollWidth <= main.clientWidth"), view
        if view == "Associations":
            ticks = page.get_by_test_id("stPlotlyChart").last.locator("g.xtick")
            expect(ticks).to_have_count(24)
            first, last = (tick.bounding_box()["x"] for tick in (ticks.first, ticks.last))
            assert last - first > 23 * 16  # a slanting line of text takes that many pixels
    headings = page.get_by_role("columnheader")
    expect(headings.last).to_have_text("P")
    for heading in (headings.nth(1), headings.last):  # the groups come first, and the table scrolls
        box = heading.bounding_box()
        assert box["x"] + box["width"] <= 390
        headings.last.scroll_into_view_if_needed()


def test_a_table_of_ratios_shows_its_p_values_on_a_phone(new_page):
    row = {
        "Predictor": "Resting ECG: left ventricular hypertrophy against normal",
        "Odds ratio (95% CI)": "4.16 (1.42 to 12.17)",
    } | dict.fromkeys(["P", "Overall P", "Non-linear P"], "<0.001")
    page = new_page(viewport=PHONE["viewport"])
    table = table_html(pd.DataFrame([row]), "Odds ratios")
    page.set_content(f"<style>body {{ margin: 16px }} {asset('page/blocks.css')}</style>{table}")
    assert page.locator(".bedside-table").evaluate("box => box.scrollWidth <= box.clientWidth")
    cell = page.get_by_role("cell", name="4.16 (1.42 to 12.17)", exact=True)
    interval = cell.get_by_text("(1.42").bounding_box()
    assert interval["y"] > cell.bounding_box()["y"] + 15  # it starts on a line of its own


def test_a_row_of_estimates_fits_a_small_laptop(new_page):
    row = {"Against": "Linear regression with coefficients", "The model is": "no clear difference"}
    row |= dict.fromkeys("ABCDE", "−0.066 (−0.490 to +0.358)")
    page = new_page(viewport={"width": 1024, "height": 768})
    table = table_html(pd.DataFrame([row]), "Differences")
    style = f"body {{ margin: 30px; font-family: serif }} {asset('page/blocks.css')}"
    page.set_content(f"<style>{style}</style>{table}")
    assert page.locator(".bedside-table").evaluate("box => box.scrollWidth <= box.clientWidth")


def test_key_figures_stay_level_under_a_long_name(new_page):
    block = KeyFigures([KeyFigure("AUC", "0.77"), KeyFigure("Found, of 100 with it " * 3, "69")])
    page, keys = new_page(viewport=PHONE["viewport"]), render("page/key_figures.html", block=block)
    page.set_content(f"<style>{asset('page/blocks.css')}</style>{keys}")
    left, right = (value.bounding_box()["y"] for value in page.locator(".value").all())
    assert left == right
