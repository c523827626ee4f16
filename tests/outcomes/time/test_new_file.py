"""A saved model of times on another site's file."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from sksurv.metrics import concordance_index_censored, cumulative_dynamic_auc
from sksurv.nonparametric import kaplan_meier_estimator
from sksurv.util import Surv

from core.analysis.validation_paper import validation_paper
from core.cli import main
from core.data import ReadOptions
from core.data.table import Unanswered
from core.execution.runner import Runner
from core.messages.errors import InputError
from core.outcomes import external_sections
from core.outcomes.classes.saved.recalibrate import recalibrate
from core.scoring.external import BEFORE
from core.scoring.matching import Matches
from core.studies.form_page import answer_to
from core.studies.opening import load_model
from core.studies.run import sections_of
from core.views.report.html import as_html
from tests.helpers import run
from tests.outcomes.time.sites import HORIZON, TIME, scored, site, trained, true_risks

pytestmark = pytest.mark.usefixtures("without_rivals")

OTHER = site(3)


@pytest.fixture(scope="module")
def model():
    return trained(site(0))


@pytest.fixture(scope="module")
def loss(model):
    return loss_of(scored(model, OTHER))


def loss_of(scores):
    assert scores.unmatched is None
    return scores.validation.score("model", "log_loss").value


def obstacle(scores):
    assert scores.external is None
    assert scores.frame["risk"].notna().all()
    return scores.unmatched


def in_months(frame, name):
    return frame.assign(**{name: frame[TIME] / 30.4375}).drop(columns=TIME)


def risk_by(frame, times):
    at, survival = kaplan_meier_estimator(frame["status"] == "relapse", frame[TIME])
    return 1 - np.r_[1, survival][at.searchsorted(times, "right")]


def test_the_commands_figures_equal_scikit_survivals(model, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "m.json").write_bytes(model.to_bytes())
    OTHER.rename(columns={TIME: "fu"}).to_csv("new.csv", index=False)
    command = ["predict", "m.json", "new.csv", "--match", f"fu={TIME}", "--json"]
    main([*command, "--recalibrate", "new.json"])
    found = json.loads(capsys.readouterr().out)["validation"]
    risks, had_it = scored(model, OTHER).frame["risk"].to_numpy(), OTHER["status"] == "relapse"
    y = Surv.from_arrays(had_it, OTHER[TIME])
    reached = y.copy()
    reached["event"] &= reached["time"] <= HORIZON
    assert found["auc"] == pytest.approx(cumulative_dynamic_auc(y, reached, risks, HORIZON)[1])
    assert found["c_index"] == pytest.approx(
        concordance_index_censored(had_it, OTHER[TIME], risks)[0]
    )
    assert found["observed_over_expected"] == pytest.approx(risk_by(OTHER, HORIZON) / risks.mean())
    for name in ("observed_over_expected", "calibration_slope"):
        low, high = found["intervals"][name]
        assert low < min(1, found[name]) <= max(1, found[name]) < high
    assert load_model((tmp_path / "new.json").read_bytes()).recalibration.trained_on == 500


def test_the_report_allows_for_censoring_and_holds_no_row(model):
    frame = OTHER.astype(str)
    frame.loc[3, TIME], frame.loc[4, TIME] = "Mrs Smith", ""
    assert isinstance(obstacle(scored(model, frame)), Unanswered)
    scores = scored(model, frame, ReadOptions(strays="missing"))
    assert (scores.scored, len(scores.validation.y)) == (500, 498)
    assert "The validation leaves out 2 scored rows" in " ".join(scores.notes)
    report = validation_paper(external_sections(scores.external), scores, "file.csv")
    text = as_html(report, Runner()).partition("<script")[0]
    assert "censoring" in text
    assert f"{risk_by(OTHER.drop([3, 4]), HORIZON):.1%}" in text
    assert not re.findall(r"\bfolds?\b|Smith|[Rr]ecall", text)


def test_the_limits_tell_once_of_few_patients(model):
    scores = scored(model, site(5, 40))
    report = validation_paper(external_sections(scores.external), scores, "file.csv")
    text = as_html(report, Runner())
    assert "Fewer than 20 patients (" in text
    assert "Fewer than 20 patients in" not in text


def test_a_recalibrated_model_is_right_at_its_site_and_has_its_curve(model):
    unlike = {"hazard": 0.5, "slope": 0.6}
    frame = site(2, 1500, **unlike)
    new, held_out = recalibrate(scored(model, frame).external, Runner())
    assert held_out.beats("model", BEFORE)
    new = load_model(new.to_bytes())
    truth = true_risks(OTHER, **unlike)
    after, before = (np.abs(scored(m, OTHER).frame["risk"] - truth).mean() for m in (new, model))
    assert after < before / 4
    answer, expected = answer_to(new, {}), risk_by(frame, np.linspace(0, HORIZON, 61))
    assert answer["curves"]["usual"] == pytest.approx(expected, abs=1e-4)
    assert answer["curves"]["patient"] == pytest.approx(expected, abs=1e-4)
    assert answer["chances"][0]["baseRate"] == pytest.approx(expected[-1])
    assert scored(new, frame).external.is_training_table


def test_a_time_in_another_unit_is_converted_or_asked_about(model, loss):
    assert loss_of(scored(model, in_months(OTHER, "time (months)"))) == pytest.approx(loss)
    assert loss_of(scored(model, OTHER.rename(columns={TIME: "time"}))) == loss
    unstated = in_months(OTHER, "time")
    assert isinstance(obstacle(scored(model, unstated)), Unanswered)
    answered = ReadOptions().answered("time", "unit", "months")
    assert loss_of(scored(model, unstated, answered)) == pytest.approx(loss)
    in_kilograms = ReadOptions().answered("time", "unit", "kg")
    assert "cannot be converted" in str(obstacle(scored(model, unstated, in_kilograms)))


def test_a_model_without_a_unit_asks_about_times_of_another_size_or_in_a_unit(loss):
    bare = trained(site(0).rename(columns={TIME: "t"}), time="t")
    assert loss_of(scored(bare, OTHER.rename(columns={TIME: "t"}))) == pytest.approx(loss)
    assert "another unit" in str(obstacle(scored(bare, in_months(OTHER, "t"))))
    stated = OTHER.rename(columns={TIME: "t (days)"})
    assert "did not state" in str(obstacle(scored(bare, stated)))
    as_it_stands = ReadOptions().answered("t (days)", "unit", "unknown")
    assert loss_of(scored(bare, stated, as_it_stands)) == pytest.approx(loss)


def test_two_dates_give_the_time(model):
    frame = OTHER.assign(**{TIME: np.ceil(OTHER[TIME])})
    start = pd.Timestamp("2001-01-01") + pd.to_timedelta(frame.index, "D")
    dated = frame.drop(columns=TIME).assign(
        seen=start.date, last=(start + pd.to_timedelta(frame[TIME].to_numpy(), "D")).date
    )
    matches = Matches({TIME: "last", "start date": "seen"})
    assert loss_of(scored(model, dated, matches=matches)) == loss_of(scored(model, frame))
    assert "start date" in str(obstacle(scored(model, dated, matches=Matches({TIME: "last"}))))


def test_other_spellings_of_the_status_are_matched_or_asked_about(model, loss):
    assert loss_of(scored(model, OTHER.assign(status=OTHER["status"].str.upper()))) == loss
    coded = OTHER.assign(status=np.where(OTHER["status"] == "relapse", 2, 1))
    assert "Match each" in str(obstacle(scored(model, coded)))

    def named(levels):
        return scored(model, coded, ReadOptions().with_column("status", level_names=levels))

    assert "are all read as" in str(obstacle(named({"1": "relapse", "2": "relapse"})))
    assert loss_of(named({"1": "censored", "2": "relapse"})) == loss


def test_a_file_that_cannot_test_the_model_says_why(model):
    assert "how long" in str(obstacle(scored(model, OTHER.drop(columns=TIME))))
    assert "too few" in str(obstacle(scored(model, OTHER[OTHER[TIME] < HORIZON]))).lower()
    negative = OTHER.assign(**{TIME: OTHER[TIME].mask(OTHER.index == 7, -3)})
    assert "No validation" in str(obstacle(scored(model, negative)))
    assert obstacle(scored(model, OTHER.drop(columns="status"))) is None


def test_the_training_table_and_an_overlap_are_recognised(model):
    again = scored(model, in_months(site(0), "time (months)").iloc[::-1]).external
    assert again.is_training_table
    with pytest.raises(InputError, match="patients that it learned from"):
        recalibrate(again, Runner())
    assert scored(model, pd.concat([site(0), OTHER[:20]])).external.doubt
    assert not scored(model, OTHER).external.doubt


def test_beating_only_the_training_base_rate_is_no_good_verdict(model):
    assert external_sections(scored(model, OTHER).external).headline()[0].tone == "good"
    seldom = trained(site(0, 1000, hazard=0.1))
    verdict = external_sections(scored(seldom, OTHER).external).headline()[0]
    assert "beats the base rate of the patients that it learned from" in verdict.text
    assert "worse than giving all these patients the base rate found here" in verdict.text
    assert verdict.tone == "caution"


def test_the_headline_warns_of_competing_events_that_count_as_censored():
    def cautions(sections):
        return " ".join(block.text for block in sections.headline() if block.tone == "caution")

    frame, question = (
        site(0, competing=True),
        {"time": TIME, "horizon": HORIZON, "event": "relapse"},
    )
    result = run("own", frame, "status", model="cox", **question)
    assert "Counted as censored: “death”" in cautions(sections_of(result))

    result = run("own", frame, "status", model="cox", competing=["death"], **question)
    assert not cautions(sections_of(result))
    other = site(3, competing=True).replace("death", "censored")
    found = scored(result.to_model("First"), other).external
    assert "None of these patients has a competing event" in cautions(external_sections(found))
