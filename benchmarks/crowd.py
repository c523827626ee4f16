"""200 people at one form, and a click on a page that holds 200,000 rows."""

import json
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from threading import Barrier
from time import perf_counter
from urllib.request import ProxyHandler, build_opener

import numpy as np
from playwright.sync_api import sync_playwright

from benchmarks.measuring import report
from benchmarks.tables import clinical_table
from core.studies.model_store import ModelStore
from core.views.forms.values_form import form_variables
from tests.browsing import LONG, settle, upload
from tests.helpers import as_if_real, run
from tests.serving import bedside, launch_chromium

USERS = 200


def ask_at_once(address: str, requests: list[dict[str, str]]) -> list[float]:
    """The seconds until each answer; infinite for none."""
    direct = build_opener(ProxyHandler({}))  # httpx's pool would cost as much as the server

    def ask(entries: dict[str, str], together: Barrier) -> float:
        together.wait()
        started = perf_counter()
        try:
            with direct.open(address, json.dumps(entries).encode(), timeout=60) as response:
                answer = json.load(response)
        except (OSError, ValueError):
            return np.inf
        is_answered = "chances" in answer or "query" in answer  # of an unusual value's unit
        return perf_counter() - started if is_answered else np.inf

    ask(requests[0], Barrier(1))
    with ThreadPoolExecutor(len(requests)) as users:
        return list(users.map(partial(ask, together=Barrier(len(requests))), requests))


def crowded_form(url: str, home: Path) -> None:
    frame = as_if_real("atherosclerosis").head(900)
    model, store = run("atherosclerosis", frame).to_model("Crowded"), ModelStore(home)
    store.save(model)
    store.publish(model.id, "A benchmark")
    keys = {v.name: str(at) for at, v in enumerate(form_variables(model)) if v.name in frame}
    requests = [
        {key: str(patient[name]) for name, key in keys.items()}
        for _, patient in frame.dropna().head(USERS).iterrows()
    ]
    waits = ask_at_once(f"{url}/form/{model.id}/predict", requests)
    report(f"{USERS} users at once: unanswered", np.isinf(waits).sum(), "", most=0)
    report("Their 95th percentile", np.percentile(waits, 95, method="lower"), "s", most=3)


def large_page(url: str, folder: Path) -> None:
    clinical_table(200_000, 50).to_csv(table := folder / "large.csv", index=False)
    with sync_playwright() as playwright:
        page = launch_chromium(playwright).new_page()
        page.goto(f"{url}/own")
        upload(page, table)
        landmarks = {
            "Data": page.get_by_role("button", name="Run the study"),
            "Results": page.get_by_text("There is no result yet"),
        }
        landmarks["Data"].wait_for(timeout=LONG)
        waits = []
        for step, left in [("Results", "Data"), ("Data", "Results")] * 5:
            settle(page)
            started = perf_counter()
            page.get_by_role("radio", name=step, exact=True).click()
            landmarks[step].wait_for()
            # What the last step drew is removed when the script ends.
            landmarks[left].wait_for(state="detached")
            waits.append(perf_counter() - started)
    report("A click back to Data, at 200,000 × 50", np.median(waits[1::2]), "s", most=0.5)


def main() -> None:
    with tempfile.TemporaryDirectory() as name, bedside(Path(name)) as server:
        crowded_form(server.url, Path(name, "home"))
        large_page(server.url, Path(name))
