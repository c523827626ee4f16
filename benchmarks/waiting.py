"""How long users wait, beside the first release, which is unpacked from git and run in turn."""

import io
import os
import subprocess
import sys
import tarfile
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.measuring import SHARED, report, seconds
from benchmarks.tables import clinical_table, materials
from tests.helpers import as_if_real
from tests.serving import ROOT

RELEASE = "4115cd6"
# Study -> its table, its outcome, and how many times sooner its first result is due.
REAL_TABLES = {
    "pelvic": ("signs/primary_tumor_7_sites.csv", "class", 2),
    "blood": ("blood/hcv_uci.csv", "Category", 4),
    "atherosclerosis": ("cohorts/z_alizadeh_sani.csv", "Cath", 3),
}


def python(tree: Path, *arguments: object) -> str:
    return subprocess.run(
        [sys.executable, *map(str, arguments)],
        cwd=tree,
        # Both keep their bytecode, as an installed copy does.
        env=os.environ | {"PYTHONPATH": str(tree), "PYTHONDONTWRITEBYTECODE": ""},
        capture_output=True,
        text=True,
        check=True,
    ).stdout


def probe(tree: Path, *arguments: object) -> float:
    return float(python(tree, "-P", ROOT / "benchmarks" / "probe.py", *arguments))


def fit(tree: Path, study: str, table: Path, outcome: str, *options: object) -> None:
    python(tree, "-m", "core.cli", "fit", study, table, "--outcome", outcome, *options)


def report_ratio(what: str, times: list[float], least: float) -> None:
    released, current = times
    detail = f"{current:.3g} s, {released:.3g} s"
    report(what, released / current, "×", least=least, detail=detail)


def with_blanks(frame: pd.DataFrame, share: float) -> pd.DataFrame:
    return frame.mask(np.random.default_rng(0).random(frame.shape) < share)


def with_saved_models(trees: list[Path], folder: Path) -> None:
    """Each tree uses the model that it fitted."""

    def timed(
        measure: str, study: str, frame: pd.DataFrame, outcome: str, new: pd.DataFrame
    ) -> list[float]:
        frame.to_csv(table := folder / "table.csv", index=False)
        new.to_csv(cases := folder / "cases.csv", index=False)
        times = []
        for tree in trees:
            fit(tree, study, table, outcome, "--save", model := folder / "model.json")
            times.append(probe(tree, measure, model, cases))
        return times

    frame = as_if_real("atherosclerosis").head(600)
    times = timed("form_request", "atherosclerosis", frame, "subclinical atherosclerosis", frame)
    report_ratio("One request to the 49-field form, CPU: speed over the release", times, 20)

    frame = as_if_real("pelvic")
    new = with_blanks(frame.iloc[:, 1:-1].sample(10_000, replace=True, random_state=0), 0.3)
    times = timed("scoring", "pelvic", frame, "Tile type", new)
    report_ratio("Scoring 10,000 pelvic rows, 30% blank: speed over the release", times, 20)

    new = with_blanks(materials(1038, 100).iloc[3 * 38 :: 3, :-1], 0.05)
    times = timed("scoring", "bone", materials(38, 100), "rate", new)
    report_ratio("Scoring 1,000 × 100 for bone, 5% blank: speed over the release", times, 20)


def studies(trees: list[Path]) -> None:
    for study, (name, outcome, sooner) in REAL_TABLES.items():
        times = [
            probe(tree, "first_result", study, SHARED / "data" / name, outcome) for tree in trees
        ]
        report_ratio(f"{study}, first result: speed over the release", times, sooner)
    tables = {study: (name, outcome) for study, (name, outcome, _) in REAL_TABLES.items()}
    bone = "replicates/p3ht.csv"
    tables["bone"] = bone, pd.read_csv(SHARED / "data" / bone).columns[-1]
    for study, (name, outcome) in tables.items():
        fits = (partial(fit, tree, study, SHARED / "data" / name, outcome) for tree in trees)
        report_ratio(f"bedside fit {study}: speed over the release", seconds(*fits, repeats=3), 1)


def own_study(folder: Path) -> None:
    table = folder / "own.csv"
    clinical_table(500, 30).to_csv(table, index=False)
    first = probe(ROOT, "first_result", "own", table, "outcome")
    report("Your own study at 500 × 30, first result", first, "s", most=5)
    fit(ROOT, "own", table, "outcome", "--save", model := folder / "own.json")
    request = probe(ROOT, "form_request", model, table)
    report("One request to its form, CPU", 1000 * request, "ms")
    clinical_table(5000, 50).to_csv(table, index=False)
    whole = probe(ROOT, "first_result", "own", table, "outcome", "end")
    report("Your own study at 5,000 × 50, whole analysis", whole, "s", most=60)


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        archive = subprocess.check_output(["git", "archive", RELEASE], cwd=ROOT)
        with tarfile.open(fileobj=io.BytesIO(archive)) as files:
            files.extractall(folder / "release", filter="data")
        trees = [folder / "release", ROOT]
        with_saved_models(trees, folder)
        studies(trees)
        own_study(folder)
