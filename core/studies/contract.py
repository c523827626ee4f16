"""The contract of a study: what the modules of its folder provide."""

from collections.abc import Mapping
from typing import NamedTuple, Protocol

import pandas as pd

from core.analysis.findings import Findings
from core.analysis.settings import StudySettings
from core.data import Cohort, Roles, Table
from core.execution.runner import Runner
from core.scoring.model import SavedModel
from core.views.forms.form import FormText


class Method(Protocol):
    """``study.py``: table and settings -> result."""

    Settings: type[StudySettings]

    def default_outcome(self, table: Table) -> str: ...

    def assign_roles(self, table: Table, settings: StudySettings) -> Roles: ...

    def prepare(self, table: Table, settings: StudySettings) -> Cohort: ...

    def run(
        self, table: Table, cohort: Cohort, settings: StudySettings, runner: Runner
    ) -> Findings:
        """``cohort`` is what ``prepare`` gave."""


class Words(Protocol):
    """``sections.py``. It may also have ``StudySections``, in place of those of its outcome."""

    def form_text(self, model: SavedModel) -> FormText: ...


class Example(Protocol):
    """``example.py``. It may also have ``attachments()``, the files that go with the example."""

    TEMPLATE_HELP: str

    def template(self) -> pd.DataFrame: ...

    def example(self) -> pd.DataFrame:
        """Simulated, and marked as such."""


class RealExample(NamedTuple):
    """What each function of ``real_examples.py`` gives, if the study has that module."""

    table: pd.DataFrame  # with its ``Credit`` in a column
    question: Mapping[str, object]  # the settings that it starts with
