import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit

from benchmarks.nearly_empty import mean_risks
from core.data import ReadOptions
from core.execution.runner import Runner
from core.learners.anchor import Anchor
from core.learners.catalogue import LEARNERS
from core.learners.gaussian import Gaussian
from core.outcomes.classes.saved.recalibrate import recalibrate
from core.scoring.score import read_cases, score
from core.studies.form_page import answer_to
from core.studies.opening import load_model
from core.views.downloads import as_csv_file
from tests.helpers import cohort_of, run

ANCHORED = ["combined", "logistic", "points", "penalised", "additive", "trees", "averaged"]
ANCHORED += ["tuned", "blend"]


def sparse_signs(seed=0, rows=500, intercept=-4.0):
    random = np.random.default_rng(seed)
    signs = random.random((rows, 8)) < 0.06
    frame = pd.DataFrame(np.where(signs, "yes", "no"), columns=[f"sign {c}" for c in "abcdefgh"])
    frame["lactate"] = random.lognormal(0.3, 0.7, rows).round(1)
    risks = expit(intercept + 1.8 * signs.sum(axis=1) + 0.2 * frame["lactate"])
    return frame.assign(sepsis=np.where(random.random(rows) < risks, "yes", "no"))


def test_the_shift_goes_by_the_square_of_the_unknown_share():
    anchor = Anchor.of(np.array([0.98, 0.02]), np.array([0.95, 0.05]), ["a", "b"])
    X = pd.DataFrame({"a": [1, 1, np.nan], "b": [1, np.nan, np.nan]})
    half = expit(logit(0.02) + (logit(0.05) - logit(0.02)) / 4)
    assert anchor.apply(np.tile([0.98, 0.02], (3, 1)), X)[:, 1] == pytest.approx([0.02, half, 0.05])


@pytest.mark.parametrize("key", ANCHORED)
def test_nothing_known_is_the_base_rate_and_the_reasons_start_there(key):
    cohort = cohort_of(sparse_signs(), "sepsis")
    fitted = LEARNERS[key]().given(networks=5, degree=2, depths=(1,)).fit(cohort.X, cohort.y).model_
    base_rate = (cohort.y == "yes").mean()
    row = cohort.X[cohort.X["sign a"] == "yes"].iloc[:1]
    nothing, little = row.where(row.isna()), row.where(row == "yes")
    assert fitted.predict(nothing)[0, 1] == pytest.approx(base_rate, abs=1e-9)
    for own in (nothing, little, row):
        found = fitted.explain(own, 1)
        assert found.start == pytest.approx(base_rate, abs=1e-9)
        total = found.start + found.unknown + sum(found.effects.values())
        assert total == pytest.approx(fitted.predict(own)[0, 1], abs=1e-9)


def test_a_mostly_blank_rows_points_have_the_conditional_mean_and_covariance():
    random = np.random.default_rng(0)
    gaussian = Gaussian.fit(random.normal(size=(200, 5)) @ random.normal(size=(5, 5)))
    [(_, [points])] = gaussian.completions(np.array([[2.0, *[np.nan] * 4]]))
    slopes = gaussian.covariance[0] / gaussian.covariance[0, 0]
    assert points.mean(axis=0) == pytest.approx(gaussian.mean + slopes * (2 - gaussian.mean[0]))
    left = gaussian.covariance - np.outer(slopes, gaussian.covariance[0])
    assert np.cov(points.T, ddof=0) == pytest.approx(left, abs=1e-9)


def test_a_saved_and_a_recalibrated_form_start_at_their_own_base_rates():
    model = load_model(
        run("own", sparse_signs(), "sepsis", model="logistic").to_model("m").to_bytes()
    )
    sicker = as_csv_file(sparse_signs(seed=1, intercept=-2.5))
    validation = score(model, read_cases(model, sicker, ReadOptions())).external
    for own in model, load_model(recalibrate(validation, Runner())[0].to_bytes()):
        [found] = answer_to(own, {})["chances"]
        assert found["chance"] == pytest.approx(own.class_counts[1] / own.rows, abs=1e-9)
        assert found["low"] < found["chance"] < found["high"]


@pytest.mark.slow
def test_with_little_known_the_mean_risk_of_a_rare_event_is_near_its_share():
    cohort = cohort_of(sparse_signs(rows=1000), "sepsis")
    assert mean_risks(cohort)[:, 1] == pytest.approx((cohort.y == "yes").mean(), rel=0.2)
