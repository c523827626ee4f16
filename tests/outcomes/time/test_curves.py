"""Explore's curves and tests, against R and statsmodels."""

import json

import numpy as np
import pytest
from statsmodels.duration.survfunc import CumIncidenceRight, SurvfuncRight, survdiff

from core.data import read_table
from core.data.exploring.explored import Explored
from core.data.follow_up import LifeTable, follow_up
from core.outcomes.time.exploring.curves import curve_sections
from core.outcomes.time.exploring.estimates import log_rank, median_follow_up, risk_band
from core.studies.own.study import Settings, prepare
from core.views.stills.charts import redrawn


@pytest.fixture
def oracle(shared):
    return json.loads((shared / "oracle/followup.json").read_text())


def explored(shared, name, **settings):
    table = read_table((shared / f"data/followup/{name}.csv").read_bytes())
    cohort = prepare(table, Settings(**settings))
    [section] = curve_sections(Explored.of(table, cohort), cohort)
    return cohort, section


def test_kaplan_meier_and_the_log_rank_test_equal_r(shared, oracle):
    cohort, section = explored(shared, "gbsg", outcome="status", time="rfstime", horizon=1826)
    *_, at_risk, at_horizon = section.at_defaults()
    expected = [oracle["gbsg"]["kaplan_meier_risk"], *oracle["gbsg"]["its_interval"]]
    assert at_horizon.download.iloc[0, 3:6].tolist() == pytest.approx(expected, abs=1e-7)
    assert at_risk.frame["365"][0] == (cohort.follow_up["time"] >= 365 / 1826).sum()
    p = log_rank(cohort.follow_up, cohort.X["hormon"].cat.codes.to_numpy())
    assert p == pytest.approx(oracle["gbsg"]["log_rank_p_by_hormon"], rel=1e-6)
    assert "p = 0.003" in section.build("hormon")[1].text


def test_competing_events_give_the_cumulative_incidence_of_r(shared, oracle):
    question = {"outcome": "first_event", "time": "months", "horizon": 240, "competing": ["death"]}
    _, section = explored(shared, "mgus2", **question)
    _, chart, _, at_horizon = section.at_defaults()
    expected = pytest.approx(oracle["mgus2"]["aalen_johansen_risk_of_progression"], abs=1e-7)
    assert at_horizon.download.iloc[0, 3] == expected
    [drawn, _] = redrawn(chart.figure, 160).axes[0].lines
    assert drawn.get_ydata()[drawn.get_xdata() == 240][-1] == expected
    assert "not these curves" in section.build("sex")[1].text


def test_errors_medians_and_a_test_of_several_groups_equal_statsmodels():
    random = np.random.default_rng(0)
    times, causes, groups = random.integers(0, [[60], [3], [4]], (3, 400))
    y = follow_up(times, causes)
    theirs = CumIncidenceRight(times, causes)
    band = risk_band(LifeTable.of(y), theirs.times[:-1], competes=True)
    errors = band.value * np.log(band.value / band.low) / 1.959964
    assert errors == pytest.approx(theirs.cinc_se[0][:-1], rel=1e-5)
    assert log_rank(y, groups) == pytest.approx(survdiff(times, causes == 1, groups)[1])
    assert median_follow_up(y) == SurvfuncRight(times, causes == 0).quantile(0.5)


def test_no_risk_is_given_beyond_a_groups_follow_up():
    table = LifeTable.of(follow_up([0, 1, 2, 3], [1, 0, 1, 0]))
    risks = risk_band(table, [0, 3, 4], competes=False).value
    assert risks == pytest.approx([0.25, 0.625, np.nan], nan_ok=True)
