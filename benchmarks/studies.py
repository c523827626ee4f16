"""The four papers' studies, their forms and scoring, beside the last release."""

import json
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.measuring import SHARED, seconds
from benchmarks.release import bedside, both_trees, probe, report_speed
from benchmarks.tables import materials
from tests.helpers import as_if_real

REAL_TABLES = {
    "pelvic": "signs/primary_tumor_7_sites.csv",
    "blood": "blood/hcv_uci.csv",
    "atherosclerosis": "cohorts/z_alizadeh_sani.csv",
    "bone": "replicates/p3ht.csv",
}
OUTCOMES = {"pelvic": "class", "blood": "Category", "atherosclerosis": "Cath"}


def with_blanks(frame: pd.DataFrame, share: float) -> pd.DataFrame:
    return frame.mask(np.random.default_rng(0).random(frame.shape) < share)


def with_saved_models(trees: list[Path], folder: Path) -> None:
    """Each tree uses the model that it fitted."""

    def timed(
        measure: str, study: str, frame: pd.DataFrame, outcome: str, new: pd.DataFrame
    ) -> list[float]:
        frame.to_csv(table := folder / "table.csv", index=False)
        new.to_csv(cases := folder / "cases.csv", index=False)
        model, times = folder / "model.json", []
        for tree in trees:
            bedside(tree, "fit", study, table, "--outcome", outcome, "--save", model)
            times.append(probe(tree, measure, model, cases))
        return times

    frame = as_if_real("atherosclerosis").head(600)
    times = timed("form_request", "atherosclerosis", frame, "subclinical atherosclerosis", frame)
    report_speed("A request to the 49-field form, CPU", times)

    frame = as_if_real("pelvic")
    new = with_blanks(frame.iloc[:, 1:-1].sample(10_000, replace=True, random_state=0), 0.3)
    times = timed("scoring", "pelvic", frame, "Tile type", new)
    report_speed("Scoring 10,000 pelvic rows, 30% blank", times)

    new = with_blanks(materials(1038, 100).iloc[3 * 38 :: 3, :-1], 0.05)
    times = timed("scoring", "bone", materials(38, 100), "rate", new)
    report_speed("Scoring 1,000 × 100 for bone, 5% blank", times)


def runs(trees: list[Path]) -> None:
    for study, name in REAL_TABLES.items():
        table = SHARED / "data" / name
        outcome = OUTCOMES.get(study) or pd.read_csv(table).columns[-1]
        if study in OUTCOMES:  # bone shows nothing before its end
            settings = json.dumps({"outcome": outcome})
            times = [probe(tree, "first_result", study, table, settings) for tree in trees]
            report_speed(f"{study}, first result", times)
        fits = (partial(bedside, tree, "fit", study, table, "--outcome", outcome) for tree in trees)
        report_speed(f"fit {study}", seconds(*fits, repeats=3))


def main() -> None:
    with both_trees() as (trees, folder):
        with_saved_models(trees, folder)
        runs(trees)
