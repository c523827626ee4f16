import json
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import httpx
import pytest

from core.studies import STUDIES
from core.views.downloads import as_csv_file
from tests.helpers import as_if_real, table_of
from tests.serving import ROOT, free_port, started


def call(*command, **options):
    return subprocess.run(command, check=True, capture_output=True, text=True, **options).stdout


def contents(folder):
    files = (path for top in ("core", "pages", "assets") for path in (folder / top).rglob("*"))
    return {
        path.relative_to(folder): path.read_bytes()
        for path in [*files, folder / "dashboard.py"]
        if path.is_file() and path.suffix != ".pyc"
    }


@pytest.mark.slow
def test_a_copy_installed_from_a_wheel_or_git_serves_and_runs_every_study(tmp_path):
    copy, environment = tmp_path / "copy", tmp_path / "environment"
    shutil.copytree(ROOT, copy, ignore=shutil.ignore_patterns(".*", "__pycache__"))
    for step in (
        ["init"],
        ["add", "."],
        ["-c", "user.name=test", "-c", "user.email=test@example.org", "commit", "-m", "test"],
    ):
        call("git", *step, cwd=copy)
    call(sys.executable, "-m", "build", "--wheel", cwd=copy)
    call(sys.executable, "-m", "venv", "--without-pip", environment)
    pip = sys.executable, "-m", "pip", "--python", environment / "bin/python"
    install = *pip, "install", "--no-deps", "--no-compile"
    call(*install, "--target", from_git := tmp_path / "from git", f"git+{copy.as_uri()}")
    call(*install, *copy.glob("dist/*.whl"))
    shutil.rmtree(copy)
    [packages] = environment.glob("lib/*/site-packages")
    assert contents(from_git) == contents(packages)
    assert (from_git / "bin/bedside").is_file()

    # The dependencies are borrowed, to spare a download; the checkout is not.
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    assert Path(
        call(
            environment / "bin/python", "-c", "import core; print(core.__file__)", cwd=tmp_path
        ).strip()
    ).is_relative_to(packages)

    bedside, port = environment / "bin/bedside", free_port()
    # Networks are slow to train, and one split uses the same files as fifteen.
    options = {"atherosclerosis": ["--hold-out-where=age (years) > 55"]}
    for key, study in STUDIES.items():
        frame = as_if_real(key).head(120)
        (tmp_path / "t.csv").write_bytes(as_csv_file(frame))
        outcome = study.method.default_outcome(table_of(frame))
        out = call(
            bedside,
            "fit",
            key,
            "t.csv",
            "--outcome",
            outcome,
            "--json",
            "--report",
            "r.html",
            "--workers=1",
            *options.get(key, ()),
            cwd=tmp_path,
        )
        assert json.loads(out)["rows"] == len(frame)
    with started(
        [bedside, "--no-browser", f"--port={port}"], port, tmp_path, PYTHONPATH=""
    ) as server:
        assert "Tender abdomen" in httpx.get(f"{server.url}/form/practice/", timeout=60).text
        assert httpx.get(server.url, timeout=60).status_code == 200
    assert {path.stem for path in (packages / "pages").glob("*.py")} == {
        "home",
        "models",
        "forms",
        *STUDIES,
    }
