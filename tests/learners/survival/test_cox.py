import json

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

from core.data.follow_up import COMPETING, EVENT, follow_up
from core.learners.survival.base import KaplanMeier
from core.learners.survival.cox import ReportedCox
from core.learners.survival.likelihood import RiskSets, fit_cox
from tests.followed import public_cohort, simulated

PREDICTORS = ["age", "size", "nodes", "pgr", "hormon"]


@pytest.fixture(scope="module")
def oracle(shared):
    return json.loads((shared / "oracle" / "followup.json").read_text())


@pytest.fixture(scope="module")
def mgus(shared):
    table = pd.read_csv(shared / "data" / "followup" / "mgus2.csv")
    cause = table["first_event"].map({"none": 0, "progression": EVENT, "death": COMPETING})
    return table[["age", "mspike"]], follow_up(table["months"] / 240, cause)


def values(cox, cause=EVENT):
    return np.array([found.value for found in cox.coefficients(cause)])


def test_ratios_risks_and_the_check_of_proportional_hazards_equal_rs(shared, oracle):
    X, y = public_cohort(shared, "gbsg")
    cox, expected = ReportedCox().fit(X[PREDICTORS], y), oracle["gbsg"]
    for name, found in zip(PREDICTORS, cox.coefficients(), strict=True):
        ratio = list(expected["hazard_ratios"][name].values())
        assert np.exp([found.value, found.low, found.high]) == pytest.approx(ratio, rel=1e-6)
    chances = {k.replace("GLOBAL", ""): p for k, p in expected["proportional_hazards_p"].items()}
    assert cox.proportional_hazards() == pytest.approx(chances, rel=1e-6)
    assert cox.model_.predict(X[:3])[:, 1] == pytest.approx(expected["risk_of_first_three_rows"])
    base_rate = KaplanMeier().fit(X, y).model_.predict(X[:1])[0, 1]
    assert base_rate == pytest.approx(expected["kaplan_meier_risk"])
    assert cox.penalty_reason_ is None


def test_cumulative_incidence_equals_rs(mgus, oracle):
    (X, y), expected = mgus, oracle["mgus2"]
    cox = ReportedCox().fit(X.dropna(), y[X["mspike"].notna()])
    ratios = np.exp(np.r_[values(cox), values(cox, COMPETING)])
    assert ratios == pytest.approx(
        list(expected["cause_specific_hazard_ratios"].values()), rel=1e-6
    )
    risks = expected["risk_of_progression_of_first_three_rows"]
    assert cox.model_.predict(X[:3])[:, 1] == pytest.approx(risks, rel=1e-6)
    base_rate = KaplanMeier().fit(X, y).model_.predict(X[:1])[0, 1]
    assert base_rate == pytest.approx(expected["aalen_johansen_risk_of_progression"])


@pytest.mark.parametrize("name", ["pbc", "flchain"])
def test_long_tails_do_not_lead_newtons_method_astray(shared, name):
    X, y = public_cohort(shared, name)
    rows = X.notna().all(axis=1).to_numpy()
    X, y = X[rows].select_dtypes(float), y[rows]
    scaled = (X - X.mean()) / X.std()
    peer = sm.PHReg(y["time"], scaled, y["cause"], ties="efron")
    weights = values(ReportedCox().fit(X, y)) * X.std().to_numpy()
    assert peer.score(weights) == pytest.approx(0, abs=1e-3)


@pytest.mark.parametrize("reference", ["no", "yes"])
def test_the_equation_gives_every_risk_from_one_baseline(reference):
    X, y, _ = simulated(300)
    X["smokes"] = X["smokes"].where(X["noise"] < 0.8, reference)
    X["smokes"] = X["smokes"].where(X["marker"] < 0, reference)
    X["stage"] = pd.Categorical(np.resize(["III", "I", "II", "II"], 300), ["III", "I", "II"])
    cox = ReportedCox(ordered=("stage",)).fit(X, y)
    assert [term.reference for term in cox.terms_[-2:]] == ["III", "III"]
    score = 0
    for found in cox.coefficients():
        column, level = X[found.term.source.name], found.term.level
        score += found.value * (column == level if level else column)
    baselines = -np.log1p(-cox.model_.predict(X)[:, 1]) / np.exp(score.to_numpy())
    assert baselines == pytest.approx(baselines[0])


def test_a_redundant_term_is_left_out():
    X, y, _ = simulated(300)
    cox = ReportedCox().fit(X.assign(months=12 * X["age"]), y)
    assert [term.source.name for term in cox.redundant_] == ["months"]
    assert values(cox) == pytest.approx(values(ReportedCox().fit(X, y)))


def test_errors_are_robust_to_a_patients_repeated_rows():
    X, y, _ = simulated(1000)
    X, rows = X.drop(columns="smokes"), np.arange(1000).repeat(3)
    tripled = X.iloc[rows], y[rows], rows

    def widths(cox):
        return np.array([found.high - found.low for found in cox.coefficients()])

    once = widths(ReportedCox().fit(X, y))
    assert widths(ReportedCox().fit(*tripled)) == pytest.approx(once, rel=0.1)
    naive = widths(ReportedCox(groups_are_patients=False).fit(*tripled))
    assert naive == pytest.approx(once / 3**0.5, rel=0.03)


def test_each_rows_gradient_equals_statsmodels():
    X, y, _ = simulated(100)
    design, sets = X[["marker", "noise"]].to_numpy(), RiskSets(y)
    fit = fit_cox(design, sets)
    expected = sm.PHReg(y["time"], design, y["cause"]).score_residuals(fit.weights)
    assert fit.likelihood.gradients(design) == pytest.approx(np.nan_to_num(expected), abs=1e-8)


@pytest.mark.parametrize("trouble", ["level", "number", "few events"])
def test_a_light_penalty_is_used_only_when_needed_and_is_named(trouble):
    X, y, _ = simulated(40 if trouble == "few events" else 300)
    if trouble == "level":
        X["spared"] = pd.Categorical(np.where((y["cause"] == 0) & (X["noise"] > 0), "yes", "no"))
    if trouble == "number":
        X["stay"] = y["time"]
    cox = ReportedCox().fit(X, y)
    assert cox.penalty_reason_ == ("few events" if trouble == "few events" else "separation")
    assert "light L2 penalty" in cox.methods()[0]
    assert np.isfinite([[found.low, found.high] for found in cox.coefficients()]).all()
    assert np.isfinite(list(cox.proportional_hazards().values())).all()


@pytest.mark.parametrize("competing", [False, True])
def test_imputed_ratios_are_near_the_truth(competing):
    found, held = [], []
    for seed in range(20):
        X, y, _ = simulated(1000, seed, competing=competing)
        # Blanks that depend on the outcome bias both complete rows and outcome-blind fills.
        chance = np.where(y["cause"] == EVENT, 0.5, 0.2)
        X["marker"] = X["marker"].mask(np.random.default_rng([seed, 1]).random(1000) < chance)
        marker, age, *_ = ReportedCox().fit(X, y).coefficients()
        found.append([marker.value, 10 * age.value])
        held.append(marker.low < 0.7 < marker.high)
    assert np.mean(found, axis=0) == pytest.approx([0.7, 0.4], abs=0.06)
    assert sum(held) >= 17
