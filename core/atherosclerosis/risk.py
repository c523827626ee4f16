"""A trained model: from a patient's values to a risk, its range and its reasons."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit

from core.atherosclerosis.coding import Coding
from core.atherosclerosis.layers import Layers, log_odds
from core.gaussian import Gaussian

_ORDERS = 20


@dataclass(frozen=True, eq=False)
class Explanation:
    """``start`` + the sum of ``effects`` + ``unknown`` is the risk."""

    start: float  # for a patient with every value at its average
    effects: dict[str, float]
    unknown: float  # of all the blank values together


@dataclass(frozen=True, kw_only=True, eq=False)
class RiskModel:
    """Each member's log-odds of the second class is its network's plus its own linear term."""

    coding: Coding
    layers: Layers
    linear: np.ndarray  # (members, 1 + inputs), the intercept first
    gaussian: Gaussian  # of the training inputs, for what a row leaves unknown
    slope: np.ndarray  # the linear fit of the model's own log-odds

    def member_log_odds(self, design: np.ndarray) -> np.ndarray:
        return np.asarray(log_odds(self.layers, design) + self.linear[:, :1] + self.linear[:, 1:] @ design.T)

    def members(self, X: pd.DataFrame) -> np.ndarray:
        """(members, rows) of log-odds, averaged over whatever is unknown."""
        design, variance = self.gaussian.fill(self.coding.transform(X), self.slope)
        return self.member_log_odds(design) * _damping(variance)

    def risk(self, X: pd.DataFrame) -> np.ndarray:
        return np.asarray(expit(self.members(X).mean(axis=0)))

    def explain(self, row: pd.DataFrame) -> Explanation:
        """Shapley values, from moving the variables off their averages in random orders."""
        [design], [variance] = self.gaussian.fill(self.coding.transform(row), self.slope)
        names = [entry.name for entry in self.coding.inputs]
        known = [at for at, name in enumerate(names) if row[name].notna().item()]
        player = np.full(len(names), len(known))  # the blank values are the last player, together
        player[known] = np.arange(len(known))
        players = len(known) + 1
        turns = np.random.default_rng(0).permuted(np.tile(np.arange(players), (_ORDERS, 1)), axis=1)
        turns = np.vstack([turns, players - 1 - turns])  # each order and its reverse
        has_moved = turns[:, None, :] < np.arange(players + 1)[None, :, None]
        paths = np.where(has_moved[..., player[self.coding.owners]], design, self.gaussian.mean)
        odds = self.member_log_odds(paths.reshape(-1, len(design))).mean(axis=0).reshape(paths.shape[:2])
        risks = expit(odds * _damping(variance * has_moved[..., -1]))
        *effects, unknown = np.take_along_axis(np.diff(risks, axis=1), turns, axis=1).mean(axis=0).tolist()
        return Explanation(float(risks[0, 0]), {names[at]: e for at, e in zip(known, effects, strict=True)}, unknown)


def _damping(variance: np.ndarray) -> np.ndarray:
    """MacKay's approximation to a logistic curve averaged over normal log-odds."""
    return np.asarray(1 / np.sqrt(1 + np.pi * variance / 8))
