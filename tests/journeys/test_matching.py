import pandas as pd
import pytest
from playwright.sync_api import expect

from core.views.downloads import as_csv_file
from tests.browsing import LONG, choose, press, upload
from tests.helpers import run

pytestmark = pytest.mark.usefixtures("without_rivals")


def test_a_second_clinic_is_matched_and_an_overlap_is_asked_about(server, new_page, shared):
    columns = ["Age", "Sex", "BMI", "HTN", "Typical Chest Pain", "FBS", "TG", "Cath"]
    frame, page = pd.read_csv(shared / "data/cohorts/z_alizadeh_sani.csv")[columns], new_page()
    model = run("own", frame[:200], "Cath", model="logistic").to_model("First clinic")
    page.goto(f"{server.url}/models")
    upload(page, ("first.bedside.json", model.to_bytes()))
    press(page, "Score a file")

    second = frame[200:].replace({"Normal": "No CAD"}).rename(columns={"HTN": "Treated"})
    upload(page, ("second.csv", as_csv_file(second)))
    expect(page.get_by_text("No verdict yet")).to_be_visible(timeout=LONG)
    expect(page.get_by_role("heading", name="External validation")).to_have_count(0)
    choose(page, "“No CAD” is", "Normal")
    expect(page.get_by_role("heading", name="ROC curve")).to_be_visible(timeout=LONG)
    expect(page.get_by_text("Not in the file")).to_be_visible()
    grid = page.get_by_test_id("stDataFrame").first
    grid.scroll_into_view_if_needed()
    box = grid.bounding_box()
    in_the_file = box["x"] + box["width"] * 0.3, box["y"] + 87  # of the second row
    page.mouse.move(*in_the_file)
    page.wait_for_timeout(400)  # the canvas misses a click that comes with the pointer
    page.mouse.click(*in_the_file, delay=80)
    page.wait_for_timeout(400)
    page.keyboard.press("Enter")
    page.get_by_role("option", name="Treated").click()
    expect(page.get_by_text("Read “Treated” as “HTN”")).to_be_visible(timeout=LONG)
    # It stood second to the outcome's unmatched level, and neither row has moved since.
    expect(grid.get_by_test_id("glide-cell-0-0")).to_have_text("Cath (outcome)")
    expect(grid.get_by_test_id("glide-cell-0-1")).to_have_text("HTN")

    upload(page, ("overlap.csv", as_csv_file(frame[:210])))
    expect(page.get_by_text("seems to overlap")).to_be_visible(timeout=LONG)
    expect(page.get_by_text("Match the levels of")).to_be_hidden()
    expect(page.get_by_role("tab", name="Recalibrate")).to_have_count(0)
    press(page, "All of these are new patients")
    expect(page.get_by_text("declared to be new")).to_be_visible(timeout=LONG)
