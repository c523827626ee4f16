import numpy as np
import pandas as pd
import pytest
from scipy.stats import gmean

from benchmarks.survival import held_out
from core.data.follow_up import CENSORED, EVENT, LifeTable, follow_up
from core.learners.survival.base import KaplanMeier
from core.learners.survival.catalogue import LEARNERS
from core.learners.survival.fitted import CURVE_TIMES
from core.learners.survival.score import CalibratedScore
from tests.followed import COHORTS, public_cohort, simulated

EVERY = [*LEARNERS.values(), KaplanMeier]


@pytest.fixture(scope="module", params=[False, True], ids=["alone", "competing"])
def table(request):
    X, y, _ = simulated(400, competing=request.param, blank=0.1)
    y["time"][:5] = 0
    return X, y


@pytest.fixture(scope="module", params=EVERY)
def fitted(request, table):
    return request.param().fit(*table)


def test_the_stored_form_gives_rising_curves_that_end_at_the_risk(fitted, table):
    X, _ = table
    stored = fitted.stored.model_validate_json(fitted.model_.model_dump_json())
    curves = stored.curves(X)
    assert curves.shape == (len(X), len(CURVE_TIMES))
    assert not curves[:, 0].any()
    assert np.diff(curves).min() >= 0
    assert curves[:, -1] == pytest.approx(fitted.model_.predict(X)[:, 1], abs=1e-12)
    assert curves.mean(axis=0) == pytest.approx(
        LifeTable.of(table[1]).risk_by(CURVE_TIMES), abs=0.04
    )


def test_nothing_known_gives_the_cumulative_incidence(fitted, table):
    X, y = table
    risk = LifeTable.of(y).risk_by(1)
    assert fitted.model_.predict(X[:0].reindex([0]))[0] == pytest.approx([1 - risk, risk])


def test_reasons_add_up_to_the_risk(fitted, table):
    X, _ = table
    for row in (X.dropna()[:1], X[X["age"].isna()][:1]):
        found = fitted.model_.explain(row, 1)
        total = found.start + sum(found.effects.values()) + found.unknown
        assert total == pytest.approx(fitted.model_.predict(row)[0, 1])


def test_nothing_stored_depends_on_the_exact_times(fitted, table):
    X, y = table
    steps = y["time"] * 240
    moved = follow_up((np.floor(steps) + (steps % 1) ** 2) / 240, y["cause"])
    assert fitted.given().fit(X, moved).model_.model_dump_json() == fitted.model_.model_dump_json()


@pytest.mark.parametrize("learner", LEARNERS.values())
def test_a_short_form_reads_only_what_it_kept(learner, table):
    X, y = table
    short = learner(keep=1).fit(X, y)
    assert short.kept_ == ["marker"]
    assert short.model_.curves(X[["marker"]]) == pytest.approx(short.model_.curves(X))
    assert "marker" not in learner(keep=2, never_kept=("marker",)).fit(X, y).kept_


@pytest.mark.parametrize("learner", [*EVERY, CalibratedScore])
@pytest.mark.parametrize("case", ["none", "one", "late", "all", "at once", "flat", "tiny"])
def test_hardly_any_information_still_gives_risks(learner, case):
    X, y, _ = simulated(6 if case == "tiny" else 60, competing=True, blank=0.1)
    if case in ("none", "one"):
        y["cause"][y["cause"] == EVENT] = CENSORED
        y[y["time"].argmin()] = 0.01, case == "one"
    if case == "late":
        y["time"] += 1.1
    if case in ("all", "at once"):
        y = follow_up(y["time"] / 100 * (case == "all"), EVENT)
    if case == "flat":
        X = pd.DataFrame({"same": np.ones(60), "never": np.nan})
    fitted = learner().fit(X, y)
    model = fitted.stored.model_validate_json(fitted.model_.model_dump_json())
    risks = model.curves(X)[:, -1]
    assert ((risks > 0) & (risks <= 1)).all()
    assert risks.mean() == pytest.approx(
        LifeTable.of(y).risk_by(1), abs=0.3 if case == "tiny" else 0.1
    )
    assert all(fitted.methods())


