"""A study's page as its parts see it: the study, the browser's desk, and their widgets."""

from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, TypeVar

import streamlit as st

from core.analysis.model_settings import FollowUpSettings
from core.analysis.settings import StudySettings
from core.data import Cohort, Kind, ReadOptions, Roles
from core.data.doubts import Doubt
from core.data.reader import redescribed
from core.data.times import time_unit
from core.messages.errors import InputError
from core.server import keeping, running
from core.server.desk import Change, Desk, Upload
from core.server.intake import NEW_COLUMNS
from core.storage.studies import RunRecord
from core.studies import STUDIES, Study
from core.studies.carrying import with_files_of
from core.studies.run import Run, open_doubts, open_offer
from core.studies.specification import Specification
from core.studies.withholding import require_no_gaps
from core.ui import loading, progress
from core.ui.session import desk_of
from core.ui.show import show
from core.ui.widgets import Binding, bound, kept, tabs
from core.views.blocks import Block

_OF_A_TIME = ("start", "horizon", "competing", "model")
_OUTLAST_A_RUN = ("step", "section", "open", "cohort", "explore", "variables")  # of a desk's view

T = TypeVar("T")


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
        prepared = self._prepared()
        if isinstance(prepared, InputError):
            raise prepared.with_traceback(None)
        return prepared

    def cohort_if_any(self) -> Cohort | None:
        """For what can do without one, since the Data step says what is wrong."""
        prepared = self._prepared()
        return None if isinstance(prepared, InputError) else prepared

    def roles(self) -> Roles:
        """Also of the columns that the study derives. Raises ``InputError`` as the study does."""
        inputs = self.upload.table, self.settings()
        assign = partial(self.study.method.assign_roles, *inputs)
        return self.desk.remembered("variables.roles", inputs, assign)

    def doubts(self) -> list[Doubt]:
        cohort = self.cohort()
        work = partial(open_doubts, self.upload.table, cohort, self.settings())
        return self.desk.remembered("cohort.doubts", cohort, work)

    def offer(self) -> Doubt | None:
        cohort = self.cohort()
        work = partial(open_offer, self.upload.table, cohort, self.settings())
        return self.desk.remembered("cohort.offer", cohort, work)

    def choose(self, **settings: object) -> None:
        """For choices that may change the kind of outcome."""
        choices = self.desk.choices
        # A time that is set aside and then taken up again comes back with what was chosen for it.
        earlier = self.desk.view.setdefault("cohort.choices_by_time", {})
        if (time := choices.get("time", "")) != settings.get("time", time):
            own = {name: choices[name] for name in _OF_A_TIME if name in choices}
            earlier[choices.get("outcome"), time] = own
            settings |= earlier.get((choices.get("outcome"), settings["time"]), {})
        choices = {**choices, **settings}
        if roles := choices.get("roles"):  # the outcome can have no other
            choices["roles"] = {name: roles[name] for name in roles if name != choices["outcome"]}
        self.desk.choices = self.study.method.Settings.suited(choices, self.upload.table)

    @property
    def lacks_time_unit(self) -> bool:
        settings, table = self.settings(), self.upload.table
        if not isinstance(settings, FollowUpSettings) or settings.time not in table.names:
            return False
        is_a_length = table[settings.time].kind is Kind.NUMBER
        return is_a_length and not time_unit(table, settings.time)

    def new_predictors(self) -> list[str]:
        """Those that the table before lacked, until the user has seen them."""
        new, chosen = self.desk.view.get(NEW_COLUMNS, ()), self.settings().roles
        return [name for name in new if name in self.cohort().X and name not in chosen]

    @property
    def has_open_questions(self) -> bool:
        with suppress(InputError):  # a run says what is wrong
            is_unsaid = self.cohort().is_event_a_guess or self.lacks_time_unit
            return bool(is_unsaid or self.new_predictors() or self.doubts())
        return False

    def setting(self, name: str, shown: object = None) -> Binding:
        """Widget arguments for one of the study's settings, whose value may be ``shown``."""
        value = getattr(self.settings(), name) if shown is None else shown
        value = list(value) if isinstance(value, tuple) else value
        return self.bound(name, value, partial(self.desk.choices.__setitem__, name))

    def select(self, label: str, name: str, labels: Mapping[str, str]) -> None:
        """A list for a setting that is one of the keys of ``labels``."""
        st.selectbox(label, labels, format_func=labels.__getitem__, **self.setting(name))

    def bound(self, name: str, value: object, on_change: Callable[[T], object]) -> Binding:
        return bound(f"{self.study.key}.{name}", value, on_change)

    def viewing(self, name: str, default: object, among: Collection[object] = ()) -> Binding:
        """Widget arguments for something that changes only what is shown."""
        return kept(self.desk.view, name, default, f"{self.study.key}.view", among)

    def tabs(self, name: str, views: Mapping[str, Callable[[], object]]) -> None:
        tabs(views, self.desk.view, name, f"{self.study.key}.view")

    def specification(self) -> Specification:
        return keeping.specification_of(self.desk)

    def run_button(self, *, disabled: bool = False) -> None:
        """A refusal need not disable it: the click may be what leaves the corrected field."""

        def run() -> None:
            if self.cohort_if_any():
                self.start_run()

        icon = ":material/play_arrow:"
        st.button("Run the study", type="primary", icon=icon, disabled=disabled, on_click=run)

    def start_run(self) -> None:
        if self.has_open_questions:
            self.desk.view["step"] = "Data"
        else:
            self._start(running.next_run(self.desk))

    def run_again(self, run_id: str) -> None:
        self._start(running.earlier_run(self.desk, run_id))

    def add_run(self, done: tuple[Run, RunRecord]) -> None:
        self.desk.add_run(*done)
        self.open_run(done[0].id)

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
        attached = desk.choices.get("attachments")
        desk.choices = dict(specification.settings) | (
            {"attachments": attached} if attached else {}
        )

    def read_with(self, options: ReadOptions) -> None:
        desk, file = self.desk, self.upload
        if options == file.options:
            return
        outcome = self.settings().outcome
        before, after = vars(file.options.of(outcome)), vars(options.of(outcome))
        if any(before[key] != after[key] for key in ("kind", "cuts", "level_names")):
            for naming_a_level in ("event", "competing"):
                desk.choices.pop(naming_a_level, None)
        with suppress(InputError):  # a formula no longer holds, as reading it again will say
            if "read" not in desk.jobs and (new := redescribed(file.table, file.options, options)):
                desk.upload = replace(file, options=options, table=new)
                return
        loading.load(desk, file.name, file.data, options)

    def go_back_to_settings(self, run: Run) -> None:
        before = self.desk.snapshot()
        reading = with_files_of(run.specification.reading, self.upload.options)
        self.adopt(run.specification.model_copy(update={"reading": reading}))
        self.desk.change = Change("The settings, labels and rules are this run's again.", before)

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

    def _prepared(self) -> Cohort | InputError:
        inputs = self.upload.table, self.settings()

        def prepare() -> Cohort | InputError:
            try:
                require_no_gaps(self.specification())
                return self.study.method.prepare(*inputs)
            except InputError as error:
                return error

        return self.desk.remembered("cohort", inputs, prepare)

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
