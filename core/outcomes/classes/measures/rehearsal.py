"""A threshold that is chosen without the patients on whom it is tested."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from core.data import Cohort
from core.data.folds import INNER_FOLDS, assign_folds
from core.evaluation.evaluate import Entry, run_fold
from core.evaluation.splits import Splits
from core.execution.runner import Runner
from core.outcomes.classes.measures.diagnostic import Rehearsal


def rehearse(entry: Entry, cohort: Cohort, splits: Splits, runner: Runner) -> Rehearsal:
    """Cross-validate inside the training rows of each fold of the first repeat."""
    y, X = cohort.targets, entry.inputs(cohort)
    entry = replace(entry, keeps_models=False, is_optional=False)

    def task(train: np.ndarray, test: np.ndarray) -> Callable[[], Any]:
        return partial(
            run_fold,
            [entry],
            cohort.outcome,
            X,
            cohort.response,
            cohort.groups,
            train,
            test,
            splits.seed,
        )

    strata = cohort.outcome.strata(cohort.response)
    tasks, tested = [], []
    for _, train, _ in splits.first_repeat.plan:
        inner = assign_folds(
            strata[train], cohort.groups[train], folds=INNER_FOLDS, seed=splits.seed
        )
        tested.append([train[inner == fold] for fold in np.unique(inner)])
        tasks += [task(np.setdiff1d(train, test), test) for test in tested[-1]]
    answers = iter(runner.run(tasks, "Choosing the threshold inside the folds"))
    others = [
        (y[np.concatenate(parts)], np.vstack([next(answers)[0].predicted for _ in parts]))
        for parts in tested
    ]
    return Rehearsal(splits.folds[0, splits.tested], others)
