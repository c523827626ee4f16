"""A saved model that a learner made."""

from collections.abc import Collection, Mapping
from functools import cached_property
from typing import ClassVar, Self

import pandas as pd

from core.data.applicability import with_implied_levels, with_stand_ins
from core.data.recording import was_recorded
from core.learners.base import Fitted, Learner
from core.messages.wording import quote
from core.scoring.model import SavedModel
from core.scoring.new_cases import RowNotes
from core.storage.format import Unknown


class LearnedModel(SavedModel):
    learners: ClassVar[Mapping[str, type[Learner]]]

    @cached_property
    def fitted(self) -> Fitted:
        return self._stored()

    def _stored(self) -> Fitted:
        if self.learner not in self.learners:
            raise Unknown
        return self.learners[self.learner].stored.model_validate(self.parameters)

    def check_parts(self) -> None:
        self.fitted.check()
        self.predict(self.blank_row())

    @property
    def may_hold_rare_values(self) -> bool:
        return not self.is_pooled

    @property
    def derived(self) -> Collection[str]:
        return self.recorded_flags.keys()

    def check(self, X: pd.DataFrame, rows: RowNotes) -> pd.DataFrame:
        """A value that does not apply is set aside first, so that its size is not queried."""
        given, rules = X, self.inapplicable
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
        X, flags = with_stand_ins(X, self.inapplicable), self.recorded_flags
        return X.assign(**{flag: was_recorded(X[name]) for flag, name in flags.items()})

    def predict(self, X: pd.DataFrame) -> pd.DataFrame:
        return pd.DataFrame(self.fitted.predict(self.complete(X)), X.index, self.outcome.outputs)

    def asking_only(self, kept: Collection[str]) -> Self:
        """Besides ``kept``, it asks for what tells whether they were recorded or apply, and for any
        category of one level, such as the sex in a study of men, by which it refuses others.
        """
        flags = {flag: name for flag, name in self.recorded_flags.items() if flag in kept}
        needed = {*kept, *flags.values()}
        for name, rule in reversed(self.inapplicable.items()):
            if name in needed:
                needed.add(rule.column)
        return self.changed(
            inapplicable={name: rule for name, rule in self.inapplicable.items() if name in needed},
            variables=tuple(v for v in self.variables if v.name in needed or len(v.levels) == 1),
            recorded_flags=flags,
            never_suggest=tuple(name for name in self.never_suggest if name in needed),
        )
