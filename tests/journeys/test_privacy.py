import re
from pathlib import Path

import numpy as np
import psutil
from playwright.sync_api import expect

from core.studies import PAPERS, STUDIES
from core.views.downloads import as_csv_file
from tests.browsing import LONG, await_result, download, go_to, press, settle, upload
from tests.helpers import as_if_real
from tests.serving import BRIEF_SERVER, free_port, started

MARK = "CellOnlyInTheUpload"


def marked_table(study):
    """Over 5 MB for the first study, with the mark in remarks and in one unreadable number."""
    frame = as_if_real(study).head(300)
    padding = " of a long remark" * (2000 if study == "pelvic" else 1)
    frame.insert(0, "remarks", [f"{MARK} {n}{padding}" for n in range(len(frame))])
    frame.insert(1, "dose", [MARK, *np.random.default_rng(0).normal(5, 1, len(frame) - 1).round(2)])
    return as_csv_file(frame)


def test_every_page_with_nothing_leaving_the_servers_memory(needs, new_page, tmp_path):
    needs("strace")
    port, trace = free_port(), tmp_path / "trace"
    strace = [
        "strace",
        "-f",
        "--seccomp-bpf",
        "-qq",
        "-o",
        str(trace),
        "-e",
        "trace=open,openat,creat,connect,sendto,bind",
    ]
    page = new_page()
    (tmp_path / "one-split").touch()
    command = [*strace, *BRIEF_SERVER, "--no-browser", f"--port={port}"]
    with started(command, port, tmp_path, OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1") as server:
        try:
            page.goto(server.url)
            for key, study in STUDIES.items():
                if study in PAPERS:
                    press(page, "The papers")
                press(page, study.title, "menuitem" if study in PAPERS else "link")
                upload(page, ("registry.csv", data := marked_table(key)))
                assert key != "pelvic" or len(data) > 5 * 2**20
                expect(page.get_by_text(MARK).first).to_be_visible(timeout=LONG)
                if key != "blood":  # which leaves the dose out, and so does not ask
                    press(page, "They count as missing")
                press(page, "Run the study")
                await_result(page)
                for tab in page.get_by_role("tab").all():
                    tab.click()
                    settle(page)
                go_to(page, "Predict")
                go_to(page, "Export")
                assert MARK.encode() not in download(page, "Download the report")
                if key != "bone":  # which has no held-out predictions to download
                    assert download(page, "Predictions, Excel").startswith(b"PK")
                if key == "blood":
                    assert download(page, "As a Word file").startswith(b"PK")
                press(page, "Save the model")
            press(page, "Saved models", "link")
            expect(page.get_by_role("button", name="Model file")).to_have_count(len(STUDIES))
            press(page, "Forms", "link")
        finally:
            [traced] = psutil.Process(server.process.pid).children()
            family = [traced, *traced.children(recursive=True)]
            traced.terminate()
            assert psutil.wait_procs(family, 30)[1] == []  # no worker is left behind

    calls, log = trace.read_text(), server.log.read_text()
    assert MARK not in log
    assert "Traceback" not in log
    assert "message withheld" not in log
    assert set(re.findall(r'inet_(?:addr\(|pton\(AF_INET6, )"([^"]+)"', calls)) <= {
        "127.0.0.1",
        "::1",
    }
    written = set(re.findall(r'"([^"]+)", O_(?:WRONLY|RDWR)', calls))
    saved = {path for path in written if path.startswith(str(tmp_path / "home"))}
    assert len(saved) == len(STUDIES)
    # Compiled code, the workers' locks, Python's test of the temporary folder, and a list of fonts.
    harmless = re.compile(
        r".*/__pycache__.*|/dev/null|/dev/shm/sem\..*|/tmp/[a-z0-9_]{8}|.*/matplotlib/fontlist.*"
    )
    assert [path for path in written - saved if not harmless.fullmatch(path)] == []
    assert not any(
        MARK.encode() in path.read_bytes() for path in Path(tmp_path / "home").rglob("*.json")
    )
