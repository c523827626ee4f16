import numpy as np
import pytest
from scipy.integrate import quad
from scipy.stats import norm
from sklearn.cross_decomposition import PLSRegression
from sklearn.ensemble import GradientBoostingRegressor
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF
from sklearn.linear_model import Lasso, LinearRegression, Ridge
from xgboost import XGBRegressor

from core.studies.bone.divergence import jensen_shannon
from core.studies.bone.model.boosting import boosted
from core.studies.bone.model.filling import MixtureFiller
from core.studies.bone.model.methods import METHODS


@pytest.mark.parametrize(
    ("other", "nats"),
    [
        ((1, 1), 0.111421),
        ((0, 3), 0.186494),
        ((100, 1), np.log(2)),
        ((0, 1), 0),
        ((0, 0), np.log(2)),
    ],
)
def test_divergence_from_the_standard_normal(other, nats):
    assert jensen_shannon(0, 1, *other) == pytest.approx(nats, abs=1e-6)
    assert jensen_shannon(*other, 0, 1) == pytest.approx(nats, abs=1e-6)


def test_divergence_of_a_narrow_curve_inside_a_wide_one():
    p, q = norm(0.3, 0.01).pdf, norm(0, 1).pdf
    entropy = quad(
        lambda x: -(m := (p(x) + q(x)) / 2) * np.log(m),
        -12,
        12,
        points=[0.25, 0.3, 0.35],
        limit=200,
    )[0]
    assert jensen_shannon(0.3, 0.01, 0, 1) == pytest.approx(
        entropy - (norm(0, 0.01).entropy() + norm().entropy()) / 2, abs=1e-7
    )
    assert jensen_shannon(5, 0, 5, 0) == 0


PEERS = {
    "ols": lambda *_: LinearRegression(),
    "ridge": lambda alpha, _: Ridge(alpha),
    "pls": lambda components, _: PLSRegression(components, scale=False),
    "gaussian_process": lambda at, width: GaussianProcessRegressor(
        RBF(at[0] * width**0.5), alpha=at[1], optimizer=None
    ),
    "lasso": lambda alpha, _: Lasso(alpha, tol=1e-10, max_iter=100_000),
    "boosting": lambda trees, _: GradientBoostingRegressor(
        n_estimators=trees, max_depth=2, random_state=0
    ),
    "xgboost": lambda trees, _: XGBRegressor(
        n_estimators=trees, max_depth=2, learning_rate=0.1, base_score=0, n_jobs=1
    ),
}


@pytest.mark.parametrize("width", [8, 50])
@pytest.mark.parametrize("name", PEERS)
def test_batched_solvers_equal_one_fit_at_a_time(name, width):
    random = np.random.default_rng(0)
    X, new = random.normal(size=(30, width)), random.normal(size=(5, width))
    Y = 40 + 5 * X[:, :3] + random.normal(0, 3, (30, 3))
    found = METHODS[name].fit(X, Y)(new)
    scaled = (Y - Y.mean(axis=0)) / Y.std(axis=0)
    for at, point in enumerate(METHODS[name].grid):
        for column, y in enumerate(Y.T):
            peer = PEERS[name](point, width).fit(X - X.mean(axis=0), scaled[:, column])
            expected = y.mean() + y.std() * peer.predict(new - X.mean(axis=0))
            assert found[at, :, column] == pytest.approx(
                expected, abs={"lasso": 0.05, "xgboost": 1e-4}.get(name, 1e-7)
            )


def test_boosting_settles_ties_between_splits_as_scikit_learn_does():
    random = np.random.default_rng(0)
    X, y = random.integers(0, 3, (12, 30)) * 1.0, random.normal(size=12)
    new = random.uniform(0, 2, (20, 30))
    peer = GradientBoostingRegressor(n_estimators=40, max_depth=2, random_state=0).fit(X, y)
    found = boosted(X, y, trees=40, depth=2)(new)
    assert found[1:] == pytest.approx(np.array(list(peer.staged_predict(new))), abs=1e-12)


@pytest.mark.parametrize("name", METHODS)
def test_every_method_learns_from_thirty_rows(name):
    X = np.random.default_rng(0).normal(size=(130, 3))
    Y = np.column_stack([X[:, 0], -X[:, 1]])
    estimates = METHODS[name].fit(X[:30], Y[:30])(X[30:])
    assert (((estimates - Y[30:]) ** 2).mean(axis=1).min(axis=0) < 0.4 * Y.var(axis=0)).all()


@pytest.mark.parametrize("in_training", [True, False])
def test_filling_whole_missing_images_beats_the_mean(in_training):
    random = np.random.default_rng(0)
    causes = random.normal(size=(38, 3))
    truth = causes @ random.normal(size=(3, 266)) + random.normal(0, 0.5, (38, 266))
    X = truth.copy()
    X[30:, 10:] = np.nan
    filler = MixtureFiller()
    filled = filler.fit_transform(X)[30:] if in_training else filler.fit(X[:30]).transform(X[30:])
    errors = [
        np.mean((guess - truth[30:])[:, 10:] ** 2)
        for guess in (filled * filler.scale_ + filler.mean_, filler.mean_)
    ]
    assert errors[0] < 0.4 * errors[1]
