import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import GridSearchCV
from sklearn.utils.estimator_checks import parametrize_with_checks

from core.learners.catalogue import LEARNERS
from core.messages.errors import InputError

# Small settings, so that the checks' hundreds of fits are quick.
QUICK = {"networks": 3, "degree": 2, "depths": (1,), "depth": 1}


def quick(learner):
    return learner().set_params(**{k: v for k, v in QUICK.items() if k in learner().get_params()})


def patients(rows=150, classes=2):
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.normal(size=(rows, 3)), columns=["pulse", "age", "noise"])
    X["grade"] = pd.Categorical(random.choice(["low", "mid", "high"], rows))
    score = 2 * X["pulse"] + (X["grade"] == "high") + random.normal(size=rows)
    y = pd.qcut(score, classes, labels=list("abc"[:classes]))
    return X.mask(random.random(X.shape) < 0.1), y


@pytest.fixture(scope="module", params=LEARNERS)
def fitted(request):
    return quick(LEARNERS[request.param]).fit(*patients())


@pytest.mark.slow
@parametrize_with_checks([quick(learner) for learner in LEARNERS.values()])
def test_scikit_learns_checks(estimator, check, monkeypatch):
    monkeypatch.setenv("SCIPY_ARRAY_API", "1")  # or one check skips itself
    check(estimator)


def test_reordered_columns_are_refused(fitted):
    X, _ = patients()
    with pytest.raises(ValueError, match="same order"):
        fitted.predict_proba(X[X.columns[::-1]])


def test_the_stored_form_predicts_as_the_learner_does(fitted):
    X, _ = patients()
    stored = fitted.stored.model_validate_json(fitted.model_.model_dump_json())
    assert stored.predict(X) == pytest.approx(fitted.predict_proba(X), abs=1e-12)


def test_reasons_add_up_to_the_probability(fitted):
    X, _ = patients()
    for row in (X.dropna().iloc[:1], X[X["age"].isna()].iloc[:1]):
        found = fitted.model_.explain(row, 1)
        total = found.start + sum(found.effects.values()) + found.unknown
        assert total == pytest.approx(fitted.predict_proba(row)[0, 1])
        assert set(found.effects) == set(row.dropna(axis="columns"))


@pytest.mark.parametrize("learner", LEARNERS.values())
def test_a_short_form_reads_only_what_it_kept(learner):
    X, y = patients()
    short = quick(learner).given(keep=1).fit(X, y)
    assert short.kept_ == ["pulse"]
    assert short.model_.predict(X[["pulse"]]) == pytest.approx(short.predict_proba(X))

    X = X[X.columns[::-1]]
    unchanged, *swapped = short.model_.swapped(X, X[::-1])
    assert [not np.allclose(own, unchanged) for own in swapped] == list(X.columns == "pulse")


def test_a_swapped_column_gives_the_probabilities_of_the_table_so_changed(fitted):
    X = patients()[0].dropna()
    donors = X[::-1].set_axis(X.index)
    tables = [X, *(X.assign(**{name: donors[name]}) for name in X)]
    for table, members in zip(tables, fitted.model_.swapped(X, donors), strict=True):
        assert fitted.model_.joined(members) == pytest.approx(fitted.predict_proba(table))


@pytest.mark.parametrize("learner", LEARNERS.values())
def test_every_class_gets_a_probability_or_the_outcome_is_refused(learner):
    X, y = patients(classes=3)
    if not learner.takes_many_classes:
        with pytest.raises(InputError, match="3 classes"):
            learner().fit(X, y)
        return
    probabilities = quick(learner).fit(X[y != "b"], y[y != "b"]).predict_proba(X)
    assert probabilities.shape == (150, 3)
    assert probabilities.min() > 0
    assert probabilities.sum(axis=1) == pytest.approx(1)


def test_a_learner_serves_in_scikit_learns_search():
    search = GridSearchCV(LEARNERS["naive_bayes"](), {"bins": [2, 4]}, cv=2).fit(*patients())
    assert search.best_estimator_.bins == search.best_params_["bins"]
    assert 0.5 < search.best_score_ <= 1
    with pytest.raises(ValueError, match="no parameter 'bin'"):
        search.best_estimator_.set_params(bin=2)
