"""How a table is read as a time to an event, and what is asked or refused."""

import shlex

import numpy as np
import pandas as pd
import pytest

from core.cli import main
from core.cli.arguments import parse
from core.cli.inputs import study_settings
from core.data import ReadOptions, read_table
from core.data.times import time_unit, times_followed
from core.execution.runner import Runner
from core.messages.errors import InputError
from core.outcomes.classes.outcome import Classes
from core.outcomes.time.outcome import TimeToEvent
from core.studies import STUDIES
from core.studies.carrying import Earlier, carry_over
from core.studies.own.study import Settings, prepare
from core.studies.run import open_doubts, open_offer, run_study
from core.studies.specification import Specification
from core.views.runs import runs_blocks
from tests.helpers import read, table_of


@pytest.fixture
def frame():
    random = np.random.default_rng(0)
    to_event, to_the_end = random.exponential(40, 300), random.uniform(0, 90, 300)
    return pd.DataFrame(
        {
            "age": random.normal(60, 10, 300).round(),
            "months": np.minimum(to_event, to_the_end).round(),
            "status": (to_event < to_the_end).astype(int),
        }
    )


def cohort_of(frame, **settings):
    usual = {"outcome": "status", "time": "months", "horizon": 24}
    return prepare(table_of(frame), Settings(**usual | settings))


def notes_of(cohort):
    return " ".join(map(str, cohort.notes))


def doubts_of(table, **choices):
    settings = Settings(**choices)
    return {doubt.column: doubt for doubt in open_doubts(table, prepare(table, settings), settings)}


def real(shared, name):
    return read_table((shared / f"data/followup/{name}.csv").read_bytes())


@pytest.mark.parametrize(
    ("name", "without", "with_it"),
    [
        ("status", 0, 1),
        ("death", "N", "Y"),
        ("censored", 1, 0),
        ("Alive", 1, 0),
        ("survived", "yes", "no"),
        ("relapse-free", 1, 0),
        ("status", "censored", "recovered"),
        ("status", "0:LIVING", "1:DECEASED"),
    ],
)
def test_names_tell_the_event(frame, name, without, with_it):
    events = frame.pop("status")
    cohort = cohort_of(frame.assign(**{name: events.map({0: without, 1: with_it})}), outcome=name)
    assert not cohort.is_event_a_guess
    assert cohort.follow_up["cause"].tolist() == events.tolist()


@pytest.mark.parametrize(
    ("name", "levels"),
    [
        ("status", [1, 2]),
        ("dead", [1, 2]),
        ("cens", [0, 1]),
        ("CNSR", [0, 1]),
        ("survival", [0, 1]),
        ("status", [0, 1, 2]),
        ("status", ["relapse", "death"]),
        ("status", ["none", "progression", "death"]),
    ],
)
def test_any_other_status_is_asked_about(frame, name, levels):
    frame = frame.drop(columns="status").assign(**{name: np.resize(levels, 300)})
    [doubt] = doubts_of(table_of(frame), outcome=name, time="months", horizon=24).values()
    assert doubt.flag.count("--event") == len(levels)


def test_levels_are_matched_as_users_spell_them_and_none_is_censored_in_silence(frame):
    frame["status"] = np.resize(["Alive", "Dead", "Liver transplant"], 300)
    assert "Counted as censored: “Liver transplant”" in notes_of(cohort_of(frame, event="DEAD"))
    cohort = cohort_of(frame, competing=["liver_transplant"])
    assert cohort.follow_up["cause"][:3].tolist() == [0, 1, 2]
    assert "censored" not in notes_of(cohort)
    with pytest.raises(InputError, match="both the event and a competing"):
        cohort_of(frame, event="dead", competing=["Dead"])


def test_blank_times_are_set_aside_and_zero_is_kept(frame):
    frame.loc[:2, "months"] = [np.nan, np.nan, 0]
    cohort = cohort_of(frame)
    assert "Set aside 2 rows without a time: rows 2 and 3" in notes_of(cohort)
    assert [(step.requirement, step.rows) for step in cohort.exclusions] == [("months is known", 2)]
    assert cohort.follow_up["time"][0] == 0


def test_a_time_that_only_the_dead_have_is_refused(frame):
    with pytest.raises(InputError, match="or else to the last contact"):
        cohort_of(frame.assign(months=frame["months"].where(frame["status"] == 1)))


