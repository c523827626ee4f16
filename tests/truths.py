"""Simulated populations in which the true probability is known, whatever has been entered."""

from itertools import product

import numpy as np
import pandas as pd
from scipy.special import expit

from core.learners.classifier import Sample
from core.learners.losses import log_losses
from core.learners.uncertainty import Uncertainty

PATIENTS = 172
ENTERED = (1, 3, None)  # how many values a patient has; None is all of them


class Signs:
    """Three classes and 14 yes-no signs. Some say nothing, and some lean on the sign before."""

    count = 14

    def __init__(self, random):
        self.patterns = np.array(list(product([0, 1], repeat=self.count)))
        effects = random.normal(0, 1, (3, self.count)) * (random.random(self.count) < 0.7)
        leaning = 1.5 * (random.random(self.count) < 0.4)
        before = np.column_stack([np.zeros(len(self.patterns)), self.patterns[:, :-1]])
        present = expit(
            random.normal(-0.8, 0.6, self.count) + effects + (leaning * before)[:, None]
        )
        chances = np.where(self.patterns[:, None], present, 1 - present)
        self.joint = chances.prod(axis=2) * [0.5, 0.3, 0.2]

    def sample(self, rows, random):
        pattern, y = np.divmod(random.choice(self.joint.size, rows, p=self.joint.ravel()), 3)
        signs = {
            f"sign {at}": pd.Categorical.from_codes(codes, ["no", "yes"])
            for at, codes in enumerate(self.patterns[pattern].T)
        }
        return pd.DataFrame(signs), pd.Series(pd.Categorical.from_codes(y, list("ABC")))

    def predict(self, X):
        codes = np.column_stack([column.cat.codes for _, column in X.items()])
        sums = [
            self.joint[((self.patterns == row) | (row < 0)).all(axis=1)].sum(0) for row in codes
        ]
        return sums / np.sum(sums, axis=1, keepdims=True)


class Values:
    """Two classes and 8 correlated numbers. The log-odds have a bend and an interaction."""

    count = 8

    def __init__(self, random):
        self.covariance = 0.4 ** np.abs(np.subtract.outer(*[np.arange(self.count)] * 2))
        self.slopes = random.normal(0, 0.7, self.count) * (random.random(self.count) < 0.7)

    def risk(self, x):
        bent = 0.3 * x[..., 0] ** 2 + 0.3 * x[..., 1] * x[..., 2]
        return expit(-1.2 + x @ self.slopes + bent)

    def sample(self, rows, random):
        x = random.multivariate_normal(np.zeros(self.count), self.covariance, rows)
        y = (random.random(rows) < self.risk(x)).astype(int)
        X = pd.DataFrame(x, columns=[f"value {at}" for at in range(self.count)])
        return X, pd.Series(pd.Categorical.from_codes(y, ["no", "yes"]))

    def predict(self, X):
        others = np.random.default_rng(0).multivariate_normal(
            np.zeros(self.count), self.covariance, 4000
        )
        risks = []
        for row in X.to_numpy():
            known = ~np.isnan(row)
            pull = np.linalg.solve(self.covariance[np.ix_(known, known)], self.covariance[known])
            risks.append(self.risk(others + (row[known] - others[:, known]) @ pull).mean())
        return np.column_stack([1 - np.array(risks), risks])


class Steps(Values):
    """Risk jumps at thresholds, and only in combination: no regression of main effects fits it."""

    def risk(self, x):
        both = (x[..., 0] > 0) & (x[..., 3] > -0.3)
        return expit(-2 + 3 * both + 2 * (x[..., 6] > 1))


def with_only(X, entered, random, among=None):
    """Each row with so many of its values, drawn at random. None leaves them all."""
    is_asked = X.columns.isin(X.columns if among is None else among)
    turns = (random.random(X.shape) - is_asked).argsort(axis=1).argsort(axis=1)
    return X.where(is_asked & (turns < (X.shape[1] if entered is None else entered)))


def coverage(learner, population, samples, *, asked=20):
    """For each of ``ENTERED``, how often the range holds the truth. Each sample has its own."""
    held = []
    for seed in range(samples):
        random = np.random.default_rng(seed)
        truth = population(random)
        X, y = truth.sample(PATIENTS, random)
        model, uncertainty = with_uncertainty(learner, X, y, np.arange(PATIENTS))
        new = pd.concat(
            with_only(truth.sample(asked, random)[0], n, random, among=model.kept_) for n in ENTERED
        )
        true, given = truth.predict(new), model.predict_proba(new)
        classes = range(true.shape[1])
        ends = [uncertainty.bounds(new[at : at + 1], p, classes) for at, p in enumerate(given)]
        low, high = np.swapaxes(ends, 0, 1)
        held.append(((low <= true) & (true <= high)).reshape(len(ENTERED), -1).mean(axis=1))
    return np.mean(held, axis=0)


def with_uncertainty(learner, X, y, groups):
    """The fitted learner, and its range as a saved model would hold it."""
    codes = y.cat.codes.to_numpy(np.intp)
    sample = Sample(X=X, y=codes, n_classes=len(y.cat.categories), groups=groups)
    losses = np.empty(len(y))
    for train, test in sample.splits(5, 0):
        fold = learner.given().fit(X.iloc[train], y.iloc[train], groups[train])
        losses[test] = log_losses(fold.predict_proba(X.iloc[test]), codes[test])
    fitted = learner.given().fit(X, y, groups)
    return fitted, Uncertainty.fit(sample, fitted, losses)
