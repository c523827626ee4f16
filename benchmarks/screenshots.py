"""Retake the README's screenshots, from the simulated examples: ``make screenshots``."""

import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.browsing import PHONE, await_result, settle, tap
from tests.serving import ROOT, bedside, launch_chromium

IMAGES = ROOT / "docs" / "images"


def main() -> None:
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
            page.locator(figure).wait_for()
            page.mouse.move(0, 0)
            settle(page)
            page.locator(figure).screenshot(path=IMAGES / f"{name}.png")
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
    main()