@pytest.mark.parametrize("learner", LEARNERS.values())
@pytest.mark.parametrize("competing", [False, True])
def test_risks_are_near_the_truth_with_half_censored(learner, competing):
    X, y, _ = simulated(5000, competing=competing)
    assert np.mean((y["cause"] == CENSORED) & (y["time"] < 1)) == pytest.approx(0.5, abs=0.05)
    new, _, truth = simulated(5000, 1, competing=competing)
    risks = learner().fit(X, y).model_.predict(new)[:, 1]
    assert risks.mean() == pytest.approx(truth.mean(), abs=0.02)
    assert np.corrcoef(risks, truth)[0, 1] > 0.9


def test_the_additive_model_draws_a_bend_within_its_errors():
    random = np.random.default_rng(0)
    X = pd.DataFrame({"sodium": random.uniform(-2, 2, 1500)})
    times = random.exponential(np.exp(-(X["sodium"] ** 2) / 2))
    [curve] = LEARNERS["additive"]().fit(X, follow_up(times, EVENT)).model_.curves_by_predictor
    truth = (curve.values**2 - np.mean(X["sodium"] ** 2)) / 2
    assert np.mean(np.abs(curve.log_odds[:, 0] - truth) < 2 * curve.errors[:, 0]) > 0.8
    assert curve.errors.max() < 0.2


def test_the_combined_model_finds_predictors_that_act_together():
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.normal(size=(3000, 3)), columns=["a", "b", "noise"])
    hazards = 0.4 * np.exp(X["a"] / 3 + 1.5 * (X["a"] * X["b"] > 0)).to_numpy() / 2
    y = follow_up(random.exponential(1 / hazards), EVENT)

    def error(key):
        risks = LEARNERS[key]().fit(X[:2000], y[:2000]).model_.predict(X[2000:])[:, 1]
        return np.abs(risks + np.expm1(-hazards[2000:])).mean()

    assert error("combined") < error("additive") / 2


def test_a_cards_points_follow_the_risk_and_not_the_hazard():
    """Frailty leaves the event's hazard alone, but takes patients away before they have it."""
    random = np.random.default_rng(0)
    is_frail = random.random(2000) < 0.5
    ends = random.exponential(size=(2000, 3)) / np.where(is_frail[:, None], [1, 1, 4], [1, 1, 0.1])
    X = pd.DataFrame({"frail": pd.Categorical(np.where(is_frail, "yes", "no"))})
    card = LEARNERS["points"]().fit(X, follow_up(ends.min(axis=1), ends.argmin(axis=1))).model_
    [item] = card.items
    assert dict(zip(item.levels, item.points, strict=True))[("yes",)] == 0
    assert card.risks[[0, -1], 1] == pytest.approx([0.199, 0.606], abs=0.05)


@pytest.mark.slow
@pytest.mark.usefixtures("shared")
def test_the_default_beats_ridge_cox_on_six_cohorts():
    ratios = [held_out(name, "combined")[0] / held_out(name, "penalised")[0] for name in COHORTS]
    assert gmean(ratios) <= 0.98
    assert max(ratios) <= 1.01


@pytest.mark.parametrize("key", ["combined", "additive", "trees", "points"])
def test_shrunk_scores_do_not_overstate_the_mean_risk(shared, key):
    X, y = public_cohort(shared, "pbc")
    risks = LEARNERS[key]().fit(X, y).model_.predict(X)[:, 1]
    assert risks.mean() == pytest.approx(LifeTable.of(y).risk_by(1), abs=0.015)


def test_the_mean_risk_is_right_when_the_sick_are_lost_sooner():
    random = np.random.default_rng(0)
    X = pd.DataFrame({"marker": random.normal(size=5000)})
    hazards = np.exp(X["marker"].to_numpy())
    ends = random.exponential(size=(2, 5000)) / hazards
    y, truth = follow_up(ends.min(axis=0), ends.argmin(axis=0)), -np.expm1(-hazards).mean()
    assert LifeTable.of(y).risk_by(1) < truth - 0.05
    risks = LEARNERS["additive"]().fit(X, y).model_.predict(X)[:, 1]
    assert risks.mean() == pytest.approx(truth, abs=0.02)
