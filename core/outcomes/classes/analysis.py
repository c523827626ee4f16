"""What all the studies of a class outcome share: their settings, cohort and held-out analysis."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, ClassVar, Generic, Literal, Self, TypeVar, cast

import numpy as np
import pandas as pd
from pydantic import ConfigDict, Field, field_validator, model_validator
from pydantic_core import PydanticCustomError

from core.analysis.holding_out import identifiers, notes_on_splits, splits_for
from core.analysis.settings import StudySettings
from core.data import Cohort, Role, Roles, Table, correct_roles
from core.data.cohort import AnyCohort
from core.data.explained_blanks import with_inapplicable_blanks
from core.data.folds import check_enough
from core.data.orders import is_order_chosen
from core.data.outcome import with_event, with_rare_classes_merged
from core.data.quantities.measures import Measured
from core.data.rare import pooled_columns, with_rare_values_pooled
from core.data.recording import notes_on_blanks, with_informative_blanks
from core.data.repeats import with_equal_rows_together
from core.evaluation.estimate import summarise
from core.evaluation.evaluate import YARDSTICKS, Entry, cohort_key, evaluate, fit_identity, rehearse
from core.evaluation.held_out import BASE_RATE, LINEAR, MODEL, HeldOut
from core.evaluation.splits import Splits, Way
from core.execution.runner import Runner
from core.learners.catalogue import LEARNERS
from core.learners.classifier import Classifier, Sample
from core.learners.losses import log_losses
from core.learners.uncertainty import Uncertainty
from core.messages.errors import InputError
from core.messages.notes import Note, Topic
from core.messages.wording import count, quote
from core.outcomes.classes.comparators import ComparatorColumn, comparator_columns, entries_of
from core.outcomes.classes.measures.diagnostic import Rehearsal
from core.outcomes.classes.measures.sample_size import parameters_of
from core.outcomes.classes.measures.stated_risk import Meaning
from core.outcomes.classes.models.learned import learned_summary
from core.outcomes.classes.results.headline import headline_blocks
from core.outcomes.classes.saved.describe import describe_classifier
from core.outcomes.classes.saved.short_form import asking_only
from core.storage.format import SavedModel

MOST_INPUTS = 4000
AS_ON_FORM = "as_on_form"
_NAMING_COLUMNS = ("compare_with", "hold_out_by", "hold_out_where")
L = TypeVar("L", bound=Classifier)


class ClassifierSettings(StudySettings):
    """Besides these, it takes the settings of any learner."""

    model_config = ConfigDict(extra="allow")

    model: str
    event: str = ""  # the class whose risk is shown; by default the one that sounds ill
    merge_rare: bool = False  # the classes that are too small to publish
    informative_blanks: tuple[str, ...] = ()  # columns whose being blank the models may draw on
    does_not_apply: tuple[str, ...] | None = (
        None  # what these columns' blanks mean; None finds them
    )
    equal_rows: Literal["together", "apart"] = "together"  # in the folds, without identifiers
    compare_with: tuple[str, ...] = ()  # columns, such as a score in use, to set the model against
    comparator_is: dict[str, Meaning] = Field(default={})  # by column, in place of a guess
    hold_out_by: str = ""  # a column whose levels are held out in turn, in place of folds
    hold_out_where: str = ""  # a rule for the rows to hold out, in place of folds

    tied_to_outcome: ClassVar[tuple[str, ...]] = (
        "event",
        "merge_rare",
        "informative_blanks",
        "does_not_apply",
    )
    own_models: ClassVar[Mapping[str, str]] = {}  # the study's, as it titles them
    paper_model: ClassVar[str | None] = None  # the learner that the study calls "paper"

    @classmethod
    def models(cls) -> dict[str, str]:
        """What ``model`` may be, with titles: the study's own first."""
        own = {cls.learner_key(model) for model in cls.own_models}
        others = {key: learner.title for key, learner in LEARNERS.items() if key not in own}
        return {**cls.own_models, **others}

    @classmethod
    def learner_key(cls, model: str) -> str:
        return cls.paper_model if model == "paper" and cls.paper_model else model

    @classmethod
    def defaults(cls) -> dict[str, Any]:
        own = super().defaults()
        for learner in LEARNERS.values():
            own = learner.settings()().model_dump(mode="json") | own
        return own

    @property
    def levels_are_given(self) -> bool:
        """By an expert, whose model keeps even the rare ones and learns nothing from their rows."""
        return False

    def learner_types(self) -> list[type[Classifier]]:
        """Those whose settings bear on a run: the chosen one, and the study's own."""
        models = dict.fromkeys([self.model, *self.own_models])
        return [LEARNERS[self.learner_key(model)] for model in models]

    def configured(self, learner: type[L]) -> L:
        chosen = learner.settings().model_validate(self.model_extra)
        return learner(**dict(chosen), random_state=self.seed).given(keep=0)

    def entry(self, model: str, **parameters: Any) -> Entry:
        """``parameters`` are given to a learner that has them. Only the chosen one is shortened."""
        learner = self.configured(LEARNERS[self.learner_key(model)])
        learner.set_params(**{k: v for k, v in parameters.items() if k in learner.get_params()})
        title = self.models().get(model, learner.title)
        label = f"{title}, {learner.variant}" if learner.variant else title
        if model == self.model and (keep := (self.model_extra or {}).get("keep")):
            learner.set_params(keep=keep)
            label += f", with at most {count(keep, 'predictor')}"
        return Entry(label, learner, is_optional=model != self.model)

    def method(self) -> dict[str, Any]:
        method = {k: v for k, v in super().method().items() if k not in _NAMING_COLUMNS}
        for learner in self.learner_types():
            method |= learner.settings().model_validate(self.model_extra).model_dump(mode="json")
        return method

    def comparators(self, table: Table, cohort: Cohort) -> list[ComparatorColumn]:
        return comparator_columns(table, cohort, self.compare_with, self.comparator_is)

    def corrected_roles(self, table: Table, suggested: Roles) -> Roles:
        """With the user's corrections. A column that serves the test is never a predictor."""
        roles = correct_roles(table, suggested, self.roles)
        serving = dict.fromkeys(self.compare_with, "a comparator")
        if self.hold_out_by:
            serving[self.hold_out_by] = "held out in turn"
        for wanted, use in serving.items():
            name = table[wanted].name
            if roles[name][0] is Role.OUTCOME:
                raise InputError(f"{quote(name)} cannot be the outcome and be {use}.")
            if roles[name][0] is Role.PATIENT and wanted == self.hold_out_by:
                raise InputError(f"{quote(name)} names the patient, so it cannot be {use}.")
            if roles[name][0] is not Role.PATIENT:
                roles[name] = Role.LEFT_OUT, use
        return roles

    @field_validator("model")
    @classmethod
    def _is_a_learner(cls, model: str) -> str:
        if cls.learner_key(model) not in LEARNERS:
            choices = {"choices": ", ".join(cls.models())}
            raise PydanticCustomError("model", "Input should be one of {choices}", choices)
        return model

    @model_validator(mode="after")
    def _has_only_learners_settings(self) -> Self:
        given = self.model_extra or {}
        checked: dict[str, Any] = {}
        for learner in LEARNERS.values():
            checked |= dict(learner.settings().model_validate(given))
        if unknown := given.keys() - checked.keys():
            raise ValueError(f"no learner has the settings {sorted(unknown)}")
        given.update({name: checked[name] for name in given})
        return self


