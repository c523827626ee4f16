"""Retake the manual's and the home page's pictures, from the examples: ``make screenshots``."""

import io
import tempfile
from pathlib import Path

from PIL import Image, ImageDraw
from playwright.sync_api import Page, sync_playwright

from core import ASSETS
from core.data import read_table
from core.execution.runner import Runner
from core.studies import PAPERS, Study
from core.studies.own.example import example
from core.studies.run import sections_of
from core.views.blocks import Chart, Drawing, flat
from core.views.downloads import as_csv_file
from core.views.plotting import stamp_simulated
from core.views.stills.charts import chart_files
from core.views.stills.drawings import drawing_png
from tests.browsing import LONG, PHONE, await_result, fit, go_to, press, settle, tap, upload
from tests.serving import ROOT, bedside, launch_chromium

IMAGES = ROOT / "docs" / "images"
_CARD_MM, _CARD_DPI, _CARD_ROWS = 100, 180, 6


def home_picture(study: Study) -> Image.Image:
    """The top of the figure with which the study's result opens."""
    table = read_table(as_csv_file(study.example.example()))
    attached = {"attachments": files} if (files := study.example_files()) else {}
    outcome = study.method.default_outcome(table)
    settings = study.method.Settings.model_validate({"outcome": outcome, **attached})
    result = study.method.run(table, study.method.prepare(table, settings), settings, Runner())
    blocks = flat(sections_of(result).picture())
    first = next(block for block in blocks if isinstance(block, Chart | Drawing))
    if isinstance(first, Drawing):
        whole = Image.open(io.BytesIO(drawing_png(first.svg, _CARD_MM, _CARD_DPI)))
        top = whole.crop((0, 0, whole.width, min(whole.height, round(0.6 * whole.width))))
        ImageDraw.Draw(top).text(
            (top.width - 8, 8), "Simulated data", "black", anchor="rt", font_size=18
        )
        return top
    figure = stamp_simulated(first.figure).update_layout(height=290, showlegend=False)
    if len(figure.layout.yaxis.ticktext or ()) > _CARD_ROWS:
        figure.update_yaxes(range=[_CARD_ROWS - 0.5, -0.5])
    return Image.open(io.BytesIO(chart_files(figure, _CARD_MM, ["png"], _CARD_DPI)[0]))


def retake_home() -> None:
    for study in PAPERS:
        home_picture(study).save(ASSETS / "home" / f"{study.key}.webp", quality=80)


def retake_papers(page: Page, url: str) -> None:
    for study, figure, name in (
        ("pelvic", "svg.network", "network"),
        ("bone", ".js-plotly-plot", "rectangles"),
    ):
        page.goto(url)
        page.locator(f".st-key-study-{study}").get_by_role("button").click()
        await_result(page)
        _take(page, name, figure)


def retake_form(phone: Page, url: str) -> None:
    phone.goto(f"{url}/form/practice/")
    for sign, answer in (
        ("Tender lower back", "Absent"),
        ("Tender base of the spine", "Present"),
        ("Tender abdomen", "Present"),
    ):
        tap(phone, sign, answer)
    phone.locator("#reasons li").nth(2).wait_for()
    phone.screenshot(path=IMAGES / "phone.png")


def retake_walk_through(page: Page, url: str) -> None:
    page.goto(url)
    page.locator(".st-key-study-pelvic img").wait_for()
    _take(page, "home")
    press(page, "Is a breast mass malignant?")
    await_result(page)
    page.locator(".js-plotly-plot").first.wait_for()
    _take(page, "result")
    go_to(page, "Data")
    _take(page, "question", ".st-key-bedside-question")
    go_to(page, "Export")
    press(page, "Save the model")
    press(page, "Go to the saved models", "link")
    press(page, "Publish")
    page.get_by_label("Whom is this model for?").fill("An exercise. Not for patients.")
    page.get_by_text("Actions at a threshold").click()
    page.get_by_label("Action for malignant").fill("Discuss at the breast meeting")
    _take(page, "publish")


def retake_validation(page: Page, url: str) -> None:
    trained, new = ((f"ward {n}.csv", as_csv_file(example(seed=n))) for n in (1, 2))
    fit(page, f"{url}/own", trained)
    go_to(page, "Predict")
    press(page, "A file of patients", "tab")
    upload(page, new)
    page.get_by_role("heading", name="ROC curve").wait_for(timeout=LONG)
    settle(page)
    heading = page.get_by_role("heading", name="External validation")
    heading.evaluate("own => { own.style.scrollMarginTop = '70px'; own.scrollIntoView(); }")
    _take(page, "validation")


def _take(page: Page, name: str, selector: str = "") -> None:
    page.mouse.move(0, 0)
    settle(page)
    page.wait_for_timeout(1500)  # for the charts
    (page.locator(selector).first if selector else page).screenshot(path=IMAGES / f"{name}.png")


def main() -> None:
    retake_home()
    with (
        tempfile.TemporaryDirectory() as folder,
        bedside(Path(folder)) as server,
        sync_playwright() as playwright,
    ):
        browser = launch_chromium(playwright)
        for retake, height in (
            (retake_walk_through, 960),
            (retake_validation, 1060),
            (retake_papers, 1800),
        ):
            retake(browser.new_page(viewport={"width": 1100, "height": height}), server.url)
        retake_form(browser.new_page(**PHONE), server.url)


if __name__ == "__main__":
    main()
