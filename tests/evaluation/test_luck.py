"""Intervals allow for the luck of training. benchmarks/intervals.py is the long version."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from core.evaluation.held_out import BASE_RATE, LINEAR, MODEL
from core.evaluation.luck import Luck
from core.execution.memo import Memo
from core.outcomes.classes.measures.validation import Validation
from tests.evaluation.simulation import SIGNALS, coverage
from tests.helpers import outcome_of, run


@pytest.mark.slow
@pytest.mark.parametrize(("patients", "repeats"), [(150, 3), (500, 3), (150, 1)])
def test_intervals_hold_the_truth_and_noise_does_not_win(patients, repeats):
    shares = pd.DataFrame(
        coverage(patients, strength, 120, repeats) for strength in SIGNALS.values()
    )
    assert shares.pop("wins")[0] < 0.05
    assert shares.mean().between(0.92, 0.98).all(), shares


def noise(**settings):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(120, 6)).round(3), columns=list("abcdef")).assign(
        site=np.arange(120) % 4, ill=random.choice(["yes", "no"], 120)
    )
    return run("own", frame, "ill", model="penalised", **settings).held_out


def width(estimate):
    return estimate.high - estimate.low


def figures(held_out):
    own, base_rate = (Validation(held_out, 1, key) for key in (MODEL, BASE_RATE))
    return [
        held_out.score(MODEL, "auc"),
        held_out.difference(MODEL, BASE_RATE),
        own.score("auc"),
        own.difference(base_rate, "brier"),
        own.calibration[0],
        own.subgroup(np.arange(len(held_out.y)) < 60).auc,
    ]


@pytest.mark.parametrize("settings", [{}, {"hold_out_by": "site"}])
def test_a_model_of_noise_gets_wider_intervals_about_the_same_figures(settings):
    held_out = noise(**settings)
    plain = replace(held_out, luck=Luck(held_out.outcome), memo=Memo())
    for found, unwidened in zip(figures(held_out), figures(plain), strict=True):
        assert found.value == unwidened.value
        assert 1.15 < width(found) / width(unwidened) < 1.75
    assert not any(level.luck.probed for level in held_out.by_level().values())


def test_one_split_has_no_luck_to_allow_for():
    assert noise(hold_out_where="site = 0").luck.inflation(MODEL, of_ranks=True) == 1


def test_folds_that_agree_on_the_order_leave_the_auc_alone():
    risks = expit(np.linspace(0.5, 1.5, 5)[None, :, None] * np.linspace(-2, 3, 60))
    luck = Luck(outcome_of("no", "yes"), {MODEL: np.stack([1 - risks, risks], axis=-1)})
    assert luck.inflation(MODEL, of_ranks=True) == pytest.approx(1)
    assert luck.inflation(MODEL) > 1.2
    assert luck.inflation(MODEL, MODEL) == 1


def test_figures_kept_from_the_preview_are_compared_with_models_tested_later():
    held_out = noise(keep=2)
    own, linear = (Validation.of(held_out, 1, key) for key in (MODEL, LINEAR))
    found, expected = own.difference(linear, "log_loss"), held_out.difference(MODEL, LINEAR)
    assert (found.low, found.high) == pytest.approx((expected.low, expected.high))
