"""Probabilities that were given without their rows' outcomes, and their scores."""

import hashlib
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from core.evaluation.estimate import UNKNOWN, Estimate, Resamples, summarise
from core.evaluation.luck import Luck
from core.evaluation.splits import Scheme
from core.execution.runner import Runner
from core.learners.fitted import FittedClassifier
from core.learners.losses import log_losses
from core.outcomes.classes.measures.ranking import fold_aucs, mean_of_known

MODEL, BASE_RATE, LINEAR, BOOSTING = "model", "base_rate", "linear", "boosting"
METRICS = ("log_loss", "accuracy", "auc")
SMALL_CLASS = 20


@dataclass(frozen=True, eq=False)
class Comparator:
    has_it: np.ndarray  # for each row
    beside: str = ""  # if it is a risk recalibrated: the key of that risk as stated


@dataclass(frozen=True, kw_only=True, eq=False)
class HeldOut:
    """Of the rows that were tested. With a rule, those are not all the cohort's rows."""

    rows: pd.Index  # their numbers in the file
    classes: tuple[str, ...]
    y: np.ndarray
    groups: np.ndarray  # rows with one number share a fold, and are resampled together
    patient: np.ndarray  # of each row, by number
    folds: np.ndarray  # (repeats, rows)
    probabilities: Mapping[str, np.ndarray]  # model -> (repeats, rows, classes)
    labels: Mapping[str, str]
    # model -> (1 + resamples, METRICS and then each class's AUC), paired between models
    draws: Mapping[str, np.ndarray]
    seed: int
    luck: Luck = field(default_factory=Luck)  # of training, which the draws leave out
    scheme: Scheme = field(default_factory=Scheme)
    comparators: Mapping[str, Comparator] = field(default_factory=dict)
    models: Mapping[str, Sequence[FittedClassifier]] = field(
        default_factory=dict
    )  # of each fold, if kept
    left_out: Mapping[str, str] = field(default_factory=dict)  # a comparison's label -> why
    worked_out: dict[object, Any] = field(default_factory=dict)  # slow views, kept for a page

    @property
    def counts(self) -> np.ndarray:
        """Rows in each class."""
        return np.bincount(self.y, minlength=len(self.classes))

    @cached_property
    def resamples(self) -> Resamples:
        return Resamples.of(self.groups, self.seed)

    @cached_property
    def class_patients(self) -> list[int]:
        """Patients in each class. One whose rows differ in class counts in each of them."""
        return [self.patients(self.y == k) for k in range(len(self.classes))]

    def patients(self, rows: np.ndarray | slice = slice(None)) -> int:
        return int(np.count_nonzero(np.bincount(self.patient[rows])))

    def size_columns(self, rows: np.ndarray) -> dict[str, int]:
        """For a table: the patients among ``rows``, and the rows too if any patient has several."""
        sizes = {"Patients": self.patients(rows)}
        return sizes if self.patients() == len(self.y) else sizes | {"Rows": int(rows.sum())}

    def having(self, *models: str) -> "HeldOut | None":
        """The rows on which these can be judged: a comparator's blanks are left out."""
        rows = np.ones(len(self.y), bool)
        for model in self.comparators.keys() & models:
            rows &= self.comparators[model].has_it
        if not rows.any():
            return None
        return self if rows.all() else self.among(rows)

    @property
    def columns_compared(self) -> list[str]:
        """The comparators, without those that recalibrate another."""
        return [key for key, own in self.comparators.items() if not own.beside]

    def score(self, model: str, metric: str) -> Estimate:
        if not (part := self.having(model)):
            return UNKNOWN
        return part.luck.estimate(part.draws_of(model)[metric], metric, model)

    def difference(self, model: str, yardstick: str, metric: str = "log_loss") -> Estimate:
        if not (part := self.having(model, yardstick)):
            return UNKNOWN
        draws = part.draws_of(model)[metric] - part.draws_of(yardstick)[metric]
        return part.luck.estimate(draws, metric, model, yardstick)

    def beats(self, model: str, yardstick: str) -> bool:
        """The whole interval of the paired difference in log-loss lies below zero."""
        return self.difference(model, yardstick).is_below_zero

    @property
    def tested_on(self) -> tuple[np.ndarray, ...]:
        """Where these are equal for two runs, their draws are paired."""
        return self.rows.to_numpy(), self.y, self.groups, self.folds, np.array([self.seed])

    def draws_of(self, model: str) -> dict[str, np.ndarray]:
        return {metric: self.draws[model][:, at] for at, metric in enumerate(METRICS)}

    def among(self, rows: np.ndarray) -> "HeldOut":
        """The model, the comparators and the base rate on some of the rows. It is kept."""
        key = HeldOut, digest(rows), tuple(self.comparators)
        if key not in self.worked_out:
            models = [MODEL, *self.comparators, BASE_RATE]
            comparators = {
                model: replace(own, has_it=own.has_it[rows])
                for model, own in self.comparators.items()
            }
            part = assess(
                {model: self.probabilities[model][:, rows] for model in models},
                {model: self.labels[model] for model in models},
                self.classes,
                self.y[rows],
                self.groups[rows],
                self.folds[:, rows],
                seed=self.seed,
                runner=Runner(),
            )
            is_one_fit = len(np.unique(part.folds)) == 1
            self.worked_out[key] = replace(
                part,
                rows=self.rows[rows],
                patient=self.patient[rows],
                scheme=replace(self.scheme, levels=()),
                comparators=comparators,
                luck=Luck() if is_one_fit else self.luck,
            )
        return self.worked_out[key]

    def by_level(self) -> dict[str, "HeldOut"]:
        """Each level that was held out in turn, if any was."""
        return {name: self.among(self.folds[0] == k) for k, name in enumerate(self.scheme.levels)}

    def class_auc(self, model: str, event: int) -> np.ndarray:
        """Draws, for one class against the rest."""
        return self.draws[model][:, len(METRICS) + event]

    def found(self, model: str) -> np.ndarray:
        """For each class, how many of its rows had it as their most probable class."""
        return np.bincount(
            self.y, _share_right(self.probabilities[model], self.y), len(self.classes)
        )

    def recall(self, model: str) -> list[Estimate]:
        if not (part := self.having(model)):
            return [UNKNOWN] * len(self.classes)
        by_class = zip(part.found(model), part.counts, part.class_patients, strict=True)
        return [
            Estimate.of_share(float(found / rows), patients) if rows else UNKNOWN
            for found, rows, patients in by_class
        ]

    def scores(self) -> dict[str, dict[str, Estimate]]:
        return {model: {m: self.score(model, m) for m in METRICS} for model in self.labels}

    def summary(self) -> dict[str, dict[str, Any]]:
        summary = summarise(self.scores())
        summary[MODEL] |= {
            f"beats_{y}": self.beats(MODEL, y) for y in (BASE_RATE, LINEAR) if y in self.labels
        }
        for key in self.comparators:
            summary[key]["patients"] = self.patients(self.comparators[key].has_it)
            summary[key]["model_less_this"] = summarise(
                {key: {metric: self.difference(MODEL, key, metric) for metric in METRICS}}
            )[key]
        return summary


