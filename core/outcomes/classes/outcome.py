"""An outcome of classes: a prediction is a probability for each."""

from typing import ClassVar

import numpy as np
import pandas as pd

from core.data import Column, Kind
from core.data.cells.kinds import MOST_CLASSES
from core.data.cells.scales import in_order
from core.data.folds import FOLDS
from core.data.orders import in_default_order
from core.data.outcome import POSITIVE, SHARE, Measure, Outcome, Response
from core.data.resamples import Resamples
from core.learners.losses import log_losses
from core.messages.errors import InputError
from core.messages.wording import quote
from core.outcomes.classes.ranking import fold_aucs, mean_of_known
from core.outcomes.classes.words import Words

_FLOOR = 1e-6  # of a probability
_FLAT = 1e-12  # a variance of log-odds that is only rounding
_FOR_TEXT = "If they are numbers, set its kind to number. If not, merge some, or choose another."
_REMEDIES = {
    Kind.NUMBER: "Your own study predicts it as a number.",
    Kind.DATE: "They are dates. For the time until an event, the outcome is the column that says "
    "whether it happened, and the date is the follow-up time.",
    Kind.IDENTIFIER: "It reads as an identifier. If it is a measurement, set its kind to number.",
}


class Classes(Outcome):
    outcome_kind: str = "classes"

    measures: ClassVar = {
        "auc": Measure(
            "AUC",
            SHARE,
            meaning="How often a patient in a class is ranked above one outside it. The "
            "lines are 95% intervals.",
            is_of_ranks=True,
        ),
        "accuracy": Measure("Accuracy", SHARE, ".0%", "+.1%"),
        "log_loss": Measure(
            "Log-loss",
            POSITIVE,
            meaning="Low when the true class was given a high probability. The verdict rests on "
            "it.",
        ),
    }
    loss = "log_loss"
    has_levels = True
    counts_luck = True
    advice = "Its probabilities should not be used for a patient."
    alike = "all of one class"
    enough = f", with {FOLDS} or more in one class"

    @classmethod
    def read(cls, column: Column, *, is_narrowed: bool = False) -> pd.Series:
        values = column.values
        classes = values.nunique()
        if classes < 2:
            found = f"only {quote(str(values.dropna().iloc[0]))}" if classes else "no values"
            if is_narrowed:
                found += " among the rows that are left"
            raise InputError(
                f"The outcome {quote(column.name)} has {found}. A model needs patients of at least "
                "two classes: add the others, or choose another column."
            )
        if classes > MOST_CLASSES:
            raise InputError(
                f"The outcome {quote(column.name)} has {classes:,} different values, and at most "
                f"{MOST_CLASSES} can be classes. {_REMEDIES.get(column.kind, _FOR_TEXT)}"
            )
        if column.kind is Kind.NUMBER:
            return values.astype("category").cat.rename_categories(lambda value: f"{value:.12g}")
        return values.cat.remove_unused_categories()

    @property
    def baseline(self) -> str:
        return "the base rate, which knows only how common each class is"

    @property
    def words(self) -> Words:
        return Words()

    @property
    def outputs(self) -> list[str]:
        return [f"p_{name}" for name in self.levels]

    def targets(self, response: Response) -> np.ndarray:
        """Each row's class, by number."""
        return np.asarray(pd.Categorical(response).codes, np.intp)

    def strata(self, response: Response) -> np.ndarray:
        return self.targets(response)

    def as_learned(self, response: Response) -> Response:
        """Trees and networks feel the order of the classes, and a test of them must not."""
        return in_default_order(response)

    @property
    def learned_outputs(self) -> np.ndarray:
        return pd.Index(in_order(self.levels)).get_indexer(list(self.levels))

    def losses(self, targets: np.ndarray, predicted: np.ndarray) -> np.ndarray:
        return log_losses(predicted, self.observed(targets))

    def slope_draws(
        self, targets: np.ndarray, risks: np.ndarray, resamples: Resamples
    ) -> np.ndarray | None:
        """The calibration slope of (repeats, rows) risks, unless it is the logistic one."""
        return None

    def draws(
        self, targets: np.ndarray, predicted: np.ndarray, folds: np.ndarray, resamples: Resamples
    ) -> dict[str, np.ndarray]:
        """AUC is averaged over the classes that a fold holds, and then over the folds."""
        n_classes, y = len(self.classes), self.observed(targets)
        classes = [1] if n_classes == 2 else range(n_classes)  # two classes share one AUC
        aucs = np.array([fold_aucs(resamples, predicted[..., k], y == k, folds) for k in classes])
        by_class = [mean_of_known(own) for own in aucs]
        return super().draws(targets, predicted, folds, resamples) | {
            "accuracy": resamples.mean(share_right(predicted, y)),
            "auc": mean_of_known(mean_of_known(aucs)),
            "auc_by_class": np.broadcast_to(by_class, (n_classes, resamples.draws)),
        }

    def luck_scores(self, probed: np.ndarray, usual: np.ndarray, of_ranks: bool) -> np.ndarray:
        logs = np.log(probed.clip(_FLOOR))
        if of_ranks:
            logs = logs - logs.mean(axis=-2, keepdims=True)
        scores = (logs - (usual * logs).sum(axis=-1, keepdims=True)) * np.sqrt(usual)
        if of_ranks:
            scores /= np.sqrt(np.mean(scores**2, axis=(-2, -1), keepdims=True).clip(_FLAT))
        return np.asarray(scores)


def share_right(probabilities: np.ndarray, y: np.ndarray) -> np.ndarray:
    """For each row, the share of the repeats in which its class was the most probable."""
    return np.asarray((probabilities.argmax(axis=-1) == y).mean(axis=0))
