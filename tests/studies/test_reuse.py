"""A new run takes over the fits that have not changed, and no others."""

import numpy as np
import pandas as pd
import pytest

from core.data import Role
from core.execution.runner import Runner
from core.learners.linear import TunedLogistic
from tests import helpers

pytestmark = pytest.mark.usefixtures("without_rivals")


def ward():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(50, 9, (90, 3)).round(1), columns=["pulse", "marker", "age"])
    frame["ill"] = np.where(frame["marker"] + random.normal(0, 6, 90) > 52, "yes", "no")
    frame.loc[::4, "pulse"] = np.nan
    return frame


def run(memory, frame, model="naive_bayes", **changes):
    return helpers.run("own", frame, "ill", runner=Runner(memory=memory), model=model, **changes)


@pytest.fixture(scope="module")
def remembered():
    run(memory := {}, ward())
    return memory


def test_another_model_does_not_fit_the_yardstick_again(remembered, monkeypatch):
    fits, fit = [], TunedLogistic.fit
    monkeypatch.setattr(TunedLogistic, "fit", lambda *given: fits.append(1) or fit(*given))
    reused = run(dict(remembered), ward(), model="k2")
    assert not fits
    assert reused.summary() == run({}, ward(), model="k2").summary()
    assert len(fits) == len(reused.splits.plan)


@pytest.mark.parametrize(
    ("frame", "changes"),
    [
        (ward(), {"seed": 1}),
        (ward(), {"keep": 1}),
        (ward(), {"roles": {"age": Role.LEFT_OUT}}),
        (ward(), {"where": ("age > 40",)}),
        (ward(), {"informative_blanks": ("pulse",)}),
        (ward(), {"hold_out_where": "age > 52"}),
        (ward().replace({"marker": {ward()["marker"][0]: 75.0}}), {}),
        (ward().replace({"ill": {"yes": "no", "no": "yes"}}), {}),
    ],
    ids=["seed", "short form", "role", "rule", "blanks", "held out", "a cell", "the outcome"],
)
def test_a_changed_run_equals_one_that_remembers_nothing(remembered, frame, changes):
    reused, fresh = (run(memory, frame, **changes) for memory in (dict(remembered), {}))
    assert reused.summary() == fresh.summary() != run(dict(remembered), ward()).summary()
    np.testing.assert_array_equal(
        *(result.learner.predict_proba(fresh.cohort.X) for result in (reused, fresh))
    )
