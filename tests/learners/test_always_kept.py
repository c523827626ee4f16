import numpy as np
import pandas as pd
import pytest

from core.analysis.models.picking import picked_from
from core.analysis.short_forms import sizes_to_try
from core.data import ReadOptions
from core.data.follow_up import follow_up
from core.execution.runner import Runner
from core.learners.catalogue import LEARNERS
from core.learners.linear import TunedLogistic
from core.learners.regression.ridge import TunedRidge
from core.learners.survival.linear import TunedCox
from core.messages.errors import InputError
from core.studies import STUDIES
from core.studies.carrying import Earlier, carry_over
from core.studies.specification import Specification
from tests.helpers import cohort_of, keep_rivals, run, table_of

RANDOM = np.random.default_rng(0)
X = pd.DataFrame(RANDOM.normal(size=(200, 5)).round(2), columns=["a", "b", "c", "d", "age"])
LEVEL = 2 * X["c"] + X["a"] + RANDOM.normal(size=200)
WARD = X.assign(ill=np.where(LEVEL > 0, "yes", "no"))


@pytest.mark.parametrize(
    ("kind", "y"),
    [
        (TunedLogistic, WARD["ill"]),
        (TunedRidge, LEVEL),
        (TunedCox, follow_up(np.exp(-LEVEL.to_numpy()), np.ones(200, int))),
    ],
)
def test_it_takes_the_place_of_a_stronger_predictor(kind, y):
    assert kind(keep=2).fit(X, y).kept_ == ["a", "c"]
    assert kind(keep=2, always_kept=("age",)).fit(X, y).kept_ == ["c", "age"]


def test_it_holds_in_every_fold_and_at_every_size(monkeypatch):
    keep_rivals(monkeypatch, "atherosclerosis")
    result = run("atherosclerosis", WARD, "ill", model="logistic", keep=3, always_keep=["Age", "b"])
    assert result.summary()["kept"] == ["b", "c", "age"]
    assert {tuple(order[:2]) for order in result.picks(Runner()).by_fold} == {("b", "age")}
    curve = result.size_curve(Runner())
    assert curve.sizes == [2, 3, 4]
    assert curve.held_out.score("2", "auc").value < 0.65 < curve.held_out.score("3", "auc").value


def test_a_form_that_was_wholly_named_keeps_its_intervals():
    cohort, named = cohort_of(WARD, "ill"), TunedLogistic(keep=2, always_kept=("a", "b"))
    assert picked_from(named, cohort) is None
    assert picked_from(named.given(keep=3), cohort) == 5
    assert sizes_to_try(named.given(keep=0, always_kept=tuple(X)), cohort) == []


@pytest.mark.parametrize(
    ("names", "message"),
    [(["a", "b"], "of 1 predictor cannot always keep 2"), (["ill"], "only a predictor")],
)
def test_what_cannot_be_kept_is_refused(names, message):
    with pytest.raises(InputError, match=message):
        run("own", WARD, "ill", model="logistic", keep=1, always_keep=names)


def test_an_unsafe_sign_is_never_kept():
    learner = TunedLogistic(keep=2, always_kept=("b",), never_kept=("b",))
    assert "b" not in learner.fit(X, WARD["ill"]).kept_
    with pytest.raises(InputError, match="known to be safe"):
        learner.check_always_kept()


def test_it_is_in_the_command_and_follows_a_corrected_file():
    choices = {"outcome": "ill", "keep": 3, "always_keep": ("age", "b")}
    command = Specification(study="own", settings=choices).command("ward.csv")
    assert 'always_keep=["age", "b"]' in command
    assert (
        "always_keep"
        not in Specification(study="own", settings={"outcome": "ill"}).stored()["settings"]
    )
    corrected = table_of(WARD.rename(columns={"age": "Age"}).drop(columns="b"))
    earlier = Earlier(ReadOptions(), list(WARD))
    carried = carry_over(STUDIES["own"], choices, earlier, ReadOptions(), corrected)
    assert carried.choices["always_keep"] == ("Age",)
    assert "“b”" in carried.lost[0]


@pytest.mark.parametrize("kind", [*LEARNERS.values()], ids=[*LEARNERS])
def test_every_classifier_begins_its_form_with_them(kind):
    cohort = cohort_of(WARD, "ill")
    assert kind(keep=2, always_kept=("age",)).pick(cohort.X, cohort.y, None, 2) == ["age", "c"]