def test_a_rule_on_the_time_is_warned_of_and_is_not_asked_of_new_patients(frame):
    cohort = cohort_of(frame, where=["months > 3", "age > 40"])
    assert "A rule on “months” picks patients by what happened" in notes_of(cohort)
    assert cohort.criteria == ("age > 40",)


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        ("--time months", "36 months would be sensible. Give --horizon 36."),
        ("--time months --horizon 88", "Choose an earlier horizon, such as 36 months"),
        ("--time shifted --horizon 1", "0 patients had the event by the horizon"),
        ("--time negative --horizon 24", "“negative” is negative in row 5"),
        ("--time ward --horizon 24", "“ward” does not hold numbers"),
        ("--time seen --horizon 24", "--start COLUMN"),
        ("--time months --start seen --horizon 24", "“months” does not hold dates"),
        ("--time months --horizon 24 --event 7", "None is “7”"),
        ("--time months --horizon 24 --outcome age", "too many for a status"),
        ("--time months --horizon 24 --outcome coded", "--event 2"),
        ("--horizon 24", "--time COLUMN"),
        ("--competing 1", "--time COLUMN"),
        ("--start seen", "--time COLUMN"),
        ("--set outcome_kind=time", "--time COLUMN"),
    ],
)
def test_the_command_names_the_cause_and_the_remedy(frame, tmp_path, capsys, flags, said):
    frame.assign(
        shifted=frame["months"] + 5,
        negative=frame["months"].mask(frame.index == 3, -2),
        ward=np.resize(["A", "B"], 300),
        seen=pd.date_range("2020-01-01", periods=300),
        coded=frame["status"] + 1,
    ).to_csv(file := tmp_path / "t.csv", index=False)
    words = ["fit", "own", str(file), "--workers", "1", "--outcome", "status", *flags.split()]
    assert main(words) == 2
    error = capsys.readouterr().err
    assert said in error
    assert "is taken to be" not in error


def test_days_between_dates():
    def days(*rows):
        return times_followed(read("from,to\n" + "\n".join(rows)), "to", "from").tolist()

    assert days("01/02/2020,01/03/2020", "02/02/2020,13/02/2020") == [29, 11]
    assert days("01/02/2020,01/03/2020", "02/02/2020,02/13/2020") == [1, 11]
    assert days("2020-01-01,2020-01-01", "2020-01-01,2021-01-01") == [0, 366]
    with pytest.raises(InputError, match="the day or the month first"):
        days("01/02/2020,01/03/2020", "02/02/2020,03/02/2020")
    with pytest.raises(InputError, match="“to” is before “from” in row 3"):
        days("2020-01-01,2020-01-05", "2020-02-01,2020-01-31")


@pytest.mark.parametrize(
    ("name", "unit"),
    [
        ("months", "months"),
        ("OS_days", "days"),
        ("Days to death", "days"),
        ("time (h)", "hours"),
        ("5-year survival time", ""),
        ("rfstime", ""),
    ],
)
def test_the_unit_comes_from_the_name_unless_it_is_stated(frame, name, unit):
    data = frame.rename(columns={"months": name}).to_csv(index=False).encode()
    assert time_unit(read_table(data), name) == unit
    assert time_unit(read_table(data, ReadOptions().with_column(name, unit="wk")), name) == "weeks"


@pytest.mark.parametrize(
    ("name", "choices", "doubted"),
    [
        ("gbsg", {"time": "rfstime"}, set()),
        ("pbc", {"time": "time", "event": "dead"}, set()),
        ("flchain", {"outcome": "death", "time": "futime"}, set()),
        ("rotterdam", {"outcome": "death", "time": "dtime"}, {"rtime", "recur"}),
        ("stroke_data", {"time": "dod", "start": "doa", "horizon": 7}, {"time2"}),
    ],
)
def test_other_times_and_outcomes_stop_the_run(shared, name, choices, doubted):
    table, choices = real(shared, name), {"outcome": "status", "horizon": 1826} | choices
    assert set(doubts_of(table, **choices)) == doubted
    assert "chapter" not in prepare(table, Settings(**choices)).X


def test_a_predictor_that_tells_the_time_stops_the_run(frame):
    years = frame["months"] / 12
    frame = frame.assign(x=(years + 20).round(1), later=(frame["age"] + years).round(1))
    doubts = doubts_of(table_of(frame), outcome="status", time="months", horizon=24)
    assert set(doubts) == {"x", "later"}


def test_classes_are_first_offered_the_time(shared):
    doubt = doubts_of(real(shared, "gbsg"), outcome="status")["rfstime"]
    assert doubt.flag.startswith("Answer with --time rfstime --horizon 1826 (it is the time to the")
    assert "--time" not in doubt.within(STUDIES["blood"].method.Settings.model_fields).flag
    for status, time in [("death", "dtime"), ("recur", "rtime")]:
        assert next(iter(doubts_of(real(shared, "rotterdam"), outcome=status))) == time


