"""A study's page as its parts see it: the study, the browser's desk, and their widgets."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

from core.analysis.settings import StudySettings
from core.data import Cohort
from core.data.doubts import Doubt
from core.messages.errors import InputError
from core.server import keeping, running
from core.server.desk import Change, Desk, Upload
from core.server.intake import NEW_COLUMNS
from core.storage.studies import RunRecord
from core.studies import STUDIES, Study
from core.studies.run import Run, open_doubts
from core.studies.specification import Specification
from core.studies.withholding import require_no_gaps
from core.ui import loading, progress
from core.ui.memory import remembered
from core.ui.session import bound, desk_of, kept
from core.ui.show import show
from core.views.blocks import Block
from core.views.downloads import as_csv_file

_OUTLAST_A_RUN = ("step", "section", "cohort", "explore", "variables")  # of a desk's view


@dataclass(frozen=True)
class StudyPage:
    """A study, and the desk at which this browser works on it."""

    study: Study
    desk: Desk

    @classmethod
    def open(cls, key: str) -> "StudyPage":
        return cls(STUDIES[key], desk_of(key))

    @property
    def upload(self) -> Upload:
        assert self.desk.upload
        return self.desk.upload

    def settings(self) -> StudySettings:
        return keeping.settings_of(self.desk)

    def cohort(self) -> Cohort:
        """Of the table and the settings as they stand. It is prepared once for each."""
        table, settings = self.upload.table, self.settings()
        kept = self.desk.view.get("cohort")
        if not (kept and kept[0] is table and kept[1] == settings):
            prepared: Cohort | InputError
            try:
                require_no_gaps(self.specification())
                prepared = self.study.method.prepare(table, settings)
            except InputError as error:
                prepared = error
            kept = self.desk.view["cohort"] = table, settings, prepared
        if isinstance(kept[2], InputError):
            raise kept[2].with_traceback(None)
        return kept[2]

    def doubts(self) -> list[Doubt]:
        cohort = self.cohort()
        work = partial(open_doubts, self.upload.table, cohort, self.settings())
        return remembered(self.desk.view, "cohort.doubts", cohort, work)

    def new_predictors(self) -> list[str]:
        """Those that the table before lacked, until the user has seen them."""
        new, chosen = self.desk.view.get(NEW_COLUMNS, ()), self.settings().roles
        return [name for name in new if name in self.cohort().X and name not in chosen]

    @property
    def has_open_questions(self) -> bool:
        with suppress(InputError):  # a run says what is wrong
            return bool(self.cohort().is_event_a_guess or self.new_predictors() or self.doubts())
        return False

    def setting(self, name: str, shown: Any = None) -> dict[str, Any]:
        """Widget arguments for one of the study's settings, whose value may be ``shown``."""
        value = getattr(self.settings(), name) if shown is None else shown
        value = list(value) if isinstance(value, tuple) else value
        return bound(
            f"{self.study.key}.{name}", value, lambda new: self.desk.choices.update({name: new})
        )

    def choice(self, name: str, labels: Mapping[str, str]) -> dict[str, Any]:
        """Widget arguments for a setting that is one of the keys of ``labels``."""
        return {"options": labels, "format_func": labels.__getitem__} | self.setting(name)

    def viewing(self, name: str, default: Any) -> dict[str, Any]:
        """Widget arguments for something that changes only what is shown."""
        return kept(self.desk.view, name, default, f"{self.study.key}.view")

    def specification(self) -> Specification:
        return keeping.specification_of(self.desk)

    def start_run(self) -> None:
        if self.has_open_questions:
            self.desk.view["step"] = "Data"
        else:
            self._start(running.next_run(self.desk))

    def run_again(self, run_id: str) -> None:
        self._start(running.earlier_run(self.desk, run_id))

    def add_run(self, run: Run, record: RunRecord) -> None:
        self.desk.add_run(run, record)
        self.open_run(run.id)

    def open_run(self, run_id: str) -> None:
        """Only what is shown changes. Of one that is in memory no longer, that is its record."""
        desk, view = self.desk, self.desk.view
        desk.run = desk.runs.get(run_id)
        desk.view = {name: view[name] for name in view if name.split(".")[0] in _OUTLAST_A_RUN}
        desk.view["opened_run"] = run_id

    def adopt(self, specification: Specification) -> None:
        """Make these the page's choices."""
        desk, file = self.desk, self.upload
        if specification.reading != file.options:
            loading.load(desk, file.name, file.data, specification.reading)
        attached = (
            {"attachments": desk.choices["attachments"]} if desk.choices.get("attachments") else {}
        )
        desk.choices = dict(specification.settings) | attached

    def go_back_to_settings(self, run: Run) -> None:
        before = self.desk.snapshot()
        self.adopt(run.specification)
        self.desk.change = Change("The settings, labels and rules are this run's again.", before)

    def load_example(self) -> None:
        data = as_csv_file(self.study.example.example())
        loading.load_example(self.desk, f"simulated-{self.study.key}.csv", data)
        if files := self.study.example_files():
            self.desk.choices["attachments"] = files

    @property
    def is_simulated(self) -> bool:
        """Whether anything on the desk is: a result may be of the table before."""
        desk = self.desk
        return bool(
            (desk.upload and desk.upload.table.simulated) or (desk.run and desk.run.simulated)
        )

    def is_outdated(self, run: Run) -> bool:
        return run.table is not self.upload.table or run.settings != self.settings()

    def show(self, blocks: Iterable[Block], key: str, *, simulated: bool = False) -> None:
        show(blocks, key=f"{self.study.key}.{key}", simulated=simulated or self.is_simulated)

    def _start(self, work: running.Work) -> None:
        progress.start(self.desk, "run", work)
        self.desk.view.pop("failure", None)
        self.desk.view["step"] = "Results"


@dataclass(frozen=True, kw_only=True)
class Parts:
    """What is a study's own on its page."""

    settings: Callable[[StudyPage], None]
    data: Callable[[StudyPage], None] | None = None  # further input, under the outcome
    picture: Callable[[StudyPage, Run], None] | None = None  # instead of the report's
    preview: Callable[[StudyPage, Any], None] | None = None  # while the run goes on
    predict: Callable[[StudyPage, Run], None] | None = None  # instead of the form
    export: Callable[[StudyPage, Run], None] | None = None
