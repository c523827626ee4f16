"""A saved classifier of any learner, ready for new patients."""

from collections.abc import Collection
from functools import cached_property

import numpy as np
import pandas as pd

from core.data.applicability import with_implied_levels, with_stand_ins
from core.data.recording import was_recorded
from core.learners.catalogue import LEARNERS
from core.learners.recalibration import Recalibrated
from core.messages.wording import quote
from core.outcomes.classes.saved.exposure import withheld
from core.scoring.measured import MeasuredPredictor
from core.scoring.predictor import RowNotes
from core.storage.format import SavedModel


class ClassifierPredictor(MeasuredPredictor):
    def __init__(self, model: SavedModel) -> None:
        super().__init__(model, model.consistent)
        self.learned = self.fitted = LEARNERS[model.learner].stored.model_validate(model.parameters)
        self.learned.check()
        if model.recalibration:
            self.fitted = Recalibrated(model=self.learned, line=model.recalibration.line)
            if model.recalibration.is_anchored:
                shares = np.divide(model.class_counts, model.rows)
                self.fitted = self.fitted.anchored(shares, model.blank_row())
        # These fail unless the parts fit one another.
        [chances] = self.predict(model.blank_row()).to_numpy()
        if model.uncertainty:
            model.uncertainty.bounds(model.blank_row(), chances, range(len(chances)))

    @cached_property
    def withheld(self) -> dict[str, frozenset[str]]:
        return withheld(self.model, self.learned)

    @property
    def derived(self) -> Collection[str]:
        return self.model.recorded_flags.keys()

    def check(self, X: pd.DataFrame, rows: RowNotes) -> pd.DataFrame:
        """A value that does not apply is set aside first, so that its size is not queried."""
        given, rules = X, self.model.inapplicable
        implied, completed = with_implied_levels(X, rules), with_stand_ins(X, rules)
        for name, rule in rules.items():
            telling, is_set_aside = completed[rule.column], rule.rows(completed)
            for row in X.index[is_set_aside & X[name].notna()]:
                reason = f"{quote(rule.column)} is {quote(telling[row])}"
                rows.note(row, f"{quote(name)} is not used: it does not apply where {reason}")
            is_implied = given[rule.column].isna() & implied[rule.column].notna()
            for row in X.index[is_implied & implied[name].notna()]:
                taken = f"{quote(rule.column)} is taken as {quote(telling[row])}"
                rows.note(row, f"{taken}, since {quote(name)} has a value")
            X = X.assign(**{name: X[name].mask(is_set_aside)})
        return super().check(X, rows)

    def complete(self, X: pd.DataFrame) -> pd.DataFrame:
        """With the predictors that say whether another was recorded, and with the stand-ins."""
        X, flags = with_stand_ins(X, self.model.inapplicable), self.model.recorded_flags
        return X.assign(**{flag: was_recorded(X[name]) for flag, name in flags.items()})

    def predict(self, X: pd.DataFrame) -> pd.DataFrame:
        return self.as_probabilities(self.fitted.predict(self.complete(X)), X.index)
