"""What a page shows while a run goes on: the chosen model, on a sample or on one repeat."""

from dataclasses import replace

import numpy as np
import pandas as pd

from core.analysis.analysis import Analysis
from core.data import Cohort
from core.evaluation.evaluate import Entry
from core.evaluation.splits import Splits
from core.views.blocks import Block, Text

SAMPLED_ROWS = 5000
_SMALLEST_GAIN = 4  # a sample delays the whole, so the whole must be this many times larger
_FEWEST_OF_A_KIND = 20  # patients, of each class in each fold


def sample_rows(cohort: Cohort, splits: Splits) -> np.ndarray | None:
    """All the rows of patients drawn at random. None if the table is quick enough without."""
    if len(cohort.y) < _SMALLEST_GAIN * SAMPLED_ROWS:
        return None
    groups, patient = np.unique(cohort.groups, return_inverse=True)
    turns = pd.Series(np.random.default_rng([splits.seed, 3]).permutation(len(groups))[patient])
    is_drawn = turns < len(groups) * SAMPLED_ROWS / len(turns)
    kinds = [cohort.outcome.strata(cohort.response), splits.folds[0]]
    is_drawn |= turns.groupby(kinds).rank("dense") <= _FEWEST_OF_A_KIND
    rows = np.flatnonzero(turns.isin(turns[is_drawn]))
    return rows if 2 * len(rows) <= len(turns) else None


def narrowed(
    cohort: Cohort, splits: Splits, entries: dict[str, Entry], rows: np.ndarray
) -> tuple[Cohort, Splits, dict[str, Entry]]:
    """Each row stays in its fold."""
    sample = replace(
        cohort,
        X=cohort.X.iloc[rows],
        y=cohort.y.iloc[rows],
        follow_up=None if cohort.follow_up is None else cohort.follow_up[rows],
        groups=cohort.groups[rows],
        unpooled=None,
    )
    entries = {
        key: entry if entry.score is None else replace(entry, score=entry.score.iloc[rows])
        for key, entry in entries.items()
    }
    return sample, replace(splits, folds=splits.folds[:1, rows], groups=sample.groups), entries


def so_far(analysis: Analysis) -> list[Block]:
    """What a first result rests on, if that is not yet everything."""
    if analysis.sampled_from:
        text = (
            f"A first look, from a sample of {len(analysis.cohort.y):,} of the "
            f"{analysis.sampled_from:,} rows. A rare outcome may be commoner in it than in your "
            "table. The result from every row will replace it, and only that can be saved."
        )
        return [Text(text, "caution")]
    repeats = len(analysis.splits.folds)
    if len(analysis.held_out.folds) == repeats:
        return []
    text = f"So far, from the first of {repeats} repeats of the folds. The figures may move."
    return [Text(text, "aside")]
