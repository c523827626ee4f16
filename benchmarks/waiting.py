"""The longest waits, beside the last release."""

import json
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.measuring import SHARED, report, seconds
from benchmarks.release import bedside, both_trees, probe, report_speed
from benchmarks.tables import clinical_table, materials

DERMATOLOGY = SHARED / "data/signs/dermatology.arff"
HEART = SHARED / "data/panel/heart_two_hospitals.csv"
_SUB_DATASETS = 10  # of the Paper preset's 100. The cost is linear in them.


def commands(trees: list[Path], folder: Path) -> None:
    for table, outcome, least in ((DERMATOLOGY, "class", 3), (HEART, "disease", 2)):
        fits = (partial(bedside, tree, "fit", "own", table, "--outcome", outcome) for tree in trees)
        report_speed(f"fit own, {table.stem}", seconds(*fits, repeats=3), least)

    pd.read_csv(HEART).drop(columns="disease").head(300).to_csv(
        new := folder / "new.csv", index=False
    )
    predictions = []
    for tree in trees:
        model = folder / f"{tree.name}.json"
        bedside(tree, "fit", "own", HEART, "--outcome", "disease", "--save", model)
        predictions.append(partial(bedside, tree, "predict", model, new))
    report_speed("predict, 300 rows", seconds(*predictions), 2)


def exports(trees: list[Path]) -> None:
    settings = json.dumps({"outcome": "disease"})
    for name, what, least in (("word", "The Word report", 1), ("figures", "The figures' ZIP", 2)):
        times = [probe(tree, "export", "own", HEART, settings, name) for tree in trees]
        report_speed(what, times, least)


def large_table(trees: list[Path], folder: Path) -> None:
    clinical_table(200_000, 50).to_csv(table := folder / "large.csv", index=False)
    settings = json.dumps({"outcome": "outcome"})
    released, current = (probe(tree, "first_result", "own", table, settings) for tree in trees)
    detail = f"the release {released:.3g} s"
    report("First result at 200,000 × 50", current, "s", most=15, detail=detail)


def paper_preset(trees: list[Path], folder: Path) -> None:
    materials(38, 30).to_csv(table := folder / "materials.csv", index=False)
    found = [probe(tree, "bone_paper", table, "rate", _SUB_DATASETS) for tree in trees]
    times, (released, current) = zip(*found, strict=True)
    report_speed("Bone's Paper preset, one core", [t * 100 / _SUB_DATASETS for t in times], 2)
    report(
        "Its choices of method that are the release's",
        np.equal(released, current).mean(),
        "",
        least=1,
    )


def main() -> None:
    with both_trees() as (trees, folder):
        commands(trees, folder)
        exports(trees)
        large_table(trees, folder)
        paper_preset(trees, folder)
