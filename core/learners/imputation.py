"""Multiple imputation by chained equations that agree with the regression they serve.

A blank is drawn from the values that its column could have, in proportion to how well each fits
the other predictors, times the probability that it gives the patient's outcome. Without the
outcome, each effect would be diluted by its share of blanks.
Whether a value is blank plays no part.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.learners.coding import Coding, level_codes
from core.learners.donors import Donors, LevelDonors, NumberDonors, normal_noise, possible_numbers
from core.learners.multinomial import clustered_covariance, solve, with_intercept

_FEWEST, _MOST = 5, 20


@dataclass(frozen=True)
class Schedule:
    """Which rounds of the chain are kept."""

    imputations: int
    burn_in: int = 10

    @classmethod
    def for_intervals(cls, design: np.ndarray) -> "Schedule":
        """One imputation for each percent of incomplete rows, within limits."""
        percent = _percent_incomplete(design)
        return cls(int(np.clip(percent, _FEWEST, _MOST)) if percent else 0)

    @classmethod
    def for_predictions(cls, design: np.ndarray) -> "Schedule":
        """A mean settles sooner than a variance."""
        return cls(min(_percent_incomplete(design), 4), burn_in=2)


def _percent_incomplete(design: np.ndarray) -> int:
    return int(np.ceil(100 * np.isnan(design).any(axis=1).mean()))


class Chain:
    """A Gibbs sampler. It fills the regression's design, and a copy with long tails softened.

    The regression is logistic, unless a subclass has other ``_drawn_weights`` and ``_likelihoods``.
    """

    def __init__(
        self,
        X: pd.DataFrame,
        coding: Coding,
        terms: np.ndarray,
        y: np.ndarray,
        patients: np.ndarray,
        *,
        applies: Mapping[str, np.ndarray],
        seed: int,
    ) -> None:
        """``applies`` has, for a column that does not apply to all, the rows that may lend."""
        random = np.random.default_rng(seed)
        self.terms, self.y, self.patients, self.random = np.r_[0, 1 + terms], y, patients, random
        self.is_clustered = len(np.unique(patients)) < len(y)
        self.mode: np.ndarray | None = None
        softening = Coding.fit(X, "robust").model_copy(update={"limits": None})
        softened = softening.transform(X)
        centres = np.ma.masked_invalid(softened).mean(axis=0).filled(0)
        self.softened = with_intercept(np.nan_to_num(softened - centres))
        self.design = with_intercept(np.nan_to_num(coding.with_bends(coding.transform(X))))
        # Each with its places in the design, and what its possible values put there.
        self.columns: list[tuple[Donors, np.ndarray, np.ndarray]] = []
        for owner, (plain, soft) in enumerate(zip(coding.inputs, softening.inputs, strict=True)):
            column, inputs = X[plain.name], 1 + np.flatnonzero(coding.owners == owner)
            is_blank = column.isna().to_numpy()
            if not is_blank.any():
                continue
            rows = is_blank | applies.get(plain.name, True)
            possible, values = _possible(column, rows & ~is_blank)
            places, coded = 1 + np.flatnonzero(coding.term_owners == owner), plain.code(possible)
            own = (spline for spline in coding.splines if coding.owners[spline.position] == owner)
            coded = np.hstack([coded, *(spline.bends(coded[:, 0]) for spline in own)])
            if len(possible) > 1:
                kind = LevelDonors if plain.levels or len(possible) == 2 else NumberDonors
                centred = soft.code(possible) - centres[inputs - 1]
                donors: Donors = kind(self.softened, inputs, centred, values, rows)
                self.columns.append((donors, places, coded))
            elif len(possible):
                self.design[np.ix_(is_blank, places)] = coded
        for donors, places, coded in self.columns:
            self._fill(donors, places, coded, donors.at_random(random))

    def imputations(self, schedule: Schedule) -> Iterator[np.ndarray]:
        """The regression's ``terms`` of the coded X, completed."""
        for _ in range(schedule.burn_in):
            self._advance()
        for _ in range(schedule.imputations):
            self._advance()
            yield self.design[:, self.terms[1:]]

    def _advance(self) -> None:
        weights = self._drawn_weights()
        for column, places, coded in self.columns:
            offers, chances = column.offers(self.softened, self.random)
            effects = weights[:, places] @ coded.T
            rest = weights @ self.design[column.blanks].T - effects[:, column.values[column.blanks]]
            scores = rest[:, :, None] + effects.take(offers, axis=1)  # (classes, blanks, offers)
            chances = chances + self._likelihoods(scores, column.blanks)
            chosen = (chances + self.random.gumbel(size=chances.shape)).argmax(axis=1)
            self._fill(column, places, coded, offers[np.arange(len(offers)), chosen])

    def _likelihoods(self, scores: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """(rows, offers): the log-likelihood of each row's outcome, at each offer's scores."""
        scores -= scores.max(axis=0)
        return scores[self.y[rows], np.arange(len(rows))] - np.log(np.exp(scores).sum(axis=0))

    def _drawn_weights(self) -> np.ndarray:
        """(classes, inputs). Firth's penalty keeps them finite, and from feeding on their bias."""
        design, classes = self.design[:, self.terms], self.y.max() + 1
        steps = 4 if self.mode is None else 1
        fit = solve(design, self.y, classes, firth=True, start=self.mode, most_steps=steps)
        self.mode, covariance = fit.weights, fit.covariance
        if self.is_clustered:
            covariance = clustered_covariance(design, self.y, self.patients, fit)
        weights = np.zeros((classes, self.design.shape[1]))
        noise = normal_noise(covariance, self.random).reshape(fit.weights.shape)
        weights[1:, self.terms] = fit.weights + noise
        return weights

    def _fill(
        self, column: Donors, places: np.ndarray, coded: np.ndarray, values: np.ndarray
    ) -> None:
        column.values[column.blanks] = values
        self.design[column.blanks[:, None], places] = coded[values]
        self.softened[column.blanks[:, None], column.inputs] = column.possible[values]


def _possible(column: pd.Series, lends: np.ndarray) -> tuple[pd.Series, np.ndarray]:
    """The values that a blank could have, and each row's place among them, or -1."""
    if column.dtype != float:
        levels = column[lends].drop_duplicates().sort_values()
        return levels, level_codes(column, list(levels))
    numbers = column.to_numpy()
    possible = possible_numbers(numbers[lends])
    return pd.Series(possible), np.where(lends, np.searchsorted(possible, numbers), -1)
