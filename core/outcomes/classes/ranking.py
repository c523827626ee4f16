"""How well scores rank patients. Each figure comes as draws, from ``Resamples``."""

from collections.abc import Iterator

import numpy as np

from core.data.resamples import Resamples, ratio

FALSE_POSITIVE_RATES = np.linspace(0, 1, 101)
_MOST_CUTS = 200


def auc(resamples: Resamples, scores: np.ndarray, events: np.ndarray) -> np.ndarray:
    """The chance that an event outscores a non-event, ties counting half. NaN without both."""
    weights = resamples.weights
    if not (weights[events].any() and weights[~events].any()):
        return np.full(resamples.draws, np.nan)
    with_event, others = _counts_by_score(resamples, scores, events)
    wins = (with_event * (others.cumsum(axis=1) - others / 2)).sum(axis=1)
    draws = ratio(wins, with_event.sum(axis=1) * others.sum(axis=1))
    if events.sum() <= _MOST_CUTS:
        return draws
    # Close scores shared a bin, so the draws are moved to the exact figure.
    exact = _exact_auc(scores, events, weights)
    return (draws + (exact - draws[0])).clip(0, 1)


def _exact_auc(scores: np.ndarray, events: np.ndarray, weights: np.ndarray) -> float:
    rank = np.unique(scores, return_inverse=True)[1]
    with_event, others = np.bincount(rank, weights * events), np.bincount(rank, weights * ~events)
    return float(with_event @ (others.cumsum() - others / 2) / (with_event.sum() * others.sum()))


def fold_aucs(
    resamples: Resamples, risks: np.ndarray, events: np.ndarray, folds: np.ndarray
) -> np.ndarray:
    """(folds, draws), from (repeats, rows) risks.

    Pooling the folds would compare the scores of different models, which puts even the base
    rate below one half.
    """
    return np.array(
        [
            auc(resamples.among(rows), risks[repeat, rows], events[rows])
            for repeat, rows in each_fold(folds)
        ]
    )


def roc(
    resamples: Resamples, risks: np.ndarray, events: np.ndarray, folds: np.ndarray
) -> np.ndarray:
    """(draws, FALSE_POSITIVE_RATES): each fold's sensitivities, averaged as the AUC is."""
    total, known = np.zeros((2, resamples.draws, len(FALSE_POSITIVE_RATES)))
    for repeat, rows in each_fold(folds):
        counts = _counts_by_score(resamples.among(rows), risks[repeat, rows], events[rows])
        true, false = np.pad(counts[..., ::-1].cumsum(axis=-1), [(0, 0), (0, 0), (1, 0)])
        for draw in np.flatnonzero((true[:, -1] > 0) & (false[:, -1] > 0)):
            rates = false[draw] / false[draw, -1], true[draw] / true[draw, -1]
            total[draw] += np.interp(FALSE_POSITIVE_RATES, *rates)
            known[draw] += 1
    return ratio(total, known)


def each_fold(folds: np.ndarray) -> Iterator[tuple[int, np.ndarray]]:
    """Its repeat and its rows."""
    for repeat, assigned in enumerate(folds):
        for fold in np.unique(assigned):
            yield repeat, np.flatnonzero(assigned == fold)


def mean_of_known(values: np.ndarray) -> np.ndarray:
    """Over the first axis."""
    return ratio(np.nansum(values, axis=0), np.isfinite(values).sum(axis=0))


def _counts_by_score(resamples: Resamples, scores: np.ndarray, events: np.ndarray) -> np.ndarray:
    """In rising bins: one for each event's score, and one for each gap beside those."""
    cuts = np.sort(scores[events])
    if len(cuts) > _MOST_CUTS:
        cuts = cuts[np.linspace(0, len(cuts) - 1, _MOST_CUTS).astype(int)]
    cuts = np.unique(cuts)
    bins = np.searchsorted(cuts, scores, "left") + np.searchsorted(cuts, scores, "right")
    return resamples.counts(bins[None], 2 * len(cuts) + 1, events)
