"""What recalibrating a saved model to a new file has in common, for any outcome."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from datetime import date
from typing import Any

import numpy as np
import pandas as pd

from core.analysis.findings import describe_test
from core.data.frames import with_unknown
from core.evaluation.held_out import AS_ON_FORM, BASE_RATE, MODEL, HeldOut, assess
from core.evaluation.splits import Splits
from core.execution.runner import Runner
from core.messages.wording import shorten
from core.scoring.external import BEFORE, External
from core.scoring.model import SavedModel


def ways_of_use(model: SavedModel, X: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """The rows as the model is given them. The last way is the form's."""
    if model.never_suggest:
        return {MODEL: X, AS_ON_FORM: with_unknown(X, model.never_suggest)}
    return {MODEL: X}


def cross_validated(
    external: External[SavedModel],
    splits: Splits,
    by_fold: Iterable[Mapping[str, np.ndarray]],
    base_rate_title: str,
    runner: Runner,
) -> HeldOut:
    """``by_fold`` has each fold's held-out predictions: of each way of use, and the base rate."""
    labels = {MODEL: "Recalibrated"}
    if external.model.never_suggest:
        labels[AS_ON_FORM] = "Recalibrated, without the unsafe signs"
    labels |= {BEFORE: "As it was", BASE_RATE: base_rate_title}
    before, cohort = external.held_out, external.cohort
    shape = len(splits.folds), 1, 1
    predictions = {key: np.tile(before.predictions[MODEL], shape) for key in labels}
    for (repeat, _, test), fold in zip(splits.plan, by_fold, strict=True):
        for key, predicted in fold.items():
            predictions[key][repeat, test] = predicted
    held_out = assess(
        predictions,
        labels,
        cohort.outcome,
        before.targets,
        cohort.groups,
        splits.folds,
        seed=0,
        runner=runner,
    )
    return replace(held_out, rows=cohort.y.index)


def describe_recalibrated(external: External[SavedModel], held_out: HeldOut) -> dict[str, Any]:
    """The fields of a saved model that any recalibration changes."""
    return describe_test(external.cohort, held_out) | {
        "name": f"{shorten(external.model.name, 100)}, recalibrated",
        "created": date.today(),
        "simulated": external.is_simulated,
        "credit": external.model.credit or external.cohort.credit,
    }
