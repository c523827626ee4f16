import fnmatch
import io
import json
import os
import shlex
import subprocess
import zipfile

from lxml import html

from tests.accessibility import faults
from tests.browsing import await_result, download, go_to
from tests.serving import BEDSIDE, ROOT


def test_the_bone_examples_command_runs_on_its_files(server, new_page, tmp_path):
    page = new_page()
    page.goto(server.url)
    page.locator(".st-key-study-bone").get_by_role("button").click()
    await_result(page)
    assert faults(page) == []
    for step in ("Data", "Predict", "Export"):
        go_to(page, step)
        assert faults(page) == [], step
    zipfile.ZipFile(io.BytesIO(download(page, "The example's files"))).extractall(tmp_path)
    report = html.fromstring(download(page, "Download the report"))
    _, *words = shlex.split(page.get_by_test_id("stCode").inner_text())

    again = subprocess.run(
        [*BEDSIDE, *words, "--workers=1", "--json", "--figures=figures.zip"],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(ROOT)},
        capture_output=True,
        text=True,
        check=True,
    )
    assert json.loads(again.stdout)["simulated"]
    assert report.xpath("//p[@class='good']/text()")[0] in again.stderr
    names = zipfile.ZipFile(tmp_path / "figures.zip").namelist()
    assert fnmatch.filter(names, "85mm/simulated-figure-*-the-paper-s-rectangles.pdf")
