"""A finished run, and the record that is kept of it."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike

from core.analysis.analysis import Analysis
from core.analysis.findings import Findings
from core.analysis.first_results import so_far
from core.analysis.model_settings import FollowUpSettings, ModelSettings
from core.analysis.sections import Sections
from core.analysis.settings import StudySettings
from core.data import Cohort, Role, Table
from core.data.doubts import require_none
from core.data.doubts.doubt import Doubt
from core.data.doubts.offers import offer_of_dates
from core.evaluation.held_out import MODEL
from core.execution.runner import Runner
from core.outcomes import kind_of
from core.storage.studies import RunRecord
from core.studies import STUDIES, Study
from core.studies.compared_models import with_compared_models
from core.studies.specification import Specification
from core.studies.withholding import gaps_in, require_no_gaps, without_identifiers
from core.views.blocks import Block, Text

R = TypeVar("R", bound=Findings)


@dataclass(frozen=True, kw_only=True, eq=False)
class Run:
    id: str  # the same specification on the same values is the same run
    specification: Specification
    file_name: str
    table: Table
    result: Findings

    @property
    def study(self) -> Study:
        return STUDIES[self.specification.study]

    @property
    def settings(self) -> StudySettings:
        return self.specification.settings

    @property
    def title(self) -> str:
        return getattr(self.settings, "title", "") or self.study.title

    @property
    def model_name(self) -> str:
        """It heads a form. A study that nobody has titled goes by its outcome."""
        titled = getattr(self.settings, "title", self.study.title)
        return titled or self.result.cohort.outcome.subject[:100]

    @property
    def simulated(self) -> bool:
        return self.table.simulated

    def result_as(self, kind: type[R]) -> R:
        """For a study's own page, which knows what its result is."""
        assert isinstance(self.result, kind)
        return self.result

    def named_like(self, settings: StudySettings) -> "Run":
        """Under the title of these settings, which needs no new run."""
        named = self.settings.named_like(settings, self.result.cohort, self.table)
        if named is self.settings:
            return self
        return replace(
            self, specification=self.specification.model_copy(update={"settings": named})
        )

    def command(self) -> str:
        return self.specification.command(self.file_name)

    @property
    def sections(self) -> Sections:
        return sections_of(self.result)

    def verdict(self) -> Text:
        return next(block for block in self.sections.opening() if isinstance(block, Text))

    def record(self, name: str) -> RunRecord:
        cohort, held_out = self.result.cohort, self.result.held_out
        return RunRecord(
            id=self.id,
            name=name,
            file_name=self.file_name,
            table_sha256=cohort.sha256,
            specification=without_identifiers(self.specification, self.table).stored(),
            simulated=self.simulated,
            patients=cohort.n_patients,
            predictors=tuple(cohort.X),
            verdict=self.verdict().text,
            scores=held_out.scores()[MODEL],
            pairing=f"{_digest_of_rows(held_out.tested_on)}, seed {self.settings.seed}",
            draws={
                measure: tuple(float(f"{x:.6g}") if np.isfinite(x) else None for x in values)
                for measure, values in self.result.paired_draws.items()
            },
        )


def sections_of(result: Findings) -> Sections:
    usual = kind_of(result.cohort.outcome).sections
    return getattr(STUDIES[result.study].words, "StudySections", usual)(result)


def first_blocks(analysis: Analysis) -> list[Block]:
    """While a run goes on. It has none of its study's own findings yet."""
    return [*so_far(analysis), *kind_of(analysis.cohort.outcome).sections(analysis).headline()]


def open_doubts(table: Table, cohort: Cohort, settings: StudySettings) -> list[Doubt]:
    """What these choices leave open, and a run must not guess."""
    doubts = kind_of(cohort.outcome).doubts(table, cohort, settings.chosen(table, Role.PREDICTOR))
    return [doubt.within(type(settings).model_fields) for doubt in doubts]


def open_offer(table: Table, cohort: Cohort, settings: StudySettings) -> Doubt | None:
    """Another question that the table could answer. It holds no run."""
    return offer_of_dates(table, cohort) if isinstance(settings, FollowUpSettings) else None


def run_study(
    specification: Specification,
    file_name: str,
    table: Table,
    runner: Runner,
    cohort: Cohort | None = None,
    data: bytes = b"",
) -> Run:
    """``cohort`` saves preparing it again. A compared model reads the file's ``data`` itself."""
    require_no_gaps(specification)
    method, settings = STUDIES[specification.study].method, specification.settings
    cohort = cohort or method.prepare(table, settings)
    require_none(open_doubts(table, cohort, settings))
    if isinstance(settings, ModelSettings) and settings.compare_model:
        compared = with_compared_models(data, specification.reading, table, cohort, settings)
        result = method.run(*compared, runner)
    else:
        result = method.run(table, cohort, settings, runner)
    # An identifier could be found from a hash of it, so the rows that it picks stand in for it.
    public = without_identifiers(specification, table)
    chosen = json.dumps(public.stored(), sort_keys=True)
    if gaps_in(public):
        chosen += _digest_of_rows(result.held_out.tested_on)
    return Run(
        id=_digest(chosen.encode(), result.cohort.sha256.encode()),
        specification=specification,
        file_name=file_name,
        table=table,
        result=result,
    )


def _digest_of_rows(tested_on: Iterable[ArrayLike]) -> str:
    return _digest(*(np.asarray(part, float).tobytes() for part in tested_on))


def _digest(*parts: bytes) -> str:
    return hashlib.sha256(b"\0".join(parts)).hexdigest()[:12]
