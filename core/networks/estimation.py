"""Probability tables from counts."""

import numpy as np

from core.networks.cases import Cases
from core.networks.k2 import count_family
from core.networks.network import Family, Network, Parents

PSEUDO_COUNT = 1  # in every cell of a learned table, so that no finding is impossible


def as_table(weights: np.ndarray) -> np.ndarray:
    """Counts and pseudo-counts, of shape (parent states..., child states), as probabilities."""
    return weights / weights.sum(axis=-1, keepdims=True)


def estimate(cases: Cases, parents: Parents) -> Network:
    """Each table rests on the rows where its own nodes are known."""
    families = []
    for child, of_child in enumerate(parents):
        counts = count_family(cases.codes, cases.n_states, [*of_child, child])
        families.append(Family(child, of_child, as_table(counts + PSEUDO_COUNT)))
    return Network(cases.names, cases.states, tuple(families))
