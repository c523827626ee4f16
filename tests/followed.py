"""Public cohorts with follow-up, and invented ones whose true risks are known."""

import numpy as np
import pandas as pd

from core.data.folds import assign_folds, splits
from core.data.follow_up import CENSORED, COMPETING, EVENT, follow_up
from core.learners.survival.uncertainty import RiskUncertainty

# The time, the status, its event, the horizon in days, and the identifiers and other outcomes.
COHORTS = {
    "gbsg": ("rfstime", "status", 1, 1826, ["pid"]),
    "rotterdam": ("dtime", "death", 1, 1826, ["pid", "rtime", "recur"]),
    "pbc": ("time", "status", "dead", 1826, ["id"]),
    "colon": ("time", "status", 1, 1826, ["id"]),
    "lung": ("time", "status", 2, 365, ["inst"]),
    "flchain": ("futime", "death", 1, 1826, ["chapter"]),
}


def public_cohort(shared, name):
    """X, and the follow-up in horizons. A liver transplant counts as censoring."""
    time, status, event, horizon, others = COHORTS[name]
    table = pd.read_csv(shared / "data" / "followup" / f"{name}.csv")
    X = table.drop(columns=[time, status, *others])
    kinds = {c: "category" if X[c].dtype == "str" else float for c in X}
    return X.astype(kinds), follow_up(table[time] / horizon, table[status] == event)


def simulated(rows, seed=0, *, competing=False, blank=0.0):
    """X, the follow-up and the true risks. About half are censored before the horizon.

    The log hazard ratios are 0.7 for the marker, 0.04 for a year of age and 0.5 for smoking.
    """
    random = np.random.default_rng(seed)
    marker, other, noise = random.normal(size=(3, rows))
    age = 0.4 * marker + 0.84**0.5 * other
    smokes = random.random(rows) < 0.4
    own = 0.35 * np.exp(0.7 * marker + 0.4 * age + 0.5 * smokes)
    rival = 0.4 * np.exp(0.6 * age) if competing else np.full(rows, 1e-12)
    ends = np.empty((3, rows))
    ends[CENSORED] = random.exponential(0.75 if competing else 1, rows)
    ends[[EVENT, COMPETING]] = (random.exponential(size=(2, rows)) / [own, rival]) ** (1 / 1.3)
    X = pd.DataFrame({"marker": marker, "age": 60 + 10 * age, "noise": noise})
    X["smokes"] = pd.Categorical(np.where(smokes, "yes", "no"))
    risks = own / (own + rival) * -np.expm1(-own - rival)
    return X.mask(random.random(X.shape) < blank), follow_up(ends.min(0), ends.argmin(0)), risks


def with_ranges(learner, rows, seed, *, competing, blank=0.0, patients=40):
    """(patients, 4) for new patients: the true risk, the model's, and the ends of its range."""
    X, y, _ = simulated(rows, seed, competing=competing, blank=blank)
    held_out = np.empty(rows)
    for train, test in splits(assign_folds(y["cause"], np.arange(rows), seed=seed)):
        held_out[test] = learner.fit(X.iloc[train], y[train]).model_.predict(X.iloc[test])[:, 1]
    spread = RiskUncertainty.fit(X, y, None, learner.fit(X, y), held_out)
    new, _, truth = simulated(patients, seed + 10_000, competing=competing)
    chances = learner.model_.predict(new)
    ends = [spread.bounds(new.iloc[[at]], own, [0, 1]) for at, own in enumerate(chances)]
    return np.column_stack([truth, chances[:, 1], np.array(ends)[..., 1]])
