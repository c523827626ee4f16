"""Tap to updated result, beside an empty Streamlit page with the same controls."""

import sys
import tempfile
from pathlib import Path

import numpy as np
from playwright.sync_api import Page, sync_playwright

from benchmarks.measuring import report
from tests.browsing import PHONE
from tests.serving import bedside, free_port, launch_chromium, started

EMPTY_PAGE = """
import streamlit as st
states = ["Present", "Absent", "Not assessed"]
answers = [st.segmented_control(f"Sign {n}", states) for n in range(18)]
st.text(f"{answers.count('Present')} present")
"""
# From the click to the frame in which the result stands.
TAP = """async (target, isDone) => {
  const start = performance.now();
  target.click();
  const done = new Function(`return ${isDone}`);
  do await new Promise(requestAnimationFrame); while (!done());
  return performance.now() - start;
}"""


def median_tap(page: Page, controls: str, is_done: str) -> float:
    """``is_done`` is JavaScript, in which COUNT is the number of taps so far."""
    targets = page.locator(controls).filter(has_text="Present")
    targets.nth(17).wait_for(timeout=60_000)
    times = []
    for at in range(18):
        page.wait_for_timeout(300)
        times.append(targets.nth(at).evaluate(TAP, is_done.replace("COUNT", str(at + 1))))
    return float(np.median(times))


def main() -> None:
    with tempfile.TemporaryDirectory() as name, sync_playwright() as playwright:
        folder, port = Path(name), free_port()
        page = launch_chromium(playwright).new_page(**PHONE)
        with bedside(folder) as server:
            page.goto(f"{server.url}/form/practice/")
            # The reasons come last, after the probabilities and the next sign.
            own = median_tap(
                page, "label", "document.querySelectorAll('#reasons li').length == COUNT"
            )
        (folder / "empty.py").write_text(EMPTY_PAGE)
        options = [
            f"--server.port={port}",
            "--server.address=127.0.0.1",
            "--server.headless=true",
            "--browser.gatherUsageStats=false",
        ]
        with started(
            [sys.executable, "-m", "streamlit", "run", "empty.py", *options], port, folder
        ) as server:
            page.goto(server.url)
            peer = median_tap(page, "button", "document.body.textContent.includes('COUNT present')")
    report(
        "Tap to result, time over an empty Streamlit page",
        own / peer,
        "×",
        most=1.5,
        detail=f"{own:.0f} ms, {peer:.0f} ms",
    )
