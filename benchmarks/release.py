"""Runs this tree and the last release in turn. The release is unpacked from git."""

import io
import json
import os
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.measuring import report
from tests.serving import ROOT

RELEASE = "e2012b2"


@contextmanager
def both_trees() -> Iterator[tuple[list[Path], Path]]:
    """The release and this tree, and a folder for their files."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        archive = subprocess.check_output(["git", "archive", RELEASE], cwd=ROOT)
        with tarfile.open(fileobj=io.BytesIO(archive)) as files:
            files.extractall(folder / "release", filter="data")
        trees = [folder / "release", ROOT]
        for tree in trees:  # as an installed copy has its bytecode
            _python(tree, "-m", "compileall", "-q", "core")
        yield trees, folder


def bedside(tree: Path, *arguments: object) -> str:
    return _python(tree, "-m", "core.cli", *arguments)


def probe(tree: Path, *arguments: object) -> Any:
    return json.loads(_python(tree, "-P", ROOT / "benchmarks" / "probe.py", *arguments))


def report_speed(what: str, times: Sequence[float], least: float = -np.inf) -> None:
    released, current = times
    detail = f"{current:.3g} s, {released:.3g} s"
    report(f"{what}: speed over the release", released / current, "×", least=least, detail=detail)


def _python(tree: Path, *arguments: object) -> str:
    command = [sys.executable, *map(str, arguments)]
    env = os.environ | {"PYTHONPATH": str(tree)}
    done = subprocess.run(command, cwd=tree, env=env, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"{command} failed in {tree}:\n{done.stderr}")
    return done.stdout
