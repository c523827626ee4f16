"""Retake the README's and the home page's pictures, from the examples: ``make screenshots``."""

import io
import tempfile
from pathlib import Path

from PIL import Image, ImageDraw
from playwright.sync_api import sync_playwright

from core import ASSETS
from core.data import read_table
from core.execution.runner import Runner
from core.studies import PAPERS, Study
from core.studies.run import sections_of
from core.views.blocks import Chart, Drawing, flat
from core.views.downloads import as_csv_file
from core.views.plotting import stamp_simulated
from core.views.stills.charts import chart_files
from core.views.stills.drawings import drawing_png
from tests.browsing import PHONE, await_result, settle, tap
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


def retake_readme() -> None:
    with (
        tempfile.TemporaryDirectory() as folder,
        bedside(Path(folder)) as server,
        sync_playwright() as playwright,
    ):
        browser = launch_chromium(playwright)
        page = browser.new_page(viewport={"width": 1100, "height": 1800})
        for study, figure, name in (
            ("pelvic", "svg.network", "network"),
            ("bone", ".js-plotly-plot", "rectangles"),
        ):
            page.goto(server.url)
            page.locator(f".st-key-study-{study}").get_by_role("button").click()
            await_result(page)
            page.locator(figure).first.wait_for()
            page.mouse.move(0, 0)
            settle(page)
            page.locator(figure).first.screenshot(path=IMAGES / f"{name}.png")
        phone = browser.new_page(**PHONE)
        phone.goto(f"{server.url}/form/practice/")
        for sign, answer in (
            ("Tender lower back", "Absent"),
            ("Tender base of the spine", "Present"),
            ("Tender abdomen", "Present"),
        ):
            tap(phone, sign, answer)
        phone.locator("#reasons li").nth(2).wait_for()
        phone.screenshot(path=IMAGES / "phone.png")


if __name__ == "__main__":
    retake_home()
    retake_readme()
