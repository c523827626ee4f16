from dataclasses import replace
from typing import ClassVar

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import sem
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import accuracy_score, log_loss, recall_score, roc_auc_score
from sklearn.model_selection import GridSearchCV
from sklearn.preprocessing import scale
from statsmodels.stats.proportion import proportion_confint

from core.data.folds import assign_folds
from core.data.resamples import Resamples
from core.evaluation.estimate import Estimate
from core.evaluation.evaluate import Entry, evaluate
from core.evaluation.held_out import MODEL, digest
from core.evaluation.splits import Splits
from core.execution.runner import Runner
from core.learners.base_rate import BaseRate
from core.learners.linear import TunedLogistic
from core.messages.errors import InputError
from core.outcomes.classes.measures.by_class import recalls
from core.outcomes.classes.ranking import auc, each_fold
from core.outcomes.classes.results.quality import cautions, recall_table
from core.outcomes.classes.yardsticks import YARDSTICKS
from core.studies.form_page import form_of
from core.views.quality import verdict_of
from tests.helpers import as_if_real, cohort_of, run


def test_scores_equal_scikit_learns(pelvic_result):
    held_out = pelvic_result.held_out
    y, repeats = held_out.y, list(zip(held_out.predictions[MODEL], held_out.folds, strict=True))
    expected = {
        "log_loss": np.mean([log_loss(y, p) for p, _ in repeats]),
        "accuracy": np.mean([accuracy_score(y, p.argmax(1)) for p, _ in repeats]),
        "auc": np.mean(
            [
                roc_auc_score(y[f == k], p[f == k], multi_class="ovr")
                for p, f in repeats
                for k in range(5)
            ]
        ),
    }
    assert {metric: held_out.score(MODEL, metric).value for metric in expected} == pytest.approx(
        expected
    )
    expected_recalls = np.mean(
        [recall_score(y, p.argmax(1), average=None) for p, _ in repeats], axis=0
    )
    assert [recall.value for recall in recalls(held_out, MODEL)] == pytest.approx(expected_recalls)
    assert held_out.score("base_rate", "auc").value == 0.5


@given(st.integers(0, 2**30))
def test_each_draw_of_the_auc_with_ties(seed):
    random = np.random.default_rng(seed)
    scores, events = random.integers(0, 4, 40), np.arange(40) < 17
    resamples = Resamples.of(np.arange(40), seed=0)
    expected = [roc_auc_score(events, scores, sample_weight=w) for w in resamples.times.T[:3]]
    assert auc(resamples, scores, events)[:3] == pytest.approx(expected)


def test_a_large_table_has_the_exact_auc_and_delongs_interval():
    random = np.random.default_rng(0)
    events = random.random(30_000) < 0.1
    scores = random.normal(size=30_000) + events
    found = Estimate.from_draws(auc(Resamples.of(np.arange(30_000), seed=0), scores, events))
    assert found.value == pytest.approx(roc_auc_score(events, scores), abs=1e-12)
    sides = scores[events], scores[~events]
    places = [np.searchsorted(np.sort(b), a) / len(b) for a, b in (sides, sides[::-1])]
    error = np.hypot(*map(sem, places))
    assert found.high - found.low == pytest.approx(2 * 1.96 * error, rel=0.1)


@pytest.mark.parametrize("patients", [200, 3000])
def test_intervals_resample_patients_and_not_rows(patients):
    values = np.random.default_rng(0).normal(size=patients)
    repeated, groups = np.repeat(values, 3), np.repeat(np.arange(patients), 3)
    draws = Resamples.of(groups, 0).means(repeated[:, None])[:, 0]
    assert Resamples.of(groups, 0).means(repeated[:, None])[:, 0] == pytest.approx(draws)
    mean = Estimate.from_draws(draws)
    assert mean.high - mean.low == pytest.approx(2 * 1.96 * sem(values), rel=0.1)


@pytest.mark.parametrize(("found", "patients"), [(0, 9), (9, 9), (30, 45), (1, 1)])
def test_a_share_has_wilsons_interval(found, patients):
    share = Estimate.of_share(found / patients, patients)
    expected = proportion_confint(found, patients, method="wilson")
    assert (share.low, share.high) == pytest.approx(expected, abs=1e-6)


def test_an_interval_of_no_width_is_not_shown():
    assert f"{Estimate.from_draws(np.ones(50)):.2f}" == "1.00"
    assert f"{Estimate.of_share(0, 9):.0%}" == "0% (0% to 30%)"


