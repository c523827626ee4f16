"""scikit-learn's protocol for an estimator, which a dataclass needs no base class to keep.

Inheriting from ``BaseEstimator`` would load the library with every saved model.
"""

from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any, Self

from core.execution.deferred import sklearn

if TYPE_CHECKING:
    from sklearn.utils import Tags


@dataclass(eq=False, repr=False)
class Estimator:
    """Its fields are its parameters, and none of them is an estimator."""

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def set_params(self, **parameters: object) -> Self:
        if unknown := parameters.keys() - self.get_params():
            raise ValueError(f"{self!r} has no parameter {min(unknown)!r}")
        vars(self).update(parameters)
        return self

    def __repr__(self) -> str:
        changed = (f.name for f in fields(self) if getattr(self, f.name) is not f.default)
        return f"{type(self).__name__}({', '.join(f'{n}={getattr(self, n)!r}' for n in changed)})"

    def __sklearn_tags__(self) -> "Tags":
        return sklearn.base.BaseEstimator().__sklearn_tags__()
