"""The contract of a learner: its settings, what it accepts, and its stored form."""

from dataclasses import dataclass, fields, replace
from functools import cache, cached_property
from typing import Annotated, Any, ClassVar, Generic, Self, TypeVar, get_origin, get_type_hints

import numpy as np
import pandas as pd
from pydantic import BaseModel, Field, create_model
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.utils import (
    Tags,
    assert_all_finite,
    check_array,
    check_consistent_length,
    column_or_1d,
)
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from core.data import Cohort
from core.data.folds import assign_folds, splits
from core.data.frames import column_arrays
from core.learners.fitted import Fitted
from core.learners.selection import forward_selection
from core.messages.errors import InputError
from core.messages.wording import listing, quote

MOST_KEPT = 50

F = TypeVar("F", bound=Fitted)
Split = tuple[np.ndarray, np.ndarray]  # the training rows, and the held-out ones


@dataclass(frozen=True, kw_only=True, eq=False)
class Sample:
    """The rows that a learner learns from."""

    X: pd.DataFrame  # floats, and categoricals of text
    y: np.ndarray  # each row's class, by number
    n_classes: int  # a training fold may lack some of them
    groups: np.ndarray  # rows with one number are held out together
    outcome: str = "outcome"

    @classmethod
    def of(cls, cohort: Cohort) -> Self:
        classes, y = as_classes(cohort.y)
        return cls(X=cohort.X, y=y, n_classes=len(classes), groups=cohort.groups)

    @cached_property
    def patients(self) -> np.ndarray:
        """Each row's group, numbered from zero."""
        return np.asarray(pd.factorize(self.groups)[0])

    @property
    def shares(self) -> np.ndarray:
        """The base rate. Only if a class is unseen does each get a pseudo-count."""
        counts = np.bincount(self.y, minlength=self.n_classes)
        counts += not counts.all()
        return np.asarray(counts / counts.sum())

    def take(self, rows: np.ndarray) -> Self:
        return replace(self, X=self.X.iloc[rows], y=self.y[rows], groups=self.groups[rows])

    def splits(self, folds: int, seed: int) -> list[Split]:
        """Inner folds. Rows too few to split are tested on themselves."""
        everything = np.arange(len(self.y))
        assigned = assign_folds(self.y, self.groups, folds=folds, seed=seed)
        return splits(assigned) or [(everything, everything)]


