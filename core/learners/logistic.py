"""Logistic regression as papers report it: unpenalised where the sample allows, or Firth's."""

from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np
import pandas as pd

from core.learners.base_rate import unseen_shares
from core.learners.classifier import Classifier, Sample
from core.learners.coding import level_codes
from core.learners.gaussian import Gaussian
from core.learners.linear import LinearModel
from core.learners.multinomial import with_intercept
from core.learners.pooling import Fits
from core.learners.reported import Coefficient, Reported
from core.learners.wald import Pooled

FEWEST_PER_TERM = 5  # patients of the rarest class: with fewer, plain estimates are exaggerated

FirthReason = Literal["few patients", "separation"]
_REASONS = {
    "few patients": f"the rarest class has under {FEWEST_PER_TERM} patients for each coefficient",
    "separation": "some values occur without one of the classes, so that a plain odds ratio would "
    "be infinite",
}


@dataclass(kw_only=True, eq=False, repr=False)
class ReportedLogistic(Reported, Classifier[LinearModel]):
    """Multinomial, if there are more than two classes.

    Attributes
    ----------
    firth_reason_ : why Firth's penalty was needed, or None.
    """

    title = "Logistic regression with odds ratios"
    stored = LinearModel
    ratio = "odds ratio"

    def learn(self, sample: Sample) -> LinearModel:
        coding, straight = self._coded(sample.X)
        inputs = coding.with_bends(straight)
        self._seen, y = np.unique(sample.y, return_inverse=True)
        positions, patients, completions = self._plan(
            sample, coding, inputs, y, len(self._seen) - 1
        )
        weights = np.zeros((1 + inputs.shape[1], len(self._seen)))
        self.firth_reason_ = _foreseen_trouble(sample.X, y, patients, len(positions))
        if len(self._seen) > 1:
            design = with_intercept(inputs[:, positions])
            fits = partial(Fits, design, y, patients, is_rough=not self.is_reported)
            self._fits = fits(is_firth=self.firth_reason_ is not None)
            if not self._fits.add(completions()):
                self.firth_reason_ = "separation"
                self._fits = fits(is_firth=True)
                self._fits.add(completions())
            self._weights = self._fits.weights()
            weights[np.r_[0, 1 + positions], 1:] = self._weights.T
        return LinearModel(
            coding=coding,
            gaussian=Gaussian.fit(straight, self.random_state),
            weights=weights,
            unseen=unseen_shares(sample.y, sample.n_classes),
        )

    def coefficients(self, of: int, against: int) -> tuple[float, list[Coefficient]]:
        """The intercept and the terms of one class's log-odds against another's."""
        contrast = ((self._seen == of).astype(float) - (self._seen == against))[1:]
        intercept, fits = contrast @ self._weights[:, 0], self._fits
        return self._per_unit(intercept, fits.pooled(contrast), fits.intervals(contrast))

    def _slopes(self) -> Pooled:
        return self._fits.pooled(np.eye(len(self._seen) - 1))

    def methods(self) -> list[str]:
        if not hasattr(self, "model_"):
            return []
        kind = "Logistic" if len(self.classes_) == 2 else "Multinomial logistic"
        how = "unpenalised maximum likelihood"
        if self.firth_reason_:
            reason = _REASONS[self.firth_reason_]
            how = f"Firth's penalised likelihood (Firth, 1993), because {reason}"
        sentences = [f"{kind} regression was fitted by {how}."]
        if len(self.kept_) == self.n_features_in_:  # picked predictors are given no intervals
            if len(self._seen) > 1 and self._fits.is_profiled:
                sentences.append("Intervals and P values are by the profile penalised likelihood.")
                if len({term.source for term in self.terms_}) < len(self.terms_):
                    sentences.append("Those that rest on several terms are Wald's.")
            else:
                sentences.append("Intervals are Wald's.")
        if self.firth_reason_:
            sentences.append(
                "The intercept was refitted, so that the mean risk is the observed one."
            )
        return [" ".join(sentences + self._rows_and_blanks())]


def _foreseen_trouble(
    X: pd.DataFrame, y: np.ndarray, patients: np.ndarray, terms: int
) -> FirthReason | None:
    """An empty cell is looked for in the recorded values, since imputed ones would hide it."""
    if min(len(np.unique(patients[y == k])) for k in np.unique(y)) < FEWEST_PER_TERM * terms:
        return "few patients"
    for _, column in X.select_dtypes("category").items():
        codes = level_codes(column, column.cat.categories)
        cells = np.zeros((len(column.cat.categories), y.max() + 1), bool)
        cells[codes[codes >= 0], y[codes >= 0]] = True
        if not cells[cells.any(axis=1)].all():
            return "separation"
    return None
