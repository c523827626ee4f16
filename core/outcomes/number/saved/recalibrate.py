"""A saved model of a number, recalibrated to a file that has the outcome."""

import numpy as np

from core.analysis.recalibrating import cross_validated, describe_recalibrated, ways_of_use
from core.evaluation.held_out import BASE_RATE, HeldOut
from core.evaluation.splits import Splits
from core.execution.runner import Runner
from core.messages.errors import InputError
from core.outcomes.number.saved.describe import aggregates_of, describe_number, usual_prediction
from core.outcomes.number.saved.line import Line
from core.outcomes.number.saved.model import Recalibration, SavedRegression, why_not_saveable
from core.scoring.external import External

_FEWEST = 40  # patients: with fewer, the ends of a 90% interval are one patient's errors


def why_not_recalibrate(external: External[SavedRegression]) -> str:
    if reason := external.why_not_new():
        return reason
    if (patients := external.held_out.patients()) < _FEWEST:
        return f"Recalibration needs {_FEWEST} patients, and this file has {patients}."
    return why_not_saveable(external.cohort)


def recalibrate(
    external: External[SavedRegression], runner: Runner
) -> tuple[SavedRegression, HeldOut]:
    """A new model for these patients, and its quality, cross-validated among them."""
    if reason := why_not_recalibrate(external):
        raise InputError(reason)
    model, cohort, y = external.model, external.cohort, external.held_out.y
    X = model.complete(external.X)
    centres, widths = model.learned.located(X)

    def line_among(rows: np.ndarray | slice) -> Line:
        return Line.fit(model.learned.spread, centres[rows], widths[rows], y[rows])

    ways = ways_of_use(model, X)
    *_, as_used = ways
    splits = Splits.stratified(cohort, seed=0)
    folds = [line_among(train).applied_to(model.learned) for _, train, _ in splits.plan]
    by_fold = (
        {BASE_RATE: usual_prediction(y[train])}
        | {key: fitted.predict(own.iloc[test]) for key, own in ways.items()}
        for (_, train, test), fitted in zip(splits.plan, folds, strict=True)
    )
    held_out = cross_validated(external, splits, by_fold, "The mean here", runner)
    new = model.changed(
        recalibration=Recalibration(line=line_among(slice(None)), trained_on=model.learned_from),
        tables_seen=(*model.tables_seen, aggregates_of(cohort, external.X)),
        **describe_recalibrated(external, held_out),
        **describe_number(cohort, ways[as_used], held_out, as_used, splits, folds),
    )
    return new, held_out