@pytest.mark.parametrize("patients", [40, 1500])
def test_folds_are_stratified_and_keep_a_patient_together(patients):
    groups = np.repeat(np.arange(patients), 3)
    y = (groups % 4 == 0).astype(int)
    folds = assign_folds(y, groups, seed=0)
    assert (pd.Series(folds).groupby(groups).nunique() == 1).all()
    assert pd.Series(y).groupby(folds).mean().tolist() == pytest.approx([0.25] * 5, abs=0.01)


class Spy(BaseRate):
    """Notes the rows of each fit."""

    seen: ClassVar = []

    def learn(self, sample):
        self.seen.append(set(sample.X.index))
        return super().learn(sample)


class Failing(BaseRate):
    def learn(self, sample):
        raise InputError("It is too large.")


@pytest.fixture
def compare():
    cohort, runner = cohort_of(as_if_real("pelvic"), "Tile type"), Runner()
    Spy.seen.clear()
    return lambda **entries: evaluate(
        entries | {"base_rate": YARDSTICKS["base_rate"]},
        cohort,
        Splits.stratified(cohort, 0),
        runner,
    )


def test_a_model_never_sees_its_held_out_rows(compare):
    held_out = compare(model=Entry("Spy", Spy()))
    tested = [set(held_out.rows[rows]) for _, rows in each_fold(held_out.folds)]
    assert [(len(a & b), len(a | b)) for a, b in zip(Spy.seen, tested, strict=True)] == [
        (0, 172)
    ] * 15
    assert sorted(row for rows in tested for row in rows) == sorted(list(range(2, 174)) * 3)
    assert "than the base rate" in verdict_of(held_out)
    assert "should not be used" in verdict_of(held_out)


def test_no_fit_is_done_twice(compare):
    entries = {MODEL: Entry("a", Spy()), "blind": Entry("b", Spy(), unassessed=("head injury",))}
    compare(**entries)
    compare(**entries, linear=Entry("c", BaseRate()))
    assert len(Spy.seen) == 15


def test_no_interval_is_drawn_twice_and_runs_on_the_same_folds_are_paired(compare):
    alone = compare(model=Entry("a", TunedLogistic()))
    other = compare(model=Entry("b", BaseRate()), linear=Entry("c", TunedLogistic()))
    assert other.draws["linear"] is alone.draws[MODEL]
    assert digest(*alone.tested_on) == digest(*other.tested_on)
    assert digest(*alone.tested_on) != digest(*replace(alone, seed=1).tested_on)


def test_only_a_comparison_may_be_left_out(compare):
    held_out = compare(model=Entry("a", Spy()), rival=Entry("Rival", Failing(), is_optional=True))
    assert held_out.left_out == {"Rival": "It is too large."}
    assert list(held_out.labels) == [MODEL, "base_rate"]
    with pytest.raises(InputError, match="too large"):
        compare(model=Entry("a", Failing()))


def test_several_visits_do_not_pass_for_several_patients():
    once = as_if_real("pelvic").filter(regex="tenderness|Tile")  # 172 patients: 9, 118 and 45
    visits = pd.concat([once.assign(MRN=range(len(once)))] * 3)
    visits["pulse"] = np.random.default_rng(0).uniform(60, 120, len(visits)).round(1)
    result = run("pelvic", visits, "Tile type", networks=3)

    assert cautions(result.held_out)[0].text.startswith(
        "Fewer than 20 patients in “Tile type: A” (9)"
    )
    sizes = recall_table(result.held_out)[["Patients", "Rows"]]
    assert sizes.to_numpy().tolist() == [[9, 27], [118, 354], [45, 135]]
    trained, type_a, type_b, _ = form_of(result.to_model("m")).quality[:4]
    assert trained.startswith("Trained on 516 records of 172 patients.")
    assert type_a.endswith("(records of 9 patients). Under 20 patients: too few to rely on.")
    assert type_b.endswith("(records of 118 patients).")


@pytest.mark.parametrize("signal", [0.05, 3])
def test_the_linear_yardstick_is_as_good_as_a_full_search(signal):
    random = np.random.default_rng(0)
    X = scale(random.normal(size=(2300, 20)))
    y = signal * X[:, :3].sum(axis=1) + random.logistic(size=2300) > 0
    search = GridSearchCV(
        LogisticRegression(), {"C": np.logspace(-4, 3, 15)}, scoring="neg_log_loss"
    ).fit(X[:300], y[:300])
    ours = TunedLogistic().fit(pd.DataFrame(X[:300]), y[:300]).predict_proba(pd.DataFrame(X[300:]))
    assert log_loss(y[300:], ours) < log_loss(y[300:], search.predict_proba(X[300:])) + 0.01
