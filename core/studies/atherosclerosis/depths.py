"""The paper's experiment: networks of 0 to 4 hidden layers, on one split in its proportion."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.model_selection import train_test_split

from core.data import Cohort
from core.data.folds import assign_folds, splits
from core.evaluation.evaluate import Entry
from core.evaluation.held_out import BOOSTING, HeldOut, assess
from core.execution.runner import Runner
from core.learners.base import Learner
from core.learners.coding import Coding
from core.learners.fitted import as_chances
from core.learners.neural.classifiers import MEMBERS, PAPER_DEPTHS, depth_label, paper_recipe
from core.learners.neural.layers import log_odds
from core.learners.neural.training import train
from core.learners.trees import TunedBoosting
from core.outcomes.classes.yardsticks import YARDSTICKS

TEST_SHARE = 600 / 3627

Curves = dict[int, tuple[np.ndarray, np.ndarray]]  # depth -> training and validation loss by epoch


@dataclass(frozen=True, eq=False)
class DepthComparison:
    curves: Curves
    test: HeldOut  # its models are the depths, as text, and the yardsticks
    training_rows: int

    @property
    def chosen(self) -> int:
        """On the validation rows."""
        return min(self.curves, key=lambda depth: self.curves[depth][1].min())

    @property
    def best_on_test(self) -> int:
        """As the paper reads it off."""
        return max(
            self.curves, key=lambda depth: self.test.score(str(depth), "accuracy").value or 0
        )


def paper_split(y: np.ndarray, groups: np.ndarray, seed: int) -> np.ndarray:
    """Which rows are for testing: stratified, with a patient's rows together."""
    patients, first_row = np.unique(groups, return_index=True)
    _, tested = train_test_split(
        patients,
        test_size=round(TEST_SHARE * len(patients)),
        stratify=y[first_row],
        random_state=seed,
    )
    return np.isin(groups, tested)


def compare_depths(
    cohort: Cohort, *, seed: int, runner: Runner, span: tuple[float, float]
) -> DepthComparison:
    y = cohort.targets
    is_test = paper_split(y, cohort.groups, seed)
    X, groups, new = cohort.X[~is_test], cohort.groups[~is_test], cohort.X[is_test]
    coding = Coding.fit(X, "paper")
    design = coding.transform(X).astype(np.float32)
    split = splits(assign_folds(y[~is_test], groups, folds=MEMBERS, seed=seed))[:1]
    trainings = [
        partial(train, paper_recipe(depth), design, y[~is_test], split, seed=seed)
        for depth in PAPER_DEPTHS
    ]
    yardsticks = {BOOSTING: Entry(TunedBoosting.title, TunedBoosting()), **YARDSTICKS}
    fits = [
        partial(_fit_and_predict, entry.learner, X, cohort.y[~is_test], groups, new, seed)
        for entry in yardsticks.values()
    ]
    results = runner.run([*fits, *trainings], "Training networks of each depth", span)
    states = dict(enumerate(results[len(fits) :]))
    curves = {
        depth: (np.ravel(state.training_losses), np.ravel(state.validation_losses))
        for depth, state in states.items()
    }

    inputs = np.nan_to_num(coding.transform(new), nan=-1)
    risks = {str(depth): expit(log_odds(state.best, inputs)[0]) for depth, state in states.items()}
    probabilities = {name: as_chances(risk) for name, risk in risks.items()}
    probabilities |= zip(yardsticks, results[: len(fits)], strict=True)
    test = assess(
        {name: values[None] for name, values in probabilities.items()},
        {str(depth): depth_label(depth) for depth in states}
        | {key: entry.label for key, entry in yardsticks.items()},
        cohort.outcome,
        y[is_test],
        cohort.groups[is_test],
        np.zeros((1, len(new)), int),
        seed=seed,
        runner=runner,
        span=(span[1],) * 2,
    )
    return DepthComparison(curves, test, len(X))


def _fit_and_predict(
    learner: Learner,
    X: pd.DataFrame,
    y: pd.Series,
    groups: np.ndarray,
    new: pd.DataFrame,
    seed: int,
) -> np.ndarray:
    return learner.given(random_state=seed).fit(X, y, groups).model_.predict(new)
