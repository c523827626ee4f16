"""Learners on splits -> a result, for any kind of outcome."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, ClassVar

import pandas as pd
from typing_extensions import TypeVar

from core.analysis.added_value import AddedValue, added_values
from core.analysis.comparators import ComparatorColumn, columns_named, entries_of
from core.analysis.findings import Findings, describe_test
from core.analysis.holding_out import notes_on_splits, splits_for
from core.analysis.model_settings import ModelSettings
from core.analysis.models.refits import Refits
from core.analysis.models.views import ModelViews
from core.analysis.short_forms import Picks, SizeCurve
from core.analysis.splines import with_splines
from core.data import Cohort, Role, Roles, Table, make_cohort
from core.data.cohort import AnyCohort, parameters_of
from core.data.explained_blanks import with_inapplicable_blanks
from core.data.folds import check_enough
from core.data.outcome import Outcome
from core.data.parts import notes_on_unsaved
from core.data.rare import with_rare_values_pooled
from core.data.recording import notes_on_blanks, with_informative_blanks
from core.data.repeats import with_equal_rows_together
from core.data.variable import Variable
from core.evaluation.estimate import summarise
from core.evaluation.evaluate import Entry
from core.evaluation.held_out import AS_ON_FORM, BASE_RATE, MODEL
from core.evaluation.splits import Splits, Way
from core.execution.runner import Runner
from core.learners.base import Learner
from core.learners.reported import Reported
from core.messages.errors import InputError
from core.messages.notes import Note, Topic
from core.scoring.learned import LearnedModel
from core.storage.format import Use
from core.views.blocks import KeyFigures, Text
from core.views.quality import verdict_block

MOST_INPUTS = 4000
S = TypeVar("S", bound=ModelSettings, default=ModelSettings, covariant=True)
C = TypeVar("C", bound=Cohort, default=Cohort, covariant=True)


@dataclass(frozen=True, kw_only=True, eq=False)
class Analysis(Findings[S, C]):
    """A kind of outcome extends this with its yardsticks, and a study with its experiments."""

    learner: Learner  # the chosen one, fitted to all rows
    chosen: Entry
    rivals: Mapping[str, Entry] = field(default_factory=dict)
    scores: Mapping[str, Entry] = field(default_factory=dict)  # the comparators
    splits: Splits
    identifiers: pd.DataFrame  # of the cohort's rows
    never_suggest: tuple[str, ...] = ()
    parts: tuple[Variable, ...] = ()  # of the table's formulas
    sampled_from: int = 0  # the table's rows, if this is a first look, with an unfitted ``learner``

    yardsticks: ClassVar[Mapping[str, Entry]]  # ``BASE_RATE`` and ``LINEAR``
    saved: ClassVar[type[LearnedModel]]
    comparator: ClassVar[type[ComparatorColumn]] = ComparatorColumn
    model_views: ClassVar[ModelViews] = ModelViews()

    @classmethod
    def make_cohort(
        cls, table: Table, roles: Roles, kind: type[Outcome], settings: ModelSettings
    ) -> Cohort:
        return make_cohort(table, roles, kind, settings.included(table))

    @classmethod
    def finish_cohort(cls, cohort: AnyCohort, table: Table, settings: ModelSettings) -> AnyCohort:
        """Apply the choices that all these studies take, and refuse what cannot be learned."""
        if settings.equal_rows == "together":
            cohort = with_equal_rows_together(cohort, table)
        cohort = cls.with_outcome_settled(cohort, settings)
        cohort = with_informative_blanks(cohort, settings.informative_blanks)
        check_enough(cohort.outcome, cohort.response, cohort.groups)
        if not settings.levels_are_given:
            cohort = with_rare_values_pooled(cohort)
        cohort = with_inapplicable_blanks(cohort, settings.does_not_apply)
        cohort = with_splines(cohort, settings)
        _check_width(cohort)
        settings.entry(settings.model).learner.check_suits(cohort.X, len(cohort.outcome.levels))
        notes = notes_on_blanks(cohort)
        columns = cls.comparator_columns(table, cohort, settings)
        notes += [note for column in columns for note in column.notes()]
        notes += notes_on_unsaved(table, cohort, settings.chosen(table, Role.PATIENT))
        if settings.hold_out_by or settings.hold_out_where:
            texts = notes_on_splits(splits_for(table, cohort, settings))
            notes += [Note(Topic.PATIENTS, text) for text in texts]
        return replace(cohort, notes=(*cohort.notes, *notes))

    @classmethod
    def with_outcome_settled(cls, cohort: AnyCohort, settings: ModelSettings) -> AnyCohort:
        return cohort

    @classmethod
    def yardsticks_for(cls, cohort: Cohort) -> Mapping[str, Entry]:
        return cls.yardsticks

    @classmethod
    def comparator_columns(
        cls, table: Table, cohort: Cohort, settings: ModelSettings
    ) -> list[ComparatorColumn]:
        return columns_named(table, cohort, settings, cls.comparator)

    @classmethod
    def comparators(
        cls, cohort: Cohort, table: Table, settings: ModelSettings, taken: Collection[str]
    ) -> dict[str, Entry]:
        return entries_of(cls.comparator_columns(table, cohort, settings), taken)

    def picks(self, runner: Runner) -> Picks:
        return Picks.of(self.learner, self.cohort, self.splits, runner)

    def size_curve(self, runner: Runner) -> SizeCurve:
        base_rate = self.yardsticks_for(self.cohort)[BASE_RATE]
        return SizeCurve.of(self.learner, self.cohort, self.splits, runner, base_rate)

    @property
    def has_refits(self) -> bool:
        return isinstance(self.learner, Reported)

    def refits(self, runner: Runner) -> Refits:
        effects_of = self.model_views[type(self.learner)].effects
        work = partial(Refits.of, self.learner, self.cohort, effects_of, runner)
        return self.held_out.memo.of(Refits, work)

    @property
    def has_added_values(self) -> bool:
        """An expert's model has no place for a score."""
        return bool(self.scores) and not self.settings.levels_are_given

    def added_values(self, runner: Runner) -> dict[str, AddedValue]:
        base_rate = self.yardsticks_for(self.cohort)[BASE_RATE]
        entered = self.chosen.learner, self.scores, base_rate
        work = partial(added_values, *entered, self.cohort, self.splits, runner)
        return self.held_out.memo.of(AddedValue, work)

    def headline(self) -> list[Text | KeyFigures]:
        """Its first text is the verdict."""
        return [verdict_block(self.held_out)]

    def work_out_headline(self) -> None:
        """The figures that a page opens with are worked out in the run, not on its thread."""
        self.headline()
        self.held_out.by_level()

    def summary(self) -> dict[str, Any]:
        summary = {
            "outcome_kind": self.cohort.outcome.outcome_kind,
            "rows": len(self.cohort.y),
            "patients": self.held_out.patients(),
            "predictors": list(self.cohort.X),
            "held_out": self.held_out.summary(),
        }
        if self.cohort.outcome.event is not None:
            summary["event"] = self.cohort.outcome.event
        if len(self.learner.kept_) < self.cohort.X.shape[1]:
            summary["kept"] = self.learner.kept_
        if self.splits.scheme.way is Way.RULE:
            summary["held_out_rows"] = len(self.held_out.y)
        if levels := self.held_out.by_level():
            summary["held_out_by"] = {
                level: {"rows": len(own.y), **summarise(own.scores())}
                for level, own in levels.items()
            }
        if self.has_refits:
            summary |= self.refits(Runner()).summary()
        if self.has_added_values:
            found = self.added_values(Runner())
            summary["added_value"] = {key: own.summary() for key, own in found.items()}
        return summary | self.model_views.summary(self.learner, self.cohort)

    def held_out_frame(self) -> pd.DataFrame:
        """Means over the repeats. They are blank for a row that a rule left to be learned from."""
        held_out = self.held_out
        means = pd.DataFrame(
            held_out.predictions[MODEL].mean(axis=0), held_out.rows, held_out.outcome.outputs
        )
        frame = pd.concat([self.identifiers, self.cohort.y, means], axis="columns")
        return frame.loc[self.cohort.X.index].reset_index(drop=True)

    def to_model(self, name: str) -> LearnedModel:
        if self.sampled_from:
            raise InputError("This first look is from a sample. Wait for the whole result.")
        cohort, measured = self.cohort, self.cohort.measured
        model = self.saved(
            study=self.study,
            name=name,
            simulated=cohort.simulated,
            outcome=cohort.outcome,
            variables=tuple(cohort.variables.values()),
            criteria=cohort.criteria,
            recorded_flags=dict(cohort.recorded_flags),
            inapplicable=dict(cohort.inapplicable),
            consistent=tuple(sorted(measured.consistent)) if measured else (),
            settings=self.settings.method(),
            learner=self.settings.learner_key(self.settings.model),
            parameters=self.learner.model_.model_dump(mode="json"),
            never_suggest=self.never_suggest,
            is_pooled=True,
            **describe_test(cohort, self.held_out),
            **self.describe_use(AS_ON_FORM if self.never_suggest else MODEL),
        )
        return model.asking_only(self.learner.kept_).with_formulas(self.parts)

    def describe_use(self, as_used: str) -> dict[str, Any]:
        """The saved model's ``use``, and any fields that its kind adds."""
        return {"use": Use(loss_against_base_rate=self.held_out.difference(as_used, BASE_RATE))}


def _check_width(cohort: Cohort) -> None:
    """The yardstick, like most learners, holds a matrix of every level against every other."""
    inputs = parameters_of(cohort.X)
    if inputs > MOST_INPUTS:
        raise InputError(
            f"The predictors have {inputs:,} numbers and levels in all, and the limit is "
            f"{MOST_INPUTS:,}. Merge levels, or leave columns out."
        )
