"""Models of a coded design, which average over what a row leaves unknown."""

from collections.abc import Iterator
from functools import cached_property, partial

import numpy as np
import pandas as pd

from core.learners.coding import Coding
from core.learners.fitted import Explanation, FittedClassifier
from core.learners.gaussian import Gaussian
from core.learners.paths import Paths, reasons_along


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
        patient = self.gaussian.completed(self.design_of(row))
        start = float(self._typical_chances[event])
        end = float(self.of_design(patient)[..., event].mean())
        along = partial(self.risks_along, event=event)
        return reasons_along(along, self.coding, self.gaussian.typical, patient, row, (start, end))

    @cached_property
    def _typical_chances(self) -> np.ndarray:
        return self.of_design(self.gaussian.typical).mean(axis=(0, 1))
