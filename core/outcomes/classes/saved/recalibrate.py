"""A saved classifier, recalibrated to a file that has the outcome."""

import numpy as np

from core.analysis.recalibrating import cross_validated, describe_recalibrated, ways_of_use
from core.data.rare import FEWEST_ALIKE
from core.evaluation.held_out import BASE_RATE, MODEL, HeldOut
from core.evaluation.splits import Splits
from core.execution.runner import Runner
from core.learners.recalibration import CalibrationLine
from core.learners.shifting import weighed
from core.messages.errors import InputError
from core.messages.wording import listing, quote
from core.outcomes.classes.saved.describe import patients_known_by_class
from core.outcomes.classes.saved.model import SavedClassifier
from core.outcomes.classes.saved.stored import Recalibration
from core.scoring.external import External


def why_not_recalibrate(external: External[SavedClassifier]) -> str:
    model = external.model
    if reason := external.why_not_new():
        return reason
    names = model.outcome.class_labels.values()
    sizes = zip(names, patients_known_by_class(external.cohort), strict=True)
    if few := [quote(name) for name, patients in sizes if patients < FEWEST_ALIKE]:
        return (
            f"Recalibration needs {FEWEST_ALIKE} patients of each class, and this file "
            f"has fewer of {listing(few)}."
        )
    # Else the new model would pass for publishable, and its parts describe those few.
    if model.patients and min(model.class_patients) < FEWEST_ALIKE:
        remedy = " Merge its rare classes first." if len(model.classes) > 2 else ""
        return (
            f"A model that learned from fewer than {FEWEST_ALIKE} patients of a class "
            f"cannot be recalibrated.{remedy}"
        )
    return ""


def recalibrate(
    external: External[SavedClassifier], runner: Runner
) -> tuple[SavedClassifier, HeldOut]:
    """A new model for these patients, and its quality, cross-validated among them."""
    if reason := why_not_recalibrate(external):
        raise InputError(reason)
    model, cohort, y = external.model, external.cohort, external.held_out.y
    before, targets = external.held_out.predictions[MODEL][0], external.held_out.targets
    # The new model's line takes the place of a form's shift.
    unshifted = weighed(before, 1 / model.class_weights) if external.shift else before

    def line_among(rows: np.ndarray | slice) -> CalibrationLine:
        return CalibrationLine.fit(unshifted[rows], y[rows], model.outcome.weights(targets[rows]))

    moved = {MODEL: unshifted}
    *_, (as_used, given) = ways_of_use(model, external.X).items()
    if as_used != MODEL:
        moved[as_used] = model.predict(given).to_numpy()

    def fold(train: np.ndarray, test: np.ndarray) -> dict[str, np.ndarray]:
        line = line_among(train)
        usual = {BASE_RATE: model.base_rates_among(targets[train])}
        return usual | {key: line.apply(own[test]) for key, own in moved.items()}

    splits = Splits.stratified(cohort, seed=0)
    by_fold = (fold(train, test) for _, train, test in splits.plan)
    held_out = cross_validated(external, splits, by_fold, "Base rate here", runner)

    line = line_among(slice(None))
    if earlier := model.recalibration:
        line = line.after(earlier.line)
    recalibration = Recalibration(
        line=line,
        trained_on=model.learned_from,
        earlier=model.tables_seen,
        is_anchored=not model.literature,  # a published model gives no result for a blank
    )
    new = model.changed(
        recalibration=recalibration,
        **describe_recalibrated(external, held_out),
        **model.describe(cohort, external.X, held_out, as_used),
    )
    return new, held_out