S = TypeVar("S", bound=ClassifierSettings)
C = TypeVar("C", bound=Cohort)


@dataclass(frozen=True, kw_only=True, eq=False)
class Analysis(Generic[S, C]):
    """A study's result extends this with its paper's own experiments."""

    study: str
    cohort: C
    settings: S
    measured: Measured | None  # where the study converts units
    terms: Mapping[str, str]  # column -> the paper's variable
    classifier: Classifier  # the chosen one, fitted to all rows
    chosen: Entry
    rivals: Mapping[str, Entry] = field(default_factory=dict)
    splits: Splits
    identifiers: pd.DataFrame  # of the cohort's rows
    never_suggest: tuple[str, ...] = ()
    held_out: HeldOut

    def summary(self) -> dict[str, Any]:
        summary = {
            "rows": len(self.cohort.y),
            "patients": self.held_out.patients(),
            "predictors": list(self.cohort.X),
            "held_out": self.held_out.summary(),
        }
        if self.cohort.event is not None:
            summary["event"] = self.cohort.event
        if len(self.classifier.kept_) < self.cohort.X.shape[1]:
            summary["kept"] = self.classifier.kept_
        if self.splits.scheme.way is Way.RULE:
            summary["held_out_rows"] = len(self.held_out.y)
        if levels := self.held_out.by_level():
            summary["held_out_by"] = {
                level: {"rows": len(own.y), **summarise(own.scores())}
                for level, own in levels.items()
            }
        return summary | learned_summary(self.classifier, self.cohort)

    def held_out_frame(self) -> pd.DataFrame:
        """A row for each row analysed. Its probabilities are the mean over the repeats.

        They are blank for a row that a rule left to be learned from.
        """
        held_out = self.held_out
        names = [f"p_{name}" for name in held_out.classes]
        means = pd.DataFrame(held_out.probabilities[MODEL].mean(axis=0), held_out.rows, names)
        frame = pd.concat([self.identifiers, self.cohort.y, means], axis="columns")
        return frame.loc[self.cohort.X.index].reset_index(drop=True)

    def rehearse(self, runner: Runner) -> Rehearsal:
        return rehearse(self.chosen, self.cohort, self.splits, runner)

    def uncertainty(self) -> Uncertainty | None:
        """It is worked out when first asked for, since only a form or a saved model needs it."""
        memory = self.held_out.worked_out
        if Uncertainty not in memory:
            losses = np.full(len(self.cohort.y), np.nan)
            repeats = log_losses(self.held_out.probabilities[MODEL], self.held_out.y)
            losses[self.splits.tested] = repeats.mean(axis=0)
            rare = pooled_columns(self.cohort) if self.settings.levels_are_given else {}
            memory[Uncertainty] = (
                Uncertainty.fit(Sample.of(self.cohort), self.classifier, losses, without=rare)
                if set(self.classifier.kept_) - set(rare)
                else None
            )
        return cast(Uncertainty | None, memory[Uncertainty])

    def to_model(self, name: str) -> SavedModel:
        model = describe_classifier(
            self.cohort,
            self.held_out,
            AS_ON_FORM if self.never_suggest else MODEL,
            terms=self.terms,
            measured=self.measured,
            study=self.study,
            name=name,
            settings=self.settings.method(),
            learner=self.settings.learner_key(self.settings.model),
            parameters=self.classifier.model_.model_dump(mode="json"),
            never_suggest=self.never_suggest,
            uncertainty=self.uncertainty(),
            is_pooled=True,
        )
        return asking_only(model, self.classifier.kept_)