def test_two_dates_are_offered_and_stop_nothing(frame):
    begun = pd.Series(pd.date_range("2015-01-01", periods=300))
    ended = begun + pd.to_timedelta(30 * frame.pop("months"), unit="D")
    settings = Settings(outcome="status")
    table = table_of(frame.assign(enrolled=begun.astype(str), seen=ended.astype(str)))
    assert not doubts_of(table, outcome="status")
    assert (
        "--time seen --start enrolled" in open_offer(table, prepare(table, settings), settings).flag
    )
    table = table_of(frame.assign(born=begun.astype(str), seen=ended.astype(str)))
    assert open_offer(table, prepare(table, settings), settings) is None


FOLLOWED = {"outcome": "status", "time": "months", "horizon": 24.5, "competing": ("a", "b")}


def test_another_kind_keeps_no_model_or_setting_that_it_lacks():
    assert Settings.tenable(FOLLOWED | {"model": "logistic", "merge_rare": True}) == FOLLOWED
    assert Settings.tenable(FOLLOWED | {"model": "trees", "keep": 2})["keep"] == 2
    assert Settings(**Settings.tenable(FOLLOWED | {"model": "cox", "time": ""})).kind == "classes"


def test_the_settings_are_stored_repeated_and_carried_over(frame):
    choices = FOLLOWED | {"model": "cox"}
    specification = Specification(study="own", settings=Settings(**choices))
    assert Specification.model_validate(specification.stored()).stored() == specification.stored()
    arguments = parse(shlex.split(specification.command("t.csv"))[1:])
    assert study_settings(Settings, arguments, table_of(frame)) == specification.settings

    def carried(new):
        earlier = Earlier(ReadOptions(), list(frame))
        return carry_over(STUDIES["own"], choices, earlier, ReadOptions(), table_of(new)).choices

    frame["status"] = np.resize(["alive", "dead", "a"], 300)
    renamed = frame.rename(columns={"months": "Months"})
    assert carried(renamed) == choices | {"time": "Months", "competing": ("a",)}
    assert carried(frame.drop(columns="months")) == {"outcome": "status"}


def test_all_may_have_had_the_event(frame):
    cohort = cohort_of(frame.assign(status=1))
    assert (cohort.follow_up["cause"] == 1).all()
    assert not cohort.is_event_a_guess


def test_a_model_of_a_few_competing_events_is_not_saved(frame, tmp_path, capsys):
    frame.loc[frame.index[frame["months"] < 20][:2], "status"] = 2
    frame.to_csv(file := tmp_path / "t.csv", index=False)
    flags = "--outcome status --time months --horizon 24 --event 1 --competing 2 --workers 1"
    assert main(["fit", "own", str(file), *flags.split(), "--save", str(tmp_path / "m")]) == 2
    assert "give away a patient's record" in capsys.readouterr().err
    assert not (tmp_path / "m").exists()


def test_runs_of_both_kinds_stand_side_by_side_unpaired(frame):
    def record(name, **choices):
        specification = Specification(study="own", settings=Settings(outcome="status", **choices))
        return run_study(specification, "t.csv", table_of(frame), Runner()).record(name)

    classes = record("Classes", model="logistic", roles={"months": "left out"})
    times = record("Times", model="cox", time="months", horizon=24)
    for shown, kind, differs in [
        (classes, Classes, "horizon: 24"),
        (times, TimeToEvent, "time: none"),
    ]:
        _, runs, caution, _ = runs_blocks([classes, times], shown, kind)
        assert differs in " ".join(runs.frame["What differs"])
        assert "not paired" in list(runs.frame["Log-loss: difference from this run"])
        assert "different questions" in caution.text


def test_a_code_is_not_named_as_if_it_were_its_columns_event(frame):
    frame = frame.drop(columns="status").assign(graft_loss=np.resize([0, 1, 2], 300))
    outcome = cohort_of(frame, outcome="graft_loss", event="2", competing=["1"]).outcome
    assert outcome.classes[1] == "Graft loss (code 2) by 24 months"
    assert outcome.competing_names == "code 1 of “Graft loss”"


@pytest.mark.parametrize("name", ["graft_functioning", "lebt", "status"])
def test_a_yes_that_goes_with_long_follow_up_is_not_taken_for_the_event(frame, name):
    is_short = frame.pop("status").eq(1) & frame["months"].lt(frame["months"].median())
    assert cohort_of(frame.assign(**{name: 1 - is_short}), outcome=name).is_event_a_guess
    cohort = cohort_of(frame.assign(**{name: 0 + is_short}), outcome=name)
    assert (cohort.outcome.event, cohort.is_event_a_guess) == ("yes", False)
