"""Harrell's C: of two patients, how often the one with the earlier event had the higher risk."""

from dataclasses import replace

import numpy as np

from core.data.follow_up import COMPETING, EVENT
from core.data.resamples import Resamples
from core.networks.compiled import compiled


def concordance(resamples: Resamples, risks: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Draws, linear in how often each patient is drawn, so that pairs are counted only once.

    A patient with a competing event never has this one, and so outlasts all who do (Wolbers and
    others, Epidemiology 2009;20:555).
    """
    is_event = y["cause"] == EVENT
    time = np.where(y["cause"] == COMPETING, np.inf, y["time"])
    # Someone who was censored on the day of an event outlasted it.
    turn = 2 * np.unique(time, return_inverse=True)[1] + ~is_event
    rank = np.unique(risks, return_inverse=True)[1]
    as_later = _among_earlier(turn, rank.max() - rank, is_event)
    as_earlier = _among_earlier(-turn, rank, np.ones(len(y), bool)) * is_event[:, None]
    right, pairs = (as_later + as_earlier).T
    if not pairs.any():
        return np.full(resamples.draws, np.nan)
    value = right.sum() / pairs.sum()
    pulls = 2 * (right - value * pairs) / pairs.sum()
    return (value + replace(resamples, row_weights=None).sums(pulls[:, None])[:, 0]).clip(0, 1)


def _among_earlier(turn: np.ndarray, rank: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """(rows, 2): of the rows that count and have an earlier turn, those ranked lower, and all."""
    found = np.zeros((len(turn), 2))
    _count(np.argsort(turn), turn, rank, counts, np.zeros(rank.max() + 2), found)
    return found


@compiled
def _count(
    order: np.ndarray,
    turn: np.ndarray,
    rank: np.ndarray,
    counts: np.ndarray,
    tree: np.ndarray,
    found: np.ndarray,
) -> None:
    """``tree`` is Fenwick's, of the ranks so far. An equal rank counts half."""
    added, total = 0, 0
    for row in order:
        while turn[order[added]] < turn[row]:
            if counts[order[added]]:
                total += 1
                at = rank[order[added]] + 1
                while at < len(tree):
                    tree[at] += 1
                    at += at & -at
            added += 1
        for end in range(rank[row], rank[row] + 2):
            at = end
            while at:
                found[row, 0] += tree[at] / 2
                at -= at & -at
        found[row, 1] = total