def finish_cohort(cohort: AnyCohort, table: Table, settings: ClassifierSettings) -> AnyCohort:
    """Apply the choices that all these studies take, and refuse what the model cannot learn."""
    if settings.equal_rows == "together":
        cohort = with_equal_rows_together(cohort, table)
    if settings.merge_rare:
        cohort = with_rare_classes_merged(cohort)
    cohort = with_event(cohort, settings.event)
    cohort = with_informative_blanks(cohort, settings.informative_blanks)
    check_enough(cohort.y.cat.codes.to_numpy(), cohort.groups)
    if not settings.levels_are_given:
        cohort = with_rare_values_pooled(cohort)
    cohort = with_inapplicable_blanks(cohort, settings.does_not_apply)
    _check_width(cohort)
    settings.entry(settings.model).learner.check_suits(cohort.X, len(cohort.y.cat.categories))
    notes = notes_on_blanks(cohort)
    notes += [note for column in settings.comparators(table, cohort) for note in column.notes()]
    if settings.hold_out_by or settings.hold_out_where:
        texts = notes_on_splits(_splits(table, cohort, settings))
        notes += [Note(Topic.PATIENTS, text) for text in texts]
    return replace(cohort, notes=(*cohort.notes, *notes))


def _check_width(cohort: Cohort) -> None:
    """The yardstick, like most learners, holds a matrix of every level against every other."""
    inputs = parameters_of(cohort.X)
    if inputs > MOST_INPUTS:
        raise InputError(
            f"The predictors have {inputs:,} numbers and levels in all, and the limit is "
            f"{MOST_INPUTS:,}. Merge levels, or leave columns out."
        )


