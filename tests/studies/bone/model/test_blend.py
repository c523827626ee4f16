import numpy as np
import pandas as pd
import pytest
from scipy.optimize import approx_fprime
from scipy.stats import multivariate_normal
from sklearn.gaussian_process import GaussianProcessRegressor, kernels
from sklearn.linear_model import GammaRegressor

from core.evaluation.held_out import LINEAR
from core.studies.bone.held_out import ridge_yardstick
from core.studies.bone.model import matern, methods
from core.studies.bone.model.ensemble import mean_of_ensemble
from core.studies.bone.model.filling import MixtureFiller, Probes
from core.studies.bone.model.gamma import gamma_regression
from core.studies.bone.model.methods import METHODS
from core.studies.opening import load_model
from tests.helpers import run


def test_the_process_and_its_likelihood_are_scikit_learns():
    random = np.random.default_rng(0)
    X, new = random.normal(size=(2, 30, 3))
    y = np.sin(2 * X[:, 0]) + random.normal(0, 0.1, 30)
    found = matern.Matern.tuned(X, y, seed=0)
    assert found.lengths[0] < found.lengths[1:].min() / 3
    kernel = 1 + found.signal * kernels.Matern(found.lengths, nu=2.5)
    peer = GaussianProcessRegressor(kernel, alpha=found.noise, optimizer=None).fit(X, y - y.mean())
    assert found.fit(X, y)(new) == pytest.approx(y.mean() + peer.predict(new), abs=1e-6)

    logs = np.log([*found.lengths, found.signal, found.noise])
    loss, gradient = matern._loss(logs, logs, X, y - y.mean())
    assert -loss - 15 * np.log(2 * np.pi) == pytest.approx(peer.log_marginal_likelihood_value_)
    numeric = approx_fprime(logs, lambda at: matern._loss(at, logs, X, y - y.mean())[0], 1e-6)
    assert gradient == pytest.approx(numeric, abs=1e-3)


@pytest.mark.parametrize("width", [1, 6, 60])
@pytest.mark.parametrize("penalty", [0.1, 10])
def test_gamma_regression_is_scikit_learns(width, penalty):
    random = np.random.default_rng(0)
    X, weights = random.normal(size=(25, width)), random.integers(1, 5, 25)
    y = random.gamma(0.5, np.exp(2 * X[:, 0]))
    intercept, slopes = gamma_regression(X, y, weights, penalty)
    peer = GammaRegressor(alpha=penalty, tol=1e-10, max_iter=1000).fit(X, y, weights)
    assert [intercept, *slopes] == pytest.approx([peer.intercept_, *peer.coef_], abs=1e-5)


def test_the_ensembles_mean_is_that_of_its_models_one_by_one():
    random = np.random.default_rng(0)
    X, new = random.normal(size=(2, 30, 4))
    choices = [("ridge", 2), ("pls", 1), ("gaussian_process", 7), ("gaussian_process", 13)] * 2
    choices += [(name, 0) for name in METHODS]
    Y = 9 + X[:, :1] + random.normal(0, np.arange(len(choices)) + 1, (30, len(choices)))
    each = [
        METHODS[name].fit(X, Y[:, [at]])(new)[point, :, 0]
        for at, (name, point) in enumerate(choices)
    ]
    assert mean_of_ensemble(X, Y, choices)(new) == pytest.approx(np.mean(each, axis=0))


def test_the_sampled_process_is_near_the_exact_one(monkeypatch):
    random = np.random.default_rng(0)
    X, new = random.normal(size=(600, 3)), random.normal(size=(100, 3))
    Y = np.sin(2 * X[:, :1]) + random.normal(0, 0.3, (600, 1))
    sampled = METHODS["gaussian_process"].fit(X, Y)(new)
    monkeypatch.setattr(methods, "_MOST_EXACT_ROWS", 600)
    exact = METHODS["gaussian_process"].fit(X, Y)(new)
    errors = ((np.array([sampled, exact]) - np.sin(2 * new[:, :1])) ** 2).mean(axis=(2, 3))
    assert np.abs(sampled - exact)[10:].mean() < 0.005  # the two greater lengths
    assert errors[0].min() < 1.25 * errors[1].min()


@pytest.mark.parametrize(("width", "blanks"), [(6, 2), (80, 5), (80, 70)])
def test_refilling_is_the_mixtures_conditional_mean(width, blanks):
    random = np.random.default_rng(0)
    X = random.normal(size=(48, 2)) @ random.normal(size=(2, width))
    X += random.normal(size=X.shape) + random.choice([0, 12], (48, 1))
    filler, hidden = MixtureFiller().fit(X), np.arange(width) < blanks
    found = Probes(filler, np.array([3])).refilled(hidden)[0]

    row, seen = filler.rows_[3], ~hidden
    means, weights = [], []
    for weight, centre, factor in filler.components(without=3):
        covariance = factor.T @ factor + filler.shrinkage_ * np.eye(width)
        among_seen = covariance[np.ix_(seen, seen)]
        means.append(
            centre + covariance[:, seen] @ np.linalg.solve(among_seen, (row - centre)[seen])
        )
        weights.append(weight * multivariate_normal(centre[seen], among_seen).pdf(row[seen]))
    assert len(means) > 1
    assert found == pytest.approx(np.average(means, axis=0, weights=weights))
    assert filler._fill(np.where(hidden, np.nan, [row]), np.array([3]))[0] == pytest.approx(found)


def ordered_for_the_cases(seed):
    """A useless test, recorded for 90% of the materials that score 100 and 30% of those with 0."""
    random = np.random.default_rng(seed)
    is_case = random.random(300) < 0.5
    is_recorded = random.random(300) < np.where(is_case, 0.9, 0.3)
    columns = {
        "sign": random.normal(is_case),
        "test": np.where(is_recorded, random.normal(size=300), np.nan),
        "score": 100 * is_case + random.uniform(0, 0.1, 300),
    }
    return pd.DataFrame(columns).round(3)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(2))
def test_blanking_a_useless_test_moves_no_estimate(seed):
    predictor = run("bone", ordered_for_the_cases(seed), sub_datasets=2).to_model("m")
    tested = ordered_for_the_cases(100).dropna().drop(columns="score")
    blanked = tested.assign(test=np.nan)
    for estimate in (
        lambda X: predictor.predict(X)["mean"],
        lambda X: ridge_yardstick(predictor.blend, X.to_numpy()),
    ):
        assert abs(estimate(blanked).mean() - estimate(tested).mean()) < 3


def test_a_held_out_interval_widens_for_a_blank_as_a_saved_models_does():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(20, 2)).round(3), columns=["dose", "pores"])
    frame["rate"] = (40 + 8 * frame["dose"] + random.normal(size=20)).round(2)
    frame = frame.assign(material=[f"M{n}" for n in range(20)], dose=frame["dose"].drop(index=0))
    result = run("bone", frame, "rate", sub_datasets=2)
    widths = np.ptp(result.held_out.interval, axis=0)
    assert widths[0] > 1.5 * np.median(widths)  # the material whose dose is blank
    assert result.held_out.agreements[LINEAR].r2.value > 0.5

    model = result.to_model("m")
    reloaded = load_model(model.to_bytes())
    assert reloaded.predict(result.data.X).equals(model.predict(result.data.X))


def test_the_papers_ensemble_can_be_the_model():
    frame = pd.DataFrame({"dose": np.arange(12) + 0.5, "rate": np.arange(12.0) % 5 + 20.5})
    held_out = run("bone", frame, sub_datasets=2, predictor="paper").held_out
    assert held_out.model.means == pytest.approx(held_out.paper.means)