@dataclass(kw_only=True, eq=False, repr=False)
class Learner(ClassifierMixin, BaseEstimator, Generic[F]):
    """A scikit-learn classifier. A subclass is a dataclass that defines ``learn``.

    A field that is ``Annotated`` with a pydantic ``Field`` is a setting: the page gets a control
    for it, and the command takes it in ``--set``. Learners that share a setting's name share its
    value.

    Attributes
    ----------
    classes_ : the classes. Of a categorical outcome, all its categories, even those unseen.
    kept_ : the predictors that it learned from. A short form has fewer than it was given.
    model_ : all that was learned, as a ``stored``.
    """

    title: ClassVar[str]
    stored: ClassVar[type[Fitted]]
    takes_many_classes: ClassVar[bool] = True
    takes_categories: ClassVar[bool] = True
    takes_blanks: ClassVar[bool] = True
    is_anchored: ClassVar[bool] = True  # to the base rate; a paper's own method is left as it is

    keep: Annotated[
        int,
        Field(
            ge=0,
            le=MOST_KEPT,
            title="Predictors to keep, for a short form",
            description="0 keeps them all. They are chosen anew inside every fold.",
        ),
    ] = 0
    never_kept: tuple[str, ...] = ()  # predictors that a short form must not ask for
    random_state: int = 0

    def learn(self, sample: Sample) -> F:
        raise NotImplementedError

    def methods(self) -> list[str]:
        """For a report: how it learns and, once fitted, what it chose."""
        return []

    @property
    def variant(self) -> str:
        """The setting that belongs beside the title, if any."""
        return ""

    @property
    def always_kept(self) -> tuple[str, ...]:
        """The predictors that it cannot do without."""
        return ()

    def pick(self, sample: Sample, most: int) -> list[str]:
        """The predictors of a short form, the most useful first."""
        allowed = sample.X.loc[:, ~sample.X.columns.isin(self.never_kept)]
        if allowed.empty:
            raise InputError(
                "No predictor is known to be safe to ask for, so there can be no short form. Tick "
                "the safe ones under Data.",
                "Name them with --set safe_signs.",
            )
        return forward_selection(allowed, sample.y, sample.n_classes, most, first=self.always_kept)

    def given(self, **facts: Any) -> Self:
        """An unfitted copy that knows those of these facts for which it has a parameter."""
        wanted = {name: facts[name] for name in self.get_params() if name in facts}
        learner: Self = clone(self).set_params(**wanted)
        return learner

    def fit(self, X: Any, y: Any, groups: np.ndarray | None = None) -> Self:
        validate_data(self, X, y, skip_check_array=True)
        frame = self._as_frame(X)
        self.classes_, codes = as_classes(y)
        check_consistent_length(frame, codes)
        self.check_suits(frame, len(self.classes_))
        sample = Sample(
            X=frame,
            y=codes,
            n_classes=len(self.classes_),
            groups=np.arange(len(codes)) if groups is None else np.asarray(groups),
            outcome=str(getattr(y, "name", None) or "outcome"),
        )
        if 0 < self.keep < frame.shape[1]:
            is_kept = frame.columns.isin(self.pick(sample, self.keep))
            sample = replace(sample, X=frame.loc[:, is_kept])
        self.kept_ = list(sample.X)
        self.model_ = self.learn(sample)
        if self.is_anchored and self.takes_blanks:
            self.model_ = self.model_.anchored(sample.shares, sample.X[self.kept_])
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        frame = self._as_frame(X)
        validate_data(self, X, skip_check_array=True, reset=False)
        return self.model_.probabilities(frame)

    def predict(self, X: Any) -> np.ndarray:
        most_probable = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[most_probable])

    def check_suits(self, X: pd.DataFrame, n_classes: int) -> None:
        name = f"The model {quote(self.title)}"
        if n_classes < 2:
            raise InputError(f"{name} needs patients of more than one class.")
        if n_classes > 2 and not self.takes_many_classes:
            raise InputError(
                f"Only binary classification is supported by {quote(self.title)}, and the outcome "
                f"has {n_classes} classes. Choose another model."
            )
        if not self.takes_categories and len(words := X.select_dtypes("category").columns):
            raise InputError(f"{name} takes numbers only. Leave out {listing(map(quote, words))}.")
        if not self.takes_blanks and len(blank := X.columns[X.isna().any()]):
            raise InputError(f"{name} takes no blanks. Leave out {listing(map(quote, blank))}.")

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

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = self.takes_many_classes
        tags.input_tags.allow_nan = self.takes_blanks
        return tags

    def _as_frame(self, X: Any) -> pd.DataFrame:
        if not isinstance(X, pd.DataFrame):
            finite = "allow-nan" if self.takes_blanks else True
            X = pd.DataFrame(check_array(X, dtype=float, ensure_all_finite=finite))
        columns = {str(name): _typed(column) for name, column in column_arrays(X).items()}
        return pd.DataFrame(columns, X.index)


def as_classes(y: Any) -> tuple[np.ndarray, np.ndarray]:
    """Class labels and each row's number. A categorical keeps the classes that a fold lacks."""
    if isinstance(getattr(y, "dtype", None), pd.CategoricalDtype):
        categorical = pd.Categorical(y)
        return np.asarray(categorical.categories), categorical.codes.astype(np.intp)
    y = column_or_1d(y, warn=True)
    assert_all_finite(y, input_name="y")
    check_classification_targets(y)
    return np.unique(y, return_inverse=True)


def _typed(column: Any) -> np.ndarray | pd.Categorical:
    if pd.api.types.is_numeric_dtype(column):
        return np.asarray(column.astype(float))
    levels = pd.Categorical(column)
    return levels if levels.categories.dtype == "str" else levels.rename_categories(str)
