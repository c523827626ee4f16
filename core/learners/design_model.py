"""Models of a coded design, which average over what a row leaves unknown."""

from collections.abc import Iterator
from functools import cached_property
from itertools import compress

import numpy as np
import pandas as pd

from core.data.frames import known_in
from core.learners.coding import Coding
from core.learners.fitted import (
    Explanation,
    FittedClassifier,
    adding_up_to,
    mean_steps,
    random_turns,
)
from core.learners.gaussian import Gaussian
from core.learners.paths import PATHS, Paths


class DesignModel(FittedClassifier):
    coding: Coding
    gaussian: Gaussian  # of the training design

    def design_of(self, X: pd.DataFrame) -> np.ndarray:
        """(rows, inputs), NaN where unknown."""
        return self.coding.transform(X)

    def of_design(self, design: np.ndarray) -> np.ndarray:
        """(rows, inputs) with no NaN -> (members, rows, classes) probabilities."""
        raise NotImplementedError

    def risks_along(self, paths: Paths, event: int) -> np.ndarray:
        """(paths, stages). Only their mean over the paths is used."""
        return paths.through(lambda design: self.of_design(design)[..., event].mean(axis=0))

    def members(self, X: pd.DataFrame) -> np.ndarray:
        return self.gaussian.average(self.of_design, self.design_of(X))

    def swapped(self, X: pd.DataFrame, donors: pd.DataFrame) -> Iterator[np.ndarray]:
        """With each blank at its likeliest value, which is many times cheaper."""
        design = self.gaussian.fill(self.design_of(X))
        lent = self.gaussian.fill(self.design_of(donors))
        yield self.of_design(design)
        owners = np.array([entry.name for entry in self.coding.inputs])[self.coding.owners]
        for name in X:
            yield self.of_design(np.where(owners == name, lent, design))

    def reasons(self, row: pd.DataFrame, event: int) -> Explanation:
        """Sampled Shapley values."""
        design = self.design_of(row)
        patient = self._completed(design)
        names = [entry.name for entry in self.coding.inputs]
        known = known_in(row)
        is_known = np.array([name in known for name in names])
        blanks = int(is_known.sum())  # all the blank values together are the last player
        player = np.where(is_known, np.cumsum(is_known) - 1, blanks)
        turns = random_turns(PATHS, blanks + 1)
        turn_of_input = turns[:, player[self.coding.owners]]
        paths = Paths.between(self.gaussian.typical, patient, turn_of_input, blanks + 2)
        steps = mean_steps(self.risks_along(paths, event), turns)

        start = float(self._typical_chances[event])
        change = self.of_design(patient)[..., event].mean() - start
        *effects, unknown = adding_up_to(change, steps)
        named = dict(zip(compress(names, is_known), effects, strict=True))
        return Explanation(start, named, unknown)

    @cached_property
    def _typical_chances(self) -> np.ndarray:
        return self.of_design(self.gaussian.typical).mean(axis=(0, 1))

    def _completed(self, design: np.ndarray) -> np.ndarray:
        """(points, inputs) for a design of one row."""
        return next((completed[0] for _, completed in self.gaussian.completions(design)), design)
