import io

import pandas as pd
from playwright.sync_api import expect

from core.studies.bone import example
from core.views.downloads import as_csv_file
from tests.browsing import LONG, await_result, choose, download, fit, go_to, press, settle, upload
from tests.data.spectra.curves import ABSORBANCE, ANGLES, PATTERN, lines
from tests.helpers import run


def test_bone_from_upload_to_rectangles_and_a_ranking(server, new_page, shared):
    page, file = new_page(), shared / "data/replicates/p3ht.csv"
    fit(page, f"{server.url}/bone", file)
    expect(page.locator(".scatterlayer .point")).to_have_count(2 * 178)
    page.locator(".scatterlayer .point").last.click(force=True)
    expect(page.get_by_role("cell", name="Measured values")).to_be_visible()
    assert b"<svg" in download(page, "as SVG")
    go_to(page, "Predict")
    upload(page, file)
    expect(page.get_by_role("region", name="Ranking").get_by_role("row")).to_have_count(234)

    spoilt = pd.read_csv(file, dtype=str)
    spoilt.iloc[:22, 0] = "pending"
    upload(page, ("spoilt.csv", as_csv_file(spoilt)))
    expect(page.get_by_text("Not scored: “pending”")).to_have_count(22)


def test_spectra_are_shown_corrected_and_removed_one_by_one(server, new_page, shared):
    page = new_page()
    page.goto(f"{server.url}/bone")
    upload(page, shared / "bone/wide_lettered_animals.xlsx")
    page.get_by_text("Spectra and images", exact=True).click()
    upload(page, ("HAp-1.csv", lines(ABSORBANCE).encode()), nth=1)
    files = page.get_by_role("region", name="Files and their materials")
    expect(files).to_contain_text("FT-IR")  # by now the uploader is a new one
    upload(page, ("HAp-1.csv", lines(PATTERN, x=ANGLES).encode()), nth=1)
    expect(files.get_by_role("cell", name="HAp-1", exact=True)).to_have_count(2)

    choose(page, "What it holds", "FT-IR transmittance (bands point down)")
    expect(files).to_contain_text("transmittance, turned into absorbance")
    press(page, "Remove this file")
    expect(files).not_to_contain_text("FT-IR")
    expect(files).to_contain_text("XRD")


def test_a_candidate_is_corrected_in_the_grid_and_outlasts_a_run(server, new_page, shared):
    page, sheet = new_page(), shared / "bone/clean.csv"
    candidates = pd.read_csv(sheet, dtype=str).drop_duplicates("Material").iloc[:3, :-1]
    candidates.iloc[0, 1] = "12oo"
    candidates["Species"] = None
    fit(page, f"{server.url}/bone", sheet)
    go_to(page, "Predict")
    upload(page, ("new.csv", as_csv_file(candidates.rename(columns={"Material": "recipe"}))))
    ranking = page.get_by_role("region", name="Ranking")
    expect(ranking).to_contain_text("Not scored: “12oo”")
    expect(ranking).to_contain_text("Species taken as")

    page.get_by_test_id("data-grid-canvas").scroll_into_view_if_needed()
    box = page.get_by_test_id("data-grid-canvas").bounding_box()
    page.mouse.click(box["x"] + 80, box["y"] + 52)
    for key in ("ArrowRight", "Enter"):
        page.wait_for_timeout(300)
        page.keyboard.press(key)
    page.locator("textarea.gdg-input").fill("1200")
    page.keyboard.press("Enter")
    settle(page)
    expect(ranking).not_to_contain_text("Not scored")

    go_to(page, "Data")
    press(page, "Run the study")
    await_result(page)
    go_to(page, "Predict")
    expect(ranking.get_by_role("row")).to_have_count(4)
    saved = pd.read_csv(io.BytesIO(download(page, "CSV")))
    assert sorted(saved["candidate"]) == ["HAp-1", "HAp-2", "HAp-3"]
    assert saved.iloc[:, 1].between(0, 1).all()


def test_a_saved_model_scores_a_file_with_its_spectra(server, new_page):
    spectra = {name: data for name, data in example.attachments().items() if "XRD" in name}
    result = run("bone", example.example(), attachments=spectra, sub_datasets=2)
    [(name, data)] = spectra.items()
    table = "new.csv", as_csv_file(example.example().drop_duplicates("material").iloc[:3, :-2])
    page = new_page()
    page.goto(f"{server.url}/models")
    upload(page, ("bone.json", result.to_model("With patterns").to_bytes()))
    press(page, "Score a file")
    predictions = page.get_by_role("region", name="Predictions")
    upload(page, table, nth=1)
    expect(predictions).to_contain_text("XRD", timeout=LONG)  # which was filled in
    upload(page, (name, data))
    expect(predictions).not_to_contain_text("XRD", timeout=LONG)
    expect(page.get_by_text("scored 3 of 3 rows")).to_be_visible(timeout=LONG)
