"""The contract of a learner of classes."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, ClassVar, Self, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from typing_extensions import TypeVar

from core.data import Cohort
from core.data.folds import assign_folds, splits
from core.data.outcome import Response
from core.execution.deferred import sklearn
from core.learners.base import Learner
from core.learners.fitted import FittedClassifier
from core.learners.selection import forward_selection
from core.messages.errors import InputError
from core.messages.wording import listing, quote

if TYPE_CHECKING:
    from sklearn.utils import Tags

F = TypeVar("F", bound=FittedClassifier, default=FittedClassifier, covariant=True)
Columns: TypeAlias = Mapping[str, np.ndarray | pd.Categorical]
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
        return pd.factorize(self.groups)[0]

    @cached_property
    def columns(self) -> Columns:
        """Those of X, which a frame is slow to hand out again and again."""
        return {name: column.values for name, column in self.X.items()}

    def take(self, rows: np.ndarray) -> Self:
        return replace(self, X=self.X.iloc[rows], y=self.y[rows], groups=self.groups[rows])

    def splits(self, folds: int, seed: int) -> list[Split]:
        """Inner folds. Rows too few to split are tested on themselves."""
        everything = np.arange(len(self.y))
        assigned = assign_folds(self.y, self.groups, folds=folds, seed=seed)
        return splits(assigned) or [(everything, everything)]


@dataclass(kw_only=True, eq=False, repr=False)
class Classifier(Learner[F]):
    """A scikit-learn classifier. A subclass is a dataclass that defines ``learn``.

    Attributes
    ----------
    classes_ : the classes. Of a categorical outcome, all its categories, even those unseen.
    """

    stored: ClassVar[type[FittedClassifier]]
    takes_many_classes: ClassVar[bool] = True
    takes_categories: ClassVar[bool] = True
    takes_blanks: ClassVar[bool] = True
    is_anchored: ClassVar[bool] = True  # to the base rate; a paper's own method is left as it is

    def learn(self, sample: Sample) -> F:
        raise NotImplementedError

    def pick(self, X: pd.DataFrame, y: Response, groups: np.ndarray | None, most: int) -> list[str]:
        classes, codes = as_classes(y)
        return forward_selection(self.askable(X), codes, len(classes), most, first=self.kept_first)

    def fit(self, X: ArrayLike, y: ArrayLike, groups: np.ndarray | None = None) -> Self:
        self.n_features_in_: int
        sklearn.utils.validation.validate_data(self, X, y, skip_check_array=True)
        frame = self._as_frame(X)
        self.classes_, codes = as_classes(y)
        sklearn.utils.check_consistent_length(frame, codes)
        self.check_suits(frame, len(self.classes_))
        sample = Sample(
            X=self._keep(frame, y, groups),
            y=codes,
            n_classes=len(self.classes_),
            groups=np.arange(len(codes)) if groups is None else np.asarray(groups),
            outcome=str(getattr(y, "name", None) or "outcome"),
        )
        self.model_ = self.learn(sample)
        if self.is_anchored and self.takes_blanks:
            counts = np.bincount(codes, minlength=sample.n_classes)
            counts += not counts.all()  # exactly the base rate, unless a class is unseen
            self.model_ = self.model_.anchored(counts / counts.sum(), sample.X[self.kept_])
        return self

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        sklearn.utils.validation.check_is_fitted(self)
        frame = self._as_frame(X)
        sklearn.utils.validation.validate_data(self, X, skip_check_array=True, reset=False)
        return self.model_.predict(frame)

    def predict(self, X: ArrayLike) -> np.ndarray:
        most_probable = self.predict_proba(X).argmax(axis=1)
        return self.classes_[most_probable]

    def score(self, X: ArrayLike, y: ArrayLike) -> float:
        return float(sklearn.metrics.accuracy_score(y, self.predict(X)))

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

    def __sklearn_tags__(self) -> "Tags":
        tags = super().__sklearn_tags__()
        tags.estimator_type, tags.target_tags.required = "classifier", True
        tags.classifier_tags = sklearn.utils.ClassifierTags(multi_class=self.takes_many_classes)
        tags.input_tags.allow_nan = self.takes_blanks
        return tags

    def _as_frame(self, X: ArrayLike) -> pd.DataFrame:
        finite = "allow-nan" if self.takes_blanks else True
        frame = pd.DataFrame(
            X
            if isinstance(X, pd.DataFrame)
            else sklearn.utils.check_array(X, dtype=float, ensure_all_finite=finite)
        )
        return typed_frame(frame)


def typed_frame(X: pd.DataFrame) -> pd.DataFrame:
    """As a ``Sample`` has it."""
    return pd.DataFrame({str(name): _typed(column.values) for name, column in X.items()}, X.index)


def as_classes(y: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """Class labels and each row's number. A categorical keeps the classes that a fold lacks."""
    if isinstance(getattr(y, "dtype", None), pd.CategoricalDtype):
        categorical = pd.Categorical(y)
        return np.asarray(categorical.categories), categorical.codes.astype(np.intp)
    y = sklearn.utils.column_or_1d(y, warn=True)
    sklearn.utils.assert_all_finite(y, input_name="y")
    sklearn.utils.multiclass.check_classification_targets(y)
    return np.unique(y, return_inverse=True)


def _typed(column: np.ndarray | pd.Categorical) -> np.ndarray | pd.Categorical:
    if pd.api.types.is_numeric_dtype(column):
        return np.asarray(column.astype(float))
    levels = pd.Categorical(column)
    return levels if levels.categories.dtype == "str" else levels.rename_categories(str)
