"""Each kind of outcome through the page, the form and the command, on a small and a large table."""

import json
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.measuring import report, seconds
from benchmarks.release import bedside, probe
from benchmarks.tables import clinical_table
from tests.serving import ROOT

SIZES = ((500, 20), (10_000, 40))
_RISK = "1 / (1 + exp(1 - 0.5 * [finding 1] + 0.2 * [finding 2]))"

Question = dict[str, object]  # settings of the page, which are flags of the command too


def tables(rows: int, columns: int) -> dict[str, tuple[pd.DataFrame, Question]]:
    frame, random = clinical_table(rows, columns), np.random.default_rng(1)
    is_ill = frame.pop("outcome") == "ill"
    stay = random.lognormal(1 + 0.6 * is_ill, 0.4).round(2)
    until_event, until_lost = random.exponential([np.where(is_ill, 30, 90), np.full(rows, 120)])
    followed = frame.assign(
        months=np.minimum(until_event, until_lost).round(1) + 0.1,
        status=np.where(until_event < until_lost, "dead", "alive"),
    )
    return {
        "Classes": (frame.assign(ill=np.where(is_ill, "yes", "no")), {"outcome": "ill"}),
        "A number": (frame.assign(stay=stay), {"outcome": "stay"}),
        "A time": (followed, {"outcome": "status", "time": "months", "horizon": 36}),
    }


def command(what: str, *arguments: object) -> None:
    [taken] = seconds(partial(bedside, ROOT, *arguments), repeats=1)
    report(what, taken, "s")


def through_each_interface(name: str, table: Path, question: Question, model: Path) -> None:
    settings = question | {"outcome_kind": "number"} if "stay" in question.values() else question
    first = probe(ROOT, "first_result", "own", table, json.dumps(settings))
    report(f"{name}: first result on the page", first, "s", most=5)
    flags = [part for key, value in question.items() for part in (f"--{key}", value)]
    command(f"{name}: fit and save", "fit", "own", table, *flags, "--save", model)
    command(f"{name}: predict and validate", "predict", model, table, "--json", "--new-patients")
    request = probe(ROOT, "form_request", model, table)
    report(f"{name}: a request to its form, CPU", 1000 * request, "ms", most=100)


def published(size: str, table: Path, model: Path) -> None:
    command(
        f"A published model, {size}: enter",
        "enter",
        "--risk",
        _RISK,
        "--outcome",
        "ill",
        "--save",
        model,
    )
    command(f"A published model, {size}: predict and validate", "predict", model, table, "--json")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        table, model = Path(folder, "table.csv"), Path(folder, "model.json")
        for rows, columns in SIZES:
            size = f"{rows:,} × {columns}"
            for kind, (frame, question) in tables(rows, columns).items():
                frame.to_csv(table, index=False)
                through_each_interface(f"{kind}, {size}", table, question, model)
                if "ill" in frame:
                    published(size, table, model)
