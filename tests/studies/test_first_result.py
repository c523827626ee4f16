import numpy as np
import pandas as pd
import pytest

from core.analysis import first_results
from core.execution.runner import Runner
from core.learners.linear import TunedLogistic
from core.messages.errors import InputError
from core.studies.run import first_blocks
from tests.helpers import as_if_real, run


class Shown(Exception):
    pass


@pytest.mark.parametrize("study", ["pelvic", "blood", "atherosclerosis", "own"])
def test_a_first_result_is_shown_before_the_studys_own_findings_exist(study):
    def show(analysis):
        raise Shown(first_blocks(analysis)[1].text)

    with pytest.raises(Shown, match="On held-out patients, the model"):
        run(study, as_if_real(study).head(200), model="penalised", runner=Runner(preview=show))


@pytest.fixture
def visits(monkeypatch):
    """Two for each of 800 patients, of whom 12 are ill. A sample is of about 200 rows."""
    monkeypatch.setattr(first_results, "SAMPLED_ROWS", 200)
    monkeypatch.setattr(first_results, "_FEWEST_OF_A_KIND", 5)
    random, patient = np.random.default_rng(0), np.arange(800).repeat(2)
    marker, noise, luck = random.normal(size=(3, len(patient)))
    return pd.DataFrame(
        {
            "patient id": [f"P{at:04}" for at in patient],
            "centre": np.where(patient % 10, "north", "south"),
            "marker": marker.round(3),
            "score": (marker + noise).round(1),
            "ill": np.where(patient < 12, "yes", "no"),
            "weight": (70 + 5 * marker + 5 * luck).round(1),
            "days": np.ceil(100 * random.exponential(np.exp(-marker))),
            "died": np.where(random.random(len(patient)) < 0.7, "yes", "no"),
        }
    )


def watched(frame, outcome, *others, **settings):
    shown = []
    frame = frame[["patient id", "centre", "marker", "score", outcome, *others]]
    settings |= {"model": "penalised", "compare_with": ("score",)}
    final = run("own", frame, outcome, runner=Runner(preview=shown.append), **settings)
    return shown, final, run("own", frame, outcome, **settings)


@pytest.mark.parametrize(
    ("columns", "settings"),
    [
        (["ill"], {}),
        (["weight"], {"hold_out_by": "centre", "outcome_kind": "number"}),
        (["died", "days"], {"time": "days", "horizon": 100, "event": "yes"}),
    ],
)
def test_a_large_table_is_first_shown_from_a_sample_that_changes_nothing(visits, columns, settings):
    (first, whole), final, unwatched = watched(visits, *columns, **settings)
    rows = len(first.held_out.y)
    assert 200 <= rows < 400
    assert f"a sample of {rows} of the 1,600 rows" in first_blocks(first)[0].text
    assert set(pd.Series(first.cohort.groups).value_counts()) == {2}
    assert set(first.held_out.folds[0]) == set(final.held_out.folds[0])
    with pytest.raises(InputError, match="from a sample"):
        first.to_model("Too early")

    assert "sample of" not in first_blocks(whole)[0].text
    assert len(whole.held_out.y) == len(final.held_out.y) == final.to_model("Whole").rows == 1600
    assert final.held_out.summary() == unwatched.held_out.summary()
    if columns == ["ill"]:
        assert (first.cohort.y == "yes").sum() == 24


def test_a_sample_on_which_nothing_can_be_learned_does_not_end_the_run(visits, monkeypatch):
    learn = TunedLogistic.learn

    def choosy(self, sample):
        if len(sample.y) < 1000:
            raise InputError("Too few.")
        return learn(self, sample)

    monkeypatch.setattr(TunedLogistic, "learn", choosy)
    [whole], _, _ = watched(visits, "ill")
    assert len(whole.held_out.y) == 1600


@pytest.mark.parametrize(
    ("columns", "settings"),
    [(["died"], {}), (["died", "days"], {"time": "days", "horizon": 100, "event": "yes"})],
)
def test_the_additive_rival_is_taken_from_the_combined_model_and_is_the_same(
    visits, columns, settings, monkeypatch
):
    frame = visits[["centre", "marker", "score", *columns]].head(200)
    frame = frame.assign(marker=frame["marker"].mask(frame.index % 5 == 0))
    settings = settings | {"hold_out_where": "score > 0"}
    alone = run("own", frame, "died", model="additive", **settings)
    monkeypatch.delattr(type(alone.learner), "learn")
    rival = run("own", frame, "died", **settings).held_out.predictions["additive"]
    assert rival == pytest.approx(alone.held_out.predictions["model"], abs=1e-12)
