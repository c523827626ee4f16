import io
import re

import pandas as pd
import pytest
from playwright.sync_api import expect

from core.views.downloads import as_csv_file
from tests.browsing import (
    LONG,
    download,
    fit,
    go_to,
    press,
    settle,
    tap,
    upload,
)
from tests.helpers import as_if_real, shuffled
from tests.journeys.grid import edit_cell, grid_cell


def test_pelvic_from_upload_to_probabilities(server, new_page, shared):
    page = new_page()
    fit(page, f"{server.url}/pelvic", shared / "data/signs/primary_tumor_7_sites.csv")
    expect(page.get_by_text("beats the base rate")).to_be_visible()
    press(page, "Quality", "tab")
    press(page, "The models compared", "radio")
    losses = pd.read_csv(io.BytesIO(download(page, "CSV")), index_col="Model")["Log-loss"]
    assert losses.iloc[0] <= 1.07 * losses["Penalised logistic regression"]

    go_to(page, "Predict")
    form = page.frame_locator("iframe")
    tap(form, "Axillar", "Present")
    expect(form.get_by_role("row", name="breast")).to_contain_text(re.compile(r"breast[4-9]\d%"))


def test_a_shuffled_outcome_is_no_better_than_the_base_rate(server, new_page, shared):
    frame, page = pd.read_csv(shared / "data/signs/primary_tumor_7_sites.csv"), new_page()
    fit(page, f"{server.url}/pelvic", ("shuffled.csv", as_csv_file(shuffled(frame, "class", 0))))
    expect(page.get_by_role("alert").first).to_contain_text("should not be used for a patient")
    go_to(page, "Predict")
    expect(page.frame_locator("iframe").locator(".banner")).to_contain_text("NOT FOR PATIENTS")


def test_work_survives_clicks_and_reloads_and_stays_in_its_browser(server, new_page):
    page, stranger = new_page(), new_page()
    page.goto(f"{server.url}/bone")
    press(page, "Use the simulated example")
    press(page, "Paper: all 13", "radio")
    press(page, "Run the study")
    press(page, "Home", "link")
    press(page, "Continue with the example", "link")
    page.reload()
    expect(page.get_by_text("Measured against estimated, so far")).to_be_visible(timeout=LONG)
    stranger.goto(f"{server.url}/bone")
    expect(stranger.get_by_role("button", name="Use the simulated example")).to_be_visible()

    press(page, "Cancel")
    go_to(page, "Data")
    expect(page.get_by_role("radio", name="Paper: all 13")).to_be_checked()
    upload(page, ("broken.csv", b"a,b\n1,2\n3,4,5\n"))
    expect(page.get_by_role("alert")).to_contain_text("Row 3 has 3 cells")
    expect(page.get_by_role("heading", name="simulated-bone.csv")).to_be_visible()
    assert [
        cookie["httpOnly"]
        for cookie in page.context.cookies()
        if cookie["name"] == "bedside_workspace"
    ] == [True]


def test_blood_from_upload_to_probabilities(server, new_page, shared):
    page = new_page()
    fit(page, f"{server.url}/blood", shared / "data/blood/nhanes_cbc_men_4_systems.csv")
    expect(page.get_by_role("alert").first).to_contain_text("should not be used for a patient")
    go_to(page, "Predict")
    form = page.frame_locator("iframe")
    result = form.locator("#result")
    for name, value in {
        "RBC": "4,5",
        "HGB": "13.9",
        "PLT": "220",
        "WBC": "7",
        "Lymphocyte %": "25",
    }.items():
        form.get_by_label(name, exact=True).fill(value)
    expect(result).to_contain_text("did you mean 13.9 g/dL?")
    form.get_by_label("Unit of HGB").select_option("g/dL")
    expect(result.locator(".chance")).to_have_count(4)
    expect(result).to_contain_text("does not detect cancer")
    form.get_by_role("checkbox", name="urological").uncheck()
    expect(result.locator(".chance")).to_have_count(3)

    page.context.set_offline(True)
    form.get_by_label("PLT", exact=True).fill("400")
    expect(result).to_contain_text("No connection")
    expect(result.locator(".chance")).to_have_count(0)


