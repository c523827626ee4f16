"""The contract of a learner, for any kind of outcome: its settings, and its stored form."""

from dataclasses import dataclass, fields
from functools import cache
from typing import Annotated, Any, ClassVar, Generic, Self, get_origin, get_type_hints

import numpy as np
import pandas as pd
from pydantic import BaseModel, Field, create_model
from typing_extensions import TypeVar

from core.data.outcome import Response
from core.data.records import Record
from core.execution.deferred import sklearn
from core.learners.estimator import Estimator
from core.messages.errors import InputError
from core.messages.wording import count, listing, quote

MOST_KEPT = 50


class Fitted(Record):
    """What a learner has learned. It is also the stored form, so it never holds a patient's row.

    X is a frame with the training columns, by name: floats or categoricals, NaN if unknown.
    """

    def predict(self, X: pd.DataFrame) -> np.ndarray:
        """(rows, outputs). The kind of outcome says what the outputs are."""
        raise NotImplementedError

    def part(self, title: str, X: pd.DataFrame) -> "Fitted":
        """The model that its learner ``contains``, as if fitted alone. X is any of the rows."""
        raise NotImplementedError

    def check(self) -> None:
        """Raise ``ValueError`` for damage to a stored model that predicting would not reveal."""


F = TypeVar("F", bound=Fitted, default=Fitted, covariant=True)


@dataclass(kw_only=True, eq=False, repr=False)
class Learner(Estimator, Generic[F]):
    """A scikit-learn estimator that is a dataclass.

    A field that is ``Annotated`` with a pydantic ``Field`` is a setting: the page gets a control
    for it, and the command takes it in ``--set``. Learners that share a setting's name share its
    value.

    Attributes
    ----------
    kept_ : the predictors that it learned from. A short form has fewer than it was given.
    model_ : all that was learned, as a ``stored``.
    """

    title: ClassVar[str]
    stored: ClassVar[type[Fitted]]
    contains: ClassVar[type["Learner"] | None] = None  # a learner that it fits on its way

    keep: Annotated[
        int,
        Field(
            ge=0,
            le=MOST_KEPT,
            title="Predictors to keep, for a short form",
            description="They are chosen anew inside every fold.",
            json_schema_extra={"labels": {"0": "all"}},
        ),
    ] = 0
    never_kept: tuple[str, ...] = ()  # predictors that a short form must not ask for
    always_kept: tuple[str, ...] = ()  # those that it has, however little they seem to add
    random_state: int = 0

    def fit(self, X: pd.DataFrame, y: Response, groups: np.ndarray | None = None) -> Self:
        """Rows with one number in ``groups`` are held out together in any inner folds."""
        self.model_: F
        raise NotImplementedError

    def pick(self, X: pd.DataFrame, y: Response, groups: np.ndarray | None, most: int) -> list[str]:
        """The predictors of a short form, the most useful first."""
        raise NotImplementedError

    def _keep(self, X: pd.DataFrame, y: Response, groups: np.ndarray | None) -> pd.DataFrame:
        """Settle ``kept_``, and return those columns."""
        if 0 < self.keep < X.shape[1]:
            X = X.loc[:, X.columns.isin(self.pick(X, y, groups, self.keep))]
        self.kept_: list[str] = list(X)
        return X

    @property
    def kept_first(self) -> tuple[str, ...]:
        """The predictors with which a short form begins."""
        return self.always_kept

    def check_suits(self, X: pd.DataFrame, n_classes: int) -> None:
        """Refuse, with an ``InputError``, a table that it cannot learn from."""

    def check_always_kept(self) -> None:
        if unsafe := [name for name in self.always_kept if name in self.never_kept]:
            raise InputError(
                f"A short form asks only for signs that are known to be safe, so it cannot always "
                f"keep {listing(map(quote, unsafe))}."
            )
        if 0 < self.keep < len(self.kept_first):
            raise InputError(
                f"A short form of {count(self.keep, 'predictor')} cannot always keep "
                f"{len(self.kept_first)} ({listing(map(quote, self.kept_first))}). Make it "
                "longer, or name fewer."
            )

    def askable(self, X: pd.DataFrame) -> pd.DataFrame:
        """The columns that a short form may choose from."""
        allowed = X.loc[:, ~X.columns.isin(self.never_kept)]
        if allowed.empty:
            raise InputError(
                "No predictor is known to be safe to ask for, so there can be no short form. Tick "
                "the safe ones under Data.",
                "Name them with --set safe_signs.",
            )
        return allowed

    def methods(self) -> list[str]:
        """For a report: how it learns and, once fitted, what it chose."""
        return []

    @property
    def variant(self) -> str:
        """The setting that belongs beside the title, if any."""
        return ""

    def given(self, **facts: object) -> Self:
        """An unfitted copy that knows those of these facts for which it has a parameter."""
        wanted = {name: facts[name] for name in self.get_params() if name in facts}
        learner: Self = sklearn.base.clone(self).set_params(**wanted)
        return learner

    @classmethod
    @cache
    def settings(cls) -> type[BaseModel]:
        """Checks the settings, and ignores any others."""
        hints = get_type_hints(cls, include_extras=True)
        own: dict[str, Any] = {
            field.name: (hints[field.name], field.default)
            for field in fields(cls)
            if get_origin(hints[field.name]) is Annotated
        }
        return create_model(cls.__name__, **own)
