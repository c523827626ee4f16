import numpy as np
import pytest
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

from core.learners.boosting import Booster, Shape, Stopping
from core.learners.forest import Forest
from core.learners.regression.trees import SquaredError
from core.learners.survival.trees import PoissonLoss
from core.learners.trees import LogLoss

ROWS = np.arange(600)
RANDOM = np.random.default_rng(0)
# With no more values than bins, with more, and with two.
X = np.column_stack([RANDOM.normal(size=(600, 3)).round(1), RANDOM.normal(size=600), ROWS % 2])
SIGNAL = X[:, 0] + X[:, 1] ** 2 + X[:, 3] * X[:, 4] + RANDOM.normal(size=600)


def library(kind, depth, rounds, **others):
    return kind(
        max_depth=depth,
        max_iter=rounds,
        min_samples_leaf=8,
        l2_regularization=2,
        max_bins=63,
        learning_rate=0.2,
        **others,
    )


def booster(depth, share=1, design=X):
    return Booster(design, Shape(depth, share, fewest=8, ridge=2), rate=0.2, seed=0)


@pytest.mark.parametrize("classes", [2, 4])
def test_trees_for_classes_are_those_of_scikit_learn(classes):
    y = np.digitize(SIGNAL, np.quantile(SIGNAL, np.arange(1, classes) / classes))
    theirs = library(HistGradientBoostingClassifier, 2, 10).fit(X, y)
    ours = booster(2).grown(LogLoss(y, ROWS), 10)
    assert ours.scores(X).squeeze() == pytest.approx(theirs.decision_function(X), abs=1e-5)


def test_deep_trees_for_a_number_are_those_of_scikit_learn_up_to_its_31_leaves():
    theirs = library(HistGradientBoostingRegressor, 8, 10).fit(X, SIGNAL)
    ours = booster(8).grown(SquaredError(SIGNAL), 10)
    assert ours.scores(X)[:, 0] == pytest.approx(theirs.predict(X), abs=1e-5)
    assert np.diff(ours.roots[:, 0]).max() == 2 * 31 - 1


def test_trees_for_a_rate_are_those_of_scikit_learn():
    exposures, events, few_valued = 0.2 + ROWS / 600, SIGNAL > 1, X[:, :3]
    theirs = library(HistGradientBoostingRegressor, 3, 10, loss="poisson")
    theirs.fit(few_valued, events / exposures, exposures)
    ours = booster(3, design=few_valued).grown(PoissonLoss(events, exposures), 10)
    assert np.exp(ours.scores(few_valued)[:, 0]) == pytest.approx(theirs.predict(few_valued), 1e-5)


def test_a_trial_keeps_the_rounds_that_were_best_for_rows_that_it_never_learned_from():
    train, test, few_valued = ROWS[:400], ROWS[400:], X[:400, :3][ROWS % 400]
    y = few_valued[:, 0] + SIGNAL
    theirs = library(
        HistGradientBoostingRegressor, 3, 200, early_stopping=True, n_iter_no_change=5, tol=1e-3
    ).fit(few_valued[train], y[train], X_val=few_valued[test], y_val=y[test])
    rounds = theirs.validation_score_.argmax()
    assert rounds < theirs.n_iter_ < 200

    trial = SquaredError(y), train, test
    [forest], loss = booster(3, design=few_valued).tried([trial], Stopping(200, 5, 1e-3))
    assert loss == pytest.approx(-theirs.validation_score_[rounds])
    then = list(theirs.staged_predict(few_valued))[rounds - 1]
    assert forest.scores(few_valued)[:, 0] == pytest.approx(then, abs=1e-5)


def test_each_split_chooses_from_its_own_share_of_the_inputs():
    design = np.random.default_rng(1).normal(size=(600, 5))
    stumps = Booster(design, Shape(1, share=0.4, fewest=8), rate=1e-4, seed=0)
    forest = stumps.grown(SquaredError(design[:, 3]), 500)
    assert np.mean(forest.feature[forest.roots] == 3) == pytest.approx(0.4, abs=0.07)


@pytest.mark.parametrize(
    ("part", "value"),
    [
        ("children", 10**6),
        ("children", -1),
        ("children", 0.5),
        ("roots", 10**6),
        ("feature", -1),
        ("feature", 3),
    ],
)
def test_damaged_trees_are_refused_before_the_compiled_walk(part, value):
    stored = booster(3, design=X[:, :3]).grown(SquaredError(SIGNAL), 6).model_dump(mode="json")
    stored[part]["values"][0] = value
    with pytest.raises(ValueError, match="tree"):
        Forest.model_validate(stored).scores(np.zeros((1, 3)))
