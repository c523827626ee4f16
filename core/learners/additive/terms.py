"""The training rows as an additive model's terms, and the curves that their weights draw."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from core.learners.additive.evidence import Prior
from core.learners.additive.model import Basis, Curve
from core.learners.coding import Input
from core.learners.completed import CompletedSample

_POINTS = 41
MOST_GRADES = 10


class Terms:
    """``values`` is (rows, terms): the constant, and then terms that are centred and scaled."""

    def __init__(self, design: CompletedSample) -> None:
        self.coding = design.coding
        self.basis = Basis.fit(design.values)
        self.owners = self.basis.owners(design.coding.owners)
        # A level's indicator has about half the spread of a standardised number.
        is_level = np.array([bool(entry.levels) for entry in design.coding.inputs])[self.owners]
        self.scales = np.where(is_level & (self.owners >= 0), 2.0, 1.0)

        # The model is linear in its terms, so a blank can take their mean over the draws.
        terms = np.asarray(sum(map(self.basis.terms, design.draws))) / len(design.draws)
        self.means = np.where(self.owners >= 0, terms.mean(axis=0), 0)
        terms -= self.means
        terms *= self.scales

        self.values = terms

        is_bend = np.arange(len(self.owners)) > design.values.shape[1]
        keys, groups = np.unique((2 * self.owners + is_bend)[1:], return_inverse=True)
        self.prior = Prior(groups, keys % 2, design.worth)

    def of_basis(self, weights: np.ndarray) -> np.ndarray:
        """(terms, outputs) weights of ``values`` -> those of the basis's own terms."""
        weights = self.scales[:, None] * weights
        weights[0] -= self.means @ weights
        return weights

    def curves(
        self, X: pd.DataFrame, weights: np.ndarray, covariances: Iterable[np.ndarray]
    ) -> tuple[Curve, ...]:
        """Of each predictor that is ever recorded. Each output has one of ``covariances``."""
        recorded = np.flatnonzero(X.notna().any()).tolist()
        blocks: dict[int, list[np.ndarray]] = {at: [] for at in recorded}
        for covariance in covariances:
            for at, own in blocks.items():
                own.append(covariance[np.ix_(self.owners == at, self.owners == at)])
        return tuple(
            self._curve(at, X.iloc[:, at], weights[self.owners == at], np.array(own))
            for at, own in blocks.items()
        )

    def _curve(
        self, at: int, column: pd.Series, weights: np.ndarray, covariances: np.ndarray
    ) -> Curve:
        """``covariances`` is (outputs, its terms, its terms)."""
        entry = self.coding.inputs[at]
        points = pd.Series(entry.levels or _values_across(entry, column))
        rows = np.zeros((len(points), len(self.coding.owners)))
        rows[:, self.coding.owners == at] = self.coding.limited(entry.code(points))
        is_own = self.owners == at
        terms = ((self.basis.terms(rows) - self.means) * self.scales)[:, is_own]
        return Curve(
            name=entry.name,
            levels=entry.levels,
            values=np.arange(len(points)) if entry.levels else points.to_numpy(),
            log_odds=terms @ weights,
            errors=np.sqrt(np.vecdot(terms @ covariances, terms)).T,
            importance=(self.values[:, is_own] @ weights).std(),
        )


def _values_across(entry: Input, column: pd.Series) -> np.ndarray:
    """Each grade of a graded number, or else even steps over all but the extremes."""
    grades = np.unique(column.dropna())
    if len(grades) <= MOST_GRADES:
        return grades
    low, high = entry.code(column.quantile([0.01, 0.99]))[:, 0]
    return entry.decode(np.linspace(low, high, _POINTS))
