"""Which rows are held out together."""

import warnings

import numpy as np
import pandas as pd

from core.data.outcome import Outcome, Response
from core.data.patients import FEWEST_PATIENTS
from core.execution.deferred import sklearn
from core.messages.errors import InputError

FOLDS = 5
INNER_FOLDS = 3  # of a training fold, in which settings and models are chosen
_MOST_BANDS = 5
_EVEN_OUT_BY_CHANCE = 1000  # with this many patients, their numbers of rows need no balancing


def repeats_for(rows: int) -> int:
    """A small table's result depends on the split, so it is split several times."""
    return 3 if rows < 1000 else 1


def check_enough(outcome: Outcome, response: Response, groups: np.ndarray) -> None:
    patients = len(np.unique(groups))
    if patients < FEWEST_PATIENTS or np.bincount(outcome.strata(response)).max() < FOLDS:
        raise InputError(
            f"There are too few patients ({patients}) to hold some out and test the model on "
            f"them. It takes at least {FEWEST_PATIENTS}{outcome.enough}. Rows that "
            "share a patient identifier count as one."
        )


def assign_folds(
    strata: np.ndarray, groups: np.ndarray, *, folds: int = FOLDS, seed: int
) -> np.ndarray:
    """Each row's fold: stratified, with a patient's rows together."""
    y = pd.factorize(strata)[0]  # so that the order of the strata settles no tie
    _, first_row, patient = np.unique(groups, return_index=True, return_inverse=True)
    folds = min(folds, len(first_row), np.bincount(y).max())
    assigned = np.zeros(len(y), int)
    if folds < 2:
        return assigned
    shuffled = {"shuffle": True, "random_state": seed}
    with warnings.catch_warnings():
        # A class smaller than the fold count is spread as far as it goes, and the page says so.
        warnings.filterwarnings("ignore", "The least populated class")
        if len(first_row) == len(y) or len(first_row) >= _EVEN_OUT_BY_CHANCE:
            dealer = sklearn.model_selection.StratifiedKFold(folds, **shuffled)
            splits = dealer.split(first_row, y[first_row])
        else:
            dealer = sklearn.model_selection.StratifiedGroupKFold(folds, **shuffled)
            splits = dealer.split(y, y, groups)
            patient = np.arange(len(y))
        for fold, (_, held_out) in enumerate(splits):
            assigned[held_out] = fold
    return assigned[patient]


def splits(assigned: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
    """(training rows, held-out rows) for each fold that has both."""
    pairs = [(assigned != fold, assigned == fold) for fold in np.unique(assigned)]
    return [(np.flatnonzero(train), np.flatnonzero(test)) for train, test in pairs if train.any()]


def strata_of_numbers(measured: np.ndarray) -> np.ndarray:
    """Bands of about equal size, so that each fold has its share of a long tail."""
    bands = int(np.clip(len(measured) // (2 * FOLDS), 1, _MOST_BANDS))
    cuts = np.quantile(measured, np.arange(1, bands) / bands)
    return np.unique(np.digitize(measured, cuts), return_inverse=True)[1]
