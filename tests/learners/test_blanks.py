import numpy as np
import pandas as pd
import pytest
from scipy.stats import ks_2samp
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.model_selection import cross_val_score

from core.learners.additive.classifier import Additive
from core.learners.bayesian.classifiers import AveragedK2Classifier
from core.learners.blanks import borrowed
from core.learners.combined import Combined
from core.learners.gaussian import Gaussian
from core.learners.linear import TunedLogistic
from core.learners.neural.classifiers import BlendedNetworks, PaperNetwork
from core.learners.polynomial.classifiers import TunedPolynomial
from core.learners.trees import TunedBoosting

NOISE = {
    "skewed": lambda random, rows: random.lognormal(0, 0.8, rows).round(1),
    "grades": lambda random, rows: random.choice(3, rows, p=[0.7, 0.2, 0.1]).astype(float),
    "yes or no": lambda random, rows: _levels(random, rows, ["no", "yes"], [0.85, 0.15]),
    "category": lambda random, rows: _levels(random, rows, list("abcd"), [0.55, 0.25, 0.15, 0.05]),
}


def _levels(random, rows, levels, shares):
    return pd.Categorical(random.choice(levels, rows, p=shares))


def ordered_for_the_sick(noise, rows=1200):
    """A useless test that is recorded for 90% of the cases and 30% of the controls."""
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.normal(size=(rows, 3)), columns=["a", "b", "c"])
    y = X["a"] + 0.5 * X["b"] + random.logistic(size=rows) > 0
    is_recorded = random.random(rows) < np.where(y, 0.9, 0.3)
    return X.assign(test=pd.Series(NOISE[noise](random, rows)).where(is_recorded)), y


def shift_on_blanking(learner, noise):
    X, y = ordered_for_the_sick(noise)
    learner.fit(X, y)
    recorded = X.dropna()
    blanked = recorded.assign(test=recorded["test"].mask(recorded["test"].notna()))
    return (learner.predict_proba(recorded) - learner.predict_proba(blanked))[:, 1].mean()


@pytest.mark.parametrize("noise", NOISE)
@pytest.mark.parametrize(
    "learner",
    [
        AveragedK2Classifier,
        TunedPolynomial,
        BlendedNetworks,
        TunedLogistic,
        TunedBoosting,
        Additive,
        Combined,
    ],
)
@pytest.mark.slow
def test_blanking_a_useless_test_moves_the_mean_risk_by_under_three_points(learner, noise):
    assert abs(shift_on_blanking(learner(), noise)) < 0.03


def test_the_papers_minus_one_does_draw_on_blanks():
    assert shift_on_blanking(PaperNetwork(), "skewed") > 0.3


def test_trees_cannot_tell_a_borrowed_value_from_a_recorded_one():
    random = np.random.default_rng(0)
    whole = random.normal(size=(1500, 1)) + 0.5 * random.normal(size=(1500, 4))
    whole[:, 1] = np.exp(whole[:, 1] / 2).round(1)
    is_blank = random.random(1500) < 0.4
    design = whole.copy()
    design[is_blank, :2] = np.nan
    gaussian = Gaussian.fit(design)

    def found(filled):
        trees = HistGradientBoostingClassifier(max_iter=30)
        return cross_val_score(trees, filled, is_blank, scoring="roc_auc", cv=3).mean()

    lent = borrowed(design, np.arange(4), gaussian, seed=0)
    assert found(lent) < 0.62 < 0.9 < found(gaussian.fill(design))
    assert np.isin(lent[:, 1], whole[~is_blank, 1]).all()
    assert np.array_equal(lent[~is_blank], whole[~is_blank])
    assert ks_2samp(lent[is_blank, 0], whole[is_blank, 0]).pvalue > 0.01
    assert np.corrcoef(lent[is_blank].T) == pytest.approx(np.corrcoef(whole.T), abs=0.12)


def test_completions_have_the_conditional_mean_and_covariance():
    covariance = np.array([[2, 0.6, 0.3], [0.6, 1, 0.5], [0.3, 0.5, 1]])
    gaussian = Gaussian(mean=np.array([1.0, 2, 3]), covariance=covariance)
    assert gaussian.fill(np.array([[np.nan, np.nan, 5]]))[0] == pytest.approx([1.6, 3, 5])
    [(_, [points])] = gaussian.completions(np.array([[np.nan, np.nan, 5]]))
    assert points.mean(axis=0) == pytest.approx([1 + 0.3 * 2, 2 + 0.5 * 2, 5])
    expected = covariance[:2, :2] - np.outer([0.3, 0.5], [0.3, 0.5])
    assert np.cov(points[:, :2].T, ddof=0) == pytest.approx(expected)
