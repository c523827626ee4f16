"""Patients with a known odds ratio, whose predictor is 40% blank."""

import numpy as np
import pandas as pd
from scipy.special import expit

from core.learners.logistic import ReportedLogistic

KINDS = ("normal", "log-normal", "rare yes-no", "categorical", "correlated")
BLANKS = ("at random", "by another predictor")


def patients(kind, blanks, rows, seed):
    """X, y, and the true log odds ratios of the column "x"."""
    random = np.random.default_rng([seed, KINDS.index(kind), BLANKS.index(blanks)])
    other, noise = random.normal(size=(2, rows))
    related = 0.5 * other + 0.75**0.5 * noise
    if kind == "rare yes-no":
        codes = (random.random(rows) < expit(-2.55 + 0.5 * other)).astype(int)  # 8%
        x, truth, effect = pd.Categorical.from_codes(codes, ["no", "yes"]), [1.79], 1.79 * codes
    elif kind == "categorical":
        scores = np.outer(other, [0, 0.6, -0.6]) + random.gumbel([0.7, 0, 0], size=(rows, 3))
        codes, truth = scores.argmax(axis=1), [1, 1.5]
        x, effect = pd.Categorical.from_codes(codes, ["a", "b", "c"]), np.r_[0, truth][codes]
    else:
        x, slope = {
            "normal": (related, 1),
            "log-normal": (np.exp(related), 0.5),
            "correlated": (0.97 * other + (1 - 0.97**2) ** 0.5 * noise, 1.5),
        }[kind]
        truth, effect = [slope], slope * x
    y = random.random(rows) < expit(-1 + effect + (-0.5 if kind == "correlated" else 0.5) * other)
    chance = 0.4 if blanks == "at random" else expit(-0.49 + other)
    X = pd.DataFrame({"x": x, "other": other})
    return X.assign(x=X["x"].mask(random.random(rows) < chance)), y, np.array(truth)


def bias_and_coverage(kind, blanks, rows, samples):
    """The worst relative bias among the column's terms, and the share of intervals that hold."""
    errors, held = [], []
    for seed in range(samples):
        X, y, truth = patients(kind, blanks, rows, seed)
        found = ReportedLogistic(random_state=seed).fit(X, y).coefficients(1, 0)[1][: len(truth)]
        errors.append([one.value for one in found] / truth - 1)
        held += [one.low < true < one.high for one, true in zip(found, truth, strict=True)]
    return max(np.mean(errors, axis=0), key=abs), np.mean(held)
