import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy.stats import norm
from sklearn.linear_model import Ridge

from core.learners.regression.base import Mean
from core.learners.regression.catalogue import LEARNERS
from core.learners.regression.fitted import CHANCES
from core.learners.regression.ridge import _PENALTIES, _path
from core.learners.regression.score import Stated
from core.messages.errors import InputError
from core.outcomes.number.saved.line import Line
from tests.measured import stays

MODELS = pytest.mark.parametrize("key", LEARNERS)


def fitted(key, X, y, **parameters):
    return LEARNERS[key](**parameters).fit(X, y).model_


def held(predicted, y):
    return ((predicted[:, 1] <= y) & (y <= predicted[:, -1])).mean()


@pytest.mark.parametrize("rows_each", [1, 3])
def test_coefficients_and_intervals_equal_statsmodels(rows_each):
    X, y = stays(240)
    patients = np.arange(240) // rows_each
    learner = LEARNERS["linear"]().fit(X, y, patients)
    intercept, found = learner.coefficients()
    reference = next(own.term.reference for own in found if own.term.level)
    route = f"C(route, Treatment('{reference}'))"
    robust = {"cov_type": "cluster", "cov_kwds": {"groups": patients}}
    theirs = smf.ols(f"stay ~ age + albumin + noise + {route}", X.join(y)).fit(
        use_t=True, **(robust if rows_each > 1 else {"cov_type": "HC3"})
    )
    assert len(found) == 5
    assert intercept == pytest.approx(theirs.params["Intercept"])
    for own in found:
        name = f"{route}[T.{own.term.level}]" if own.term.level else own.term.source.name
        expected = theirs.params[name], *theirs.conf_int().loc[name], theirs.pvalues[name]
        assert (own.value, own.low, own.high, own.p) == pytest.approx(expected)
    means = learner.model_.predict(X)[:, 0]
    assert means == pytest.approx(theirs.fittedvalues.clip(learner.model_.spread.least))


@pytest.mark.parametrize("slope", [None, 2])
def test_a_lines_reasons_are_its_coefficients_times_the_distance_from_the_mean(slope):
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.normal(5, 2, size=(400, 3)), columns=list("abc"))
    X["c"] = X["a"] + random.normal(size=400)  # goes with a, but adds nothing
    y = 3 * X["a"] - 4 * X["b"] + random.normal(size=400)
    model = fitted("linear", X, y)
    if slope:
        model = Line(intercept=0, slope=slope, spread=model.spread).applied_to(model)
    row = pd.DataFrame([[8.0, 6.0, 9.0]], columns=X.columns)
    found = model.explain(row)
    by_hand = (slope or 1) * (row.iloc[0] - X.mean()) * [3, -4, 0]
    assert found.effects == pytest.approx(by_hand.to_dict(), abs=0.5)
    assert found.start + sum(found.effects.values()) == pytest.approx(model.predict(row)[0, 0])


def test_blanks_do_not_dilute_a_coefficient():
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.normal(size=(1500, 2)), columns=["a", "b"])
    y = 2 * X["a"] + X["b"] + random.normal(size=1500)
    X["a"] = X["a"].mask(random.random(1500) < 0.4)
    _, (a, _) = LEARNERS["linear"]().fit(X, y).coefficients()
    assert a.low < 2 < a.high < a.low + 0.2


def test_a_plain_regression_refuses_more_terms_than_rows_allow():
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(20, 30)))
    with pytest.raises(InputError, match="cannot estimate"):
        fitted("linear", X, X[0])


def test_ridge_equals_scikit_learns():
    design = np.random.default_rng(0).normal(size=(50, 4))
    y = design[:, 0] ** 2 + design[:, 1]
    theirs = Ridge(_PENALTIES[7]).fit(design, y)
    assert _path(design, y)[:, 7] == pytest.approx([theirs.intercept_, *theirs.coef_])


@MODELS
def test_a_prediction_is_a_distribution_that_survives_saving(key):
    model = fitted(key, *stays(600, blank=0.1))
    X, y = stays(3000, seed=1, blank=0.1)
    predicted = model.predict(X)
    assert (np.diff(predicted[:, 1:]) >= 0).all()
    assert predicted.min() >= 0
    assert 0.86 < held(predicted, y) < 0.94
    assert predicted[:, 0].mean() == pytest.approx(y.mean(), rel=0.08)
    assert model.chance_above(X, 7).mean() == pytest.approx((y > 7).mean(), abs=0.05)
    again = type(model).model_validate_json(model.model_dump_json())
    assert np.array_equal(again.predict(X), predicted)


def test_the_interval_is_wide_where_the_outcome_is_variable():
    model = fitted("combined", *stays(2000))
    X, y = stays(6000, seed=1)
    predicted = model.predict(X)
    for rows in X.groupby("route").indices.values():
        assert 0.85 < held(predicted[rows], y.iloc[rows]) < 0.95


def test_a_normal_outcome_gets_its_true_quantiles_and_blanks_widen_them():
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.normal(size=(4000, 2)), columns=["a", "b"])
    model = fitted("combined", X, 3 * X["a"] + random.normal(size=4000))
    patients = pd.DataFrame({"a": [1, np.nan], "b": [0.0, 0]})
    known, blank = model.predict(patients)[:, 1:]
    assert known == pytest.approx(norm.ppf(CHANCES, 3, 1), abs=0.3)
    assert blank == pytest.approx(norm.ppf(CHANCES, 0, 10**0.5), abs=0.5)
    assert model.chance_above(patients, 4)[0] == pytest.approx(norm.sf(1), abs=0.06)


@MODELS
def test_a_scale_keeps_its_ends(key):
    X, y = stays(300)
    model = fitted(key, X, (18 - y).clip(3, 15))
    extreme = X.assign(age=X["age"] * np.resize([0.1, 3], 300))
    assert 3 <= model.predict(extreme).min() <= model.predict(extreme).max() <= 15
    assert not model.chance_above(X, 15).any()
    assert fitted(key, X, 99.5 - y / 3, ceiling=100).predict(extreme).max() <= 100


@MODELS
@pytest.mark.parametrize("factor", [1e-6, 1e6])
def test_the_outcomes_unit_changes_nothing(key, factor):
    X, y = stays(150)
    y += np.linspace(0, 0.5, 150)
    predicted = fitted(key, X, y * factor).predict(X) / factor
    assert predicted == pytest.approx(fitted(key, X, y).predict(X), rel=0.02)


@MODELS
@pytest.mark.parametrize("outcome", ["constant", "one other", "a predictor"])
def test_a_degenerate_fold_gives_numbers(key, outcome):
    X, _ = stays(30)
    y = {"constant": np.ones(30), "one other": np.eye(30)[0], "a predictor": X["age"]}[outcome]
    assert np.isfinite(fitted(key, X, y).predict(X)).all()


def test_a_short_form_keeps_what_matters():
    assert LEARNERS["combined"](keep=2).fit(*stays(500)).kept_ == ["age", "albumin"]


def test_the_mean_gives_the_training_quantiles():
    X, y = stays(500)
    y += np.linspace(0, 0.5, 500)
    expected = [y.mean(), *np.quantile(y, CHANCES, method="weibull")]
    assert Mean().fit(X, y).model_.predict(X)[0] == pytest.approx(expected, rel=0.02)


def test_a_stated_estimate_keeps_its_bias():
    X, y = stays(500)
    estimate = (y + 10 + X["noise"]).to_frame("formula")
    predicted = Stated().fit(estimate, y).model_.predict(estimate)
    assert predicted[:, [0, 10]] == pytest.approx(np.tile(estimate, 2))
