"""Forms under load while a long run goes on, and the server's memory over many runs."""

import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import httpx
import numpy as np
import psutil
from playwright.sync_api import Page, expect, sync_playwright

from benchmarks.measuring import report
from core.scoring.model import SavedModel
from core.studies.form_page import answer_to
from core.studies.model_store import ModelStore
from core.views.downloads import as_csv_file
from core.views.forms.values_form import questions_of
from tests.browsing import LONG, await_result, go_to, press, upload
from tests.helpers import as_if_real, run
from tests.serving import bedside, launch_chromium

USERS, REQUESTS, CYCLES = 20, 15, 50


def entries(model: SavedModel, user: int, request: int) -> dict[str, str]:
    """Values that no other request has."""
    keys = {field.label: field.key for field in questions_of(model)}
    own = user * REQUESTS + request
    typed = {
        "RBC": 4 + own / 300,
        "HGB": 130,
        "PLT": 250,
        "WBC": 7,
        "Age": 40 + own / 10,
        "BMI": 27,
    }
    return {keys[label]: f"{value:.4f}" for label, value in typed.items() if label in keys}


def use_forms(url: str, models: list[SavedModel], user: int) -> list[tuple[float, httpx.Response]]:
    model, random, seen = models[user % len(models)], np.random.default_rng(user), []
    with httpx.Client(base_url=f"{url}/form/{model.id}/", timeout=60) as client:
        for request in range(REQUESTS):
            time.sleep(random.uniform(1, 3))
            started = time.perf_counter()
            # The pelvic form computes in the browser, so its users only fetch it.
            response = (
                client.get("")
                if model.study == "pelvic"
                else client.post("predict", json=entries(model, user, request))
            )
            seen.append((time.perf_counter() - started, response))
    return seen


def load(url: str, models: list[SavedModel]) -> tuple[float, int]:
    """The 95th-percentile response, and how many answers were errors or not the user's own."""
    with ThreadPoolExecutor(USERS) as pool:
        by_user = list(pool.map(partial(use_forms, url, models), range(USERS)))
    wrong = 0
    for user, seen in enumerate(by_user):
        model = models[user % len(models)]
        for request, (_, response) in enumerate(seen):
            if response.status_code != 200 or model.study == "pelvic":
                wrong += response.status_code != 200 or model.id not in response.text
            else:
                expected = answer_to(model, entries(model, user, request))
                wrong += not np.isclose(
                    response.json()["chances"][0]["chance"],
                    expected["chances"][0]["chance"],
                    rtol=1e-9,
                    atol=0,
                )
    return float(np.percentile([taken for seen in by_user for taken, _ in seen], 95)), wrong


def forms_under_load(page: Page, url: str, home: Path) -> None:
    store, models = ModelStore(home), []
    for key in ("pelvic", "blood", "atherosclerosis"):
        models.append(run(key, as_if_real(key).head(900)).to_model(key))
        store.save(models[-1])
        store.publish(models[-1].id, "A benchmark")
        httpx.get(f"{url}/form/{models[-1].id}/", timeout=60).raise_for_status()
    idle, wrong_when_idle = load(url, models)
    page.goto(f"{url}/bone")
    press(page, "Use the simulated example")
    press(page, "Paper: all 13", "radio")
    press(page, "Run the study")
    busy, wrong = load(url, models)
    press(page, "Cancel")  # which fails unless the run was still going
    report(
        "20 form users, 95th percentile with a Paper run over none",
        busy / idle,
        "×",
        most=3,
        detail=f"{1000 * busy:.0f} ms, {1000 * idle:.0f} ms",
    )
    report(
        f"Errors or crossed answers in {2 * USERS * REQUESTS} requests",
        wrong + wrong_when_idle,
        "",
        most=0,
    )


def memory_over_cycles(page: Page, url: str, server: psutil.Process) -> None:
    page.goto(f"{url}/pelvic")
    memory = []
    for cycle in range(CYCLES):
        frame = (
            as_if_real("pelvic")
            .iloc[:, -6:]
            .assign(remarks=[f"{cycle} {n}" + " a long remark" * 2000 for n in range(172)])
        )
        upload(page, (f"{cycle}.csv", as_csv_file(frame)))
        expect(page.get_by_role("heading", name=f"{cycle}.csv")).to_be_visible(timeout=LONG)
        press(page, "Run the study")
        await_result(page)
        go_to(page, "Data")
        memory.append(
            sum(p.memory_info().rss for p in [server, *server.children(recursive=True)]) / 2**20
        )
    earlier, later = np.median(memory[20:30]), np.median(memory[-10:])
    report(
        "Memory in cycles 41–50 over 21–30, of 5 MB uploads",
        later / earlier,
        "×",
        most=1.05,
        detail=f"{later:.0f} MB, {earlier:.0f} MB; {memory[0]:.0f} MB after one",
    )


def main() -> None:
    with (
        tempfile.TemporaryDirectory() as folder,
        bedside(Path(folder)) as server,
        sync_playwright() as playwright,
    ):
        page = launch_chromium(playwright).new_page()
        forms_under_load(page, server.url, Path(folder, "home"))
        memory_over_cycles(page, server.url, psutil.Process(server.process.pid))
