"""Held-out quality on public tables, with default settings. The tests hold the same targets."""

from typing import Any

import pandas as pd

from benchmarks.measuring import SHARED, report
from core.outcomes.classes.measures.validation import Validation
from tests.helpers import run


def held_out(study: str, name: str, *without: str) -> Any:
    return run(
        study, pd.read_csv(SHARED / "data" / f"{name}.csv").drop(columns=list(without))
    ).held_out


def listed(found: Any, metric: str) -> str:
    return ", ".join(f"{model} {found.score(model, metric).value:.3f}" for model in found.labels)


def main() -> None:
    for study, name, without, most in (
        ("pelvic", "signs/primary_tumor_7_sites", (), 1.07),
        ("blood", "blood/hcv_uci", ("Age", "Sex"), 1),
        ("blood", "blood/nhanes_cbc_men_4_systems", (), float("inf")),
    ):
        found = held_out(study, name, *without)
        ratio = found.score("model", "log_loss").value / found.score("linear", "log_loss").value
        report(
            f"{name}, log-loss over linear", ratio, "×", most=most, detail=listed(found, "log_loss")
        )
    for name in ("nhanes_low_abi_2001_2004", "nhanes_diabetes_ascvd_2005_2018"):
        found = held_out("atherosclerosis", f"cohorts/{name}")
        lead = min(
            found.difference("model", other, "auc").value for other in ("linear", "boosting")
        )
        report(
            f"{name}, AUC less the best yardstick's",
            lead,
            "",
            least=-0.005,
            detail=listed(found, "auc"),
        )
        report(
            f"{name}, calibration slope",
            Validation(found, 1).calibration[0].value or 0,
            "",
            least=0.85,
            most=1.15,
        )
    for name in ("p3ht", "perovskite", "crossed_barrel"):
        scores = held_out("bone", f"replicates/{name}").summary()
        model = scores["model"]
        report(
            f"{name}, share in the 90% interval",
            model["coverage"],
            "",
            least=0.85,
            most=0.95,
            detail=f"the paper's spread {model['paper_coverage']:.2f}",
        )
        report(
            f"{name}, r²",
            model["r2"],
            "",
            least=0.6 if name == "p3ht" else -float("inf"),
            detail=f"ridge {scores['linear']['r2']:.2f}",
        )
