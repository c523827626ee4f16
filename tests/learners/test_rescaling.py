import numpy as np
import pytest
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression

from core.learners.rescaling import matching_intercepts, softmax_weights


def test_a_weight_for_each_term_and_class_is_ridge_logistic_regression():
    random = np.random.default_rng(0)
    X = random.normal(size=(200, 2))
    y = (X @ random.normal(size=(2, 3)) + random.gumbel(size=(200, 3))).argmax(axis=1)
    found = softmax_weights(
        np.repeat(X.T[..., None], 3, axis=2),
        np.arange(6).reshape(2, 3),
        np.eye(3)[y],
        centre=np.zeros(6),
        precision=4 * np.eye(6),
    )
    expected = LogisticRegression(C=1 / 4, fit_intercept=False, tol=1e-10).fit(X, y)
    assert found.reshape(2, 3) == pytest.approx(expected.coef_.T, abs=1e-5)


def test_matching_intercepts_give_the_shares_asked_for():
    scores, shares = np.random.default_rng(0).normal(0, 2, (50, 3)), np.array([0.7, 0.2, 0.1])
    shifted = scores + matching_intercepts(scores, shares)
    assert softmax(shifted, axis=1).mean(axis=0) == pytest.approx(shares, abs=1e-6)
