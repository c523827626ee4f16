"""A saved classifier of any learner, ready for new patients."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import cached_property
from typing import ClassVar, Self

import numpy as np
import pandas as pd

from core.data import Cohort
from core.data.events import with_event
from core.data.patients import FEWEST_PATIENTS
from core.data.rare import FEWEST_ALIKE
from core.evaluation.estimate import Estimate
from core.evaluation.held_out import MODEL, HeldOut
from core.execution.runner import Runner
from core.learners.base import Learner
from core.learners.base_rate import class_shares
from core.learners.catalogue import LEARNERS
from core.learners.fitted import FittedClassifier
from core.learners.recalibration import Recalibrated
from core.learners.shifting import weighed, with_weights
from core.messages.wording import count, listing, quote
from core.outcomes.classes.saved.describe import describe_classes
from core.outcomes.classes.saved.exposure import withheld
from core.outcomes.classes.saved.stored import StoredClassifier
from core.scoring.external import TOO_FEW, External, assess_file, cohort_of_file, notes_on_lacking
from core.scoring.learned import LearnedModel
from core.scoring.new_cases import NewCases
from core.scoring.overlap import is_seen_table, sign_of_flattery, sign_of_overlap
from core.storage.thresholds import Thresholds


class SavedClassifier(StoredClassifier, LearnedModel):
    learners: ClassVar[Mapping[str, type[Learner]]] = LEARNERS
    recalibrated: ClassVar[type[Recalibrated]] = Recalibrated

    @classmethod
    def describe(
        cls, cohort: Cohort, X: pd.DataFrame, held_out: HeldOut, as_used: str
    ) -> dict[str, object]:
        """Its fields that tell of a cohort, which a recalibration replaces."""
        return describe_classes(cohort, X, held_out, as_used)

    @cached_property
    def learned(self) -> FittedClassifier:
        """Before any recalibration."""
        learned = self._stored()
        assert isinstance(learned, FittedClassifier)
        return learned

    @cached_property
    def fitted(self) -> FittedClassifier:
        if not self.recalibration:
            return self.learned
        fitted = self.recalibrated(model=self.learned, line=self.recalibration.line)
        if not self.recalibration.is_anchored:
            return fitted
        return fitted.anchored(self.base_rates, self.blank_row())

    @property
    def table_shares(self) -> dict[str, float]:
        shares = zip(self.classes, self.base_rates.tolist(), strict=True)
        return dict(shares) if self.patients else {}

    def shifted_to(self, shares: Mapping[str, float]) -> Self:
        return self.with_shift(tuple(shares[k] / own for k, own in self.table_shares.items()))

    def with_shift(self, shift: tuple[float, ...] | None) -> Self:
        if shift == self.shift:
            return self
        if shift not in self.shifted_copies:  # kept, since a copy has caches to fill
            copy = self.model_copy()
            vars(copy).update(shift=shift, file=self.file, shifted_copies={})
            self.shifted_copies[shift] = copy
        return self.shifted_copies[shift]

    @cached_property
    def shifted_copies(self) -> dict[tuple[float, ...] | None, Self]:
        return {}

    @property
    def class_weights(self) -> np.ndarray:
        return np.array(self.shift or [1.0] * len(self.classes))

    @property
    def on_form(self) -> FittedClassifier:
        return with_weights(self.fitted, self.class_weights) if self.shift else self.fitted

    @property
    def base_rates_on_form(self) -> np.ndarray:
        return self.base_rates * self.class_weights

    @property
    def thresholds(self) -> Mapping[str, Thresholds]:
        if not self.shift:
            return self.use.thresholds
        return {
            key: own.shifted(self.shift, self.classes.index(key))
            for key, own in self.use.thresholds.items()
        }

    def check_parts(self) -> None:
        self.learned.check()
        [chances] = self.predict(self.blank_row()).to_numpy()
        if self.uncertainty:
            self.uncertainty.bounds(self.blank_row(), chances, range(len(chances)))

    @cached_property
    def withheld(self) -> dict[str, frozenset[str]]:
        return withheld(self, self.learned)

    @property
    def learned_from(self) -> int:
        return self.recalibration.trained_on if self.recalibration else self.patients

    @property
    def is_recalibrated(self) -> bool:
        return self.recalibration is not None

    def asking_only(self, kept: Collection[str]) -> Self:
        means = {name: own for name, own in self.class_means.items() if name in kept}
        return super().asking_only(kept).changed(class_means=means)

    def why_not_publishable(self) -> str | None:
        by_class = zip(self.outcome.class_labels.values(), self.class_patients, strict=True)
        rare = [f"{quote(name)} ({size})" for name, size in by_class if size < FEWEST_ALIKE]
        if self.simulated or not rare:
            return super().why_not_publishable()
        remedy = (
            "Merge the rare classes on the study's Export step, and save the model again."
            if len(self.classes) > 2
            else "Train it on more patients."
        )
        return (
            f"A form needs {FEWEST_ALIKE} patients in every class, or it could give away a "
            f"patient's record. Too few are in {listing(rare)}. {remedy}"
        )

    def for_a_file(self, predictions: pd.DataFrame) -> pd.DataFrame:
        classes = dict(zip(predictions, self.classes, strict=True))
        most_probable = predictions.dropna().idxmax(axis="columns").map(classes)
        # Rounded, so that the smallest can be written without an exponent like the rest.
        return predictions.round(15).assign(most_probable=most_probable)

    def base_rates_among(self, targets: np.ndarray) -> np.ndarray:
        return class_shares(targets, len(self.classes))

    def cohort_in(self, cases: NewCases, y: pd.Series) -> Cohort:
        """Of the rows of ``y``. If it cannot test the model, an ``InputError`` says why."""
        return cohort_of_file(self, cases, y)

    def tested_on(
        self, cases: NewCases, X: pd.DataFrame, predictions: pd.DataFrame, runner: Runner
    ) -> tuple[External[Self] | None, list[str]]:
        """The model beside the base rate of its training table, or else of this one."""
        name = cases.columns[self.outcome.name]
        found = cases.table[name].values.loc[predictions.index].astype(object)
        found = found.replace(self.outcome.merged).rename(name)
        known = found[found.isin(self.outcome.levels)].astype(self.outcome.dtype)
        if len(known) < FEWEST_PATIENTS:
            return None, [TOO_FEW]
        cohort = self.cohort_in(cases, known)
        if self.literature:
            usual = self.base_rates_among(cohort.targets)
        else:
            usual = self.base_rates_on_form
        title = "Base rate here" if self.literature else "Base rate in training"
        notes = notes_on_lacking(len(predictions) - len(cohort.y))
        if self.shift:
            predictions = predictions.copy()
            predictions[:] = weighed(predictions.to_numpy(), self.class_weights)
            title = "Base rate on the form"
            notes.append(
                "The validation is of the chances as the form shifts them, against the form's base "
                "rate. The table of predictions is not shifted."
            )
        held_out = assess_file(
            cohort, predictions, usual, title, runner, is_from_training=not self.literature
        )
        held_out = replace(held_out, scheme=replace(held_out.scheme, is_shifted=bool(self.shift)))
        cautions = (*_on_unscored(X, predictions), *self.cautions_on(cases, cohort))
        X = X.loc[held_out.rows]
        is_seen, overlap = self.has_seen(X, held_out.y, held_out.score(MODEL, "auc"))
        is_seen = is_seen or cohort.sha256 == self.table_sha256
        cohort = with_event(cohort, self.outcome.event or "")
        external = External(
            self, cohort, held_out, is_seen, X, overlap, cautions=cautions, shift=self.shift
        )
        return external, notes

    def cautions_on(self, cases: NewCases, cohort: Cohort) -> list[str]:
        """What in the file would flatter any model."""
        return []

    def has_seen(self, X: pd.DataFrame, y: np.ndarray, auc: Estimate) -> tuple[bool, str]:
        """Whether this is a table that it learned from, and why it seems to overlap with one."""
        if not (tables := self.tables_seen):
            return False, ""
        ranged = () if self.literature else self.variables  # a paper's ranges are no table's
        best = max(tables, key=lambda seen: seen.auc.value or 0)
        overlap = sign_of_overlap(ranged, tables, X, y)
        if not (overlap or self.literature):  # no line can improve the ranking
            overlap = sign_of_flattery("AUC", auc, best.auc, best, y, by_chance=0.5)
        return is_seen_table(ranged, tables, X, y), overlap


def _on_unscored(X: pd.DataFrame, predictions: pd.DataFrame) -> list[str]:
    unscored = X.drop(predictions.index)
    if not len(unscored):
        return []
    blank = unscored.columns[unscored.isna().any()]
    why = f" Values of {listing(map(quote, blank))} are blank or unusable there." * bool(len(blank))
    return [
        f"The model gives no result for {len(unscored):,} of the {count(len(X), 'row')}, and the "
        f"figures leave those out.{why} If such patients differ from the rest, the figures do not "
        "hold for them."
    ]
