"""The bone result as tables."""

import numpy as np
import pandas as pd

from core.evaluation.held_out import MODEL
from core.messages.wording import listing, rounded
from core.studies.bone.held_out import Agreement
from core.studies.bone.study import Result


def materials_table(result: Result) -> pd.DataFrame:
    data, held_out = result.data, result.held_out
    return pd.DataFrame(
        {
            "Material": result.cohort.names,
            "Measurements": data.counts,
            "Measured mean": data.means,
            "Measured SD": data.sds,
            "SD borrowed": np.where(data.borrows_sd & np.isfinite(data.sds), "yes", "no"),
            "Estimated mean": held_out.model.means,
            "Predicted SD": held_out.sd,
            "Divergence": held_out.model.divergences,
            "90% from": held_out.interval[0],
            "90% to": held_out.interval[1],
            "The paper's mean": held_out.paper.means,
            "The paper's SD": held_out.paper.sds,
            "The paper's divergence": held_out.paper.divergences,
        }
    )


def facts_table(result: Result, rectangle: int) -> pd.DataFrame:
    data, cohort = result.data, result.cohort
    measured = listing(map(rounded, data.values[data.owner == rectangle]), most=50)
    facts = {"Measured values": measured}
    facts |= materials_table(result).iloc[rectangle, 2:].to_dict()
    facts |= cohort.replicates.X[cohort.base_columns].iloc[rectangle].to_dict()
    return pd.DataFrame(facts.items(), columns=["Fact", "Value"])


def scores_table(result: Result) -> pd.DataFrame:
    held_out = result.held_out
    return pd.DataFrame(
        {
            "Model": held_out.labels[name],
            "r²": agreement.r2.cell(".2f"),
            "Divergence": "" if agreement.sds is None else agreement.js.cell(".3f"),
            "Mean squared error": held_out.score(name, "mse").cell(".3g"),
            "The model's error minus this one's": ""
            if name == MODEL
            else held_out.difference(MODEL, name).cell("+.3g"),
        }
        for name, agreement in held_out.agreements.items()
    )


def coverage_table(result: Result) -> pd.DataFrame:
    held_out = result.held_out
    ranks = held_out.model.means.argsort(kind="stable").argsort()
    third = 3 * ranks // len(ranks)
    parts = {"All": third >= 0} | {
        f"{name} third": third == at for at, name in enumerate(["Lowest", "Middle", "Highest"])
    }
    return pd.DataFrame(
        {
            "Estimates": name,
            "Calibrated interval held": held_out.coverage(held_out.interval, among).cell(".0%"),
            "Its mean width": np.ptp(held_out.interval, axis=0)[among].mean(),
            "The paper's spread held": held_out.coverage(held_out.paper_band, among).cell(".0%"),
            "Its mean width ": np.ptp(held_out.paper_band, axis=0)[among].mean(),
        }
        for name, among in parts.items()
    )


def combinations_table(combinations: dict[str, Agreement]) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "Variables": name,
            "Number": a.data.X.shape[1],
            "r²": a.r2.cell(".2f"),
            "Divergence": a.js.cell(".3f"),
        }
        for name, a in combinations.items()
    )