def analyse(
    study: str,
    cohort: C,
    settings: S,
    chosen: Entry,
    rivals: Mapping[str, Entry],
    runner: Runner,
    *,
    span: tuple[float, float],
    terms: Mapping[str, str],
    table: Table,
    measured: Measured | None = None,
    never_suggest: tuple[str, ...] = (),
    never_kept: tuple[str, ...] = (),  # by a short form or a points score, besides those
) -> Analysis[S, C]:
    """The chosen model is tested and previewed first, and its rivals after it."""
    start, early, tested, end = (span[0] + (span[1] - span[0]) * at for at in (0, 0.2, 0.5, 1))
    facts = {
        "conversions": cohort.measured.conversions if cohort.measured else {},
        "groups_are_patients": cohort.groups_are_patients,
        "ordered": tuple(name for name in cohort.X if is_order_chosen(cohort.sources.get(name))),
        "inapplicable": cohort.inapplicable,
        "is_reported": False,
        "never_kept": never_suggest + never_kept,
    }
    chosen = replace(chosen, learner=chosen.learner.given(**facts))
    rivals = {key: replace(e, learner=e.learner.given(**facts)) for key, e in rivals.items()}
    first = {MODEL: chosen}
    if never_suggest:
        label = f"{chosen.label}, without the unsafe signs"
        first[AS_ON_FORM] = Entry(label, chosen.learner, unassessed=never_suggest)
    taken = [*first, *rivals, *YARDSTICKS]
    first |= entries_of(settings.comparators(table, cohort), taken)
    alone = first | {BASE_RATE: YARDSTICKS[BASE_RATE]}
    splits = _splits(table, cohort, settings)

    final = cohort_key(cohort), fit_identity(chosen.learner), settings.seed
    final_fit: dict[Hashable, Callable[[], Any]] = {
        final: partial(
            chosen.learner.given(is_reported=True).fit, cohort.X, cohort.y, cohort.groups
        )
    }
    held_out = evaluate(alone, cohort, splits.first_repeat, runner, (start, early), final_fit)
    [classifier] = runner.run_once(final_fit, "Fitting the final model", (early, early))
    analysis = Analysis(
        study=study,
        cohort=cohort,
        settings=settings,
        measured=measured,
        terms=terms,
        classifier=classifier,
        chosen=chosen,
        splits=splits,
        identifiers=identifiers(table, cohort, settings.roles, settings.hold_out_by),
        never_suggest=never_suggest,
        held_out=held_out,
    )
    _preview(analysis, runner)
    if len(splits.folds) > 1:
        held_out = evaluate(alone, cohort, splits, runner, (early, tested))
        _preview(replace(analysis, held_out=held_out), runner)
    entries = {**first, **rivals, **YARDSTICKS}
    if entries[LINEAR].label == chosen.label:
        entries[LINEAR] = replace(entries[LINEAR], label="The linear yardstick, which is the same")
    everyone = evaluate(entries, cohort, splits, runner, (tested, end))
    held_out = replace(everyone, worked_out=held_out.worked_out)
    return replace(analysis, rivals=rivals, held_out=held_out)


def _preview(analysis: Analysis[S, C], runner: Runner) -> None:
    """The figures that a page opens with are worked out here, and not on its thread."""
    headline_blocks(analysis.held_out, analysis.cohort)
    analysis.held_out.by_level()
    runner.preview(analysis)


def _splits(table: Table, cohort: Cohort, settings: ClassifierSettings) -> Splits:
    by, where = settings.hold_out_by, settings.hold_out_where
    return splits_for(table, cohort, by, where, settings.seed, settings.chosen(table, Role.PATIENT))