def test_atherosclerosis_from_upload_to_an_explained_risk(server, new_page, shared):
    frame, page = pd.read_csv(shared / "data/cohorts/nhanes_low_abi_2001_2004.csv"), new_page()
    fifth = frame.sort_values("low_abi", kind="stable")[::5].sort_index()  # as many in 100 are ill
    fit(page, f"{server.url}/atherosclerosis", ("nhanes.csv", as_csv_file(fifth)))
    press(page, "Threshold", "tab")
    sentence = page.get_by_text("Of 1,000 patients like these")
    expect(sentence).to_contain_text("At 9.3% or above")
    page.get_by_role("slider").press("ArrowRight")
    expect(sentence).to_contain_text("At 10% or above")
    go_to(page, "Predict")
    form = page.frame_locator("iframe")
    form.get_by_label("Age", exact=True).fill("780")
    expect(form.locator("#result")).to_contain_text("cannot be 780")
    form.get_by_label("Age", exact=True).fill("78")
    tap(form, "Ever smoked", "yes")
    expect(form.locator("#reasons")).to_contain_text("Ever smoked: yes")
    start, *steps, risk = (
        float(text.strip("%").replace("−", "-"))
        for text in form.locator("#reasons td:last-child").all_inner_texts()
    )
    assert start + sum(steps) == pytest.approx(risk)
    assert risk > 2 * start
    assert float(form.locator(".chance").inner_text().strip("%")) == pytest.approx(risk, abs=0.55)


def test_questions_and_corrections_on_the_page(server, new_page):
    frame, page = as_if_real("pelvic"), new_page()
    frame["head injury"] = frame["head injury"].map({"yes": "x"})
    frame["age"] = [999, *range(20, 60), *[35] * 131]
    page.goto(f"{server.url}/pelvic")
    upload(page, ("ticks.csv", as_csv_file(frame)))
    expect(page.get_by_role("button", name="Run the study")).to_be_disabled()
    press(page, "Absent")
    expect(page.get_by_text("“age” is 999 in 1 of the rows")).to_be_visible()
    edit_cell(page, "age", "Missing codes", "999")
    expect(page.get_by_role("button", name="Run the study")).to_be_enabled()
    expect(grid_cell(page, "age", "Values")).to_contain_text("20 to 59")
    edit_cell(page, "age", "Use")
    expect(page.get_by_text("Left out (your choice): “age”")).to_be_visible()


NAMES = [
    "![a](/missing.png) $x^2$",
    "<img src=/missing.png><b>b</b>",
    "=1+1 :smile: www.example.org",
    "腰部压痛",
    "Болезненность",
]


@pytest.mark.usefixtures("one_split")
def test_names_stay_text_on_every_view_and_in_the_report(server, new_page, tmp_path):
    frame, page = as_if_real("pelvic").iloc[:, -6:].set_axis([*NAMES, "*tile*"], axis=1), new_page()
    frame["*tile*"] = frame["*tile*"].replace({"A": "[A](/missing)", "B": "<i>B</i>"})
    fetched = []
    page.on("request", lambda request: "missing" in request.url and fetched.append(request.url))
    fit(page, f"{server.url}/pelvic", ("**f**.csv", as_csv_file(frame)))

    def check(where):
        assert (
            where.locator(
                "img[src*=missing], a[href*=missing], a[href*='example.org'], .katex, main em"
            ).count()
            == 0
        )
        assert "😄" not in where.locator("body").inner_text()

    for tab in page.get_by_role("tab").all():
        tab.click()
        settle(page)
        check(page)
    press(page, "Signs", "tab")
    for name in ("<b>b</b>", "$x^2$", *NAMES[3:]):
        expect(page.locator(".ytick", has_text=name).first).to_be_visible()
    assert "'=1+1" in download(page, "CSV").decode()
    assert all(name.encode() in download(page, "as SVG") for name in NAMES[3:])
    go_to(page, "Data")
    check(page)
    go_to(page, "Export")
    (tmp_path / "report.html").write_bytes(download(page, "Download the report"))

    page.context.set_offline(True)
    page.goto((tmp_path / "report.html").as_uri())
    expect(page.locator(".plot .main-svg").first).to_be_visible()
    assert page.locator(".js-plotly-plot").count() == page.locator(".plot").count() > 5
    expect(page.get_by_role("heading", name="TRIPOD+AI")).to_be_visible()
    assert download(page, "Log-loss of each model as PNG").startswith(b"\x89PNG")
    check(page)
    assert fetched == []
