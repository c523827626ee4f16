"""The additive learner, and the curves that it is drawn by."""

import numpy as np
import pandas as pd

from core.data.folds import INNER_FOLDS
from core.learners.additive.fitting import AdditiveFit
from core.learners.additive.model import AdditiveModel, Curve
from core.learners.classifier import Classifier, Sample
from core.learners.coding import Input
from core.learners.completed import BLANKS_METHOD, CompletedSample

_POINTS = 41
MOST_GRADES = 10


class Additive(Classifier[AdditiveModel]):
    title = "Additive model"
    stored = AdditiveModel

    def learn(self, sample: Sample) -> AdditiveModel:
        fit = AdditiveFit(CompletedSample.of(sample, self.random_state))
        return fit.tested.model.model_copy(update={"curves": _curves(fit, sample.X)})

    def methods(self) -> list[str]:
        return [
            "The additive model was a logistic regression with a smooth curve for each number. "
            "How far each predictor's line, and each curve's bends, were shrunk was estimated "
            "from the marginal likelihood, and the scale of the log-odds was corrected in "
            f"{INNER_FOLDS} inner folds.",
            BLANKS_METHOD,
        ]


def _curves(fit: AdditiveFit, X: pd.DataFrame) -> tuple[Curve, ...]:
    """Of each predictor that is ever recorded."""
    blocks: dict[int, list[np.ndarray]] = {int(at): [] for at in np.flatnonzero(X.notna().any())}
    for output in range(fit.shrunk.outputs):
        covariance = fit.shrunk.covariance(output)
        for at, own in blocks.items():
            own.append(covariance[np.ix_(fit.owners == at, fit.owners == at)])
    return tuple(_curve(fit, at, X.iloc[:, at], np.array(own)) for at, own in blocks.items())


def _curve(fit: AdditiveFit, at: int, column: pd.Series, covariances: np.ndarray) -> Curve:
    """``covariances`` is (outputs, its terms, its terms)."""
    coding = fit.design.coding
    entry = coding.inputs[at]
    points = pd.Series(entry.levels or _values_across(entry, column))
    rows = np.zeros((len(points), len(coding.owners)))
    rows[:, coding.owners == at] = coding.limited(entry.code(points))
    is_own = fit.owners == at
    terms = fit.terms(rows)[:, is_own]
    weights = fit.sharpness * fit.shrunk.weights[is_own]
    return Curve(
        name=entry.name,
        levels=entry.levels,
        values=np.arange(len(points)) if entry.levels else points.to_numpy(),
        log_odds=terms @ weights,
        errors=fit.sharpness * np.sqrt(np.vecdot(terms @ covariances, terms)).T,
        importance=(fit.shrunk.terms[:, is_own] @ weights).std(),
    )


def _values_across(entry: Input, column: pd.Series) -> np.ndarray:
    """Each grade of a graded number, or else even steps over all but the extremes."""
    grades = np.unique(column.dropna())
    if len(grades) <= MOST_GRADES:
        return grades
    low, high = entry.code(column.quantile([0.01, 0.99]))[:, 0]
    return entry.decode(np.linspace(low, high, _POINTS))
