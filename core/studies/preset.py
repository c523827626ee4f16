"""The contract of a study. Its folder's modules fulfil these protocols, and mypy checks them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, Protocol, TypeVar

import numpy as np
import pandas as pd

from core.analysis.settings import StudySettings
from core.data import Cohort, Roles, Table
from core.evaluation.estimate import Estimate
from core.execution.runner import Runner
from core.storage.format import SavedModel
from core.views.blocks import Block, Tab
from core.views.forms.form import Form


class Scores(Protocol):
    def scores(self) -> dict[str, dict[str, Estimate]]:
        """By model and measure."""


class Findings(Protocol):
    """What every study's result has."""

    @property
    def cohort(self) -> Cohort: ...

    @property
    def held_out(self) -> Scores: ...

    def summary(self) -> dict[str, Any]:
        """For ``fit --json``."""


S = TypeVar("S", bound=StudySettings)
R = TypeVar("R", bound=Findings)
R_co = TypeVar("R_co", bound=Findings, covariant=True)
R_contra = TypeVar("R_contra", bound=Findings, contravariant=True)


class Method(Protocol[S, R_co]):
    """Table and settings -> result."""

    @property
    def Settings(self) -> type[S]: ...

    def default_outcome(self, table: Table) -> str: ...

    def assign_roles(self, table: Table, settings: S) -> Roles: ...

    def prepare(self, table: Table, settings: S) -> Cohort: ...

    def run(self, table: Table, settings: S, runner: Runner) -> R_co: ...


class Sections(Protocol[R_contra]):
    """Result -> what its page and its report say."""

    @property
    def PICTURE(self) -> str:
        """The title of the first tab."""

    @property
    def LIMITS(self) -> Sequence[str]: ...

    def headline(self, result: R_contra, /) -> list[Block]: ...

    def picture(self, result: R_contra, /) -> list[Block]: ...

    def sections(self, result: R_contra, /) -> Sequence[Tab]: ...

    def methods(self, result: R_contra, /) -> list[str]: ...


class Example(Protocol):
    @property
    def TEMPLATE_HELP(self) -> str: ...

    def template(self) -> pd.DataFrame: ...

    def example(self) -> pd.DataFrame:
        """Simulated, and marked as such."""


@dataclass(frozen=True, kw_only=True)
class Preset(Generic[S, R]):
    method: Method[S, R]
    sections: Sections[R]
    example: Example
    example_files: Callable[[], dict[str, bytes]] = dict  # attached to the example
    to_model: Callable[[R, str], SavedModel]
    model_holds: str  # what a researcher should know before passing a model on
    form: Callable[[SavedModel], Form]
    respond: Callable[[SavedModel, dict[str, Any]], dict[str, Any]]  # to a form's entries
    # What the model was tested on, as arrays, and its scores in each resample.
    resampled: Callable[[R], tuple[Sequence[np.ndarray], Mapping[str, np.ndarray]]]
