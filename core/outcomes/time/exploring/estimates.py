"""What a follow-up shows by itself: curves with their intervals, medians and the log-rank test."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import chdtrc

from core.data.follow_up import CENSORED, EVENT, LifeTable, follow_up
from core.evaluation.estimate import Band, Z


def risk_band(table: LifeTable, times: ArrayLike, *, competes: bool) -> Band:
    """The risk by each time, with its 95% interval. Blank once no one is followed any more.

    As in R, the interval is on the log scale: of Kaplan–Meier's survival, or of Aalen–Johansen's
    incidence where events compete.
    """
    at = np.searchsorted(table.times, times, side="right")
    is_known = (np.asarray(times) <= table.times[-1]) | (table.survival[-1] == 0)
    risk = np.where(is_known, np.r_[0, table.incidence][at].clip(0, 1), np.nan)
    error = np.sqrt(np.r_[0, _variance(table)][at].clip(0))
    share = risk if competes else 1 - risk
    factor = np.exp(Z * error / np.where(share > 1e-9, share, np.inf))
    low, high = share / factor, np.minimum(share * factor, 1)
    return Band(risk, low, high) if competes else Band(risk, 1 - high, 1 - low)


def _variance(table: LifeTable) -> np.ndarray:
    """Of ``incidence``, by the delta method. Without competing events, it is Greenwood's."""
    n, risk = table.at_risk.astype(float), table.incidence
    events, ended = table.ended[EVENT], table.ended[1:].sum(axis=0)
    before = np.r_[1, table.survival[:-1]]
    greenwood = ended / (n * (n - ended).clip(1))
    cross = before * events / n**2
    return np.asarray(
        risk**2 * greenwood.cumsum()
        - 2 * risk * (risk * greenwood + cross).cumsum()
        + (risk**2 * greenwood + 2 * risk * cross + before * cross * (n - events) / n).cumsum()
    )


def still_followed(table: LifeTable, times: ArrayLike) -> np.ndarray:
    """The numbers at risk."""
    return np.r_[table.at_risk, 0][np.searchsorted(table.times, times)]


def median_time(table: LifeTable) -> float | None:
    """Where the curve stays at exactly a half, it is the middle of that stretch, as in R."""
    survival = table.survival.round(12)
    reached, passed = table.times[survival <= 0.5], table.times[survival < 0.5]
    if not len(reached):
        return None
    return float(reached[0] + (passed[0] if len(passed) else table.times[-1])) / 2


def median_follow_up(y: np.ndarray) -> float | None:
    """By reverse Kaplan–Meier: how long patients would have been followed, but for events."""
    return median_time(LifeTable.of(follow_up(y["time"], y["cause"] == CENSORED)))


def log_rank(y: np.ndarray, groups: np.ndarray) -> float:
    """The p-value, for groups numbered from zero. A competing event counts as censored."""
    is_event = y["cause"] == EVENT
    times, events = np.unique(y["time"][is_event], return_counts=True)
    own_times = [np.sort(y["time"][groups == group]) for group in range(groups.max() + 1)]
    at_risk = np.array([len(own) - np.searchsorted(own, times) for own in own_times])
    everyone = at_risk.sum(axis=0)
    shares = at_risk / everyone
    excess = np.bincount(groups, is_event) - shares @ events
    weights = events * (everyone - events) / (everyone - 1).clip(1)
    covariance = np.diag(shares @ weights) - (shares * weights) @ shares.T
    freedom = np.linalg.matrix_rank(covariance, tol=1e-9 * max(weights.sum(), 1))
    if not freedom:
        return np.nan
    return float(chdtrc(freedom, max(0, excess @ np.linalg.pinv(covariance, rtol=1e-10) @ excess)))