def assess(
    probabilities: Mapping[str, np.ndarray],
    labels: Mapping[str, str],
    classes: tuple[str, ...],
    y: np.ndarray,
    groups: np.ndarray,
    folds: np.ndarray,
    *,
    seed: int,
    runner: Runner,
    span: tuple[float, float] = (0, 1),
) -> HeldOut:
    """Score predictions that were made without their rows' outcomes."""
    resamples, context = Resamples.of(groups, seed), (digest(y, groups, folds), seed)
    keys = {model: (context, digest(probabilities[model])) for model in labels}
    tasks: dict[Hashable, Callable[[], Any]] = {
        key: partial(_metrics, resamples, probabilities[model], y, folds)
        for model, key in keys.items()
    }
    draws = dict(zip(tasks, runner.run_once(tasks, "Working out the intervals", span), strict=True))
    return HeldOut(
        rows=pd.RangeIndex(len(y)),
        classes=classes,
        y=y,
        groups=groups,
        patient=groups,
        folds=folds,
        probabilities=probabilities,
        labels=labels,
        draws={model: draws[key] for model, key in keys.items()},
        seed=seed,
    )


def digest(*arrays: np.ndarray) -> bytes:
    """A short key for arrays, by which a runner remembers what was made from them."""
    parts = (repr(array.shape).encode() + array.tobytes() for array in arrays)
    return hashlib.sha256(b"".join(parts)).digest()


def _share_right(probabilities: np.ndarray, y: np.ndarray) -> np.ndarray:
    """For each row, the share of the repeats in which its class was the most probable."""
    return np.asarray((probabilities.argmax(axis=-1) == y).mean(axis=0))


def _metrics(
    resamples: Resamples, probabilities: np.ndarray, y: np.ndarray, folds: np.ndarray
) -> np.ndarray:
    """AUC is averaged over the classes that a fold holds, and then over the folds."""
    n_classes = probabilities.shape[-1]
    classes = [1] if n_classes == 2 else range(n_classes)  # two classes share one AUC
    aucs = np.array([fold_aucs(resamples, probabilities[..., k], y == k, folds) for k in classes])
    by_class = np.broadcast_to([mean_of_known(own) for own in aucs], (n_classes, resamples.draws))
    by_row = np.column_stack(
        [log_losses(probabilities, y).mean(axis=0), _share_right(probabilities, y)]
    )
    return np.column_stack([resamples.means(by_row), mean_of_known(mean_of_known(aucs)), *by_class])
