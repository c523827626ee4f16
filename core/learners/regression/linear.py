"""Linear regression as papers report it: unpenalised, with robust intervals."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.learners.completed import worth_of_a_row
from core.learners.donors import normal_noise
from core.learners.gaussian import Gaussian
from core.learners.imputation import Chain
from core.learners.multinomial import with_intercept
from core.learners.regression.base import MeasuredSample, Regressor
from core.learners.regression.fitted import over_blanks
from core.learners.regression.heaps import HEAP_METHOD
from core.learners.regression.ridge import LinearNumber
from core.learners.regression.spread import Errors
from core.learners.reported import Coefficient, Reported
from core.learners.wald import Pooled
from core.messages.errors import InputError
from core.messages.wording import count

_FOLDS = 10  # for the errors: with fewer, a small table's intervals would be too wide
_LEAST_FREEDOM = 3


class LeastSquares:
    """``design`` has the intercept first. Rows of one of ``patients`` may err together."""

    def __init__(self, design: np.ndarray, y: np.ndarray, patients: np.ndarray) -> None:
        self.design, self.patients = design, patients
        self.inverse = np.linalg.pinv(design.T @ design, hermitian=True)
        self.weights = self.inverse @ (y @ design)
        self.errors = y - design @ self.weights
        self.noise = self.errors @ self.errors / max(len(y) - design.shape[1], 1)

    def robust(self) -> tuple[np.ndarray, int]:
        """The weights' covariance (HC3, or by patient), and its degrees of freedom."""
        (rows, terms), patients = self.design.shape, len(np.unique(self.patients))
        pulls = self.design @ self.inverse
        if patients < rows:
            moves = pd.DataFrame(pulls * self.errors[:, None]).groupby(self.patients).sum().values
            small_sample = patients / max(patients - 1, 1) * (rows - 1) / (rows - terms)
            return small_sample * moves.T @ moves, patients - 1
        slack = 1 - np.vecdot(pulls, self.design)
        # A row that has a term to itself leaves no error, so it is given the usual one.
        errors = np.where(slack > 1e-8, self.errors / slack.clip(1e-8), np.sqrt(self.noise))
        moves = pulls * errors[:, None]
        return moves.T @ moves, rows - terms


@dataclass(kw_only=True, eq=False, repr=False)
class ReportedLinear(Reported, Regressor[LinearNumber]):
    title = "Linear regression with coefficients"
    stored = LinearNumber
    ratio = "coefficient"

    def learn(self, sample: MeasuredSample) -> LinearNumber:
        coding, straight = self._coded(sample.X)
        inputs = coding.with_bends(straight)
        self._target, y = sample.coded("standard")
        positions, patients, completions = self._plan(sample, coding, inputs, y)
        if len(inputs) - len(positions) <= _LEAST_FREEDOM:
            raise InputError(
                f"A plain linear regression cannot estimate {count(len(positions), self.ratio)} "
                f"from {count(len(inputs), 'row')}. Keep fewer predictors, or choose another model."
            )
        estimates, covariances = [], []
        for design, _ in completions():
            fit = LeastSquares(with_intercept(design), y, patients)
            covariance, freedom = fit.robust()
            estimates.append(fit.weights)
            covariances.append(covariance)
        self._pooled = Pooled(np.array(estimates), np.mean(covariances, axis=0), max(freedom, 1))

        terms, weights = np.r_[0, 1 + positions], np.zeros(1 + inputs.shape[1])
        weights[terms] = self._pooled.values
        gaussian = Gaussian.fit(straight, self.random_state)
        filled = with_intercept(coding.with_bends(gaussian.fill(straight)))[:, terms]
        centres = np.empty(len(y))
        for train, test in sample.splits(_FOLDS, self.random_state):
            centres[test] = filled[test] @ LeastSquares(filled[train], y[train], train).weights
        _, unknown = over_blanks(
            lambda design: coding.with_bends(design) @ weights[1:], gaussian, straight
        )
        errors = Errors(self._target, sample.measured, centres, unknown, worth_of_a_row(sample))
        return LinearNumber(
            coding=coding,
            gaussian=gaussian,
            weights=weights,
            spread=errors.varying(sample.limits, np.nan_to_num(straight - gaussian.mean)),
            is_centre_the_mean=True,
        )

    def coefficients(self) -> tuple[float, list[Coefficient]]:
        """The intercept and the terms, in the outcome's unit."""
        intercept = self._target.centre + self._target.scale * self._pooled.values[0]
        return self._per_unit(intercept, self._slopes())

    def _chain(self) -> type[Chain]:
        return LinearChain

    def _slopes(self) -> Pooled:
        return self._pooled.of(self._target.scale * np.eye(len(self._pooled.values))[1:])

    def methods(self) -> list[str]:
        if not hasattr(self, "model_"):
            return []
        sentences = ["Linear regression was fitted by least squares."]
        if len(self.kept_) == self.n_features_in_:  # picked predictors are given no intervals
            robust = "" if self.is_clustered_ else ", with errors robust to unequal variance (HC3)"
            sentences.append(f"Intervals are from Student's t{robust}.")
        sentences += self._rows_and_blanks()
        sentences.append(
            f"A patient's quantiles are those of the errors in {_FOLDS} inner folds, scaled by a "
            "width that follows the estimate and the predictors, and kept to the outcome's bounds."
        )
        return [" ".join([*sentences, HEAP_METHOD])]


class LinearChain(Chain):
    """``y`` is a standardised number, taken to have normal errors."""

    def _drawn_weights(self) -> np.ndarray:
        fit = LeastSquares(self.design[:, self.terms], self.y, self.patients)
        self._noise = max(fit.noise, 1e-8)
        covariance = fit.robust()[0] if self.is_clustered else fit.noise * fit.inverse
        weights = np.zeros((1, self.design.shape[1]))
        weights[0, self.terms] = fit.weights + normal_noise(covariance, self.random)
        return weights

    def _likelihoods(self, scores: np.ndarray, rows: np.ndarray) -> np.ndarray:
        return np.asarray(-((self.y[rows, None] - scores[0]) ** 2) / (2 * self._noise))
